"""What augmenting gives each checked classifier, for the live curves. Nothing here is fitted until a curve is read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from ...base.arrays import UNLABELED, Ints, no_rows
from ...learners.committee import Committee
from ..contract import Task
from .members import favored_space
from .self_training import Admitted
from .splits import Splits
from .stacking import Stacking


class LazyMapping(Mapping[str, Ints]):
    """Each value is computed when it is first read."""

    def __init__(self, makers: Mapping[str, Callable[[], Ints]]) -> None:
        self._makers = {name: cache(make) for name, make in makers.items()}

    def __getitem__(self, name: str) -> Ints:
        return self._makers[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)


class Curves:
    """The checked classifiers, refitted on a split's labels and on the rows that `added(split, rounds)` gives.

    A fold's classifiers see only that fold's own growing set, so no hidden label reaches them through an added row.
    """

    def __init__(self, task: Task, splits: Splits, stacking: Stacking) -> None:
        self._task, self._splits, self._stacking = task, splits, stacking
        self.added: Callable[[int, int], Sequence[Admitted]] = lambda split, rounds: ()
        self._latest: dict[int, tuple[int, Committee]] = {}

    def predict(self, name: str, rounds: int, rows: Ints, split: int | None = None) -> Ints:
        """A classifier's classes for the table's `rows`, after `rounds` of adding."""
        task, splits = self._task, self._splits
        split = splits.final if split is None else split
        step = favored_space(task, self._stacking.members, self._stacking.weights[split]).without
        points, training = task.geometry.without(step).points, splits.training(split)
        added = self.added(split, rounds) if rounds else ()
        grown = np.concatenate([task.labeled[training], *(one.rows for one in added)])
        size, committee = self._latest.get(split, (0, Committee(task.settings, task.n_classes, task.cancel)))
        if size != len(grown):
            labels = np.concatenate([splits.labels[training], *(one.labels for one in added)])
            committee = committee.trained(points, grown, labels, int(training.sum()))
            self._latest[split] = len(grown), committee
        return committee.members[name].predict_proba(points[rows]).argmax(axis=1) if len(rows) else no_rows()

    def held_out(self, name: str, rounds: int) -> Ints:
        """Its class for each given row, from the fold that hides the row."""
        splits, classes = self._splits, np.full(len(self._splits.labels), UNLABELED)
        for split in range(splits.n_folds):
            hidden = splits.fold == split
            classes[hidden] = self.predict(name, rounds, self._task.labeled[hidden], split)
        return classes
