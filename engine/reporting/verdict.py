"""A result in plain words, the same in the window, on the command line and in the report."""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import UNLABELED, Ints
from ..base.problems import counted
from ..labeling.edits import EditKind, Labeling
from ..labeling.queues import SURE
from ..labeling.status import Flag, RowStatus
from ..runs.result import RunResult
from ..validation.assessment import Estimate, Helped, Interval


def percent(share: float) -> str:
    """Whole percent, but never 100% for less than all."""
    return f"{min(share, 0.99) if share < 1 else 1:.0%}"


def confidence_percent(confidence: float) -> str:
    """Rounded down, so that a row under 90% never reads as 90%."""
    return percent(math.floor(100 * confidence + 1e-4) / 100)


def span(accuracy: Interval) -> str:
    return f"{percent(accuracy.low)[:-1]}–{percent(accuracy.high)}"


def verdict(result: RunResult, status: RowStatus) -> str:
    open_rows = result.given == UNLABELED
    found = result.predictions
    if found is None:
        done = int((result.labels[open_rows] != UNLABELED).sum())
        return f"Partial result: stopped with {done:,} of {counted(int(open_rows.sum()), 'row')} labeled."
    suspects = int((status.flag == Flag.SUSPECT).sum())
    if suspects:
        to_check = f"{suspects:,} of your labels {'looks' if suspects == 1 else 'look'} wrong"
    else:
        to_check = "no suspect label is left" if found.suspects.flagged.any() else "none of your labels looks wrong"
    estimate = found.estimate
    if not open_rows.any():
        if estimate and estimate.accuracy.high < 0.5 and not found.suspects.flagged.any():
            agreement = f"only {percent(estimate.accuracy.value)} follow from the other rows"
            return f"Checked {counted(len(open_rows), 'label')}: {agreement}, too few to tell which are wrong."
        agreement = f", and {percent(estimate.accuracy.value)} follow from the others" if estimate else ""
        return f"Checked {counted(len(open_rows), 'label')}: {to_check}{agreement}."
    labeled = f"{'Trial: labeled' if result.request.trial else 'Labeled'} {counted(int(open_rows.sum()), 'row')}"
    if estimate is None:
        return f"{labeled}, with too few labels to tell how well or whether unlabeled rows helped; {to_check}."
    accuracy = f"about {percent(estimate.accuracy.value)} correctly ({span(estimate.accuracy)})"
    helped = "" if result.request.settings.method == "supervised" else f"{_helped(estimate)}; "
    return f"{labeled}, {accuracy}; {helped}{to_check}."


def _helped(estimate: Estimate) -> str:
    words = {Helped.YES: "helped", Helped.HURT: "made it worse", Helped.UNCLEAR: "did not clearly help"}
    return f"the unlabeled rows {words[estimate.helped]} ({percent(estimate.baseline)} without them)"


def batch_verdict(status: RowStatus) -> str:
    unsure = int((status.confidence < SURE).sum())
    unfamiliar = int((status.flag == Flag.UNFAMILIAR).sum())
    return (
        f"Labeled {counted(int(status.inferred.sum()), 'row')}: {unsure:,} with a confidence below {SURE}, "
        f"and {unfamiliar:,} unlike anything labeled in the project."
    )


def spot_check(labeling: Labeling, result: RunResult) -> str:
    """What the user's blind answers say of this run. Other runs may have learned from them, so they are left out."""
    answers = [edit for edit in labeling.edits if edit.kind is EditKind.SPOT_CHECK and edit.run == result.number]
    if not answers:
        return ""
    from ..validation.intervals import share_interval

    inferred = labeling.current(result.labels[[edit.rows[0] for edit in answers]])
    right = int((inferred == labeling.current(np.array([edit.code for edit in answers]))).sum())
    interval = share_interval(right, len(answers))
    return f"Spot check: {right} of {counted(len(answers), 'random row')} right ({span(interval)})."


@dataclass(frozen=True, eq=False)
class Confusion:
    """The rows behind an estimate, by their actual class (first axis of `counts`) and their predicted one."""

    codes: Ints
    counts: Ints
    rows: Ints
    actual: Ints
    predicted: Ints

    @classmethod
    def of(cls, estimate: Estimate, labeling: Labeling) -> "Confusion":
        both = labeling.current(np.stack([estimate.actual, estimate.predicted]))
        kept = (both != UNLABELED).all(axis=0)
        codes, places = np.unique(both[:, kept], return_inverse=True)
        actual, predicted = places.reshape(2, -1)
        counts = np.bincount(actual * len(codes) + predicted, minlength=len(codes) ** 2)
        return cls(codes, counts.reshape(len(codes), len(codes)), estimate.rows[kept], actual, predicted)

    def rows_in(self, actual: int, predicted: int) -> Ints:
        return self.rows[(self.actual == actual) & (self.predicted == predicted)]

    def found(self, place: int) -> str:
        """The share of a class's rows that were recognized (recall)."""
        return _share(self.counts[place, place], self.counts[place].sum())

    def right(self, place: int) -> str:
        """The share of a class's predictions that were right (precision)."""
        return _share(self.counts[place, place], self.counts[:, place].sum())


def _share(part: int, whole: int) -> str:
    return percent(part / whole) if whole else "–"
