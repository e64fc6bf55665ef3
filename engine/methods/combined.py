"""`combined`: both papers' proposals, and both their filters."""

import numpy as np

from ..arrays import UNLABELED, Ints
from ..geometry.density import density_links
from ..geometry.neighbors import Index
from ..learners import agreed
from .contract import Steps, Task
from .growth import Batch, Batches, Pool, grow

# Rows strung out along a line would otherwise take a round for every few of them.
MAX_ROUNDS = 100


def fit(task: Task) -> Steps:
    pool = Pool(task)
    return grow(pool, _batches(pool), test_edges=True)


def propose(task: Task, known: Ints, fresh: Ints) -> Ints:
    """The K nearest unlabeled rows of each row in `fresh`, and its unlabeled density links, both ways.

    `known` holds every row's label so far.
    """
    points, settings = task.geometry.points, task.settings
    free = np.flatnonzero(known == UNLABELED)
    is_fresh = np.zeros(len(known), dtype=bool)
    is_fresh[fresh] = True
    links = density_links(task.geometry, settings.cutoff, task.cancel)
    proposed = links.next_of(is_fresh) | links.previous_of(is_fresh)
    proposed[free[Index(points[free], settings.seed, task.cancel).search(points[fresh], settings.k)[1]]] = True
    return free[proposed[free]]


def _batches(pool: Pool) -> Batches:
    size = 0
    for _ in range(MAX_ROUNDS):
        rows = propose(pool.task, pool.labels, pool.rows[size:])
        size = len(pool.rows)
        if len(rows):
            ballot = pool.judge(rows)
            passed = agreed(ballot.votes, ballot.labels, pool.task.settings.theta)
            yield Batch(rows[passed], ballot[passed], pool.progress)
        if not pool.grew_since(size):
            return "Too few of the remaining rows passed both the vote and the neighbor test."
    return f"The labeled rows were still spreading after {MAX_ROUNDS} rounds, which is the limit."
