"""`auto`: many models, weighed by how well they predict hidden labels, then self-training where it holds up.

The way of a fit: `splits` deals the labels into folds; `members` are fitted; `screening` sets wrong labels aside;
`stacking` weighs the members into an `ensemble`; `self_training` corrects it with a `mixture`, and adds rows.
docs/auto-details.md has the mathematics and the sources. A number marked "tuned" was chosen by accuracy on the tables
of docs/quality.md, and benchmarks/ablation.py measures what each part earns.
"""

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
from .ensemble import Ensemble
from .members import Member, classifier_member, own_members
from .screening import screen, without_suspects
from .self_training import SelfTraining
from .splits import Splits
from .stacking import Stacking

# Time limit: among more labels than this, a wrong one is outvoted by its neighbors, and no refit need contain it.
REFIT_LABELS = 500


@dataclass(frozen=True, eq=False, kw_only=True)
class ScreenedFit(Fit):
    """A fit that found the suspect labels on its way."""

    suspects: Suspects


def fit(task: Task) -> Steps:
    run = _Run(task)
    baseline, ensemble = run.ensembles()
    yield run.step(baseline, task.given, 0.6)
    yield run.step(ensemble, task.given, 0.65)
    if not len(run.pool):
        reason = StopReason.FEW_UNLABELED if len(task.unlabeled) else StopReason.ALL_LABELED
        return run.finish(ensemble, baseline, task.given, reason)
    training = SelfTraining(task, run.splits, ensemble, run.pool)
    for number in range(1, training.rounds + 1):
        admitted = training.advance()
        if training.supported or number == training.rounds:
            yield run.step(training.ensemble, training.known, 0.65 + 0.25 * number / training.rounds, **vars(admitted))
    if not training.supported:
        return run.finish(training.ensemble, baseline, task.given, StopReason.NOT_SUPPORTED)
    reason = StopReason.ROUNDS_DONE if (training.known == UNLABELED).any() else StopReason.ALL_LABELED
    return run.finish(training.ensemble, baseline, training.known, reason, training.u)


def find_suspects(task: Task, fit: Fit) -> Suspects:
    """The given labels that look wrong, whichever method made `fit`."""
    return fit.suspects if isinstance(fit, ScreenedFit) else _Run(task).suspects


class _Run:
    """What the rounds share. `pool` holds the unlabeled rows of the sample."""

    def __init__(self, task: Task) -> None:
        self._task, self._spaces = task, spaces_of(task.geometry, task.cancel)
        sampled = self._spaces.sample.numbers
        self.pool = Rows.of(task.geometry, sampled[task.given[sampled] == UNLABELED])
        splits = Splits.of(task)
        self._members = own_members(task, splits)
        self.suspects = screen(task, splits, self._spaces, self._members, self.pool)
        self.splits = without_suspects(splits, self.suspects.score[task.labeled])

    def ensembles(self) -> tuple[Ensemble, Ensemble]:
        """The supervised baseline, and the ensemble of all members."""
        splits, settings = self.splits, self._task.settings
        if not splits.trusted.all() and len(splits.labels) <= REFIT_LABELS:
            self._members = own_members(self._task, splits)
        members = [*(classifier_member(name, splits, settings) for name in settings.classifiers), *self._members]
        return self._stacked([member for member in members if member.supervised]), self._stacked(members)

    def step(self, ensemble: Ensemble, known: Ints, progress: float, **admitted: Ints) -> Step:
        held_out = ensemble.held_out(self.splits) if self.splits.n_folds else None
        predict = partial(self._predict, ensemble, known)
        return Step(predict, progress, weights=ensemble.weights, held_out=held_out, **admitted)

    def finish(
        self, ensemble: Ensemble, baseline: Ensemble, known: Ints, reason: StopReason, u: Floats | None = None
    ) -> Fit:
        task, hidden = self._task, self.splits.fold != NEVER_HIDDEN
        proba = np.empty((len(known), task.n_classes), dtype=np.float32)
        proba[task.labeled] = one_hot(self.splits.labels, task.n_classes)
        proba[task.unlabeled], classes = ensemble.predict(task.geometry, task.unlabeled)
        labels = np.where(known == UNLABELED, proba.argmax(axis=1), known)
        votes = {name: np.full(len(known), UNLABELED, dtype=np.int16) for name in classes}
        for name, values in classes.items():
            votes[name][task.unlabeled] = values
        held_out = HeldOut(
            task.labeled[hidden], softmax(ensemble.out_of_fold[hidden]), baseline.out_of_fold[hidden].argmax(axis=1)
        )
        return ScreenedFit(
            labels=labels,
            proba=favoring(proba, labels),
            predict_proba=lambda batch: ensemble.predict(batch, np.arange(len(batch.points)))[0],
            votes=votes,
            stop_reason=reason,
            cut_edge=u,
            held_out=held_out if hidden.any() else None,
            suspects=self.suspects,
        )

    def _stacked(self, members: list[Member]) -> Ensemble:
        stacking = Stacking(members, self.splits)
        return Ensemble(stacking, stacking.out_of_fold, self._spaces.local)

    def _predict(self, ensemble: Ensemble, known: Ints, rows: Ints) -> dict[str, Ints]:
        proba, votes = ensemble.predict(self._task.geometry, rows, everyone=True)
        return {**votes, VOTE: np.where(known[rows] == UNLABELED, proba.argmax(axis=1), known[rows])}
