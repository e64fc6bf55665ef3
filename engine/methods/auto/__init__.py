"""`auto`: many models, weighed by how well they predict hidden labels, then self-training where it holds up."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...base.arrays import UNLABELED, Floats, Ints
from ...geometry.algebra import one_hot
from ...geometry.spaces import Rows, spaces_of
from ...learners import favoring
from ...learners.base import softmax
from ...validation.assessment import HeldOut, Suspects
from ...validation.folds import NEVER_HIDDEN
from ..contract import VOTE, Fit, Step, Steps, StopReason, Task
from .blend import Blend
from .growth import Growth
from .lessons import Lessons
from .members import Member, classifier_member, own_members
from .model import Model
from .screening import screen, without

# Among more labels than this, a wrong one is outvoted by its neighbors, and no refit is needed to contain it.
REFIT_LABELS = 500


@dataclass(frozen=True, eq=False, kw_only=True)
class ScreenedFit(Fit):
    """A fit that found the suspect labels on its way."""

    suspects: Suspects


def fit(task: Task) -> Steps:
    run = _Run(task)
    baseline, model = run.models()
    yield run.step(baseline, task.given, 0.6)
    yield run.step(model, task.given, 0.65)
    if not len(run.free):
        return run.finish(
            model, baseline, task.given, StopReason.FEW_UNLABELED if len(task.unlabeled) else StopReason.ALL_LABELED
        )
    growth = Growth(task, run.lessons, model, run.free_rows, run.free)
    for number in range(1, growth.rounds + 1):
        admitted = growth.advance()
        if growth.supported or number == growth.rounds:
            yield run.step(growth.model, growth.known, 0.65 + 0.25 * number / growth.rounds, **vars(admitted))
    if not growth.supported:
        return run.finish(growth.model, baseline, task.given, StopReason.NOT_SUPPORTED)
    reason = StopReason.ROUNDS_DONE if (growth.known == UNLABELED).any() else StopReason.ALL_LABELED
    return run.finish(growth.model, baseline, growth.known, reason, growth.u)


def find_suspects(task: Task, fit: Fit) -> Suspects:
    """The given labels that look wrong, whichever method made `fit`."""
    return fit.suspects if isinstance(fit, ScreenedFit) else _Run(task).suspects


class _Run:
    """What the rounds share. `free` are the unlabeled rows of the sample."""

    def __init__(self, task: Task) -> None:
        self._task, self._spaces = task, spaces_of(task.geometry, task.cancel)
        self.free_rows = self._spaces.sampled[task.given[self._spaces.sampled] == UNLABELED]
        self.free = Rows.of(task.geometry.points, self.free_rows)
        lessons = Lessons.of(task)
        self._members = own_members(task, lessons)
        self.suspects = screen(task, lessons, self._spaces, self._members, self.free)
        self.lessons = without(lessons, self.suspects.score[task.labeled])

    def models(self) -> tuple[Model, Model]:
        """The supervised baseline, and the blend of all members."""
        lessons, settings = self.lessons, self._task.settings
        if not lessons.trusted.all() and len(lessons.labels) <= REFIT_LABELS:
            self._members = own_members(self._task, lessons)
        members = [*(classifier_member(name, lessons, settings) for name in settings.classifiers), *self._members]
        return self._blended([member for member in members if member.supervised]), self._blended(members)

    def step(self, model: Model, known: Ints, progress: float, **admitted: Ints) -> Step:
        held_out = model.held_out(self.lessons) if self.lessons.folds else None
        predict = partial(self._predict, model, known)
        return Step(predict, progress, weights=model.weights, held_out=held_out, **admitted)

    def finish(self, model: Model, baseline: Model, known: Ints, reason: StopReason, u: Floats | None = None) -> Fit:
        task, hidden = self._task, self.lessons.fold != NEVER_HIDDEN
        proba = np.empty((len(known), task.n_classes), dtype=np.float32)
        proba[task.labeled] = one_hot(self.lessons.labels, task.n_classes)
        proba[task.unlabeled], classes = model.ballot(task.geometry.points, task.unlabeled)
        labels = np.where(known == UNLABELED, proba.argmax(axis=1), known)
        votes = {name: np.full(len(known), UNLABELED, dtype=np.int16) for name in classes}
        for name, values in classes.items():
            votes[name][task.unlabeled] = values
        held_out = HeldOut(task.labeled[hidden], softmax(model.held[hidden]), baseline.held[hidden].argmax(axis=1))
        return ScreenedFit(
            labels=labels,
            proba=favoring(proba, labels),
            predict_proba=lambda rows: model.predict_proba(rows.points),
            votes=votes,
            stop_reason=reason,
            cut_edge=u,
            held_out=held_out if hidden.any() else None,
            suspects=self.suspects,
        )

    def _blended(self, members: list[Member]) -> Model:
        blend = Blend(members, self.lessons)
        return Model(blend, blend.held, self._spaces.compact)

    def _predict(self, model: Model, known: Ints, rows: Ints) -> dict[str, Ints]:
        proba, votes = model.ballot(self._task.geometry.points, rows, everyone=True)
        return {**votes, VOTE: np.where(known[rows] == UNLABELED, proba.argmax(axis=1), known[rows])}
