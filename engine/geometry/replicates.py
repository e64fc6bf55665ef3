"""Metrics that shrink the ways in which rows differ for no reason of class: between replicates, and between groups.

This is relevant component analysis (Bar-Hillel et al. 2005). It sees no label. The numbers were tuned on the
parkinsons, vowel and mayonnaise tables of docs/auto-details.md.
"""

import numpy as np

from ..base.arrays import Ints
from ..base.problems import Cancel
from .algebra import means_by
from .geometry import Geometry
from .spaces import SAMPLE_ROWS, Components, LinearSpace, Rows, neighbor_covariance, sample_of, spaces_of, whitening

# Specimens of one class differ too, so the differences between neighboring specimens count this much as noise.
BETWEEN_SPECIMENS = 0.1
# Time limit: the rows of one specimen that are used.
MOST_REPLICATES = 50
# A smaller group's mean says more about its rows than about the group.
SMALLEST_GROUP = 10
GROUP_SHRINKAGE = 0.1


def specimen_spaces(
    geometry: Geometry, specimens: Ints, shrinkages: tuple[float, ...], cancel: Cancel
) -> list[LinearSpace]:
    """For each shrinkage, the space in which replicates scatter evenly. There are none if no specimen has two rows."""
    _, codes, sizes = np.unique(specimens, return_inverse=True, return_counts=True)
    # A random sample of a large table would hold few replicates, so specimens are taken whole.
    order = np.lexsort((np.arange(len(codes)), np.random.default_rng(0).permutation(len(sizes))[codes]))
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    place = np.arange(len(order)) - np.repeat(starts, sizes[codes[order[starts]]])
    rows = np.sort(order[(sizes[codes[order]] > 1) & (place < MOST_REPLICATES)][:SAMPLE_ROWS])
    if not len(rows):
        return []
    # Scatter is linear in the columns, and an arcsinh would smear it over the faint directions.
    components = geometry.cached("linear components", lambda: Components(sample_of(geometry).points, robust=False))
    coordinates = Rows.of(geometry, rows).at(components)
    means, own = means_by(coordinates, specimens[rows])
    within = coordinates - means[own]
    between = neighbor_covariance(means, means, np.arange(len(means)), cancel)
    covariance = within.T @ within / len(within) + BETWEEN_SPECIMENS * between
    if not covariance.any():
        return []
    return [LinearSpace(components, whitening(covariance, shrinkage)) for shrinkage in shrinkages]


def group_space(geometry: Geometry, groups: Ints, cancel: Cancel) -> LinearSpace | None:
    """The space that also shrinks the shifts from group to group. None unless most rows are in sizable groups."""
    spaces = spaces_of(geometry, cancel)
    coordinates = spaces.sample.at(spaces.components)
    means, own = means_by(coordinates, groups[spaces.sample.numbers])
    sizable = np.bincount(own) >= SMALLEST_GROUP
    if sizable.sum() < 2 or sizable[own].mean() < 0.5:
        return None
    shifts = means[sizable] - means[sizable].mean(axis=0)
    covariance = shifts.T @ shifts / len(shifts) + spaces.neighbor_covariance
    return LinearSpace(spaces.components, whitening(covariance, GROUP_SHRINKAGE))
