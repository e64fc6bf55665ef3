"""Small numeric helpers."""

import numpy as np

from ...arrays import Floats, Ints
from ...problems import Cancel

# Matrices up to this size are inverted in one call.
DIRECT = 96


def inverse(matrix: Floats, cancel: Cancel) -> Floats:
    """Invert a positive definite matrix by halves: matrix products keep float32, free the GIL and allow a stop."""
    if len(matrix) <= DIRECT:
        return np.linalg.inv(matrix)
    cancel.check()
    half = len(matrix) // 2
    first, side = inverse(matrix[:half, :half], cancel), matrix[:half, half:]
    solved = first @ side
    second = inverse(matrix[half:, half:] - side.T @ solved, cancel)
    corner = -solved @ second
    return np.block([[first - corner @ solved.T, corner], [corner.T, second]])


def one_hot(labels: Ints, n_classes: int) -> Floats:
    return np.eye(n_classes, dtype=np.float32)[labels]


def centered(scores: Floats) -> Floats:
    """Scores that sum to zero over the classes."""
    return scores - scores.mean(axis=-1, keepdims=True)
