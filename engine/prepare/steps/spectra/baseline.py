"""Subtract a slowly varying background, such as fluorescence under Raman bands."""

import numpy as np

from ....base.arrays import Floats
from ...step import Asked, Options, Values
from .along import AlongRows, axis_in, some_spectra

# The weight of a point above the baseline, and the rounds of weighing, within what Eilers and Boelens advise.
ASYMMETRY, ROUNDS = 0.01, 10
# Unless the user says otherwise, the widest peak covers this share of the axis.
WIDEST_PEAK = 0.05
# Past this width in points, the equations lose their digits.
WIDEST = 1_000
FEWEST_CHANNELS = 10


class Baseline(AlongRows):
    """Asymmetric least squares (Eilers and Boelens 2005). With `dips`, as in transmittance, it runs along the top."""

    @classmethod
    def choose(cls, rows: Values, asked: Asked | None) -> Options | None:
        count = len(axis_in(rows).positions)
        if asked is None or count < FEWEST_CHANNELS or not len(spectra := some_spectra(rows)):
            return None
        width = int(min(asked.get("width", max(5, round(WIDEST_PEAK * count))), WIDEST))
        mean = spectra.mean(axis=0)
        wiggles = mean - _smoothed(mean, np.ones(count), _penalty(count, width))
        return {"width": width, "dips": bool((wiggles**3).sum() < 0)}

    @classmethod
    def describe(cls, options: Options) -> str:
        return f"Subtracted each spectrum's baseline, sparing peaks up to {options['width']:,} points wide."

    def change(self, spectra: Floats) -> Floats:
        sign, penalty = -1 if self.options["dips"] else 1, _penalty(spectra.shape[1], self.options["width"])
        return spectra - [sign * _baseline(sign * spectrum, penalty) for spectrum in spectra]


def _baseline(spectrum: Floats, penalty: Floats) -> Floats:
    weights = np.ones(len(spectrum))
    for _ in range(ROUNDS):
        line = _smoothed(spectrum, weights, penalty)
        weights, earlier = np.where(spectrum > line, ASYMMETRY, 1 - ASYMMETRY), weights
        if (weights == earlier).all():
            break
    return line


def _penalty(count: int, width: int) -> Floats:
    """The upper bands of λ DᵀD, for second differences D. A smoother with λ follows what is wider than 2 λ^¼."""
    bands = np.zeros((3, count))
    ones = np.ones(count - 2)
    bands[0, 2:], bands[1, 1:], bands[2] = ones, np.convolve(ones, [-2, -2]), np.convolve(ones, [1, 4, 1])
    return (width / 2) ** 4 * bands


def _smoothed(spectrum: Floats, weights: Floats, penalty: Floats) -> Floats:
    from scipy.linalg import solveh_banded

    bands = penalty.copy()
    bands[2] += weights
    return solveh_banded(bands, weights * spectrum, check_finite=False)
