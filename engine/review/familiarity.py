"""Rows that are unlike anything labeled."""

import numpy as np

from ..arrays import Floats
from ..geometry.neighbors import Index
from ..methods.contract import Task

# Rows measured to learn the usual distances.
SAMPLE_ROWS = 2_000
# A row is unfamiliar when it is farther from every label than both of these multiples.
TIMES_TYPICAL = 3.0
TIMES_LONELY = 2.0
# The rank, among the labeled rows, of the one taken as lonely: far from its nearest fellow label.
LONELY = 0.95


class Familiarity:
    def __init__(self, task: Task) -> None:
        points, rng = task.geometry.points, np.random.default_rng(0)
        self._index = Index(points[task.labeled], cancel=task.cancel)
        labels = task.given[task.labeled]
        accompanied = task.labeled[np.bincount(labels)[labels] > 1]
        lonely = self._usual(points[rng.permutation(accompanied)[:SAMPLE_ROWS]], 2, LONELY)
        typical = self._usual(points[rng.permutation(task.unlabeled)[:SAMPLE_ROWS]], 1, 0.5)
        # Where most rows are copies of labeled ones, distances give no scale; the table's own spread does.
        spread = float(np.sqrt(points[rng.permutation(len(points))[:SAMPLE_ROWS]].var(axis=0).sum()))
        self._reach = max(TIMES_LONELY * lonely, TIMES_TYPICAL * typical) or spread or 1.0

    def strangeness(self, points: Floats) -> Floats:
        """The distance to the nearest labeled row, where 1 is as far as is usual."""
        return self._index.search(points, 1)[0][:, 0] / np.float32(self._reach)

    def _usual(self, points: Floats, rank: int, quantile: float) -> float:
        return float(np.quantile(self._index.search(points, rank)[0][:, -1], quantile)) if len(points) else 0.0
