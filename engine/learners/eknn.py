"""A random-subspace ensemble of 1-nearest-neighbor classifiers."""

import numpy as np

from ..base.arrays import Floats, Ints
from ..geometry.distances import Targets
from .base import Learner, tally

# Above this, each learner keeps its own sample of the rows; between them they still see nearly all.
ROWS_PER_LEARNER = 4_000


class SubspaceKnn(Learner):
    def _fit(self, points: Floats, codes: Ints) -> None:
        self._points, self._codes = points, codes
        self._learners = [
            (self._sample(codes, ROWS_PER_LEARNER), columns) for columns in self._subspaces(points.shape[1])
        ]

    def _proba(self, points: Floats) -> Floats:
        votes = np.empty((len(points), len(self._learners)), dtype=np.intp)
        for learner, (rows, columns) in enumerate(self._learners):
            codes = self._codes[rows]
            kept = self._points if len(rows) == len(self._points) else self._points.take(rows, axis=0)
            for block, squared in Targets(kept.take(columns, axis=1)).squared(points.take(columns, axis=1)):
                self.cancel.check()
                votes[block, learner] = codes[squared.argmin(axis=1)]
        return tally(votes, len(self.classes)) / len(self._learners)
