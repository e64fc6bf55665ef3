"""Rows that are unlike anything labeled, and labels that leave part of the table uncovered."""

import numpy as np

from ..base.arrays import Floats
from ..geometry.neighbors import Index
from ..methods.contract import Task

# Rows measured to learn the usual distances.
SAMPLE_ROWS = 2_000
# A row is unfamiliar when it is farther from every label than both of these multiples.
TIMES_TYPICAL = 3.0
TIMES_LONELY = 2.0
# The rank, among the labeled rows, of the one taken as lonely: far from its nearest fellow label.
LONELY = 0.95
# The one-sided Kolmogorov-Smirnov statistic passes this, times its scale, in one random draw of twenty.
CHANCE_GAP = 1.22
# Distances closer than this share of the table's spread are equal but for rounding.
TIE = 1e-3


class Familiarity:
    """`uncovered` is the share of unlabeled rows that lie farther from the labels than random labels would allow."""

    def __init__(self, task: Task) -> None:
        points, rng = task.geometry.points, np.random.default_rng(0)
        self._index = Index(points[task.labeled], cancel=task.cancel)
        labels = task.given[task.labeled]
        accompanied = task.labeled[np.bincount(labels)[labels] > 1]
        among = self._distances(points[rng.permutation(accompanied)[:SAMPLE_ROWS]], 2)
        away = self._distances(points[rng.permutation(task.unlabeled)[:SAMPLE_ROWS]], 1)
        # Where most rows are copies of labeled ones, distances give no scale; the table's own spread does.
        spread = float(np.sqrt(points[rng.permutation(len(points))[:SAMPLE_ROWS]].var(axis=0).sum()))
        reach = max(TIMES_LONELY * _quantile(among, LONELY), TIMES_TYPICAL * _quantile(away, 0.5))
        self._reach = reach if reach > TIE * spread else spread or 1.0
        self.uncovered = _excess(among + TIE * spread, away)

    def strangeness(self, points: Floats) -> Floats:
        """The distance to the nearest labeled row, where 1 is as far as is usual."""
        return self._distances(points, 1) / np.float32(self._reach)

    def _distances(self, points: Floats, rank: int) -> Floats:
        return self._index.search(points, rank)[0][:, -1] if len(points) else np.zeros(0, dtype=np.float32)


def _quantile(values: Floats, share: float) -> float:
    return float(np.quantile(values, share)) if len(values) else 0.0


def _excess(among: Floats, away: Floats) -> float:
    """How much more of `away` than of `among` lies beyond some distance, less what chance explains."""
    if not len(among) or not len(away):
        return 0.0
    within = np.searchsorted(np.sort(away), np.sort(among), side="right") / len(away)
    gap = (np.arange(1, len(among) + 1) / len(among) - within).max()
    return max(0.0, float(gap - CHANCE_GAP * np.sqrt(1 / len(among) + 1 / len(away))))
