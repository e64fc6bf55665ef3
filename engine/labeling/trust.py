"""The one accuracy figure of a run, and the rule for when a figure that was not checked is withheld."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..base.arrays import UNLABELED, Ints, recoded
from ..checking.blind import blind_predictions, with_earlier_predictions
from ..model.training import LabelOrigin
from ..runs.result import Basis, RunResult
from ..validation.assessment import Doubt, Interval, Unit
from .status import RowStatus


@dataclass(frozen=True)
class AccuracyFigure:
    """The accuracy of the labels that Fewlabel inferred. `range` is None if it cannot be stated, because of `doubt`.

    If it is `checked`, `total` answers of the check stand behind it, and `untold` rows got none. Otherwise `total`
    hidden labels do. `right` of them agree with the prediction that was made without them. Where rows were added
    since a check, `earlier` is the accuracy that it gave for the others.
    """

    range: Interval | None
    checked: bool = False
    right: int = 0
    total: int = 0
    untold: int = 0
    doubt: Doubt | None = None
    earlier: Interval | None = None


def doubt_of(result: RunResult) -> Doubt | None:
    """Why a run's labels cannot stand for its other rows. Then nothing gets a range until it is checked."""
    estimate, measured = result.predictions.estimate if result.predictions else None, result.measured_on
    if result.predictions and any(batch.unverified for batch in result.predictions.drift):
        return Doubt.DRIFTED
    if estimate is None:
        return Doubt.ONE_GROUP if measured.basis is Basis.ONE_GROUP else Doubt.TOO_FEW
    if estimate.doubt or measured.basis is Basis.TRUE_CLASSES:
        return estimate.doubt
    # Runs of earlier versions recorded only what they hid whole.
    if measured.unit is Unit.STROKE and 2 * measured.units <= measured.rows:
        return Doubt.STROKES
    return Doubt.CLUSTERED if measured.unit is Unit.NEAR_COPIES else None


# Several panels ask about the same run and status, and on a million rows an answer takes 0.1 s.
@lru_cache(maxsize=1)
def figure_of(result: RunResult, status: RowStatus) -> AccuracyFigure:
    """From the check, if it speaks for the inferred rows, and otherwise from the hidden labels."""
    check = status.check
    if check.before_batch and not result.request.trial:
        return AccuracyFigure(None, doubt=Doubt.OTHER_BATCH, earlier=check.before_batch)
    if check.begun and result.predictions and not result.request.trial:
        # The window paints before it loads SciPy.
        from ..checking.accuracy import estimate_accuracy

        blind, answered = blind_of(result, status), check.answered
        if found := estimate_accuracy(check, blind, status.specimens):
            right = int((blind == check.known)[answered].sum())
            return AccuracyFigure(found, True, right, len(answered), len(check.asked) - len(answered))
        if earlier := estimate_accuracy(check, blind, status.specimens, check.covered > 0):
            return AccuracyFigure(None, doubt=Doubt.OTHER_BATCH, earlier=earlier)
    return unchecked_figure(result)


def unchecked_figure(result: RunResult) -> AccuracyFigure:
    estimate, doubt = result.predictions.estimate if result.predictions else None, doubt_of(result)
    if estimate is None:
        return AccuracyFigure(None, doubt=doubt)
    right, total = int((estimate.actual == estimate.predicted).sum()), len(estimate.actual)
    low, value, high = estimate.accuracy.low, right / total, estimate.accuracy.high
    if fixed := int(result.request.training.held_back.sum()):
        # Each correction took an error out of the rows that are left, which the hidden labels know nothing of.
        high = min(1.0, high * (1 + fixed / max(1, int(np.count_nonzero(result.given == UNLABELED)))))
    return AccuracyFigure(
        None if doubt else Interval(min(low, value), value, max(high, value)), False, right, total, 0, doubt
    )


def blind_of(result: RunResult, status: RowStatus) -> Ints:
    """Per row, in the present class codes: what the run predicts without that row's own label."""
    assert result.predictions is not None
    found, training = result.predictions, result.request.training
    learned = np.flatnonzero((result.given != UNLABELED) & ~training.of_origin(LabelOrigin.ACCEPTED))
    blind = blind_predictions(result.labels, learned, found.out_of_fold, status.specimens)
    if status.merged_into is not None:
        blind = recoded(blind, status.merged_into)
    blind = with_earlier_predictions(blind, status.check)
    # A correction that was not learned from is still an error of the fit.
    return np.where(training.held_back, UNLABELED, blind)
