"""Judge each given label without itself, so that wrong ones can be flagged and kept from spreading."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit, logsumexp

from ...base.arrays import UNLABELED, Floats, Ints
from ...geometry.algebra import one_hot
from ...geometry.distances import squared_matrix
from ...geometry.spaces import Rows, Spaces
from ...learners.base import softmax
from ...validation.assessment import Suspects
from ...validation.folds import NEVER_HIDDEN
from ..contract import Task
from .blend import agreement, best_sharpness, evidence
from .lessons import Lessons
from .members import Member
from .mixture import class_shapes

# A wrong label is best found by many judges, so their weights are kept more even than the blend's.
EAGERNESS = 2
MOST_EVIDENCE = 300
# The say of the distance to each class's center, whose tails are Student's, with these degrees of freedom.
CENTERS_SAY = 0.3
FREEDOM = 10
CENTERS_STEPS = 3
# While the centers are placed: the chance that a label is wrong, and the free rows' weight against the labels'.
LOOSE_SLIPS = 0.1
FREE_WEIGHT = 2
# Softer odds also count how poorly the given class fits, and not just how well its best rival does.
SOFTNESS = 0.7
# Before looking, wrong labels are presumed as rare as this, with the weight of this many labels.
PRIOR_SLIPS = 0.05
PRIOR_LABELS = 15
# A missed wrong label costs more than a needless look, so a flag takes less than even odds. Ignoring one takes more.
FLAG_ABOVE = 0.35
IGNORE_ABOVE = 0.7


def screen(task: Task, lessons: Lessons, spaces: Spaces, members: Sequence[Member], free: Rows) -> Suspects:
    """A label's score is the chance that it is wrong. It is judged before any row has been labeled from it."""
    score = np.where(task.given == UNLABELED, np.nan, 0.0)
    suggestion = np.full(len(score), UNLABELED)
    judged = lessons.fold != NEVER_HIDDEN
    if judged.any():
        logits = _logits(lessons, spaces, members, free)[judged]
        own = np.arange(len(logits)), lessons.labels[judged]
        given = logits[own]
        logits[own] = -np.inf
        against = (logsumexp(SOFTNESS * logits, axis=1) - np.log(task.n_classes - 1)) / SOFTNESS - given
        score[task.labeled[judged]] = _chance_wrong(against.astype(np.float64))
        suggestion[task.labeled[judged]] = logits.argmax(axis=1)
    return Suspects(score, suggestion, score > FLAG_ABOVE)


def without(lessons: Lessons, chances: Floats) -> Lessons:
    """Stop learning from labels that are likely wrong, except in a class that some view would then have none of."""
    doubted = chances > IGNORE_ABOVE
    spread = np.zeros((lessons.n_classes, len(lessons.views)), dtype=bool)
    spread[lessons.labels[~doubted], lessons.fold[~doubted]] = True
    return replace(lessons, trusted=~doubted | (spread.sum(axis=1) < 2)[lessons.labels])


def _logits(lessons: Lessons, spaces: Spaces, members: Sequence[Member], free: Rows) -> Floats:
    alone = [member.viewed.alone if member.viewed else member.held for member in members]
    rows = evidence(lessons, lessons.folds)
    record, labels = np.array([scores[rows] for scores in alone]), lessons.labels[rows]
    weights = softmax(EAGERNESS * np.sqrt(min(len(rows), MOST_EVIDENCE)) * agreement(record, labels))
    factors = best_sharpness(np.tensordot(weights, record, 1), labels) * weights
    blended = np.zeros_like(alone[0])
    for factor, scores in zip(factors, alone, strict=True):
        blended += factor * scores
    free_blended = np.tensordot(factors, [free.at(member.scores) for member in members], 1)
    return _with_centers(
        blended, lessons.labels, lessons.rows.at(spaces.compact), free_blended, free.at(spaces.compact)
    )


def _with_centers(blended: Floats, labels: Ints, known: Floats, free_blended: Floats, free: Floats) -> Floats:
    """Regression scores are near zero for every unlikely class; distances tell the unlikely from the impossible."""
    n_classes, logits, free_logits = blended.shape[1], blended, free_blended
    claims = np.log(np.where(one_hot(labels, n_classes), 1 - LOOSE_SLIPS, LOOSE_SLIPS / (n_classes - 1)))
    weight = min(1, FREE_WEIGHT * len(known) / max(1, len(free)))
    products = known.T @ known + weight * (free.T @ free)

    def nearness(squared: Floats) -> Floats:
        return -CENTERS_SAY * (FREEDOM + known.shape[1]) / 2 * np.log1p(squared / FREEDOM)

    for _ in range(CENTERS_STEPS):
        beliefs, free_beliefs = softmax(logits + claims), weight * softmax(free_logits)
        counts = beliefs.sum(axis=0) + free_beliefs.sum(axis=0) + 1e-3
        centers, spread = class_shapes(counts, beliefs.T @ known + free_beliefs.T @ free, products)
        whitening = np.linalg.inv(np.linalg.cholesky(spread)).T
        # Each distance is to the center that the class would have without the row.
        squared = squared_matrix(known @ whitening, centers @ whitening) * (counts / (counts - beliefs + 0.01)) ** 2
        logits = blended + nearness(squared)
        free_logits = free_blended + nearness(squared_matrix(free @ whitening, centers @ whitening))
    return logits


def _chance_wrong(against: Floats) -> Floats:
    """From each label's log Bayes factor, estimating the share of wrong labels along the way."""
    share = PRIOR_SLIPS
    for _ in range(20):
        chances = expit(against + logit(share))
        share = (chances.sum() + PRIOR_LABELS * PRIOR_SLIPS) / (len(against) + PRIOR_LABELS)
    return chances
