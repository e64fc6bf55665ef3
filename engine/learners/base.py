"""What every base classifier shares: class codes, a cap on training rows, and prediction in pieces."""

import warnings
from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.problems import Cancel
from ..catalog import CLASSIFIERS
from ..geometry.distances import blocks
from ..settings import Settings

# One or two labels per class is this product's normal case, not a regression target passed by mistake.
warnings.filterwarnings("ignore", message="The number of unique classes is greater than 50%")

# A given label teaches more than an inferred one, so given rows may fill a cap this many times over.
GIVEN_ALLOWANCE = 2


class Learner(ABC):
    """Column c of `predict_proba` is class code c, up to the largest code in training; `predict` is its argmax."""

    # Slow to fit, so a growing committee refits it only now and then on large tables.
    costly: ClassVar[bool] = False
    # More training rows than this are sampled.
    max_rows: ClassVar[int | None] = None
    # Its fit heeds `settings.balanced`. The others' probabilities are divided by the classes' shares afterward.
    weighs_classes: ClassVar[bool] = False
    # Rows predicted at once, at least.
    piece: ClassVar[int] = 2048

    def __init__(self, settings: Settings, cancel: Cancel | None = None) -> None:
        self.settings = settings
        self.cancel = cancel or Cancel()

    def fit(self, points: Floats, labels: Ints, trusted: int = 0) -> Self:
        """If rows must be sampled, the first `trusted` are taken before the others."""
        self.cancel.check()
        self.rng = np.random.default_rng(self.settings.seed)
        self.classes, codes = np.unique(labels, return_inverse=True)
        self.trusted = trusted
        if self.max_rows and len(codes) > self.max_rows:
            rows = self._sample(codes, self.max_rows)
            points, codes = points[rows], codes[rows]
        self._sizes = np.bincount(codes)
        if len(self.classes) > 1:
            self._fit(np.asarray(points, dtype=np.float32), codes)
        return self

    def predict_proba(self, points: Floats) -> Floats:
        points = np.asarray(points, dtype=np.float32)
        proba = np.zeros((len(points), self.classes[-1] + 1), dtype=np.float32)
        for block in blocks(len(points), points.shape[1] + len(self.classes), at_least=self.piece):
            self.cancel.check()
            proba[block, self.classes] = self._proba(points[block]) if len(self.classes) > 1 else 1
        if self.settings.balanced and not self.weighs_classes:
            proba[:, self.classes] = equalized(proba[:, self.classes], self._sizes)
        return proba

    def predict(self, points: Floats) -> Ints:
        return self.predict_proba(points).argmax(axis=1)

    @abstractmethod
    def _fit(self, points: Floats, codes: Ints) -> None:
        """`codes` run from 0 without gaps, over two classes or more."""

    @abstractmethod
    def _proba(self, points: Floats) -> Floats:
        """One column per code."""

    @property
    def _class_weight(self) -> str | None:
        """As scikit-learn takes it."""
        return "balanced" if self.settings.balanced else None

    def _sample(self, codes: Ints, cap: int) -> Ints:
        return sample_rows(codes, int(np.clip(self.trusted, cap, GIVEN_ALLOWANCE * cap)), self.trusted, self.rng)

    def _subspaces(self, width: int) -> list[Ints]:
        """The columns of each learner in a random-subspace ensemble."""
        size = max(1, round(self.settings.subspace_share * width))
        return [np.sort(self.rng.choice(width, size, replace=False)) for _ in range(self.settings.subspace_learners)]


def make_learner(name: str, settings: Settings, cancel: Cancel | None = None) -> Learner:
    return CLASSIFIERS[name].load()(settings, cancel)


def sample_rows(codes: Ints, count: int, trusted: int, rng: np.random.Generator) -> Ints:
    """`count` rows, in order: a few of every class, then the first `trusted` rows, then others at random."""
    if len(codes) <= count:
        return np.arange(len(codes))
    queue = np.concatenate([rng.permutation(trusted), trusted + rng.permutation(len(codes) - trusted)])
    sizes = np.bincount(codes)
    place_in_class = np.empty(len(codes), dtype=np.intp)
    by_class = np.argsort(codes[queue].astype(np.int16), kind="stable")
    place_in_class[by_class] = np.arange(len(codes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    # A tenth of the sample is shared evenly, so that no rare class is lost.
    reserved = place_in_class < max(1, count // (10 * len(sizes)))
    return np.sort(np.concatenate([queue[reserved], queue[~reserved]])[:count])


def tally(codes: Ints, n_classes: int, weights: Floats | None = None) -> Floats:
    """For each row of `codes`, the total weight of each class."""
    cells = codes + n_classes * np.arange(len(codes))[:, None]
    totals = np.bincount(cells.ravel(), None if weights is None else weights.ravel(), len(codes) * n_classes)
    return totals.reshape(len(codes), n_classes).astype(np.float32)


def softmax(scores: Floats, axis: int = -1) -> Floats:
    # The floor keeps the result clear of denormal numbers, which are many times slower.
    shares = np.exp(np.maximum(scores - scores.max(axis=axis, keepdims=True), -50))
    shares /= shares.sum(axis=axis, keepdims=True)
    return shares


def equalized(proba: Floats, sizes: Ints) -> Floats:
    """The probabilities (rows × classes) that a model would give, had its classes of `sizes` been equally common."""
    weighted = proba / sizes.astype(np.float32)
    return weighted / weighted.sum(axis=1, keepdims=True)


def favoring(proba: Floats, labels: Ints) -> Floats:
    """Raise each row's label, in place, to just above any class that beats or ties it."""
    own = proba[np.arange(len(labels)), labels]
    rows = np.flatnonzero((proba >= own[:, None]).sum(axis=1) > 1)
    proba[rows, labels[rows]] = proba[rows].max(axis=1) + 1e-4
    proba[rows] /= proba[rows].sum(axis=1, keepdims=True)
    return proba
