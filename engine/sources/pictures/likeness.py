"""Put pictures in an order in which neighbors look alike."""

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from ...base.arrays import Floats, Ints
from ...base.problems import Cancel

DIMENSIONS, SAMPLE = 32, 2_000
# Linkage takes time and memory by the square, so more rows than this are first split in two.
MOST_LINKED = 1_500


def summary(points: Floats) -> Floats:
    """Rows × a few principal components, at unit length: enough to tell what looks alike, and quick to search."""
    sample = points[:: -(-len(points) // SAMPLE)]
    center = sample.mean(axis=0)
    axes = np.linalg.eigh((sample - center).T @ (sample - center))[1][:, -DIMENSIONS:]
    reduced = points @ axes - center @ axes
    return reduced / np.maximum(np.linalg.norm(reduced, axis=1, keepdims=True), 1e-12)


def likeness_order(points: Floats, cancel: Cancel) -> Ints:
    """The leaves of Ward's hierarchical clustering, so that each cluster is one stretch."""
    cancel.check()
    if len(points) <= MOST_LINKED:
        return leaves_list(linkage(points, "ward")) if len(points) > 1 else np.arange(len(points))
    return np.concatenate([rows[likeness_order(points[rows], cancel)] for rows in _halves(points)])


def most_like(points: Floats, examples: Ints) -> Ints:
    """All rows: the `examples`, then the rest from the most like them."""
    likeness = points @ points[examples].mean(axis=0)
    likeness[examples] = np.inf
    return np.argsort(-likeness, kind="stable")


def _halves(points: Floats) -> list[Ints]:
    """Cut across the line between the two main clusters of a sample, but never very unevenly."""
    sample = points[:: -(-len(points) // (MOST_LINKED // 3))]
    ordered = sample[leaves_list(tree := linkage(sample, "ward"))]
    first = int(tree[-1, 0])
    size = 1 if first < len(sample) else int(tree[first - len(sample), 3])
    one, other = ordered[:size].mean(axis=0), ordered[size:].mean(axis=0)
    along = (points - (one + other) / 2) @ (other - one)
    cut = np.clip((along < 0).sum(), len(points) // 10, len(points) * 9 // 10)
    return np.split(np.argsort(along, kind="stable"), [cut])
