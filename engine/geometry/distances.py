"""Squared distances as matrix products, in blocks that stay in the processor's cache."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Floats, Ints

# Values per block: 2 MB of float32.
BLOCK = 2**19
# A product with fewer rows spends its time reading the other matrix.
MIN_PRODUCT_ROWS = 64
# Squared distances closer than this share are a tie that rounding has split.
TIE = 1e-5


def blocks(count: int, width: int, at_least: int = 1) -> Iterator[slice]:
    """Cut `count` rows into slices of about BLOCK values, each row having `width` of them."""
    size = max(at_least, BLOCK // max(1, width))
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def squared_norms(points: Floats) -> Floats:
    return np.einsum("...i,...i->...", points, points)


class Targets:
    """Rows laid out so that one product gives |q|² − 2 q·r + |r|² for all of them.

    `padding` adds rows that are farther than any other.
    """

    def __init__(self, points: Floats, padding: int = 0) -> None:
        count, width = points.shape
        self._matrix = np.zeros((count + padding, width + 2), dtype=points.dtype)
        np.multiply(points, -2, out=self._matrix[:count, :width])
        self._matrix[:count, width] = squared_norms(points)
        self._matrix[count:, width] = np.finfo(points.dtype).max / 4
        self._matrix[:, width + 1] = 1

    def squared(self, queries: Floats) -> Iterator[tuple[slice, Floats]]:
        """Yield (rows of `queries`, their squared distances). Rounding can leave a zero slightly negative."""
        extended = np.ones((len(queries), self._matrix.shape[1]), dtype=self._matrix.dtype)
        extended[:, :-2] = queries
        extended[:, -1] = squared_norms(extended[:, :-2])
        for block in blocks(len(queries), len(self._matrix), MIN_PRODUCT_ROWS):
            yield block, extended[block] @ self._matrix.T


def squared_matrix(queries: Floats, references: Floats) -> Floats:
    """All squared distances at once, in float64: for few rows only."""
    squared = np.empty((len(queries), len(references)))
    for block, values in Targets(references.astype(np.float64)).squared(queries):
        squared[block] = values
    # What is left of a zero after the norms cancel.
    noise = 1e-13 * squared_norms(queries.astype(np.float64))
    squared[squared <= noise[:, None]] = 0
    return squared


def squared_to(queries: Floats, references: Floats, indices: Ints) -> Floats:
    """From each query to the references in its row of `indices`, by subtraction, which loses no digits."""
    squared = np.empty(indices.shape, dtype=queries.dtype)
    for block in blocks(len(queries), indices.shape[1] * queries.shape[1]):
        offsets = references.take(indices[block], axis=0)
        offsets -= queries[block, None]
        squared[block] = squared_norms(offsets)
    return squared


def gaussian_kernel(squared: Floats) -> Floats:
    """The limit keeps the result clear of denormal numbers, which are many times slower."""
    return np.exp(-np.minimum(squared, 50))


def laplacian_kernel(squared: Floats) -> Floats:
    return np.exp(-np.sqrt(np.clip(squared, 0, 50**2)))
