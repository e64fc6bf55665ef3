"""The scaled rows of one dataset, and a cache for whatever is derived from them."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from ..arrays import Floats
from .scaling import Scaler

T = TypeVar("T")


class Geometry:
    """`X` is unscaled and may hold NaN. `positions`, if any, are the columns in which `knn-vote` finds neighbors."""

    def __init__(self, X: Floats, scale: str = "standard", positions: Floats | None = None) -> None:
        self.scale = scale
        self.scaler = Scaler.fit(X, scale)
        self.points = self.scaler.transform(X)
        self.positions = positions
        self._cache: dict[Hashable, Any] = {}

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once. Folds and reruns share the value, so it must not depend on any label, nor be changed."""
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts with an empty cache."""
        return {**vars(self), "_cache": {}}
