"""The stacked members as a predictor of any rows, at one stage of a run."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...base.arrays import UNLABELED, Floats, Ints
from ...geometry import Geometry
from ...geometry.spaces import Rows, Space
from ...learners.base import softmax
from ...validation.folds import NEVER_HIDDEN
from ..contract import VOTE
from .mixture import LinearTerm
from .splits import Splits
from .stacking import Stacking

# Memory limits: rows predicted at once, and the values that they may hold.
PIECE_ROWS = 16_384
PIECE_VALUES = 2**23


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`out_of_fold` is its logits for the given rows. Self-training's `correction` acts on coordinates in `space`."""

    stacking: Stacking
    out_of_fold: Floats
    space: Space
    correction: LinearTerm | None = None

    @property
    def weights(self) -> dict[str, float]:
        totals = dict.fromkeys((member.family for member in self.stacking.members), 0.0)
        for member, weight in zip(self.stacking.members, self.stacking.weights[-1], strict=True):
            totals[member.family] += float(weight)
        return totals

    def held_out(self, splits: Splits) -> dict[str, Ints]:
        """Each family's classes for the given rows. A class's only label cannot be predicted without itself."""
        families = self._by_family({index: member.out_of_fold for index, member in enumerate(self.stacking.members)})
        return {
            name: np.where(splits.fold == NEVER_HIDDEN, UNLABELED, scores.argmax(axis=1))
            for name, scores in {**families, VOTE: self.out_of_fold}.items()
        }

    def logits(self, rows: Rows, everyone: bool = False) -> tuple[Floats, dict[str, Ints]]:
        """Rows × classes, and each family's classes. Members of no weight are asked only if `everyone` is set."""
        factors, members = self.stacking.factors(), self.stacking.members
        scores = {index: rows.at(member.scores) for index, member in enumerate(members) if everyone or factors[index]}
        logits = np.sum([factors[index] * values for index, values in scores.items()], axis=0)
        if self.correction:
            logits += self.correction(rows.at(self.space))
        return logits, {name: values.argmax(axis=1) for name, values in self._by_family(scores).items()}

    def predict(self, geometry: Geometry, numbers: Ints, everyone: bool = False) -> tuple[Floats, Mapping[str, Ints]]:
        """The probabilities of the rows `numbers`, of the table or of a new batch, and each family's classes."""
        n_classes = self.out_of_fold.shape[1]
        proba = np.empty((len(numbers), n_classes), dtype=np.float32)
        votes: dict[str, Ints] = {}
        size = min(PIECE_ROWS, PIECE_VALUES // (geometry.points.shape[1] + n_classes * len(self.stacking.members)))
        for start in range(0, len(numbers), size):
            piece = slice(start, start + size)
            logits, classes = self.logits(Rows.of(geometry, numbers[piece]), everyone)
            proba[piece] = softmax(logits)
            for name, labels in classes.items():
                votes.setdefault(name, np.empty(len(numbers), dtype=np.int16))[piece] = labels
        return proba, votes

    def _by_family(self, scores: Mapping[int, Floats]) -> dict[str, Floats]:
        totals: dict[str, Floats] = {}
        for index, values in scores.items():
            family = self.stacking.members[index].family
            # The addend lets the members of a family of no weight count as equals.
            totals[family] = totals.get(family, 0) + (self.stacking.weights[-1, index] + 1e-6) * values
        return totals
