"""Grow the labeled set among the sampled rows, after cross-validating the self-training on every fold."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...base.arrays import UNLABELED, Floats, Ints, no_rows
from ...geometry.neighbors import nearest
from ...geometry.spaces import Rows
from ...learners.base import softmax
from ..contract import Task
from ..cut_edge import cut_edge_test
from .ensemble import Ensemble
from .mixture import MIXTURE_WEIGHT, Mixture, prior_shift_weight
from .splits import Splits
from .stacking import log_likelihood, validation_rows

# Tuned.
ROUNDS = 5
# Tuned: self-training usually helps, so it is dropped only if it makes the hidden labels this much less likely (log).
TOLERATED_LOSS = 3.0
# Self-training makes the logits bolder, so they are compared at the best of these scales.
RESCALINGS = np.geomspace(0.25, 1.4, 6)
# Tuned: the ensemble outjudges a row's neighbors, so they may relabel it only to a class with this much probability.
PLAUSIBLE = 0.3


@dataclass(frozen=True, eq=False)
class Admitted:
    """One round's rows, by their number in the table."""

    rows: Ints = field(default_factory=no_rows)
    labels: Ints = field(default_factory=no_rows)
    relabeled: Ints = field(default_factory=no_rows)
    rejected: Ints = field(default_factory=no_rows)


class SelfTraining:
    """Adds rows of `pool`. `known` holds every row's label so far, and `u` the cut-edge test's statistic.

    Unless self-training is `supported` by the hidden labels, a round adds no row and only moves the class shares.
    """

    def __init__(self, task: Task, splits: Splits, ensemble: Ensemble, pool: Rows) -> None:
        self._task, self._splits, self._pool = task, splits, pool
        self.ensemble, self.known = ensemble, task.given.copy()
        self.u = np.full(len(self.known), np.nan, dtype=np.float32)
        self._fresh = task.labeled[splits.trusted]
        fold_logits = [self._fold_logits(split) for split in range(splits.n_folds)]
        logits = ensemble.logits(pool)[0]
        # Judged without the shares, which rightly cost accuracy on labels that were picked evenly.
        self._out_of_fold = self._cross_validate(fold_logits, MIXTURE_WEIGHT, 0)
        self.supported = self._fit_of(self._out_of_fold[-1]) > self._fit_of(ensemble.out_of_fold) - TOLERATED_LOSS
        weight, shift_weight = MIXTURE_WEIGHT * self.supported, prior_shift_weight(splits.labels, logits)
        if shift_weight or not self.supported:
            self._out_of_fold = self._cross_validate(fold_logits, weight, shift_weight)
        self._mixture = self._start(splits.final, logits, weight, shift_weight)
        self.rounds = ROUNDS if weight or shift_weight else 0

    def advance(self) -> Admitted:
        self.ensemble = replace(self.ensemble, correction=self._mixture.advance(), out_of_fold=self._out_of_fold.pop(0))
        admitted = self._admit() if self.supported else Admitted()
        self.known[admitted.rows] = admitted.labels
        self._mixture.fix(np.searchsorted(self._pool.numbers, admitted.rows), admitted.labels)
        self._fresh = admitted.rows
        return admitted

    def _start(self, split: int, logits: Floats, weight: float, shift_weight: float) -> Mixture:
        splits, space = self._splits, self.ensemble.space
        training = splits.training(split)
        labeled, labels = splits.rows.at(space)[training], splits.labels[training]
        return Mixture(labeled, labels, self._pool.at(space), logits, weight, shift_weight)

    def _fold_logits(self, split: int) -> Floats:
        """A fold's logits for the pool, from the members that have them without another fit."""
        stacking = self.ensemble.stacking
        models = {index: member.closed_form for index, member in enumerate(stacking.members) if member.closed_form}
        weights = stacking.weights[split, list(models)] + 1e-6
        scores = [model.scores(self._pool, split) for model in models.values()]
        return np.tensordot(stacking.logit_scale[split] * weights / weights.sum(), scores, 1)

    def _cross_validate(self, fold_logits: list[Floats], weight: float, shift_weight: float) -> list[Floats]:
        """The out-of-fold logits after each round."""
        splits = self._splits
        rounds = [self.ensemble.out_of_fold.copy() for _ in range(ROUNDS)]
        for split, pool_logits in enumerate(fold_logits):
            mixture, hidden = self._start(split, pool_logits, weight, shift_weight), splits.fold == split
            for logits in rounds:
                splits.cancel.check()
                logits[hidden] += mixture.advance()(splits.rows.at(self.ensemble.space)[hidden])
        return rounds

    def _fit_of(self, out_of_fold: Floats) -> float:
        """The hidden labels' log likelihood, whatever the scale of their logits."""
        rows = validation_rows(self._splits, self._splits.final)
        return max(float(log_likelihood(scale * out_of_fold[rows], self._splits.labels[rows])) for scale in RESCALINGS)

    def _admit(self) -> Admitted:
        """The K nearest rows of the newly labeled ones, if θ of the weight agrees and they pass the test at α."""
        task = self._task
        waiting = np.flatnonzero(self.known[self._pool.numbers] == UNLABELED)
        seeds = task.geometry.points[self._fresh]
        near = waiting[np.unique(nearest(seeds, self._pool.points[waiting], task.settings.k, task.cancel)[1])]
        logits, votes = self.ensemble.logits(self._pool)
        labels, weights = logits.argmax(axis=1), self.ensemble.weights
        agreeing = np.sum([weights[name] * (classes == labels) for name, classes in votes.items()], axis=0)
        near = near[agreeing[near] >= task.settings.theta - 1e-6]
        if not len(near):
            return Admitted()
        rows = self._pool.numbers[near]
        tested = cut_edge_test(task, self.known, rows, labels[near])
        self.u[rows] = tested.u
        plausible = softmax(logits[near])[np.arange(len(near)), tested.labels] >= PLAUSIBLE
        accepted = tested.accepted & (plausible | ~tested.relabeled)
        return Admitted(rows[accepted], tested.labels[accepted], rows[accepted & tested.relabeled], rows[~accepted])
