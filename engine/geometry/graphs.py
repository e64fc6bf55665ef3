"""Nearest-neighbor graphs, along which labels can follow a class's shape. They depend on no label.

Numbers marked "tuned" were chosen by accuracy on the tables of docs/measurements.md.
"""

from functools import partial
from operator import call
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..base.arrays import Floats, Ints
from ..base.problems import Cancel
from ..base.threads import in_parallel
from .algebra import TINY, inverse
from .geometry import Geometry
from .neighbors import Index, Neighbors, nearest
from .spaces import Rows, Space, spaces_of

# Tuned: a row's farthest neighbor has e to the minus this times the affinity of a copy.
FALLOFF = 4
# Tuned: the neighbors of a node of the large graph.
LARGE_GRAPH_NEIGHBORS = 10
# Rows joined to the large graph between two looks at Stop.
SEARCH_ROWS = 8_000
# Time limit: with more nodes than this, a row's neighbors are approximate. A few wrong edges do not divert a label.
EXACT_NODES = 10_000
# The graph has its index already, which pays from about this many rows on.
EXACT_QUERIES = 100


def _affinities(neighbors: Neighbors, n_nodes: int) -> sparse.csr_array:
    """Rows × nodes: Gaussian weights on each row's nearest nodes, on the scale of the farthest."""
    distances, indices = neighbors
    weights = np.exp(-FALLOFF * (distances / (distances[:, -1:] + TINY)) ** 2).astype(np.float32)
    starts = np.arange(len(indices) + 1, dtype=np.int32) * indices.shape[1]
    return sparse.csr_array((weights.ravel(), indices.ravel().astype(np.int32), starts), shape=(len(indices), n_nodes))


def _adjacency(affinities: sparse.csr_array) -> sparse.csr_array:
    """Nodes × nodes, symmetric and without loops."""
    edges = affinities - sparse.diags_array(affinities.diagonal())
    return edges + edges.T


def row_normalized(affinities: sparse.csr_array) -> sparse.csr_array:
    weights = affinities.data / np.repeat(affinities.sum(axis=1), np.diff(affinities.indptr))
    return sparse.csr_array((weights, affinities.indices, affinities.indptr), shape=affinities.shape)


class DiffusionGraph:
    """Random walks over the sample, by the regularized Laplacian kernel (Zhou et al. 2004; Smola and Kondor 2003).

    `diffusion` is nodes × nodes: where each node's walks end, at unit length. A walk stops with odds `decay` a step.
    Called on rows, it gives their affinities to the nodes, which sum to 1.
    """

    def __init__(self, space: Space, sample: Rows, neighbors: int, decay: float, cancel: Cancel) -> None:
        self._space, self._nodes, self._neighbors = space, sample.at(space), neighbors
        self._sample, self._of_sample = sample, self._affinities(sample)
        adjacency = _adjacency(self._of_sample)
        scale = sparse.diags_array(1 / np.sqrt(adjacency.sum(axis=1) + TINY))
        laplacian = -(scale @ adjacency @ scale).toarray().astype(np.float32)
        np.fill_diagonal(laplacian, 1 + decay)
        # The offset keeps far entries clear of denormal numbers, which are many times slower.
        self.diffusion = inverse(laplacian - np.float32(1e-9), cancel)
        self.diffusion /= np.linalg.norm(self.diffusion, axis=1, keepdims=True)

    def __call__(self, rows: Rows) -> sparse.csr_array:
        return row_normalized(self._of_sample if rows is self._sample else self._affinities(rows))

    def _affinities(self, rows: Rows) -> sparse.csr_array:
        return _affinities(nearest(rows.at(self._space), self._nodes, self._neighbors + 1), len(self._nodes))


class DiffusionGraphs(NamedTuple):
    long_walks: DiffusionGraph
    iterated_space: DiffusionGraph


def graphs_of(geometry: Geometry, cancel: Cancel) -> DiffusionGraphs:
    def build() -> DiffusionGraphs:
        spaces = spaces_of(geometry, cancel)
        # Tuned, and made to differ, so that the labels have something to choose between.
        jobs = [
            partial(DiffusionGraph, spaces.local, spaces.sample, neighbors=6, decay=0.02, cancel=cancel),
            partial(DiffusionGraph, spaces.local_iterated, spaces.sample, neighbors=10, decay=0.05, cancel=cancel),
        ]
        return DiffusionGraphs(*in_parallel(call, jobs))

    return geometry.base.cached("graphs", build)


class LargeGraph:
    """A sparse graph over far more rows than the sample has. Called on rows, it gives their affinities to its nodes."""

    def __init__(self, geometry: Geometry, nodes: Ints, space: Space, cancel: Cancel) -> None:
        self._geometry, self._space, self._n_nodes = geometry, space, len(nodes)
        coordinates = space(Rows.of(geometry, np.arange(len(geometry.points))))
        # The index outlives this job, so the job's own stop must not stay with it.
        self._index = Index(coordinates[nodes], exact_rows=EXACT_NODES, exact_queries=EXACT_QUERIES)

        def joined(piece: Floats) -> sparse.csr_array:
            cancel.check()
            return self._affinities(piece)

        first, *others = np.array_split(coordinates, -(-len(coordinates) // SEARCH_ROWS))
        # The first search builds the index.
        pieces = [joined(first), *in_parallel(joined, others)]
        self._of_table = sparse.vstack(pieces, format="csr")
        self.adjacency = _adjacency(self._of_table[nodes])

    def __call__(self, rows: Rows) -> sparse.csr_array:
        known = (rows.numbers < self._of_table.shape[0]) & (rows.geometry.base is self._geometry)
        if known.all():
            return self._of_table[rows.numbers]
        parts = self._of_table[rows.numbers[known]], self._affinities(rows.at(self._space)[~known])
        return sparse.vstack(parts, format="csr")[np.argsort(np.argsort(~known, kind="stable"))]

    def _affinities(self, coordinates: Floats) -> sparse.csr_array:
        return _affinities(self._index.search(coordinates, LARGE_GRAPH_NEIGHBORS + 1), self._n_nodes)


def large_graph_of(geometry: Geometry, cancel: Cancel) -> LargeGraph:
    spaces, base = spaces_of(geometry, cancel), geometry.base
    return base.cached("large graph", lambda: LargeGraph(base, spaces.searched, spaces.local_iterated, cancel))
