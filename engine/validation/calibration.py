"""Make a confidence mean what it says: of the rows at 0.9, nine in ten are right."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from ..base.arrays import UNLABELED, Floats, Ints, Mask
from ..geometry.distances import blocks
from .assessment import HeldOut

# What is presumed before any label is checked: (slope, offset) of the true log-odds against the stated ones.
PRIOR = np.array([0.5, 0.0])
PRIOR_PRECISION = np.diag(1 / np.array([0.25, 0.7]) ** 2)
# The offset falls by this much when every class has but one label, which nothing can check.
LONE_LABELS = 1.0
# A stated probability says no more than this, however near 1 it is.
SUREST = 1e-5
LEAST_SLOPE = 0.02
# From this strangeness on, a row's lead over a guess fades with its square: no unfamiliar row reaches 0.9.
FADE_FROM = 0.85


@dataclass(frozen=True, eq=False)
class Calibration:
    """A Bayesian logistic regression of being right on the stated log-odds. Its doubt lowers high confidences."""

    line: Floats
    doubt: Floats

    @classmethod
    def fit(cls, held_out: HeldOut | None, given: Ints) -> "Calibration":
        lone = np.mean(np.bincount(given[given != UNLABELED]) == 1)
        line, precision = PRIOR - [0, LONE_LABELS * lone], PRIOR_PRECISION
        if held_out is not None:
            terms = _terms(held_out.proba.max(axis=1))
            right = held_out.proba.argmax(axis=1) == given[held_out.rows]
            line = _likeliest_line(terms, right, line)
            chance = expit(terms @ line)
            precision = PRIOR_PRECISION + (terms.T * chance * (1 - chance)) @ terms
        return cls(line, np.linalg.inv(precision))

    def confidence(self, proba: Floats, strangeness: Floats | None = None) -> Floats:
        """Each row's chance that its likeliest class is right. No label vouches for a row far from them all."""
        terms = _terms(proba.max(axis=1))
        variance = ((terms @ self.doubt) * terms).sum(axis=1)
        guess = 1 / proba.shape[1]
        lead = expit(terms @ self.line / np.sqrt(1 + np.pi * variance / 8)) - guess
        if strangeness is not None:
            lead *= (FADE_FROM / np.maximum(strangeness, FADE_FROM)) ** 2
        return guess + np.maximum(lead, 1e-4)

    def apply(self, proba: Floats, strangeness: Floats | None = None) -> Floats:
        calibrated = np.empty(proba.shape, dtype=np.float32)
        for block in blocks(*proba.shape):
            confidence = self.confidence(proba[block], None if strangeness is None else strangeness[block])
            calibrated[block] = _with_top(proba[block].astype(np.float64), confidence)
        return calibrated


def _terms(top: Floats) -> Floats:
    return np.column_stack([logit(np.clip(top.astype(np.float64), SUREST, 1 - SUREST)), np.ones(len(top))])


def _likeliest_line(terms: Floats, right: Mask, prior: Floats) -> Floats:
    def loss(line: Floats) -> tuple[float, Floats]:
        odds, pull = terms @ line, PRIOR_PRECISION @ (line - prior)
        value = (np.logaddexp(0, odds) - right * odds).sum() + pull @ (line - prior) / 2
        return value, terms.T @ (expit(odds) - right) + pull

    return minimize(loss, prior, jac=True, bounds=[(LEAST_SLOPE, None), (None, None)]).x


def _with_top(proba: Floats, confidence: Floats) -> Floats:
    """Give each row's likeliest class its `confidence`, and share the rest so that no other class overtakes it."""
    top = np.arange(len(proba)), proba.argmax(axis=1)
    rest = (1 - confidence)[:, None]
    others = proba + 1e-30
    others[top] = 0
    others *= rest / others.sum(axis=1, keepdims=True)
    even = rest / (proba.shape[1] - 1)
    room = (confidence[:, None] - even) * 0.99
    others = even + (others - even) * room / np.maximum(others.max(axis=1, keepdims=True) - even, room)
    others[top] = confidence
    # Rounding can leave a zero slightly negative.
    return np.maximum(others, 0)
