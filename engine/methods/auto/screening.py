"""Judge each given label without itself, so that wrong ones can be flagged and kept from spreading.

A label is scored by the two-groups model (Efron 2008): its Bayes factor, with the share of wrong labels fitted by EM.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit, logit, logsumexp

from ...base.arrays import UNLABELED, Floats, Ints
from ...geometry.algebra import TINY, means_by, one_hot
from ...geometry.distances import squared_matrix, squared_norms
from ...geometry.neighbors import nearest
from ...geometry.spaces import Rows
from ...learners.base import softmax
from ...validation.assessment import Suspects
from ...validation.folds import NEVER_HIDDEN
from ..contract import Task
from .members import Member, favored_space
from .mixture import class_gaussians
from .splits import Splits
from .stacking import LEAST_WEIGHT, HeldOutPredictions, noise_capacity

# Tuned, as are all below. A wrong label is best found by many members, so their weights are more even than stacking's.
RANKING_SLOPE = 2
RANKING_ROWS = 300
# The weight of the distance to each class's mean, whose tails are Student's t, and the steps of EM that place them.
DISTANCE_WEIGHT = 0.3
DEGREES_OF_FREEDOM = 10
EM_STEPS = 3
# During those steps: the chance that a label is wrong, and the pool's weight against the labels'.
EM_LABEL_NOISE = 0.1
POOL_WEIGHT = 2
# The inverse temperature of the soft maximum over the other classes, which a label's own logit is compared with.
SOFTNESS = 0.7
# Before looking, wrong labels are presumed as rare as this, with the weight of this many labels.
PRIOR_NOISE = 0.05
PRIOR_LABELS = 15
# In a rare class with n labels, a right label is unlike all the others with a chance of this over n.
NOVEL_ROW_CHANCE = 0.5
# A missed wrong label costs more than a needless look, so a flag takes less than even odds. Ignoring one takes more.
FLAG_ABOVE = 0.35
IGNORE_ABOVE = 0.7
SUPPORTING_NEIGHBORS = 5
# Calibrated probabilities already allow for wrong labels, and have about half the log odds that the members give.
SHARPENING = 2
# Time limit: the share of wrong labels is estimated on at most this many.
NOISE_LABELS = 100_000


def screen(task: Task, splits: Splits, members: Sequence[Member], pool: Rows) -> Suspects:
    """A label's score is the chance that it is wrong. It is judged before any row has been labeled from it."""
    score = np.where(task.given == UNLABELED, np.nan, 0.0)
    suggestion = np.full(len(score), UNLABELED)
    judged = splits.fold != NEVER_HIDDEN
    if judged.any():
        logits = _leave_one_out_logits(task, splits, members, pool)
        if (specimens := task.grouping.specimens) is not None:
            # A specimen's label is right or wrong for all its rows.
            means, own_mean = means_by(logits, specimens[task.labeled] * np.int64(task.n_classes) + splits.labels)
            logits = means[own_mean]
        logits = logits[judged]
        own = np.arange(len(logits)), splits.labels[judged]
        given = logits[own]
        logits[own] = -np.inf
        against = (logsumexp(SOFTNESS * logits, axis=1) - np.log(task.n_classes - 1)) / SOFTNESS - given
        against = _weakened_for_rare_classes(against, splits, splits.labels[judged])
        score[task.labeled[judged]] = _chance_wrong(against.astype(np.float64), splits.cases[judged])
        suggestion[task.labeled[judged]] = logits.argmax(axis=1)
    return Suspects(score, suggestion, score > FLAG_ABOVE)


def judge_by_predictions(labels: Ints, proba: Floats) -> tuple[Floats, Ints]:
    """For labels that a fit left out: each one's chance of being wrong, and its likeliest other class.

    `proba` is labels × classes, and calibrated.
    """
    own, others = (np.arange(len(labels)), labels), proba.copy()
    others[own] = 0
    against = np.log((others.sum(axis=1) / (proba.shape[1] - 1) + TINY) / (proba[own] + TINY))
    return _chance_wrong(SHARPENING * against, np.arange(len(labels))), others.argmax(axis=1)


def without_suspects(task: Task, splits: Splits, chances: Floats) -> Splits:
    """Stop learning from labels that are likely wrong, except in a class that some split would then have none of.

    A stroke or group is judged without itself, so the only one of its look seems wrong too. Its labels are therefore
    kept unless the labels nearest to them, its own included, contradict them.
    """
    doubted = (chances > IGNORE_ABOVE) & (splits.labels != task.none_of_these)
    if doubted.any() and task.units is not task.grouping.specimens:
        points, labels = splits.rows.points, splits.labels
        neighbors = nearest(points[doubted], points, SUPPORTING_NEIGHBORS + 1, task.cancel)[1][:, 1:]
        doubted[doubted] = (labels[neighbors] == labels[doubted, None]).mean(axis=1) < 0.5
    in_fold = np.zeros((splits.n_classes, len(splits.all)), dtype=bool)
    in_fold[splits.labels[~doubted], splits.fold[~doubted]] = True
    return replace(splits, trusted=~doubted | (in_fold.sum(axis=1) < 2)[splits.labels])


