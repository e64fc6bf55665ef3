"""Nearest neighbors: exact by blocked float32 products, and by an inverted-file index on large tables."""

from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.problems import Cancel
from ..base.threads import even_pieces, in_parallel
from .cells import Partition
from .distances import MIN_PRODUCT_ROWS, Targets, blocks, smallest, squared_norms, squared_to
from .geometry import Geometry

Neighbors = tuple[Floats, Ints]

# Searches among at most this many rows are exact.
EXACT_ROWS = 30_000
# Fewer queries than this are answered exactly sooner than an index is built.
INDEX_QUERIES = 3_000
# Extra candidates, measured exactly, in case rounding misplaced the k-th.
SPARE = 3
# A product's rounding is about 1e-7 of |q|², so float32 cannot rank squared distances below this share of it.
FLOAT32_REACH = 1e-4
# A search of more pairs of rows than this is shared among the cores.
PIECE_PAIRS = 2**23


def nearest(queries: Floats, references: Floats, k: int, cancel: Cancel | None = None) -> Neighbors:
    """Each query's k nearest references (or all, if fewer), nearest first, as (distances, indices). Exact."""
    k = min(k, len(references))
    squared, indices = _scan(queries, references, k, np.float32, cancel)
    if k:
        blurred = np.flatnonzero((squared[:, -1] > 0) & (squared[:, -1] < FLOAT32_REACH * squared_norms(queries)))
        if len(blurred):
            squared[blurred], indices[blurred] = _scan(queries[blurred], references, k, np.float64, cancel)
    return np.sqrt(squared, out=squared), indices


def _scan(queries: Floats, references: Floats, k: int, dtype: type, cancel: Cancel | None) -> Neighbors:
    queries, references = queries.astype(dtype, copy=False), references.astype(dtype, copy=False)
    count = min(k + SPARE, len(references))
    candidates = np.empty((len(queries), count), dtype=np.intp)
    if count:
        # Balances the two selections of `smallest`.
        fold = max(1, int(np.sqrt(len(references) / count / 2)))
        targets = Targets(references, padding=-len(references) % fold)

        def scan(piece: slice) -> None:
            for block, squared in targets.squared(queries[piece]):
                if cancel:
                    cancel.check()
                candidates[piece][block] = smallest(squared, count, fold)

        in_parallel(scan, even_pieces(len(queries), max(MIN_PRODUCT_ROWS, PIECE_PAIRS // len(references))))
    return _ranked(queries, references, candidates, k)


def _ranked(queries: Floats, references: Floats, candidates: Ints, k: int) -> Neighbors:
    """The k nearest of each query's candidates, with squared distances; of two as near, the earlier row."""
    candidates.sort(axis=1)
    squared = squared_to(queries, references, candidates)
    order = np.argsort(squared, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(squared, order, axis=1), np.take_along_axis(candidates, order, axis=1)


class Index:
    """Searches one set of rows: exactly up to `exact_rows`, and above that approximately, the same for one seed.

    Fewer than `exact_queries` are always answered exactly.
    """

    def __init__(
        self,
        references: Floats,
        seed: int = 0,
        cancel: Cancel | None = None,
        exact_rows: int | None = None,
        exact_queries: int | None = None,
    ) -> None:
        self._references = np.ascontiguousarray(references, dtype=np.float32)
        self._seed, self._exact_rows = seed, exact_rows or EXACT_ROWS
        self._cancel, self._exact_queries = cancel or Cancel(), exact_queries or INDEX_QUERIES
        self._thinned: dict[int, tuple[Ints, Index]] = {}

    def search(self, queries: Floats, k: int) -> Neighbors:
        """As `nearest`."""
        if len(self._references) <= self._exact_rows or len(queries) < self._exact_queries:
            return nearest(queries, self._references, k, self._cancel)
        if self._earlier_copies.max() >= k:
            return self._search_without_spare_copies(queries, k)
        return self._probe(np.asarray(queries, dtype=np.float32), k)

    def _search_without_spare_copies(self, queries: Floats, k: int) -> Neighbors:
        """A row's copies share one cell, which every query near them would scan in full. No answer needs over k."""
        if k not in self._thinned:
            kept = np.flatnonzero(self._earlier_copies < k)
            limits = self._exact_rows, self._exact_queries
            self._thinned[k] = kept, Index(self._references[kept], self._seed, self._cancel, *limits)
        rows, index = self._thinned[k]
        distances, indices = index.search(queries, k)
        return distances, rows[indices]

    @cached_property
    def _earlier_copies(self) -> Ints:
        """For each row, how many equal rows come before it. Rows are told apart by a 64-bit hash."""
        bits = self._references.view(np.uint32)
        factors = np.random.default_rng(0).integers(2**64, size=bits.shape[1], dtype=np.uint64)
        hashes = np.concatenate([bits[block] @ factors for block in blocks(*bits.shape)])
        order = np.argsort(hashes, kind="stable")
        copies = np.empty_like(order)
        copies[order] = np.arange(len(order)) - np.searchsorted(hashes[order], hashes[order])
        return copies

    def _probe(self, queries: Floats, k: int) -> Neighbors:
        candidates = self._cells.candidates(queries, k)
        # The probed cells held fewer than k rows.
        short = np.flatnonzero((candidates < 0).any(axis=1))
        candidates[short] = nearest(queries[short], self._references, k, self._cancel)[1] if len(short) else 0
        squared, indices = _ranked(queries, self._references, candidates, k)
        return np.sqrt(squared, out=squared), indices

    @cached_property
    def _cells(self) -> Partition:
        return Partition(self._references, self._seed, self._cancel)


def without_self(neighbors: Neighbors, own: Ints) -> Neighbors:
    """Drop each query's own index, or its last neighbor where copies of the row crowded it out."""
    distances, indices = neighbors
    keep = indices != own[:, None]
    keep[keep.all(axis=1), -1] = False
    shape = (len(indices), indices.shape[1] - 1)
    return distances[keep].reshape(shape), indices[keep].reshape(shape)


def neighbor_graph(points: Floats, k: int, seed: int = 0, cancel: Cancel | None = None) -> Neighbors:
    """Each row's k nearest other rows (or all, if fewer), nearest first. Approximate above EXACT_ROWS."""
    return without_self(Index(points, seed, cancel).search(points, k + 1), np.arange(len(points)))


def neighbors_of(geometry: Geometry, k: int, cancel: Cancel | None = None) -> Neighbors:
    """The dataset's `neighbor_graph`, computed once."""
    return geometry.cached(("neighbors", k), lambda: neighbor_graph(geometry.points, k, cancel=cancel))
