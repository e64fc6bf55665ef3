"""Several classifiers fitted on the same rows, and their corrected vote."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from threading import Lock

import numpy as np

from ..base.arrays import Floats, Ints, Mask
from ..base.problems import Cancel
from ..base.threads import even_pieces, in_parallel
from ..catalog import CLASSIFIERS
from ..settings import Settings
from .base import Learner, favoring, make_learner

# Who settles a split vote until there are augmented rows to judge by. Classifiers not named here come last.
ARBITER_ORDER = ("svm", "forest", "eknn", "logistic", "knn")
# Above this many training rows, a costly member is refitted only once they have grown by this factor.
ALWAYS_REFIT_ROWS = 2_000
REFIT_GROWTH = 1.25
# From this many rows on, the members vote side by side, and on more in pieces, so that a slow one has all cores.
PARALLEL_ROWS, PIECE_ROWS = 2_000, 6_000


def corrected_vote(votes: Ints, arbiter: int) -> Ints:
    """`votes` is members × rows. A class that all members but one name wins; otherwise member `arbiter` decides."""
    if len(votes) < 3:
        return votes[arbiter]
    # The arbiter is overruled only when all the others agree.
    others = np.delete(votes, arbiter, axis=0)
    return np.where((others == others[0]).all(axis=0), others[0], votes[arbiter])


def agreed(votes: Ints, labels: Ints, theta: float) -> Mask:
    """Whether at least θ·m of the m members name each row's label."""
    return (votes == labels).mean(axis=0) >= theta - 1e-9


@dataclass(frozen=True, eq=False)
class Ballot:
    """For some rows: the vote, probabilities that are largest at the vote, and each member's class (members × rows)."""

    labels: Ints
    proba: Floats
    votes: Ints

    def __getitem__(self, rows: Ints | Mask) -> "Ballot":
        return Ballot(self.labels[rows], self.proba[rows], self.votes[:, rows])

    @property
    def confidence(self) -> Floats:
        return self.proba.max(axis=1)

    def overruled(self, labels: Ints) -> "Ballot":
        """The same votes with another outcome."""
        return Ballot(labels, favoring(self.proba.copy(), labels), self.votes)


@dataclass(frozen=True, eq=False)
class _Member:
    training_rows: int
    fit: Callable[[], Learner]
    lock: Lock = field(default_factory=Lock)

    def predict_proba(self, points: Floats) -> Floats:
        with self.lock:
            fitted = self.fit()
        return fitted.predict_proba(points)


@dataclass(frozen=True, eq=False)
class Committee:
    """The classifiers of `settings`. Each is fitted when first asked, so an unused committee costs nothing.

    `merit` ranks the members, in the order of `settings.classifiers`: the best one settles split votes.
    """

    settings: Settings
    n_classes: int
    cancel: Cancel = field(default_factory=Cancel)
    merit: tuple[int, ...] = ()
    members: Mapping[str, _Member] = field(default_factory=dict)

    def trained(self, points: Floats, rows: Ints, labels: Ints, trusted: int = 0) -> "Committee":
        """A committee that learns `labels` for `points[rows]`, of which the first `trusted` were given."""

        def member(name: str) -> _Member:
            learner, old = make_learner(name, self.settings, self.cancel), self.members.get(name)
            if old and learner.costly and ALWAYS_REFIT_ROWS < len(rows) < REFIT_GROWTH * old.training_rows:
                return old
            return _Member(len(rows), cache(lambda: learner.fit(points[rows], labels, trusted)))

        return replace(self, members={name: member(name) for name in self.settings.classifiers})

    @property
    def arbiter(self) -> int:
        names = self.settings.classifiers
        order = [*ARBITER_ORDER, *CLASSIFIERS]
        merit = self.merit or (0,) * len(names)
        return min(range(len(names)), key=lambda member: (-merit[member], order.index(names[member])))

    def ballot(self, points: Floats) -> Ballot:
        total = np.zeros((len(points), self.n_classes), dtype=np.float32)
        votes = np.empty((len(self.members), len(points)), dtype=np.intp)

        members = list(self.members.values())

        def predict(job: tuple[slice, int]) -> Floats:
            return members[job[1]].predict_proba(points[job[0]])

        jobs = list(product(even_pieces(len(points), PIECE_ROWS), range(len(members))))
        each = in_parallel(predict, jobs) if len(points) > PARALLEL_ROWS else map(predict, jobs)
        for (piece, index), proba in zip(jobs, each, strict=True):
            total[piece, : proba.shape[1]] += proba
            votes[index, piece] = proba.argmax(axis=1)
        total /= len(votes)
        labels = corrected_vote(votes, self.arbiter)
        return Ballot(labels, favoring(total, labels), votes)
