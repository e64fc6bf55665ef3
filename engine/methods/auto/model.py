"""The blend as a predictor of any rows, at one stage of a run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ...base.arrays import UNLABELED, Floats, Ints
from ...geometry.spaces import Rows, Space
from ...learners.base import softmax
from ...validation.folds import NEVER_HIDDEN
from ..contract import VOTE
from .blend import Blend
from .lessons import Lessons
from .mixture import Tilt

# Rows predicted at once, and the values that they may hold.
PIECE_ROWS = 16_384
PIECE_VALUES = 2**23


@dataclass(frozen=True, eq=False)
class Model:
    """`held` is its logits for the given rows, out of fold. `tilt` acts on coordinates in `space`."""

    blend: Blend
    held: Floats
    space: Space
    tilt: Tilt | None = None

    @property
    def weights(self) -> dict[str, float]:
        totals = dict.fromkeys((member.family for member in self.blend.members), 0.0)
        for member, weight in zip(self.blend.members, self.blend.weights[-1], strict=True):
            totals[member.family] += float(weight)
        return totals

    def held_out(self, lessons: Lessons) -> dict[str, Ints]:
        """Each family's classes for the given rows. A class's only label cannot be predicted without itself."""
        families = self._by_family({index: member.held for index, member in enumerate(self.blend.members)})
        return {
            name: np.where(lessons.fold == NEVER_HIDDEN, UNLABELED, scores.argmax(axis=1))
            for name, scores in {**families, VOTE: self.held}.items()
        }

    def judge(self, rows: Rows, everyone: bool = False) -> tuple[Floats, dict[str, Ints]]:
        """The logits, and each family's classes. Members of no weight are asked only if `everyone` is set."""
        factors = self.blend.factors()
        scores = {i: rows.at(member.scores) for i, member in enumerate(self.blend.members) if everyone or factors[i]}
        logits = np.sum([factors[index] * values for index, values in scores.items()], axis=0)
        if self.tilt:
            logits += self.tilt(rows.at(self.space))
        return logits, {name: values.argmax(axis=1) for name, values in self._by_family(scores).items()}

    def ballot(self, table: Floats, numbers: Ints, everyone: bool = False) -> tuple[Floats, Mapping[str, Ints]]:
        """The probabilities of the table's rows `numbers`, and each family's classes."""
        proba = np.empty((len(numbers), self.held.shape[1]), dtype=np.float32)
        votes: dict[str, Ints] = {}
        for piece in self._pieces(len(numbers), table.shape[1]):
            logits, classes = self.judge(Rows.of(table, numbers[piece]), everyone)
            proba[piece] = softmax(logits)
            for name, labels in classes.items():
                votes.setdefault(name, np.empty(len(numbers), dtype=np.int16))[piece] = labels
        return proba, votes

    def predict_proba(self, points: Floats) -> Floats:
        """For new rows, already scaled."""
        proba = np.empty((len(points), self.held.shape[1]), dtype=np.float32)
        for piece in self._pieces(*points.shape):
            proba[piece] = softmax(self.judge(Rows(np.ascontiguousarray(points[piece], dtype=np.float32)))[0])
        return proba

    def _pieces(self, count: int, width: int) -> Iterator[slice]:
        size = min(PIECE_ROWS, PIECE_VALUES // (width + self.held.shape[1] * len(self.blend.members)))
        return (slice(start, start + size) for start in range(0, count, size))

    def _by_family(self, scores: Mapping[int, Floats]) -> dict[str, Floats]:
        totals: dict[str, Floats] = {}
        for index, values in scores.items():
            family = self.blend.members[index].family
            # The addend lets the members of a family of no weight speak as equals.
            totals[family] = totals.get(family, 0) + (self.blend.weights[-1, index] + 1e-6) * values
        return totals
