"""Two coordinates per row, for the map."""

from dataclasses import dataclass

import numpy as np
from sklearn.manifold import TSNE
from sklearn.utils.extmath import randomized_svd

from ..base.arrays import Floats
from ..base.problems import Cancel
from .geometry import Geometry
from .neighbors import Index
from .spaces import learned_coordinates

# A sample of this many rows fixes the main directions, and the clusters, well enough to draw them.
SAMPLE = 5_000
TSNE_COMPONENTS = 30
TSNE_PERPLEXITY = 30
# A row outside t-SNE's sample goes to the median place of this many nearest rows in it (Kobak and Berens 2019).
PLACING_NEIGHBORS = 10


@dataclass(frozen=True, eq=False)
class Axes:
    """`points` is rows × axes. Principal axes have their `shares` of the variance."""

    points: Floats
    shares: Floats | None = None


def principal_axes(geometry: Geometry) -> Axes:
    """The first two principal components of the prepared columns."""
    return geometry.cached("principal map", lambda: _components(geometry.points, 2))


def overview(geometry: Geometry, cancel: Cancel | None = None) -> Axes:
    """The two main directions of the space that `auto` learns, where a share of variance would mean nothing."""
    return geometry.cached("overview map", lambda: Axes(_components(learned_coordinates(geometry, cancel), 2).points))


def clusters(geometry: Geometry, cancel: Cancel | None = None) -> Axes:
    """t-SNE: keeps similar rows together, at the price of time and of meaningful distances."""

    def embed() -> Axes:
        points = _components(learned_coordinates(geometry, cancel), TSNE_COMPONENTS).points
        if len(points) < 4 or not points.any():
            return Axes(points[:, :2])
        sample = np.sort(np.random.default_rng(0).permutation(len(points))[:SAMPLE])
        perplexity = min(TSNE_PERPLEXITY, (len(sample) - 1) / 3)
        placed = TSNE(perplexity=perplexity, max_iter=500, random_state=0).fit_transform(points[sample])
        if len(sample) == len(points):
            return Axes(placed)
        everyone = np.median(placed[Index(points[sample], cancel=cancel).search(points, PLACING_NEIGHBORS)[1]], axis=1)
        everyone[sample] = placed
        return Axes(everyone)

    return geometry.cached("cluster map", embed)


def _components(points: Floats, count: int) -> Axes:
    sample = points[np.random.default_rng(0).permutation(len(points))[:SAMPLE]]
    center = sample.mean(axis=0)
    _, sizes, directions = randomized_svd(sample - center, min(count, *sample.shape), random_state=0)
    shares = sizes**2 / max(float(np.square(sample - center, dtype=np.float64).sum()), np.finfo(float).tiny)
    missing = count - len(directions)
    return Axes(
        np.pad(points @ directions.T - center @ directions.T, ((0, 0), (0, missing))), np.pad(shares, (0, missing))
    )
