"""Ways to measure likeness that are learned from the rows alone, and so are shared by every fit of a table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from ...arrays import Floats, Ints
from ...geometry import Geometry
from ...geometry.distances import blocks
from ...geometry.neighbors import nearest, neighbor_graph
from ...problems import Cancel
from .algebra import inverse

# The shape of a larger table is learned from this many of its rows.
SAMPLE_ROWS = 2_000
# Principal components kept in all, and by the spaces that drop the faint ones as noise.
COMPONENTS = 200
LEADING = 30
# Rows whose differences stand in for the spread within a class.
WHITENING_NEIGHBORS = 5
TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Rows:
    """Some scaled rows, and their coordinates in each space that has been asked for."""

    points: Floats
    _known: dict[Any, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.points)

    def at(self, space: Callable[["Rows"], Any]) -> Any:
        if space not in self._known:
            self._known[space] = space(self)
        return self._known[space]


Space = Callable[[Rows], Floats]


def plain(rows: Rows) -> Floats:
    return rows.points


class Components:
    """Principal components, after pulling in each column's far values so that skewed columns do not dominate."""

    def __init__(self, points: Floats) -> None:
        spread = points.std(axis=0)
        # A column may be constant in the sample and not in the table.
        self._unit = np.where(spread > 0, spread, max(spread.max(), TINY))
        softened = np.arcsinh(points / self._unit)
        self._center = softened.mean(axis=0)
        factor = spread / np.maximum(softened.std(axis=0), TINY) / max(spread.max(), TINY)
        count = min(COMPONENTS, *points.shape)
        _, sizes, axes = randomized_svd((softened - self._center) * factor, count, n_iter=2, random_state=0)
        # Directions of no spread hold only rounding.
        self._axes = (factor * axes[: max(1, (sizes > 1e-4 * sizes[0]).sum())]).T

    def __call__(self, rows: Rows) -> Floats:
        coordinates = np.empty((len(rows), self._axes.shape[1]), dtype=np.float32)
        for block in blocks(len(rows), len(self._unit), at_least=256):
            coordinates[block] = (np.arcsinh(rows.points[block] / self._unit) - self._center) @ self._axes
        return coordinates


@dataclass(frozen=True, eq=False)
class Stretched:
    """A linear map of the first components."""

    components: Components
    matrix: Floats

    def __call__(self, rows: Rows) -> Floats:
        return rows.at(self.components)[:, : len(self.matrix)] @ self.matrix


def _whitening(spread: Floats, floor: float) -> Floats:
    """The map that evens out the covariance `spread`, sparing directions below `floor` times its mean variance."""
    variances, axes = np.linalg.eigh(spread.astype(np.float64))
    return (axes / np.sqrt(np.maximum(variances, 0) + floor * variances.mean() + TINY)).astype(np.float32)


def _neighbor_spread(coordinates: Floats, near_in: Floats, cancel: Cancel) -> Floats:
    """Neighbors mostly share a class, so the ways in which they differ are ways that do not matter."""
    neighbors = neighbor_graph(near_in, WHITENING_NEIGHBORS, cancel=cancel)[1]
    steps = (coordinates[:, None] - coordinates[neighbors]).reshape(-1, coordinates.shape[1])
    # Where every row has many copies, neighbors do not differ at all.
    return steps.T @ steps / len(steps) + 1e-4 * np.diag(coordinates.var(axis=0))


class Graph:
    """Diffusion over the sample's neighbor graph. Two rows are alike if walks from them reach the same places.

    Called on rows, it gives their ties to the sample, so that `ties @ reach` is where their walks end.
    """

    def __init__(self, space: Space, sample: Rows, neighbors: int, leak: float, cancel: Cancel) -> None:
        self._space, self._anchors, self._neighbors = space, sample.at(space), neighbors
        ties = self._ties(sample)
        ties.setdiag(0)
        ties = ties + ties.T
        scale = sparse.diags_array(1 / np.sqrt(ties.sum(axis=1) + TINY))
        system = -(scale @ ties @ scale).toarray().astype(np.float32)
        np.fill_diagonal(system, 1 + leak)
        # The offset keeps far entries clear of denormal numbers, which are many times slower.
        self.reach = inverse(system - np.float32(1e-9), cancel)
        self.reach /= np.linalg.norm(self.reach, axis=1, keepdims=True)

    def __call__(self, rows: Rows) -> sparse.csr_array:
        ties = self._ties(rows)
        return sparse.diags_array(1 / ties.sum(axis=1)) @ ties

    def _ties(self, rows: Rows) -> sparse.csr_array:
        distances, indices = nearest(rows.at(self._space), self._anchors, self._neighbors + 1)
        weights = np.exp(-4 * (distances / (distances[:, -1:] + TINY)) ** 2).astype(np.float32)
        starts = np.arange(len(rows) + 1) * indices.shape[1]
        return sparse.csr_array((weights.ravel(), indices.ravel(), starts), shape=(len(rows), len(self._anchors)))


class Spaces:
    """`rows` are the table's row numbers of `sample`."""

    def __init__(self, points: Floats, cancel: Cancel) -> None:
        self.rows: Ints = np.sort(np.random.default_rng(0).permutation(len(points))[:SAMPLE_ROWS])
        self.sample = Rows(points[self.rows])
        components = Components(self.sample.points)
        every = self.sample.at(components)
        leading = every[:, :LEADING]

        def stretched(spread: Floats, floor: float) -> Stretched:
            return Stretched(components, _whitening(spread, floor))

        variances = every.var(axis=0)
        self.even = Stretched(components, np.diag(1 / np.sqrt(variances[:LEADING] + variances.mean() + TINY)))
        self.compact = stretched(_neighbor_spread(leading, leading, cancel), 0.1)
        self.broad = self.sharp = stretched(_neighbor_spread(every, every, cancel), 0.3)
        # Better neighbors give a better space, which gives better neighbors.
        for floor in (0.1, 0.05):
            self.sharp = stretched(_neighbor_spread(every, self.sharp(self.sample), cancel), floor)
        self.graphs = (
            Graph(self.compact, self.sample, 10, 0.1, cancel),
            Graph(self.compact, self.sample, 6, 0.02, cancel),
            Graph(self.sharp, self.sample, 10, 0.05, cancel),
        )


def spaces_of(geometry: Geometry, cancel: Cancel) -> Spaces:
    return geometry.cached("spaces", lambda: Spaces(geometry.points, cancel))
