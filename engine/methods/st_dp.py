"""`st-dp` (Wu et al.) and `st-dp-cew` (Wei, Yang and Qiu): label along the density links, uphill and then downhill."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from ..arrays import UNLABELED, Mask
from ..geometry.density import SMALL_TABLE, density_links
from .contract import Steps, Task
from .growth import Batch, Batches, Pool, grow

# On large tables, rejected rows wait until the labeled set has grown by this factor, or the walk has ended.
RETRY_GROWTH = 1.5
# Links can form chains of thousands of rows. After this many rounds of a phase, the stride doubles every few.
SINGLE_STEP_ROUNDS = 40
ROUNDS_PER_DOUBLING = 4


def fit(task: Task) -> Steps:
    pool = Pool(task)
    return grow(pool, _batches(pool, walk_through=True))


def fit_with_cut_edges(task: Task) -> Steps:
    pool = Pool(task)
    return grow(pool, _batches(pool, walk_through=not task.settings.literal), test_edges=True)


def _batches(pool: Pool, walk_through: bool) -> Batches:
    links = density_links(pool.task.geometry, pool.task.settings.cutoff, pool.task.cancel)
    reached = pool.labels != UNLABELED
    for follow in (links.next_of, links.previous_of):
        yield from _walk_through(pool, follow, reached) if walk_through else _walk_literally(pool, follow)
    return "The density links led to no further row that passes the neighbor test."


def _walk_literally(pool: Pool, follow: Callable[[Mask], Mask]) -> Iterator[Batch]:
    """Follow links from labeled rows only, so a rejected row blocks those behind it."""
    for number in count():
        size = len(pool.rows)
        rows = np.flatnonzero(_ahead(follow, pool.labels != UNLABELED, number))
        if len(rows):
            yield Batch(rows, pool.judge(rows), pool.progress)
        if len(pool.rows) == size:
            return


def _walk_through(pool: Pool, follow: Callable[[Mask], Mask], reached: Mask) -> Iterator[Batch]:
    """Follow links from rejected rows too, and try those again. Marks what it proposes in `reached`."""
    size_at_retry = len(pool.rows)
    for number in count():
        size = len(pool.rows)
        fresh = _ahead(follow, reached, number)
        reached |= fresh
        retry = len(reached) <= SMALL_TABLE or not fresh.any() or size >= RETRY_GROWTH * size_at_retry
        if retry:
            size_at_retry = size
        rows = np.flatnonzero(reached & (pool.labels == UNLABELED) if retry else fresh)
        if len(rows):
            yield Batch(rows, pool.judge(rows), pool.progress)
        if not fresh.any() and not pool.grew_since(size):
            return


def _ahead(follow: Callable[[Mask], Mask], behind: Mask, round_number: int) -> Mask:
    """The rows that are one stride from `behind`, and not in it."""
    rows = behind.copy()
    for _ in range(2 ** max(0, (round_number - SINGLE_STEP_ROUNDS) // ROUNDS_PER_DOUBLING)):
        further = follow(rows) & ~rows
        if not further.any():
            break
        rows |= further
    return rows & ~behind
