"""Weigh the members by their out-of-fold scores, and turn the weighted scores into logits.

The weights are a stacked regression (Breiman 1996); the logits come by temperature scaling (Guo et al. 2017).
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import nnls

from ...base.arrays import Floats, Ints
from ...geometry.algebra import TINY, centered, one_hot
from ...learners.base import softmax
from .members import Member
from .splits import Splits

# Time limit: the labels that weigh the members. More would not change the weights.
VALIDATION_ROWS = 4_000
# Tuned: a member's log prior weight grows by this times its correlation with the labels, times √labels...
RANKING_SLOPE = 8
# ...up to this many labels. That prior holds the fitted weights this firmly.
RANKING_ROWS = 20
PRIOR_STRENGTH = 0.4
# Time limit: a lighter member is dropped, and so never has to predict.
LIGHTEST = 0.02
# Tuned: the share of labels presumed wrong, so that one of them cannot flatten every probability.
LABEL_NOISE = 0.03
# The factors from scores to logits that are tried. Tuned: their log-normal prior's median, and its precision.
LOGIT_SCALES = np.geomspace(1, 60, 25, dtype=np.float32)
TYPICAL_SCALE, SCALE_PER_LOG_CLASS = 5, 1.5
SCALE_PRECISION = 4


class Stacking:
    """`weights` is splits × members, and `out_of_fold` the logits of the given rows, labels × classes.

    A split's weights are chosen without the labels that it hides, so `out_of_fold` is honest about that choice too.
    """

    def __init__(self, members: Sequence[Member], splits: Splits) -> None:
        self.members = members
        self.weights = np.empty((len(splits.all), len(members)), dtype=np.float32)
        self.logit_scale = np.empty(len(splits.all), dtype=np.float32)
        self.out_of_fold = np.zeros_like(members[0].out_of_fold)
        for split in splits.all:
            splits.cancel.check()
            rows = validation_rows(splits, split)
            scores, labels = np.array([member.out_of_fold[rows] for member in members]), splits.labels[rows]
            self.weights[split] = _weigh(scores, labels, np.array([member.log_prior for member in members]))
            self.logit_scale[split] = best_logit_scale(np.tensordot(self.weights[split], scores, 1), labels)
            hidden = splits.fold == split
            self.out_of_fold[hidden] = self.logits(dict(enumerate(one.out_of_fold[hidden] for one in members)), split)

    def logits(self, scores: Mapping[int, Floats], split: int = -1) -> Floats:
        """From some members' `scores`, by their index. Those that are missing leave their weight to the rest."""
        weights = self.weights[split, list(scores)] + np.float32(1e-9)
        factors = self.logit_scale[split] * weights / weights.sum()
        return np.sum([factor * values for factor, values in zip(factors, scores.values(), strict=True)], axis=0)

    def family_votes(self, scores: Mapping[int, Floats], split: int = -1) -> dict[str, Ints]:
        """Each family's class for each row."""
        totals: dict[str, Floats] = {}
        for index, values in scores.items():
            family = self.members[index].family
            # The addend lets the members of a family of no weight count as equals.
            totals[family] = totals.get(family, 0) + (self.weights[split, index] + 1e-6) * values
        return {family: values.argmax(axis=1) for family, values in totals.items()}

    @property
    def family_weights(self) -> dict[str, float]:
        totals = dict.fromkeys((member.family for member in self.members), 0.0)
        for member, weight in zip(self.members, self.weights[-1], strict=True):
            totals[member.family] += float(weight)
        return totals


def validation_rows(splits: Splits, split: int) -> Ints:
    rows = np.flatnonzero(splits.validation(split))
    return rows[:: len(rows) // VALIDATION_ROWS + 1]


def correlation(scores: Floats, labels: Ints) -> Floats:
    """Each member's correlation with the labels, from members × rows × classes. With no rows, it is zero."""
    targets = centered(one_hot(labels, scores.shape[2]))
    return (scores * targets).sum(axis=(1, 2)) / np.sqrt((scores**2).sum(axis=(1, 2)) * (targets**2).sum() + TINY)


def _weigh(scores: Floats, labels: Ints, log_priors: Floats) -> Floats:
    """Few labels can only rank the members; many can also tell which of them complement each other.

    So this is the non-negative least-squares fit to the labels, pulled toward weights that follow the ranking.
    """
    prior = softmax(RANKING_SLOPE * np.sqrt(min(len(labels), RANKING_ROWS)) * correlation(scores, labels) + log_priors)
    columns = scores.reshape(len(scores), -1).astype(np.float64)
    targets = centered(one_hot(labels, scores.shape[2])).ravel()
    penalty = PRIOR_STRENGTH / (prior + 1e-4)
    root = np.linalg.cholesky(columns @ columns.T + np.diag(penalty))
    weights = nnls(root.T, np.linalg.solve(root, columns @ targets + penalty * prior))[0] + 1e-6 * prior
    weights[weights < LIGHTEST * weights.sum()] = 0
    return weights / weights.sum()


def log_likelihood(logits: Floats, labels: Ints) -> Floats:
    """Of the labels, summed over the rows, from (any leading axes) × rows × classes."""
    own = softmax(logits)[..., np.arange(len(labels)), labels]
    return np.log((1 - LABEL_NOISE) * own + LABEL_NOISE / logits.shape[-1]).sum(axis=-1)


def best_logit_scale(scores: Floats, labels: Ints) -> float:
    """The likeliest factor from scores (rows × classes) to logits. Few labels leave it near a typical value."""
    typical = TYPICAL_SCALE + SCALE_PER_LOG_CLASS * np.log(scores.shape[1])
    fits = np.array([log_likelihood(scale * scores, labels) for scale in LOGIT_SCALES])
    return float(LOGIT_SCALES[np.argmax(fits - SCALE_PRECISION / 2 * np.log(LOGIT_SCALES / typical) ** 2)])