def _leave_one_out_logits(task: Task, splits: Splits, members: Sequence[Member], pool: Rows) -> Floats:
    """Labels × classes."""
    each = [member.out_of_fold if member.leave_one_out is None else member.leave_one_out for member in members]
    evidence = HeldOutPredictions.of(splits, splits.final)
    validated = np.array([scores[evidence.rows] for scores in each])
    weights = softmax(evidence.ranking(validated, RANKING_SLOPE, RANKING_ROWS) + [one.log_prior for one in members])
    weights[weights < min(LEAST_WEIGHT, weights.max())] = 0
    weights /= weights.sum()
    scale, offsets = evidence.calibrate(np.tensordot(weights, validated, 1))
    logits, pool_logits = np.tile(offsets, (len(splits.labels), 1)), np.tile(offsets, (len(pool), 1))
    for index in np.flatnonzero(weights).tolist():
        factor = np.float32(scale * weights[index])
        logits += factor * each[index]
        pool_logits += factor * pool.cached(members[index].scores)
    space = favored_space(task, members, weights)
    return _with_distances(logits, splits, space(splits.rows), pool_logits, space(pool))


def _with_distances(base: Floats, splits: Splits, labeled: Floats, pool_base: Floats, pool: Floats) -> Floats:
    """Add each class's log density to the logits, since regression scores are near zero for all unlikely classes.

    `base` and `pool_base` are the logits of the rows whose coordinates are `labeled` and `pool`.
    """
    labels, n_classes, logits, pool_logits = splits.labels, splits.n_classes, base, pool_base
    noise = EM_LABEL_NOISE / (n_classes - 1) * noise_capacity(splits.shares)[labels]
    from_label = np.log(np.where(one_hot(labels, n_classes), 1 - EM_LABEL_NOISE, noise[:, None]))
    weight = min(1, POOL_WEIGHT * len(labeled) / max(1, len(pool)))
    products = labeled.T @ labeled + weight * (pool.T @ pool)

    def log_density(squared: Floats) -> Floats:
        return -DISTANCE_WEIGHT * (DEGREES_OF_FREEDOM + labeled.shape[1]) / 2 * np.log1p(squared / DEGREES_OF_FREEDOM)

    for _ in range(EM_STEPS):
        shares, pool_shares = softmax(logits + from_label), weight * softmax(pool_logits)
        counts = shares.sum(axis=0) + pool_shares.sum(axis=0) + 1e-3
        means, covariance = class_gaussians(counts, shares.T @ labeled + pool_shares.T @ pool, products)
        whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
        logits = base + log_density(_left_out(labeled @ whitening, means @ whitening, counts, shares, splits.units))
        pool_logits = pool_base + log_density(squared_matrix(pool @ whitening, means @ whitening))
    return logits


def _left_out(points: Floats, means: Floats, counts: Floats, shares: Floats, units: Ints | None) -> Floats:
    """Rows × classes: the squared distance to the mean that the class would have without the row, or its unit.

    Each of `means` is of rows that weigh `counts` in all, of which `points` weigh `shares` (rows × classes).
    """
    if units is None:
        return squared_matrix(points, means) * (counts / (counts - shares + 0.01)) ** 2
    squared, own = np.empty_like(shares), np.unique(units, return_inverse=True)[1]
    for code, (mean, count, share) in enumerate(zip(means, counts, shares.T, strict=True)):
        by_unit = sparse.csr_array((share, (own, np.arange(len(own)))))
        shifts = by_unit @ (points - mean) / (count - by_unit.sum(axis=1) + 0.01)[:, None]
        squared[:, code] = squared_norms(points - mean + shifts[own])
    return squared


def _weakened_for_rare_classes(against: Floats, splits: Splits, labels: Ints) -> Floats:
    """Weaken the log odds `against` the `labels` of rare classes, and leave the others as they are.

    Few wrong labels fall into a rare class, and its few labels cannot show every kind of row that it has.
    """
    limit = noise_capacity(splits.shares)
    novel = NOVEL_ROW_CHANCE * (1 - limit) / np.bincount(splits.case_labels)
    least_odds = (splits.n_classes - 1) * splits.shares * novel
    with np.errstate(divide="ignore"):
        return np.log(limit)[labels] - np.logaddexp(-against, np.log(least_odds)[labels])


def _chance_wrong(against: Floats, cases: Ints) -> Floats:
    """From each label's log Bayes factor, estimating the share of wrong labels along the way, case by case."""
    some = slice(None, None, 1 + len(cases) // NOISE_LABELS)
    share, counts = PRIOR_NOISE, 1 / np.bincount(cases)[cases[some]]
    for _ in range(19):
        chances = expit(against[some] + logit(share))
        share = (counts @ chances + PRIOR_LABELS * PRIOR_NOISE) / (counts.sum() + PRIOR_LABELS)
    return expit(against + logit(share))
