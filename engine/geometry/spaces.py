"""Ways to measure likeness that are learned from the rows alone, and so are shared by every fit of a table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.utils.extmath import randomized_svd

from ..base.arrays import Floats, Ints
from ..base.problems import Cancel
from . import Geometry
from .algebra import TINY
from .distances import blocks
from .neighbors import nearest, without_self

# The shape of a larger table is learned from this many of its rows.
SAMPLE_ROWS = 2_000
# Their neighbors are sought among this many.
CROWD_ROWS = 50_000
# Principal components kept in all, and by the spaces that drop the faint ones as noise.
COMPONENTS = 200
LEADING = 30
# Rows whose differences stand in for the spread within a class.
WHITENING_NEIGHBORS = 5


@dataclass(frozen=True, eq=False)
class Rows:
    """Some scaled rows, and their coordinates in each space that has been asked for.

    `numbers` are their places in the table, if they are from it.
    """

    points: Floats
    numbers: Ints | None = None
    _known: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Floats, numbers: Ints) -> "Rows":
        return cls(table[numbers], numbers)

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


def _neighbor_spread(coordinates: Floats, near_in: Floats, rows: Ints, cancel: Cancel) -> Floats:
    """How `rows` differ from their neighbors. Neighbors mostly share a class, so these differences do not matter."""
    neighbors = without_self(nearest(near_in[rows], near_in, WHITENING_NEIGHBORS + 1, cancel), rows)[1]
    steps = (coordinates[rows, None] - coordinates[neighbors]).reshape(-1, coordinates.shape[1])
    # Where every row has many copies, neighbors do not differ at all.
    return steps.T @ steps / max(1, len(steps)) + 1e-4 * np.diag(coordinates[rows].var(axis=0))


class Spaces:
    """`sample` holds the table's rows numbered `sampled`, which are among those numbered `crowd`.

    `even` gives the leading components like weight. The others shrink the directions in which neighbors differ:
    `compact` among the leading components, `broad` gently among them all, and `sharp` boldly.
    """

    def __init__(self, points: Floats, cancel: Cancel) -> None:
        order = np.random.default_rng(0).permutation(len(points))
        self.crowd, self.sampled = np.sort(order[:CROWD_ROWS]), np.sort(order[:SAMPLE_ROWS])
        self.sample = Rows.of(points, self.sampled)
        components = Components(self.sample.points)
        every = components(Rows.of(points, self.crowd))
        leading, sampled = every[:, :LEADING], np.searchsorted(self.crowd, self.sampled)

        def whitened(coordinates: Floats, near_in: Floats, floor: float) -> Stretched:
            return Stretched(components, _whitening(_neighbor_spread(coordinates, near_in, sampled, cancel), floor))

        variances = every.var(axis=0)
        self.even = Stretched(components, np.diag(1 / np.sqrt(variances[:LEADING] + variances.mean() + TINY)))
        self.compact = whitened(leading, leading, 0.1)
        self.broad = self.sharp = whitened(every, every, 0.3)
        # Better neighbors give a better space, which gives better neighbors.
        for floor in (0.1, 0.05):
            self.sharp = whitened(every, every @ self.sharp.matrix, floor)


def spaces_of(geometry: Geometry, cancel: Cancel) -> Spaces:
    return geometry.cached("spaces", lambda: Spaces(geometry.points, cancel))
