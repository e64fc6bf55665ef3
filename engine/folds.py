"""Cross-validation over the given labels: each fold is the same task with some of its labels hidden."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .arrays import UNLABELED, Ints
from .catalog import METHODS
from .events import VOTE
from .methods.contract import Fit, HeldOut, Step, Task, start

FOLDS = 5
# With fewer checked rows than this, a 95% interval spans most of the scale.
FEWEST_CHECKED = 6
# Past this size a fold is costly, so fewer are run: enough to check ENOUGH_CHECKED rows, or else three larger ones.
LARGE_TABLE = 5_000
ENOUGH_CHECKED = 400


def split(task: Task) -> list[Ints]:
    """The rows that each fold hides, spread evenly over the classes. A class's only label is never hidden."""
    labels = task.given[task.labeled]
    rows = task.labeled[np.bincount(labels)[labels] > 1]
    if len(rows) < FEWEST_CHECKED:
        return []
    rows = np.random.default_rng(task.settings.seed).permutation(rows)
    rows = rows[np.argsort(task.given[rows], kind="stable")]
    if len(task.given) <= LARGE_TABLE:
        return [rows[fold::FOLDS] for fold in range(FOLDS)]
    needed = int(np.ceil(FOLDS * ENOUGH_CHECKED / len(rows)))
    return [rows[fold::FOLDS] for fold in range(needed)] if needed <= 3 else [rows[fold::3] for fold in range(3)]


class Fold:
    """One fold's fit, advanced a round at a time so that its scores can be drawn beside the real run."""

    def __init__(self, task: Task, rows: Ints) -> None:
        given = task.given.copy()
        given[rows] = UNLABELED
        self.rows = rows
        self._steps = start(replace(task, given=given))
        self._state: Step | Fit = next(self._steps)
        self.baseline = self.predictions()[VOTE]

    def advance(self) -> None:
        if isinstance(self._state, Step):
            try:
                self._state = next(self._steps)
            except StopIteration as end:
                self._state = end.value

    def finish(self) -> Fit:
        while isinstance(self._state, Step):
            self.advance()
        return self._state

    def predictions(self) -> Mapping[str, Ints]:
        if isinstance(self._state, Step):
            return self._state.predict(self.rows)
        return final_predictions(self._state, self.rows)


def final_predictions(fit: Fit, rows: Ints) -> Mapping[str, Ints]:
    return {name: labels[rows] for name, labels in {**fit.votes, VOTE: fit.labels}.items()}


def pool(folds: list[Fold]) -> HeldOut | None:
    """Finish the folds, and gather what each said of the rows hidden from it."""
    if not folds:
        return None
    return HeldOut(
        rows=np.concatenate([fold.rows for fold in folds]),
        proba=np.concatenate([fold.finish().proba[fold.rows] for fold in folds]),
        baseline=np.concatenate([fold.baseline for fold in folds]),
    )


def held_out(task: Task, fit: Fit) -> HeldOut | None:
    """Out-of-sample predictions for the given rows: the method's own, or else by cross-validation."""
    if METHODS[task.settings.method].self_assessing:
        return fit.held_out
    return pool([Fold(task, rows) for rows in split(task)])
