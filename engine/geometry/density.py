"""Density peaks: each row's density, and its link to the nearest denser row."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints, Mask
from ..base.problems import Cancel
from .distances import TIE, Targets, squared_matrix
from .geometry import Geometry
from .neighbors import EXACT_ROWS, neighbors_of

# Up to this many rows, all pairwise distances are kept. Above it, d_c comes from a sample of this size.
SMALL_TABLE = 2_000
# Above EXACT_ROWS, most rows find a denser one among this many neighbors; only the others get a full search.
GRAPH_NEIGHBORS = 10
# Above EXACT_ROWS, a row's density is counted among a sample of this size.
DENSITY_SAMPLE = 10_000
# Searching in this many parts skips nearly all the sparser rows, which are half of the work.
TRIANGLE_PARTS = 16


@dataclass(frozen=True, eq=False)
class DensityLinks:
    """Of two rows with one density, the earlier counts as denser. The densest row is its own `next`."""

    cutoff: float
    density: Ints
    next: Ints

    def next_of(self, rows: Mask) -> Mask:
        found = np.zeros_like(rows)
        found[self.next[rows]] = True
        return found

    def previous_of(self, rows: Mask) -> Mask:
        return rows[self.next]


def pairwise_squared(geometry: Geometry) -> Floats:
    """The squared distances between all rows of a table no larger than SMALL_TABLE."""
    return geometry.cached("pairwise", lambda: squared_matrix(geometry.points, geometry.points))


def density_links(geometry: Geometry, share: float, cancel: Cancel | None = None) -> DensityLinks:
    """The links for a d_c at the `share` quantile of pairwise distances, computed once."""
    build = _from_matrix if len(geometry.points) <= SMALL_TABLE else _from_search
    return geometry.cached(("density", share), lambda: build(geometry, share, cancel or Cancel()))


def _from_matrix(geometry: Geometry, share: float, cancel: Cancel) -> DensityLinks:
    squared = pairwise_squared(geometry)
    cancel.check()
    cutoff = _cutoff(squared, share)
    density = (squared < cutoff**2 * (1 - TIE)).sum(axis=1) - 1
    order, rank = _ranking(density)
    links = np.where(rank < rank[:, None], squared, np.inf).argmin(axis=1)
    links[order[0]] = order[0]
    return DensityLinks(cutoff, density, links)


def _from_search(geometry: Geometry, share: float, cancel: Cancel) -> DensityLinks:
    points = geometry.points
    shuffled = np.random.default_rng(0).permutation(len(points))
    sample = points[shuffled[:SMALL_TABLE]]
    cutoff = _cutoff(squared_matrix(sample, sample), share)
    counted = shuffled if len(points) <= EXACT_ROWS else shuffled[:DENSITY_SAMPLE]
    density = _count_within(points, points[counted], cutoff, cancel)
    density[counted] -= 1
    order, rank = _ranking(density)

    links, unlinked = np.empty_like(order), np.arange(len(points))
    if len(points) > EXACT_ROWS:
        neighbors = neighbors_of(geometry, GRAPH_NEIGHBORS, cancel)[1]
        denser = rank[neighbors] < rank[:, None]
        links = neighbors[np.arange(len(points)), denser.argmax(axis=1)]
        unlinked = np.sort(rank[~denser.any(axis=1)])
    links[order[unlinked]] = order[_nearest_earlier(points[order], unlinked, cancel)]
    return DensityLinks(cutoff, density, links)


def _cutoff(squared: Floats, share: float) -> float:
    """The quantile, or the smallest distance above zero where so many rows repeat that it would be zero."""
    pairs = np.sqrt(squared[~np.tri(len(squared), dtype=bool)])
    apart = pairs[pairs > 0]
    return float(max(np.quantile(pairs, share), apart.min())) if len(apart) else 1.0


def _ranking(density: Ints) -> tuple[Ints, Ints]:
    """The rows from densest to sparsest, and each row's place in that order."""
    order = np.argsort(-density, kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return order, rank


def _count_within(points: Floats, others: Floats, cutoff: float, cancel: Cancel) -> Ints:
    counts = np.empty(len(points), dtype=np.intp)
    for block, squared in Targets(others).squared(points):
        cancel.check()
        # Counting packed bits is several times faster than summing booleans.
        counts[block] = np.bitwise_count(np.packbits(squared < cutoff**2 * (1 - TIE), axis=1)).sum(axis=1)
    return counts


def _nearest_earlier(points: Floats, rows: Ints, cancel: Cancel) -> Ints:
    """For each of `rows`, ascending, the nearest row before it. Row 0 gets itself."""
    found = []
    for part in np.array_split(rows, min(len(rows), TRIANGLE_PARTS)):
        earlier = points[: part[-1] + 1].astype(np.float64)
        for block, squared in Targets(earlier).squared(points[part]):
            cancel.check()
            for distances, row in zip(squared, part[block], strict=True):
                distances[row:] = np.inf
            found.append(squared.argmin(axis=1))
    return np.concatenate(found)
