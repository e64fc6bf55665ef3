"""Logarithms of columns with a long tail of large values."""

import numpy as np

from ..columns import quantiles, recorded, sample, spoken
from ..step import Asked, Options, Step, Values

SKEWED = 0.35


class Log(Step):
    def __init__(self, rows: Values, options: Options) -> None:
        super().__init__(rows, options)
        X = sample(rows.X)[:, options["columns"]]
        self._floor = quantiles(np.where(X > 0, X, np.nan), [0.01])[0]

    @classmethod
    def choose(cls, rows: Values, asked: Asked | None) -> Options | None:
        least, low, middle, high = quantiles(sample(rows.X), [0, 0.05, 0.5, 0.95])
        columns = np.flatnonzero((least >= 0) & (middle > low) & (high + low - 2 * middle > SKEWED * (high - low)))
        return recorded(rows, columns) if len(columns) else None

    @classmethod
    def describe(cls, options: Options) -> str:
        return f"Took the logarithm of {spoken(options, 'skewed column')}."

    def transform(self, rows: Values) -> Values:
        X, columns = rows.X.astype(np.result_type(rows.X, np.float32)), self.options["columns"]
        X[:, columns] = np.arcsinh(X[:, columns] / self._floor)
        return rows.changed(X)
