"""Grow the labeled set among the sampled rows, after rehearsing the self-training on every fold."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import UNLABELED, Floats, Ints, no_rows
from ...geometry.neighbors import nearest
from ..contract import Task
from ..cut_edge import cut_edge_test
from .blend import evidence, log_likelihood
from .lessons import Lessons
from .mixture import Mixture
from .model import Model
from .spaces import Rows, Spaces

ROUNDS = 4
# Self-training usually helps, so it is dropped only if it makes the hidden labels this much less likely (log).
BENEFIT_OF_DOUBT = 1.0


@dataclass(frozen=True, eq=False)
class Admitted:
    """One round's rows, by their number in the table."""

    rows: Ints
    labels: Ints
    relabeled: Ints
    rejected: Ints


class Growth:
    """`known` holds every row's label so far, and `u` the cut-edge test's result."""

    def __init__(self, task: Task, spaces: Spaces, lessons: Lessons, model: Model) -> None:
        self._task, self._lessons, self.model = task, lessons, model
        self.known = task.given.copy()
        self.u = np.full(len(self.known), np.nan, dtype=np.float32)
        self._free_rows = spaces.rows[task.given[spaces.rows] == UNLABELED]
        self._free = Rows(task.geometry.points[self._free_rows])
        self._fresh = task.labeled[lessons.trusted]
        self._rehearsal = self._rehearse() if len(self._free) else []
        self._mixture = self._start(lessons.folds, model.judge(self._free)[0]) if self._rehearsal else None

    @property
    def supported(self) -> bool:
        """Whether self-training held up on the hidden labels."""
        if not self._rehearsal:
            return False
        rows = evidence(self._lessons, self._lessons.folds)
        before, after = (
            _merit(held[rows], self._lessons.labels[rows]) for held in (self.model.held, self._rehearsal[-1])
        )
        return after > before - BENEFIT_OF_DOUBT

    def advance(self, number: int) -> Admitted:
        assert self._mixture
        self.model = replace(self.model, tilt=self._mixture.advance(), held=self._rehearsal[number])
        admitted = self._admit()
        self.known[admitted.rows] = admitted.labels
        self._mixture.fix(np.searchsorted(self._free_rows, admitted.rows), admitted.labels)
        self._fresh = admitted.rows
        return admitted

    def _start(self, view: int, anchor: Floats) -> Mixture:
        lessons, space = self._lessons, self.model.space
        taught = lessons.taught(view)
        return Mixture(lessons.rows.at(space)[taught], lessons.labels[taught], self._free.at(space), anchor)

    def _rehearse(self) -> list[Floats]:
        """The out-of-fold logits after each round. Only the ridge members can say what a fold makes of free rows."""
        lessons, blend = self._lessons, self.model.blend
        ridges = {index: member.ridge for index, member in enumerate(blend.members) if member.ridge}
        held = [self.model.held.copy() for _ in range(ROUNDS)]
        for view in range(lessons.folds):
            lessons.cancel.check()
            weights = blend.weights[view, list(ridges)] + 1e-6
            factors = blend.sharpness[view] * weights / weights.sum()
            scores = [ridge.scores(self._free, slice(view, view + 1))[:, 0] for ridge in ridges.values()]
            mixture, hidden = self._start(view, np.tensordot(factors, scores, 1)), lessons.fold == view
            for logits in held:
                logits[hidden] += mixture.advance()(lessons.rows.at(self.model.space)[hidden])
        return held

    def _admit(self) -> Admitted:
        task, points = self._task, self._task.geometry.points
        waiting = np.flatnonzero(self.known[self._free_rows] == UNLABELED)
        if not len(waiting) or not len(self._fresh):
            return Admitted(no_rows(), no_rows(), no_rows(), no_rows())
        near = waiting[np.unique(nearest(points[self._fresh], self._free.points[waiting], task.settings.k)[1])]
        logits, votes = self.model.judge(self._free)
        labels, weights = logits[near].argmax(axis=1), self.model.weights
        agreement = sum(weights[name] * (classes[near] == labels) for name, classes in votes.items())
        agreed = agreement >= task.settings.theta - 1e-6
        rows, labels = self._free_rows[near[agreed]], labels[agreed]
        if not len(rows):
            return Admitted(no_rows(), no_rows(), no_rows(), no_rows())
        tested = cut_edge_test(task, self.known, rows, labels)
        self.u[rows] = tested.u
        accepted = tested.accepted & ~tested.relabeled
        return Admitted(rows[accepted], tested.labels[accepted], no_rows(), rows[~accepted])


def _merit(logits: Floats, labels: Ints) -> float:
    """How likely the labels are, whatever the scale of the logits."""
    return max(float(log_likelihood(factor * logits, labels)) for factor in (0.35, 0.5, 0.7, 1, 1.4))
