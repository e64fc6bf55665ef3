"""One class for each specimen, and the labels and rows that disagree with it."""

import numpy as np

from ..base.arrays import UNLABELED, Floats, Ints
from ..methods.auto.screening import FLAG_ABOVE
from ..validation.assessment import Suspects
from ..validation.specimens import in_conflict, majority, pooled

# Against a specimen's own labels, the model's probabilities only break ties.
TIE_BREAK = 1e-3
# A replicate disagrees when it finds another class this many times as likely as its specimen's.
DISSENT = 3


def pooled_with_labels(proba: Floats, given: Ints, specimens: Ints | None) -> Floats:
    """Rows × classes, the same for all unlabeled rows of a specimen. One with labels has the shares of its labels."""
    if specimens is None:
        return proba
    labeled = given != UNLABELED
    weights = np.where(np.isin(specimens, specimens[labeled]), TIE_BREAK, 1).astype(np.float32)
    weighted = proba * np.where(labeled, 0, weights).astype(np.float32)[:, None]
    weighted[labeled, given[labeled]] = 1
    shares = pooled(weighted, specimens)
    shares /= shares.sum(axis=1, keepdims=True)
    shares[labeled] = proba[labeled]
    return shares


def dissent(proba: Floats, labels: Ints) -> Ints:
    """Per row, the class that it alone would clearly get in place of its label, or UNLABELED."""
    clear = proba.max(axis=1) > DISSENT * proba[np.arange(len(labels)), labels]
    return np.where(clear, proba.argmax(axis=1), UNLABELED)


def by_specimen(suspects: Suspects, given: Ints, specimens: Ints | None) -> Suspects:
    """A specimen's label is as suspect as its rows are on average. One that its replicates' labels contradict is wrong
    with the share that they hold."""
    if specimens is None:
        return suspects
    rows = np.flatnonzero(given != UNLABELED)
    labels, own, row_scores = given[rows], specimens[rows], np.nan_to_num(suspects.score[rows])
    score, suggestion = np.full(len(given), np.nan), np.full(len(given), UNLABELED)
    winner = majority(labels, own, 1 - TIE_BREAK * row_scores)
    outvoted = labels != winner
    alike = own * (labels.max() + 1) + labels
    score[rows] = np.where(outvoted, pooled(~outvoted * 1.0, own).clip(0.5), pooled(row_scores, alike))
    suggestion[rows] = np.where(outvoted, winner, majority(suspects.suggestion[rows], alike, row_scores))
    flagged = score > FLAG_ABOVE
    # A conflict is settled first.
    flagged[rows] &= outvoted | ~in_conflict(labels, own)
    return Suspects(score, suggestion, flagged)
