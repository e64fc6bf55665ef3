"""`self-training`: each round adds the predictions that the classifier is surest of."""

import math

import numpy as np

from ..arrays import Ints
from ..learners import Ballot
from .contract import Steps, Task
from .growth import ALL_LABELED, Batch, Batches, Pool, grow


def fit(task: Task) -> Steps:
    pool = Pool(task)
    return grow(pool, _batches(pool))


def batch_size(task: Task) -> int:
    return math.ceil(task.settings.batch_share * len(task.unlabeled))


def surest(task: Task, ballot: Ballot, count: int) -> Ints:
    """The places of `count` rows: the most confident of each class, in the proportions of the given labels.

    Taken regardless of class, the easiest class would grow first and swallow its neighbors.
    """
    order = np.lexsort((-ballot.confidence, ballot.labels))
    labels = ballot.labels[order]
    place_in_class = np.arange(len(order)) - np.searchsorted(labels, labels)
    turn = (place_in_class + 0.5) / np.bincount(task.given[task.labeled])[labels]
    return order[np.lexsort((-ballot.confidence[order], turn))[:count]]


def _batches(pool: Pool) -> Batches:
    while len(rows := pool.unlabeled):
        ballot = pool.judge(rows)
        chosen = surest(pool.task, ballot, batch_size(pool.task))
        yield Batch(rows[chosen], ballot[chosen], pool.progress)
    return ALL_LABELED
