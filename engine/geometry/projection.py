"""Two coordinates per row, for the map."""

import numpy as np
from sklearn.manifold import TSNE
from sklearn.utils.extmath import randomized_svd

from ..base.arrays import Floats
from .geometry import Geometry

# A sample of this many rows fixes the main directions well enough to draw them.
SAMPLE = 5_000
TSNE_COMPONENTS = 30
TSNE_PERPLEXITY = 30


def overview(geometry: Geometry) -> Floats:
    """The first two principal components."""
    return geometry.cached("overview map", lambda: _components(geometry.points, 2))


def clusters(geometry: Geometry) -> Floats:
    """t-SNE: keeps similar rows together, at the price of time and of meaningful distances."""

    def embed() -> Floats:
        points = _components(geometry.points, TSNE_COMPONENTS)
        if len(points) < 4 or not points.any():
            return points[:, :2]
        perplexity = min(TSNE_PERPLEXITY, (len(points) - 1) / 3)
        return TSNE(perplexity=perplexity, max_iter=500, random_state=0).fit_transform(points)

    return geometry.cached("cluster map", embed)


def _components(points: Floats, count: int) -> Floats:
    sample = points[np.random.default_rng(0).permutation(len(points))[:SAMPLE]]
    _, _, directions = randomized_svd(sample, min(count, *sample.shape), random_state=0)
    return np.pad(points @ directions.T, ((0, 0), (0, count - len(directions))))
