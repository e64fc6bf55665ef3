"""The members that learn on a neighbor graph."""

import numpy as np
from scipy import sparse

from ....base.arrays import Floats
from ....geometry.algebra import TINY, centered, one_hot
from ....geometry.graphs import DiffusionGraph, LargeGraph, row_normalized
from ....geometry.spaces import Rows
from ..splits import Splits
from .ridge import solve

# Tuned: how far a label can travel, in edges, and how much harder it pulls on a row than a neighbor does.
PROPAGATION_STEPS = 30
LABEL_PULL = 4


class _NodeScores:
    """Scores held at a graph's nodes (nodes × splits × classes). A row takes the weighted mean of its nearest."""

    _graph: DiffusionGraph | LargeGraph
    _at_nodes: Floats

    def scores(self, rows: Rows, split: int) -> Floats:
        return row_normalized(rows.at(self._graph)) @ self._at_nodes[:, split]

    def _out_of_fold(self, splits: Splits) -> Floats:
        scores = np.zeros((len(splits.labels), splits.n_classes), dtype=np.float32)
        for split in range(splits.n_folds):
            hidden = splits.fold == split
            scores[hidden] = self.scores(splits.rows, split)[hidden]
        return scores


class GraphRidge(_NodeScores):
    """Ridge regression on where each row's walks end."""

    def __init__(self, splits: Splits, graph: DiffusionGraph) -> None:
        self._graph = graph
        ends = splits.rows.at(graph) @ graph.diffusion
        solution = solve(ends @ ends.T, splits, np.arange(len(ends)))
        self.out_of_fold, self.leave_one_out = solution.out_of_fold, solution.leave_one_out
        at_nodes = graph.diffusion @ (ends.T @ solution.weights.reshape(len(ends), -1))
        self._at_nodes = at_nodes.reshape(-1, *solution.offsets.shape) + solution.offsets


class GraphVote(_NodeScores):
    """Label spreading in closed form (Zhou et al. 2004): the labels that a row's walks reach vote, however faintly.

    Ridge scores would fade along a thin class.
    """

    def __init__(self, splits: Splits, graph: DiffusionGraph) -> None:
        self._graph = graph
        affinities, targets = splits.rows.at(graph), one_hot(splits.labels, splits.n_classes)
        sources = np.stack([affinities.T @ (targets * splits.training(split)[:, None]) for split in splits.all], axis=1)
        reached = (graph.diffusion @ sources.reshape(len(sources), -1).astype(np.float32)).reshape(sources.shape) + TINY
        self._at_nodes = centered(reached / reached.sum(axis=2, keepdims=True))
        self.out_of_fold = self.leave_one_out = self._out_of_fold(splits)


class Propagation(_NodeScores):
    """Label propagation (Zhu and Ghahramani 2002): each node repeatedly takes the mean of its neighbors and labels."""

    def __init__(self, splits: Splits, graph: LargeGraph) -> None:
        self._graph = graph
        self._at_nodes = np.stack([self._propagate(splits, graph, split) for split in splits.all], axis=1)
        self.out_of_fold = self.leave_one_out = self._out_of_fold(splits)

    @staticmethod
    def _propagate(splits: Splits, graph: LargeGraph, split: int) -> Floats:
        training = np.flatnonzero(splits.training(split))
        pulls = LABEL_PULL * (splits.rows.at(graph)[training].T @ one_hot(splits.labels[training], splits.n_classes))
        totals = (graph.adjacency.sum(axis=1) + pulls.sum(axis=1) + TINY).astype(np.float32)
        walk, sources = sparse.diags_array(1 / totals) @ graph.adjacency, pulls / totals[:, None] + np.float32(1e-20)
        values = sources
        for _ in range(PROPAGATION_STEPS):
            splits.cancel.check()
            values = walk @ values + sources
        return centered(values / values.sum(axis=1, keepdims=True))
