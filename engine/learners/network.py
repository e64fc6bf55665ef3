"""A small neural network: the compact model that labels a million rows in a fraction of a second.

scikit-learn's cannot learn from class probabilities, and spends most of its time on checks at this size.
"""

from copy import deepcopy

import numpy as np

from ..base.arrays import Floats
from ..base.threads import one_blas_thread
from ..geometry.distances import blocks
from .base import softmax

# Time limits: wider rows are reduced to this many principal components, found on this many rows.
INPUTS, COMPONENT_ROWS = 96, 2_000
# Chosen by accuracy for the time taken, on made-up events and on letter.
HIDDEN_UNITS, BATCH_ROWS = 128, 512
LEARNING_RATE, WEIGHT_DECAY = 0.05, 0.01
GENTLE = 0.05


class Network:
    """One hidden layer of rectifiers, fitted to `targets` (rows × classes, one-hot or probabilities) by cross-entropy.

    It takes `steps` of AdamW (Loshchilov and Hutter 2019), so its time does not grow with the rows.
    """

    @one_blas_thread()
    def __init__(
        self, points: Floats, targets: Floats, seed: int = 0, steps: int = 300, units: int = HIDDEN_UNITS
    ) -> None:
        rng = np.random.default_rng(seed)
        some = points[rng.permutation(len(points))[:COMPONENT_ROWS]]
        self._center = some.mean(axis=0)
        axes = np.eye(points.shape[1]) if points.shape[1] <= INPUTS else _principal_axes(some - self._center)
        spread = np.sqrt(((some - self._center) @ axes).var(axis=0).mean())
        self._axes = (axes / (spread or 1)).astype(np.float32)
        width, n_classes = axes.shape[1], targets.shape[1]
        shapes = (width, units), (units,), (n_classes, units), (n_classes, 1)
        scales = width**-0.5, 0.5, 0.01, 0
        self._weights = [
            rng.normal(0, scale, shape).astype(np.float32) for scale, shape in zip(scales, shapes, strict=True)
        ]
        self._train(self._inputs(points), np.asarray(targets, dtype=np.float32), steps, rng, LEARNING_RATE)

    @one_blas_thread()
    def taught_further(self, points: Floats, targets: Floats, steps: int) -> "Network":
        """A copy that has moved gently on toward other targets."""
        other = deepcopy(self)
        other._train(self._inputs(points), targets, steps, np.random.default_rng(0), GENTLE * LEARNING_RATE)
        return other

    def predict_proba(self, points: Floats) -> Floats:
        """Rows × classes."""
        first, first_offsets, second, second_offsets = self._weights
        # The scaling joins the first layer, which saves a pass over the rows.
        first = self._axes @ first
        weights = [first, (first_offsets - self._center @ first).astype(np.float32), second, second_offsets]
        proba = np.empty((len(points), len(second)), dtype=np.float32)
        for block in blocks(len(points), 4 * len(first_offsets)):
            proba[block] = _forward(weights, points[block].astype(np.float32, copy=False))[1].T
        return proba

    def _inputs(self, points: Floats) -> Floats:
        return ((points - self._center) @ self._axes).astype(np.float32, copy=False)

    def _train(self, inputs: Floats, targets: Floats, steps: int, rng: np.random.Generator, first_rate: float) -> None:
        means, squares = ([np.zeros_like(weights) for weights in self._weights] for _ in range(2))
        for step, rows in enumerate(rng.integers(len(inputs), size=(steps, BATCH_ROWS)), 1):
            batch = inputs[rows]
            hidden, proba = _forward(self._weights, batch)
            hidden += self._weights[1]
            error = (proba - targets[rows].T) / BATCH_ROWS
            hidden_error = error.T @ self._weights[2]
            hidden_error *= hidden > 0
            first = (hidden_error.T @ batch).T
            gradients = first, hidden_error.sum(axis=0), error @ hidden, error.sum(axis=1, keepdims=True)
            rate = first_rate * (1 - (step - 1) / steps)
            unbiased = rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            for weights, gradient, mean, square in zip(self._weights, gradients, means, squares, strict=True):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient * gradient - square)
                weights -= unbiased * mean / (np.sqrt(square) + 1e-8) + rate * WEIGHT_DECAY * weights


def _forward(weights: list[Floats], inputs: Floats) -> tuple[Floats, Floats]:
    """The hidden layer less its offsets, rows × units, and the probabilities as classes × rows, the faster layout."""
    first, first_offsets, second, second_offsets = weights
    hidden = inputs @ first
    # max(h + b, 0) is max(h, -b) + b, and the next layer can add b once for all rows.
    np.maximum(hidden, -first_offsets, out=hidden)
    return hidden, softmax(second @ hidden.T + (second_offsets + second @ first_offsets[:, None]), axis=0)


def _principal_axes(centered: Floats) -> Floats:
    from sklearn.utils.extmath import randomized_svd

    return randomized_svd(centered, min(INPUTS, len(centered)), n_iter=1, random_state=0)[2].T
