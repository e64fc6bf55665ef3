"""Logarithms of columns with a long tail of large values."""

import numpy as np

from ...base.arrays import Floats
from ..columns import floating, quantiles, recorded, sample, spoken
from ..step import Asked, Options, Step, Values

# Each end of a column is pulled in by this share before it is judged, so that a few typos do not look like a tail.
TRIMMED = 0.025
# The gain in log-likelihood per row from which the logarithm is taken. A log-normal column gains this much when
# its 97.5% point is about 25 times its 2.5% point. Milder tails told classes apart on the development tables.
CLEAR_GAIN = 0.5
# A column with more zeros than this gains only because the logarithm parts them from the rest.
MOST_ZEROS = 0.25
# With zeros, this quantile of the values above zero stands for the smallest that can be measured.
DETECTION_LIMIT = 0.05
FEWEST_ROWS = 10


class Log(Step):
    """arcsinh(x / floor): the logarithm well above the floor, and a straight line through zero and below it."""

    def __init__(self, rows: Values, options: Options) -> None:
        super().__init__(rows, options)
        self._floors = _floors(sample(rows.X)[:, options["columns"]])

    @classmethod
    def choose(cls, rows: Values, asked: Asked | None) -> Options | None:
        if len(rows.X) < FEWEST_ROWS:
            return None
        X = sample(rows.X)
        gains = _gains(X)
        if not (gains > 0).any():
            return None
        # Where most columns gain clearly, the table holds one kind of quantity, and any gain will do for the others.
        if asked is not None or np.nanmedian(gains) > CLEAR_GAIN:
            columns = np.flatnonzero(gains > 0)
        else:
            columns = np.flatnonzero((gains > CLEAR_GAIN) & (quantiles(X, [MOST_ZEROS])[0] > 0))
        return recorded(rows, columns) if len(columns) else None

    @classmethod
    def describe(cls, options: Options) -> str:
        return f"Took the logarithm of {spoken(options, 'skewed column')}."

    def transform(self, rows: Values) -> Values:
        X, columns = floating(rows.X), self.options["columns"]
        with np.errstate(over="ignore"):
            X[:, columns] = np.arcsinh(X[:, columns] / self._floors)
        return rows.changed(X)


def _floors(X: Floats) -> Floats:
    low = quantiles(X, [TRIMMED])[0]
    limit = quantiles(np.where(X > 0, X, np.nan), [DETECTION_LIMIT])[0]
    # Values below zero, as after subtracting a blank, show the size of the noise.
    floors = np.where(low > 0, low / 4, np.maximum(limit, -low))
    return np.where(floors > 0, floors, 1)


def _gains(X: Floats) -> Floats:
    """Per column: how much better a normal law fits after the logarithm (Box and Cox 1964). NaN if it cannot help."""
    low, high = quantiles(X, [TRIMMED, 1 - TRIMMED])
    varied = np.flatnonzero(((low < X) & (high > X)).any(axis=0) & (low > -0.05 * high))
    gains = np.full(X.shape[1], np.nan)
    with np.errstate(all="ignore"):
        ratios = np.clip(X[:, varied], low[varied], high[varied]) / _floors(X[:, varied])
        narrowing = np.nanstd(ratios, axis=0) / np.nanstd(np.arcsinh(ratios), axis=0)
        gains[varied] = np.log(narrowing) - np.nanmean(np.log(np.hypot(1, ratios)), axis=0)
    return gains
