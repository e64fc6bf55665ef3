"""The relative neighborhood graph: i and j are neighbors unless some row is nearer to both than they are apart."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.problems import Cancel
from .density import SMALL_TABLE, pairwise_squared
from .distances import TIE, blocks
from .geometry import Geometry
from .neighbors import Index, without_self

# On tables above SMALL_TABLE, a row's edges are sought among this many nearest rows. Those found are exact.
CANDIDATES = 24
# A row's few nearest block nearly all of its false edges, which leaves little for the full check.
LIKELY_BLOCKERS = 8


class Edges(NamedTuple):
    """Edge e joins the batch's row number `source[e]` to the table's row `target[e]`."""

    source: Ints
    target: Ints
    length: Floats


def relative_neighbors(geometry: Geometry, batch: Ints, others: Ints, cancel: Cancel | None = None) -> Edges:
    """The edges of `batch` in the graph on `batch` and `others`, which share no row."""
    cancel = cancel or Cancel()
    if len(geometry.points) > SMALL_TABLE:
        return nearest_relative_neighbors(geometry.points, batch, others, cancel)
    members = np.concatenate([batch, others])
    source, target, squared = _whole_graph(pairwise_squared(geometry), len(batch), members, cancel)
    return Edges(source, members[target], np.sqrt(squared))


def nearest_relative_neighbors(points: Floats, batch: Ints, others: Ints, cancel: Cancel) -> Edges:
    """The same among any `points`, but only the edges to each row's CANDIDATES nearest."""
    members = np.concatenate([batch, others])
    source, target, squared = _among_nearest(points[members], len(batch), cancel)
    return Edges(source, members[target], np.sqrt(squared))


def _whole_graph(table: Floats, count: int, members: Ints, cancel: Cancel) -> tuple[Ints, Ints, Floats]:
    squared = table.take(members, axis=0).astype(np.float32).take(members, axis=1)
    own = squared[:count]
    limit = own * (1 - TIE)
    rows = np.arange(count)
    unblocked = np.ones(own.shape, dtype=bool)
    unblocked[rows, rows] = False
    blockers = min(LIKELY_BLOCKERS, len(members) - 1)
    for blocker in np.argpartition(own, blockers, axis=1)[:, : blockers + 1].T:
        unblocked &= np.maximum(squared[blocker], own[rows, blocker, None]) >= limit
    source, target = np.nonzero(unblocked)
    kept = np.empty(len(source), dtype=bool)
    for block in blocks(len(source), len(members)):
        cancel.check()
        i, j = source[block], target[block]
        kept[block] = np.maximum(squared[i], squared[j]).min(axis=1) >= limit[i, j]
    return source[kept], target[kept], own[source[kept], target[kept]]


def _among_nearest(points: Floats, count: int, cancel: Cancel) -> tuple[Ints, Ints, Floats]:
    found = Index(points, cancel=cancel).search(points[:count], CANDIDATES + 1)
    distances, candidates = without_self(found, np.arange(count))
    kept = np.empty(candidates.shape, dtype=bool)
    for block in blocks(count, CANDIDATES * max(CANDIDATES, points.shape[1])):
        cancel.check()
        offsets = points.take(candidates[block], axis=0) - points[block, None]
        products = offsets @ offsets.transpose(0, 2, 1)
        own = np.einsum("ijj->ij", products)
        between = own[:, :, None] + own[:, None, :] - 2 * products
        kept[block] = np.maximum(between, own[:, :, None]).min(axis=1) >= own * (1 - TIE)
    return np.nonzero(kept)[0], candidates[kept], distances[kept] ** 2
