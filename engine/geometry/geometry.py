"""The prepared rows of one dataset, and a cache for whatever is derived from them."""

from collections.abc import Callable, Hashable, Mapping
from threading import Lock
from typing import Any, TypeVar

from ..base.arrays import Floats, Ints
from ..base.threads import one_blas_thread

T = TypeVar("T")


class Geometry:
    """`points` is rows × prepared columns, centered and finite. Only `prepare` makes one.

    `positions`, if any, are where `knn-vote` finds neighbors. `alternatives` hold the same rows without a step of the
    preparation that only labels can judge, by that step's name.
    """

    def __init__(
        self, points: Floats, positions: Floats | None = None, alternatives: Mapping[str, "Geometry"] | None = None
    ) -> None:
        self.points, self.positions, self.alternatives = points, positions, dict(alternatives or {})
        self._cache: dict[Hashable, Any] = {}
        self._computing: dict[Hashable, Lock] = {}

    def without(self, step: str | None) -> "Geometry":
        """The alternative that lacks `step`. None is this geometry."""
        return self if step is None else self.alternatives[step]

    def take(self, rows: Ints) -> "Geometry":
        """Just these rows, with a cache of their own."""
        alternatives = {step: other.take(rows) for step, other in self.alternatives.items()}
        return Geometry(self.points[rows], None if self.positions is None else self.positions[rows], alternatives)

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once. Folds and reruns share the value, so it must not depend on any label, nor be changed."""
        if key not in self._cache:
            with self._computing.setdefault(key, Lock()), one_blas_thread():
                if key not in self._cache:
                    self._cache[key] = compute()
        return self._cache[key]

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts with an empty cache."""
        return {**vars(self), "_cache": {}, "_computing": {}}
