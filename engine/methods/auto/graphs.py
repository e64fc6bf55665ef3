"""Neighbor graphs, along which labels can follow a class's shape, and the members that learn on them."""

import numpy as np
from scipy import sparse

from ...base.arrays import Floats, Ints
from ...base.problems import Cancel
from ...geometry import Geometry
from ...geometry.algebra import TINY, centered, inverse, one_hot
from ...geometry.neighbors import Index, Neighbors, nearest
from ...geometry.spaces import Rows, Space, spaces_of
from .lessons import Lessons
from .ridge import solve

NETWORK_NEIGHBORS = 10
# Rows tied to the network between two looks at Stop.
SEARCH_ROWS = 3_000
# How far a label can travel, in links, and how much harder it pulls on a row than a neighbor does.
SPREAD_STEPS = 30
LABEL_PULL = 4
# Of the three graphs, the one whose walks go farthest.
FARTHEST = 1


def _ties(neighbors: Neighbors, n_nodes: int) -> sparse.csr_array:
    """Each row's weights on its nearest nodes, falling off on the scale of the farthest."""
    distances, indices = neighbors
    weights = np.exp(-4 * (distances / (distances[:, -1:] + TINY)) ** 2).astype(np.float32)
    starts = np.arange(len(indices) + 1) * indices.shape[1]
    return sparse.csr_array((weights.ravel(), indices.ravel(), starts), shape=(len(indices), n_nodes))


def _links(own_ties: sparse.csr_array) -> sparse.csr_array:
    """The graph, from the nodes' ties to each other."""
    links = own_ties - sparse.diags_array(own_ties.diagonal())
    return links + links.T


