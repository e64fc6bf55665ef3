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


def surest(ballot: Ballot, count: int) -> Ints:
    """The places of the `count` most confident rows."""
    return np.argsort(-ballot.confidence, kind="stable")[:count]


def _batches(pool: Pool) -> Batches:
    while len(rows := pool.unlabeled):
        ballot = pool.judge(rows)
        chosen = surest(ballot, batch_size(pool.task))
        yield Batch(rows[chosen], ballot[chosen], pool.progress)
    return ALL_LABELED
