"""`knn-vote`, after Chen, Zheng, Cai and Luo: a label claims its K nearest rows, if the classifiers agree."""

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..geometry import Geometry
from ..geometry.neighbors import Index
from ..geometry.scaling import Scaler
from ..learners import Ballot, agreed
from .contract import Steps, Task
from .growth import Batch, Batches, Pool, grow


def fit(task: Task) -> Steps:
    pool = Pool(task)
    return grow(pool, _batches(pool))


def _batches(pool: Pool) -> Batches:
    """One batch per rank: all first neighbors, then all second ones, so that row order plays no part."""
    settings = pool.task.settings
    sources = pool.rows
    for done in range(settings.passes):
        rows, ballot, ranks = _upheld_claims(pool, sources)
        if not len(rows):
            return "The classifiers agreed on no further neighbor."
        count = min(settings.k, len(pool.unlabeled))
        for rank in range(count):
            progress = (done + (rank + 1) / count) / settings.passes
            yield Batch(rows[ranks == rank], ballot[ranks == rank], progress)
        sources = rows
    return f"Every label's nearest rows (K = {settings.k}) were tried."


def _upheld_claims(pool: Pool, sources: Ints) -> tuple[Ints, Ballot, Ints]:
    """The rows that `sources` win, their ballot, and the rank at which each is first claimed for its class."""
    settings = pool.task.settings
    space, placed = _search_space(pool.task.geometry)
    sources, free = sources[placed[sources]], pool.unlabeled[placed[pool.unlabeled]]
    distances, found = Index(space[free], settings.seed, pool.task.cancel).search(space[sources], settings.k)
    candidates, claimed = np.unique(free[found].ravel(), return_inverse=True)
    ballot = pool.judge(candidates)

    source, rank = np.indices(found.shape).reshape(2, -1)
    label = pool.labels[sources][source]
    upheld = np.flatnonzero(agreed(ballot.votes[:, claimed], label, settings.theta))
    nearest_first = upheld[np.lexsort((label[upheld], distances.ravel()[upheld]))]
    won, winning_claim = np.unique(claimed[nearest_first], return_index=True)

    winner = np.zeros(len(candidates), dtype=label.dtype)
    winner[won] = label[nearest_first[winning_claim]]
    for_winner = upheld[label[upheld] == winner[claimed[upheld]]]
    first_rank = np.full(len(candidates), settings.k)
    np.minimum.at(first_rank, claimed[for_winner], rank[for_winner])
    return candidates[won], ballot[won].overruled(winner[won]), first_rank[won]


def _search_space(geometry: Geometry) -> tuple[Floats, Mask]:
    """Where nearness is measured, and which rows have a place there. Positions keep their own units."""
    positions = geometry.positions
    if positions is None:
        return geometry.points, np.ones(len(geometry.points), dtype=bool)
    centered = geometry.cached("positions", lambda: Scaler.fit(positions, "none").transform(positions))
    return centered, np.asarray(np.isfinite(positions).all(axis=1))
