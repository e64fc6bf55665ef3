"""Treatments compared by their samples' shares. The sample is the unit: its rows are not replicates of a treatment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr, stdtrit

from ..base.arrays import Floats, Ints
from ..validation.intervals import TAILS
from .shares import Shares


@dataclass(frozen=True, eq=False)
class Contrast:
    """Per class: a value, its 95% interval, and the two-sided p for its being zero. NaN where samples are too few."""

    value: Floats
    low: Floats
    high: Floats
    p: Floats


def mean_share(shares: Shares, samples: Ints) -> Contrast:
    """Over `samples`, which index the groups of `shares`. Each counts alike, whatever its size."""
    luck = _least_variance(shares, samples, samples)
    mean = _contrast([(shares.share[samples], luck)], shares.draws[:, samples].mean(axis=1))
    return replace(mean, low=np.maximum(mean.low, 0), high=np.minimum(mean.high, 1))


def difference(shares: Shares, treated: Ints, control: Ints, paired: bool = False) -> Contrast:
    """By Welch's t or, where the two list the same samples in the same order, by the paired t."""
    both = np.concatenate([treated, control])
    one, one_luck = shares.share[treated], _least_variance(shares, treated, both)
    other, other_luck = shares.share[control], _least_variance(shares, control, both)
    terms = [(one - other, one_luck + other_luck)] if paired else [(one, one_luck), (-other, other_luck)]
    found = _contrast(terms, shares.draws[:, treated].mean(axis=1) - shares.draws[:, control].mean(axis=1))
    return replace(found, low=np.maximum(found.low, -1), high=np.minimum(found.high, 1))


def holm(p: Floats) -> Floats:
    """Holm's (1979) adjustment for making all these tests at once. NaN stays, and is no test."""
    order = np.argsort(p, axis=None)[: np.isfinite(p).sum()]
    adjusted = np.full(p.size, np.nan)
    adjusted[order] = np.maximum.accumulate(p.ravel()[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).reshape(p.shape)


def _least_variance(shares: Shares, samples: Ints, pooled: Ints) -> Floats:
    """Samples vary at least by the luck of which rows they hold, even where a few happen to agree."""
    share = shares.share[pooled].mean(axis=0)
    return share * (1 - share) * np.mean(1 / np.maximum(shares.sizes[samples], 1)) + 1e-18


def _contrast(terms: Sequence[tuple[Floats, Floats]], draws: Floats) -> Contrast:
    """The sum of the means of `terms`, each samples × classes with its least variance.

    `draws` has that sum under each way in which the classifier may be off.
    """
    value = np.sum([values.mean(axis=0) for values, _ in terms], axis=0)
    sizes = np.array([[len(values)] for values, _ in terms])
    if sizes.min() < 2:
        unknown = np.full(len(value), np.nan)
        return Contrast(value, unknown, unknown, unknown)
    variances = np.array([np.maximum(values.var(axis=0, ddof=1), least) for values, least in terms]) / sizes
    variance = variances.sum(axis=0) + draws.var(axis=0)
    freedom = variance**2 / (variances**2 / (sizes - 1)).sum(axis=0)  # Satterthwaite's
    reach = stdtrit(freedom, TAILS[1]) * np.sqrt(variance)
    return Contrast(value, value - reach, value + reach, 2 * stdtr(freedom, -np.abs(value) / np.sqrt(variance)))
