"""Grow the labeled set among the sampled rows, after rehearsing the self-training on every fold."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...base.arrays import UNLABELED, Floats, Ints, no_rows
from ...geometry.neighbors import nearest
from ...geometry.spaces import Rows
from ...learners.base import softmax
from ..contract import Task
from ..cut_edge import cut_edge_test
from .blend import evidence, log_likelihood
from .lessons import Lessons
from .mixture import SAY, Mixture, trust_in_shares
from .model import Model

ROUNDS = 5
# Self-training usually helps, so it is dropped only if it makes the hidden labels this much less likely (log).
BENEFIT_OF_DOUBT = 3.0
# The blend outjudges a row's neighbors, so they may relabel it only to a class with this much probability.
PLAUSIBLE = 0.3


@dataclass(frozen=True, eq=False)
class Admitted:
    """One round's rows, by their number in the table."""

    rows: Ints = field(default_factory=no_rows)
    labels: Ints = field(default_factory=no_rows)
    relabeled: Ints = field(default_factory=no_rows)
    rejected: Ints = field(default_factory=no_rows)


class Growth:
    """`free` are the table's rows `free_rows`. `known` holds every row's label so far, and `u` the cut-edge test's.

    Unless self-training is `supported` by the hidden labels, a round adds no row and only moves the class shares.
    """

    def __init__(self, task: Task, lessons: Lessons, model: Model, free_rows: Ints, free: Rows) -> None:
        self._task, self._lessons, self._free_rows, self._free = task, lessons, free_rows, free
        self.model, self.known = model, task.given.copy()
        self.u = np.full(len(self.known), np.nan, dtype=np.float32)
        self._fresh = task.labeled[lessons.trusted]
        anchors = [self._anchor(view) for view in range(lessons.folds)]
        anchor = model.judge(free)[0]
        # Judged without the shares, which rightly cost accuracy on labels that were picked evenly.
        self._held = self._rehearse(anchors, SAY, 0)
        self.supported = self._merit(self._held[-1]) > self._merit(model.held) - BENEFIT_OF_DOUBT
        say, trust = SAY * self.supported, trust_in_shares(lessons.labels, anchor)
        if trust or not self.supported:
            self._held = self._rehearse(anchors, say, trust)
        self._mixture = self._start(lessons.folds, anchor, say, trust)
        self.rounds = ROUNDS if say or trust else 0

    def advance(self) -> Admitted:
        self.model = replace(self.model, tilt=self._mixture.advance(), held=self._held.pop(0))
        admitted = self._admit() if self.supported else Admitted()
        self.known[admitted.rows] = admitted.labels
        self._mixture.fix(np.searchsorted(self._free_rows, admitted.rows), admitted.labels)
        self._fresh = admitted.rows
        return admitted

    def _start(self, view: int, anchor: Floats, say: float, trust: float) -> Mixture:
        lessons, space = self._lessons, self.model.space
        taught = lessons.taught(view)
        return Mixture(lessons.rows.at(space)[taught], lessons.labels[taught], self._free.at(space), anchor, say, trust)

    def _anchor(self, view: int) -> Floats:
        """A fold's logits for the free rows, from the members that have them without another fit."""
        blend = self.model.blend
        viewed = {index: member.viewed for index, member in enumerate(blend.members) if member.viewed}
        weights = blend.weights[view, list(viewed)] + 1e-6
        scores = [model.scores(self._free, view) for model in viewed.values()]
        return np.tensordot(blend.sharpness[view] * weights / weights.sum(), scores, 1)

    def _rehearse(self, anchors: list[Floats], say: float, trust: float) -> list[Floats]:
        """The out-of-fold logits after each round."""
        lessons = self._lessons
        held = [self.model.held.copy() for _ in range(ROUNDS)]
        for view, anchor in enumerate(anchors):
            mixture, hidden = self._start(view, anchor, say, trust), lessons.fold == view
            for logits in held:
                lessons.cancel.check()
                logits[hidden] += mixture.advance()(lessons.rows.at(self.model.space)[hidden])
        return held

    def _merit(self, held: Floats) -> float:
        """How likely the hidden labels are, whatever the scale of their logits."""
        rows = evidence(self._lessons, self._lessons.folds)
        labels = self._lessons.labels[rows]
        return max(float(log_likelihood(factor * held[rows], labels)) for factor in np.geomspace(0.25, 1.4, 6))

    def _admit(self) -> Admitted:
        """The K nearest rows of the newly labeled ones, if θ of the weight agrees and they pass the test at α."""
        task = self._task
        waiting = np.flatnonzero(self.known[self._free_rows] == UNLABELED)
        seeds = task.geometry.points[self._fresh]
        near = waiting[np.unique(nearest(seeds, self._free.points[waiting], task.settings.k, task.cancel)[1])]
        logits, votes = self.model.judge(self._free)
        labels, weights = logits.argmax(axis=1), self.model.weights
        backing = np.sum([weights[name] * (classes == labels) for name, classes in votes.items()], axis=0)
        near = near[backing[near] >= task.settings.theta - 1e-6]
        if not len(near):
            return Admitted()
        rows = self._free_rows[near]
        tested = cut_edge_test(task, self.known, rows, labels[near])
        self.u[rows] = tested.u
        plausible = softmax(logits[near])[np.arange(len(near)), tested.labels] >= PLAUSIBLE
        accepted = tested.accepted & (plausible | ~tested.relabeled)
        return Admitted(rows[accepted], tested.labels[accepted], rows[accepted & tested.relabeled], rows[~accepted])
