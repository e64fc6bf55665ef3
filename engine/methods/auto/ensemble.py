"""The stacked members as a predictor of any rows, at one stage of a run."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.threads import one_blas_thread
from ...catalog import CLASSIFIERS
from ...geometry import Geometry
from ...geometry.spaces import Rows, Space
from ...learners.base import softmax
from .mixture import LinearTerm
from .stacking import Stacking

# Memory limits: rows predicted at once, and the values that they may hold.
PIECE_ROWS = 16_384
PIECE_VALUES = 2**23


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`out_of_fold` is its logits for the given rows. Self-training's `correction` acts on coordinates in `space`.

    `adjustment` is added to each class's logit last of all: it is what weighs the classes equally, if they are to be.
    """

    stacking: Stacking
    out_of_fold: Floats
    pool: Rows
    space: Space
    adjustment: Floats
    correction: LinearTerm | None = None

    @property
    def held_out_logits(self) -> Floats:
        return self.out_of_fold + self.adjustment

    def logits(self, rows: Rows, unweighted: bool = False) -> tuple[Floats, dict[str, Ints]]:
        """Rows × classes, and each family's classes. Auto's own members of no weight are asked if `unweighted`."""
        stacking = self.stacking
        scores = {
            index: rows.cached(member.scores)
            for index, member in enumerate(stacking.members)
            if stacking.weights[-1, index] or (unweighted and member.family not in CLASSIFIERS)
        }
        logits = stacking.logits(scores) + self.adjustment
        if self.correction:
            logits += self.correction(self.space(rows))
        return logits, stacking.family_votes(scores)

    @one_blas_thread()
    def predict(self, geometry: Geometry, numbers: Ints, unweighted: bool = False) -> tuple[Floats, Mapping[str, Ints]]:
        """The probabilities of the rows `numbers`, of the table or of a new batch, and each family's classes."""
        n_classes = self.out_of_fold.shape[1]
        proba = np.empty((len(numbers), n_classes), dtype=np.float32)
        votes: dict[str, Ints] = {}
        width = sum(one.points.shape[1] for one in (geometry, *geometry.alternatives.values()))
        size = min(PIECE_ROWS, PIECE_VALUES // (width + n_classes * len(self.stacking.members)))
        for start in range(0, len(numbers), size):
            piece = slice(start, start + size)
            logits, classes = self.logits(self._rows(geometry, numbers[piece]), unweighted)
            proba[piece] = softmax(logits)
            for name, labels in classes.items():
                votes.setdefault(name, np.empty(len(numbers), dtype=np.int16))[piece] = labels
        return proba, votes

    def _rows(self, geometry: Geometry, numbers: Ints) -> Rows:
        """The pool itself where it is what is asked for, as the members have scored it already."""
        pool = self.pool
        return (
            pool
            if geometry.points is pool.table and np.array_equal(numbers, pool.numbers)
            else Rows.of(geometry, numbers)
        )
