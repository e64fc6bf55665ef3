"""Put columns on one scale, and fill their gaps."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats

# A spread this far below a column's size is the rounding of a constant, not a signal.
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Scaler:
    """Learned from one table, applied to any. It centers in float64, so that float32 keeps the seventh digit."""

    fill: Floats
    center: Floats
    factor: Floats

    @classmethod
    def fit(cls, X: Floats, kind: str) -> "Scaler":
        fill, center, factor = np.zeros((3, X.shape[1]))
        for index, column in enumerate(X.T):
            known = np.isfinite(column)
            values = column[known].astype(np.float64)
            if not len(values) or np.ptp(values) <= ROUNDING * np.abs(values).max():
                continue
            center[index] = values.mean()
            fill[index] = center[index] if known.all() else np.median(values)
            factor[index] = 1 if kind == "none" else 1 / (values.std() if kind == "standard" else np.ptp(values))
        return cls(fill, center, factor)

    def transform(self, X: Floats) -> Floats:
        points = np.empty(X.shape, dtype=np.float32)
        block = max(1, 2**22 // max(1, X.shape[1]))
        for start in range(0, len(X), block):
            rows = X[start : start + block]
            points[start : start + block] = (np.where(np.isfinite(rows), rows, self.fill) - self.center) * self.factor
        return points
