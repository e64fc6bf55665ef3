"""A project as the arrays that shares are estimated from, in the present class codes."""

import numpy as np

from ..base.arrays import UNLABELED, Floats, Ints, no_rows
from ..labeling.edits import EditKind, Labeling
from ..labeling.status import RowStatus
from ..quantification.evidence import Checks, Evidence
from ..quantification.shares import LabeledRows
from ..runs.result import Predictions, RunResult


def labeled_rows(labeling: Labeling, status: RowStatus, result: RunResult | None) -> LabeledRows:
    """Accepted predictions are still predictions. Without a finished run, every label is taken as it stands."""
    found = result.predictions if result else None
    if result is None or found is None:
        nothing = np.zeros((len(status.label), len(labeling.names)), dtype=np.float32)
        return LabeledRows(status.label, status.label != UNLABELED, nothing, status.specimens)
    known = status.own & ~status.accepted
    probabilities = _merged(
        _from_confidence(result, found) if found.probabilities is None else found.probabilities, labeling
    )
    # A class that was undone takes its rows' probabilities with it.
    bare = np.flatnonzero(~probabilities.any(axis=1) & (status.label != UNLABELED))
    probabilities[bare, status.label[bare]] = 1
    return LabeledRows(status.label, known, probabilities, status.specimens, found.unseen)


def evidence_of(labeling: Labeling, result: RunResult | None, rows: LabeledRows) -> Evidence:
    """A spot check's answers stay a random sample after a later run has learned from them."""
    if result is None or result.predictions is None:
        return Evidence()
    hidden_rows, hidden = _hidden_labels(result.predictions, labeling)
    asked = np.unique([edit.rows[0] for edit in labeling.edits if edit.kind is EditKind.SPOT_CHECK]).astype(np.intp)
    asked = asked[rows.known[asked]]
    fresh = asked[result.given[asked] == UNLABELED]
    units = np.arange(len(rows.labels)) if rows.specimens is None else rows.specimens
    # A new batch carries its project's hidden labels, whose rows are not its own.
    learned = np.zeros(len(hidden), dtype=bool) if result.applied else np.isin(units[hidden_rows], units[asked])
    random = Checks(
        np.concatenate([rows.labels[fresh], hidden.actual[learned]]),
        np.concatenate([rows.probabilities[fresh].argmax(axis=1), hidden.predicted[learned]]),
    )
    return Evidence(hidden.only(~learned), random)


def _hidden_labels(found: Predictions, labeling: Labeling) -> tuple[Ints, Checks]:
    if found.out_of_fold is not None:
        rows, checks = found.out_of_fold.rows, Checks.of(found.out_of_fold)
    elif found.probabilities is None and found.estimate is not None:
        rows, checks = found.estimate.rows, Checks(found.estimate.actual, found.estimate.predicted)
    else:
        return no_rows(), Checks()
    checks = Checks(labeling.current(checks.actual), labeling.current(checks.predicted), checks.weights)
    kept = (checks.actual != UNLABELED) & (checks.predicted != UNLABELED)
    return rows[kept], checks.only(kept)


def _from_confidence(result: RunResult, found: Predictions) -> Floats:
    """Format 1 kept only each row's confidence. The rest is spread evenly over the run's other classes."""
    present = np.bincount(result.given[result.given != UNLABELED], minlength=len(result.request.classes)) > 0
    confidence = np.nan_to_num(found.confidence, nan=1.0)
    probabilities = np.outer((1 - confidence) / max(1, present.sum() - 1), present).astype(np.float32)
    probabilities[np.arange(len(confidence)), found.labels] = confidence
    return probabilities


def _merged(probabilities: Floats, labeling: Labeling) -> Floats:
    now = labeling.current(np.arange(probabilities.shape[1]))
    return probabilities @ (now[:, None] == np.arange(len(labeling.names))).astype(np.float32)