def _shares(ties: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(1 / ties.sum(axis=1)) @ ties


class Graph:
    """Diffusion over the sample. Two rows are alike if walks from them reach the same places.

    Called on rows, it gives their ties to the sample, so that `ties @ reach` is where their walks end.
    """

    def __init__(self, space: Space, sample: Rows, neighbors: int, leak: float, cancel: Cancel) -> None:
        self._space, self._nodes, self._neighbors = space, sample.at(space), neighbors
        links = _links(self._ties(sample))
        scale = sparse.diags_array(1 / np.sqrt(links.sum(axis=1) + TINY))
        system = -(scale @ links @ scale).toarray().astype(np.float32)
        np.fill_diagonal(system, 1 + leak)
        # The offset keeps far entries clear of denormal numbers, which are many times slower.
        self.reach = inverse(system - np.float32(1e-9), cancel)
        self.reach /= np.linalg.norm(self.reach, axis=1, keepdims=True)

    def __call__(self, rows: Rows) -> sparse.csr_array:
        return _shares(self._ties(rows))

    def _ties(self, rows: Rows) -> sparse.csr_array:
        return _ties(nearest(rows.at(self._space), self._nodes, self._neighbors + 1), len(self._nodes))


def graphs_of(geometry: Geometry, cancel: Cancel) -> list[Graph]:
    """Three graphs: in two spaces, with more or fewer neighbors, and walks that end sooner or later."""
    spaces = spaces_of(geometry, cancel)
    recipes = ((spaces.compact, 10, 0.1), (spaces.compact, 6, 0.02), (spaces.sharp, 10, 0.05))
    return geometry.cached(
        "graphs", lambda: [Graph(space, spaces.sample, count, leak, cancel) for space, count, leak in recipes]
    )


class Network:
    """A sparse graph over far more rows than the sample has. Called on rows, it gives their ties to its nodes."""

    def __init__(self, points: Floats, nodes: Ints, space: Space, cancel: Cancel) -> None:
        self._space, self._n_nodes = space, len(nodes)
        coordinates = space(Rows(points))
        # The index outlives this job, so the job's own stop must not stay with it.
        self._index = Index(coordinates[nodes])
        pieces = []
        for start in range(0, len(points), SEARCH_ROWS):
            cancel.check()
            pieces.append(self._ties(coordinates[start : start + SEARCH_ROWS]))
        self._table_ties = sparse.vstack(pieces, format="csr")
        self.links = _links(self._table_ties[nodes])

    def __call__(self, rows: Rows) -> sparse.csr_array:
        return self._ties(rows.at(self._space)) if rows.numbers is None else self._table_ties[rows.numbers]

    def _ties(self, coordinates: Floats) -> sparse.csr_array:
        return _ties(self._index.search(coordinates, NETWORK_NEIGHBORS + 1), self._n_nodes)


def network_of(geometry: Geometry, cancel: Cancel) -> Network:
    spaces = spaces_of(geometry, cancel)
    return geometry.cached("network", lambda: Network(geometry.points, spaces.crowd, spaces.sharp, cancel))


class _NodeScores:
    """Scores held at a graph's nodes (nodes × views × classes), which any row reads through its ties."""

    _graph: Graph | Network
    _at_nodes: Floats

    def scores(self, rows: Rows, view: int) -> Floats:
        return _shares(rows.at(self._graph)) @ self._at_nodes[:, view]

    def _out_of_fold(self, lessons: Lessons) -> Floats:
        held = np.zeros((len(lessons.labels), lessons.n_classes), dtype=np.float32)
        for view in range(lessons.folds):
            hidden = lessons.fold == view
            held[hidden] = self.scores(lessons.rows, view)[hidden]
        return held


class GraphRidge(_NodeScores):
    """Ridge regression on where each row's walks end."""

    def __init__(self, lessons: Lessons, graph: Graph) -> None:
        self._graph = graph
        ends = lessons.rows.at(graph) @ graph.reach
        solution = solve(ends @ ends.T, lessons, np.arange(len(ends)))
        self.held, self.alone = solution.held, solution.alone
        at_nodes = graph.reach @ (ends.T @ solution.weights.reshape(len(ends), -1))
        self._at_nodes = at_nodes.reshape(-1, *solution.offsets.shape) + solution.offsets


class GraphVote(_NodeScores):
    """The labels that a row's walks reach vote on it, however faintly. Ridge scores would fade along a thin class."""

    def __init__(self, lessons: Lessons, graph: Graph) -> None:
        self._graph = graph
        ties, targets = lessons.rows.at(graph), one_hot(lessons.labels, lessons.n_classes)
        pulls = np.stack([ties.T @ (targets * lessons.taught(view)[:, None]) for view in lessons.views], axis=1)
        reached = (graph.reach @ pulls.reshape(len(pulls), -1).astype(np.float32)).reshape(pulls.shape) + TINY
        self._at_nodes = centered(reached / reached.sum(axis=2, keepdims=True))
        self.held = self.alone = self._out_of_fold(lessons)


class Spreading(_NodeScores):
    """Each node repeatedly takes the mean of its neighbors and of the labels tied to it."""

    def __init__(self, lessons: Lessons, network: Network) -> None:
        self._graph = network
        self._at_nodes = np.stack([self._spread(lessons, network, view) for view in lessons.views], axis=1)
        self.held = self.alone = self._out_of_fold(lessons)

    @staticmethod
    def _spread(lessons: Lessons, network: Network, view: int) -> Floats:
        taught = np.flatnonzero(lessons.taught(view))
        pulls = LABEL_PULL * (lessons.rows.at(network)[taught].T @ one_hot(lessons.labels[taught], lessons.n_classes))
        totals = (network.links.sum(axis=1) + pulls.sum(axis=1) + TINY).astype(np.float32)
        walk, sources = sparse.diags_array(1 / totals) @ network.links, pulls / totals[:, None] + np.float32(1e-20)
        values = sources
        for _ in range(SPREAD_STEPS):
            lessons.cancel.check()
            values = walk @ values + sources
        return centered(values / values.sum(axis=1, keepdims=True))
