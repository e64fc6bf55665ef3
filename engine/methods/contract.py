"""What a method is given, what it reports each round, and what it returns."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import UNLABELED, Floats, Ints, no_rows
from ..catalog import METHODS
from ..geometry import Geometry
from ..problems import Cancel
from ..settings import Settings


@dataclass(frozen=True, eq=False)
class Task:
    """All that a fit may see. Every class code below `n_classes` has at least one label in `given`."""

    geometry: Geometry
    given: Ints
    n_classes: int
    settings: Settings
    cancel: Cancel = field(default_factory=Cancel)

    @cached_property
    def labeled(self) -> Ints:
        return np.flatnonzero(self.given != UNLABELED)

    @cached_property
    def unlabeled(self) -> Ints:
        return np.flatnonzero(self.given == UNLABELED)


@dataclass(frozen=True, eq=False)
class Step:
    """One finished round. A method's first step adds nothing: it is the supervised baseline.

    `predict(rows)` gives each member's classes for those rows, and under `events.VOTE` the labels that the method
    would give them if it ended now. It is valid until the next step, and costs nothing unless called.
    `held_out` has the same keys, for `task.labeled`, each row judged without its own label; only self-assessing
    methods set it.
    """

    predict: Callable[[Ints], Mapping[str, Ints]]
    progress: float
    rows: Ints = field(default_factory=no_rows)
    labels: Ints = field(default_factory=no_rows)
    relabeled: Ints = field(default_factory=no_rows)  # among `rows`
    rejected: Ints = field(default_factory=no_rows)  # not among `rows`; a later round may still admit them
    weights: Mapping[str, float] = field(default_factory=dict)
    held_out: Mapping[str, Ints] | None = None


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Predictions for given rows, each made without that row's label: the method's, and the supervised baseline's."""

    rows: Ints
    proba: Floats
    baseline: Ints


@dataclass(frozen=True, eq=False)
class Fit:
    """A finished fit. Given rows keep their label, and `proba` is largest at `labels` in every row.

    `proba` may be uncalibrated: `Review` corrects it. `predict_proba` takes new rows, already scaled.
    `votes` and `cut_edge` explain each row: every member's class, and the test's u (NaN where untested).
    """

    labels: Ints
    proba: Floats
    predict_proba: Callable[[Floats], Floats]
    votes: Mapping[str, Ints]
    ended: str
    cut_edge: Floats | None = None
    held_out: HeldOut | None = None


Steps = Generator[Step, None, Fit]


def start(task: Task) -> Steps:
    return METHODS[task.settings.method].load()(task)


def finish(steps: Steps) -> Fit:
    """Run the remaining rounds unobserved."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value
