"""Small numeric helpers."""

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.problems import Cancel

# Matrices up to this size are inverted in one call.
DIRECT = 96
# Added to a divisor that may be zero.
TINY = 1e-12


def inverse(matrix: Floats, cancel: Cancel) -> Floats:
    """Invert a positive definite matrix."""
    root = inverse_root(matrix, cancel)
    return root.T @ root


def low_rank_inverse(factor: Floats, diagonal: Floats, cancel: Cancel) -> Floats:
    """Invert `factor @ factor.T + diag(diagonal)` by Woodbury's identity. `factor` is rows × few columns."""
    scaled = factor / diagonal[:, None]
    root = inverse_root(np.eye(factor.shape[1]) + factor.T @ scaled, cancel) @ scaled.T
    inverted = -root.T @ root
    inverted[np.diag_indices(len(factor))] += 1 / diagonal
    return inverted


def inverse_root(matrix: Floats, cancel: Cancel) -> Floats:
    """The inverse Cholesky factor, by halves: matrix products keep float32, free the GIL and allow a stop."""
    if len(matrix) <= DIRECT:
        return np.linalg.inv(np.linalg.cholesky(matrix))
    cancel.check()
    half = len(matrix) // 2
    root = np.zeros_like(matrix)
    first = root[:half, :half] = inverse_root(matrix[:half, :half], cancel)
    side = matrix[half:, :half] @ first.T
    second = root[half:, half:] = inverse_root(matrix[half:, half:] - side @ side.T, cancel)
    root[half:, :half] = -second @ (side @ first)
    return root


def one_hot(labels: Ints, n_classes: int) -> Floats:
    return np.eye(n_classes, dtype=np.float32)[labels]


def centered(scores: Floats) -> Floats:
    """Scores that sum to zero over the classes."""
    return scores - scores.mean(axis=-1, keepdims=True)


def means_by(values: Floats, codes: Ints) -> tuple[Floats, Ints]:
    """The mean of each code's rows of `values`, codes × columns, and each row's place among those means."""
    own = np.unique(codes, return_inverse=True)[1]
    sums = np.column_stack([np.bincount(own, column) for column in values.T])
    return sums / np.bincount(own)[:, None], own
