"""A result in plain words, the same in the window, on the command line and in the report."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from ..base.arrays import UNLABELED, recoded
from ..base.classes import NONE_OF_THESE
from ..base.problems import counted
from ..data.dataset import Nouns
from ..labeling.queues import unseen_rows
from ..labeling.status import Flag, RowStatus
from ..labeling.trust import AccuracyFigure, figure_of
from ..model.training import LabelOrigin
from ..runs.result import Basis, RunResult
from ..validation.assessment import Doubt, Estimate, Helped, Interval, Unit
from ..validation.specimens import once_each
from .wording import DOUBTS, UNIT_NAMES

# A wider interval says too little for its middle to be stated.
WIDEST = 0.5
# The weakest class is named if it has this many checked labels, and is found this much less often than all are.
FEWEST_OF_A_CLASS = 3
WEAK_BY = 0.2
# A class is rare with less than this share of the commonest one's labels.
RARE = 0.5
ROWS = Nouns()

# By what is hidden whole: what there are too few of, and the cure.
_TOO_FEW = {
    Unit.ROW: ("labels", "Five or more for each class give a figure."),
    Unit.SPECIMEN: ("labeled specimens", "Replicates count once: each class needs five or more specimens."),
    Unit.GROUP: ("labeled groups", "Each class needs labels in more groups."),
    Unit.NEAR_COPIES: ("distinct labels", "Labels that lie close together count once: label more unlike ones."),
    Unit.STROKE: ("strokes", "A stroke counts once: paint each class in more places."),
}


class Remedy(Enum):
    """What to do about a line. The value is the advice, which the window shows as a link."""

    LABEL_MORE = "Label more rows"
    LABEL_UNSEEN = "Label examples"
    LABEL_CLASS = "Label more of it"
    CHECK_SUSPECTS = "Look at them"
    CHECK_UNSURE = "Look at the least sure"
    CHECK_UNFAMILIAR = "See them"
    CHECK_REPLICATES = "See which"
    CHECK = "Check a random few"
    BALANCE = "Weigh classes equally"
    NAME_SPECIMENS = "Make that column a group"


_CURES = {Doubt.MIXED_SPECIMENS: Remedy.NAME_SPECIMENS, Doubt.DRIFTED: Remedy.LABEL_MORE}


@dataclass(frozen=True)
class VerdictLine:
    """`code` is the class that the line is about, if any."""

    text: str
    remedy: Remedy | None = None
    code: int = UNLABELED

    def __str__(self) -> str:
        return f"{self.text} {self.remedy.value}." if self.remedy else self.text


@dataclass(frozen=True)
class Verdict:
    """What was `done`, the `headline` on how well, and `lines`, the weightiest first.

    `figure` is the accuracy that the headline states, if it states one. `helped` says what the unlabeled rows did.
    """

    done: str
    headline: str
    lines: tuple[VerdictLine, ...] = ()
    figure: Interval | None = None
    checked: bool = False
    helped: str = ""

    def __str__(self) -> str:
        summary = f"{self.done}: {self.headline[0].lower()}{self.headline[1:]}."
        lines = [*map(str, self.lines)]
        return " ".join([summary, *lines, *([self.helped] if self.helped and self.helped not in lines else [])])


def percent(share: float) -> str:
    """Whole percent, but never 100% for less than all."""
    return f"{min(share, 0.99) if share < 1 else 1:.0%}"


def confidence_percent(confidence: float) -> str:
    """Rounded down, so that a row under 90% never reads as 90%."""
    return percent(math.floor(100 * confidence + 1e-4) / 100)


def span(accuracy: Interval) -> str:
    return f"{percent(accuracy.low)[:-1]}–{percent(accuracy.high)}"


def verdict(result: RunResult, status: RowStatus, nouns: Nouns = ROWS) -> str:
    return str(tell_verdict(result, status, nouns))


def tell_verdict(result: RunResult, status: RowStatus, nouns: Nouns = ROWS) -> Verdict:
    open_rows = np.flatnonzero(result.given == UNLABELED)
    if result.predictions is None:
        reached = int((result.labels[open_rows] != UNLABELED).sum())
        return Verdict("Partial result", f"Stopped with {reached:,} of {nouns.counted(len(open_rows))} labeled")
    if not result.request.trial and (status.check.known != UNLABELED).all():
        return _of_labels(result, status, nouns)
    done = f"{'Trial: labeled' if result.request.trial else 'Labeled'} {nouns.counted(len(open_rows))}"
    specimens = result.request.grouping.specimens
    predicted = open_rows
    if specimens is not None:
        predicted = open_rows[~np.isin(specimens[open_rows], specimens[result.given != UNLABELED])]
    if not len(predicted) and _accepted(result):
        done = f"Accepted {counted(_accepted(result), 'prediction')}"
    elif specimens is not None and 0 < 2 * (count := len(once_each(predicted, specimens))) <= len(predicted):
        done += f" ({counted(count, 'new specimen')})"
    told = _with_figure(done, result, status, nouns, tuple(_findings(result, status, nouns)))
    return replace(told, helped=_helped(result, nouns))


def basis_of(result: RunResult, status: RowStatus, figure: AccuracyFigure, nouns: Nouns = ROWS) -> str:
    """The count behind a figure, which a reader could repeat."""
    things = nouns if status.specimens is None else Nouns("specimen", "specimens")
    if figure.checked:
        unweighted = figure.right / figure.total
        why = " (harder ones are drawn more often)" if figure.range and figure.range.value > unweighted + 0.02 else ""
        untold = f"; {figure.untold:,} more got no answer, and may be right or wrong" if figure.untold else ""
        drawn = f"Checked on {things.counted(figure.total)} drawn at random"
        return f"{drawn}, of which {figure.right:,} were right{why}{untold}"
    if result.measured_on.basis is Basis.TRUE_CLASSES:
        return f"{figure.right:,} of {things.counted(figure.total)} with a hidden true class were right"
    unit, labels = result.measured_on.unit, "label" if status.specimens is None else "labeled specimen"
    whole = "in turn" if unit in (Unit.ROW, Unit.SPECIMEN) else f"a {UNIT_NAMES[unit][0]} at a time"
    yours = (result.given != UNLABELED) & ~result.request.training.of_origin(LabelOrigin.ACCEPTED)
    # Of very many labels, only a sample is hidden.
    all_hidden = figure.total == len(once_each(np.flatnonzero(yours), status.specimens))
    return f"Hidden {whole}, {figure.right:,} of {'your ' * all_hidden}{counted(figure.total, labels)} were recognized"


def _with_figure(
    done: str, result: RunResult, status: RowStatus, nouns: Nouns, lines: tuple[VerdictLine, ...]
) -> Verdict:
    figure = figure_of(result, status)
    basis, stated = basis_of(result, status, figure, nouns), figure.range
    measured = figure.checked or result.measured_on.basis is Basis.TRUE_CLASSES
    if stated and (figure.checked or stated.high - stated.low <= WIDEST):
        standing = ", checked" if figure.checked else "" if measured else ", not checked"
        headline = f"About {percent(stated.value)} right ({span(stated)}){standing}"
        return Verdict(
            done, headline, (VerdictLine(f"{basis}.", None if measured else Remedy.CHECK), *lines), stated, measured
        )
    if stated or figure.doubt in (Doubt.TOO_FEW, None):
        so_far = f"{basis}, so it could be {span(stated)} right. " if stated else ""
        few, cure = _TOO_FEW[result.measured_on.unit]
        if measured:
            return Verdict(
                done, "Too few true classes to tell how well", (VerdictLine(so_far.strip(), Remedy.CHECK), *lines)
            )
        return Verdict(done, f"Too few {few} to tell how well", (VerdictLine(so_far + cure, Remedy.LABEL_MORE), *lines))
    if earlier := figure.earlier:
        line = f"Before they came, the check found about {percent(earlier.value)} right ({span(earlier)})."
        return Verdict(done, f"The newer {nouns.rows} are not checked", (VerdictLine(line, Remedy.CHECK), *lines))
    assert figure.doubt is not None
    why = f"{basis}, but they {DOUBTS[figure.doubt]}." if figure.total else f"Your labels {DOUBTS[figure.doubt]}."
    remedy = _CURES.get(figure.doubt, Remedy.CHECK)
    return Verdict(done, "Accuracy unknown until checked", (VerdictLine(why, remedy), *lines))


def _of_labels(result: RunResult, status: RowStatus, nouns: Nouns) -> Verdict:
    """A person labeled everything, so there is no accuracy to state: the run can only look for wrong labels."""
    assert result.predictions is not None
    done, estimate = f"All {nouns.counted(len(status.label))} have your label", result.predictions.estimate
    followers = int(status.inferred.sum())
    lines = [VerdictLine(f"{nouns.counted(followers)} took the label of a replicate.")] if followers else []
    if estimate and estimate.accuracy.high < 0.5 and not result.predictions.suspects.flagged.any():
        unclear = VerdictLine("Too few labels can be recognized from the others to tell which are wrong.")
        return Verdict(done, f"The {nouns.features} say little of the classes", (unclear, *lines))
    lines += [*_weakest(result, status, estimate), *_replicates(status)]
    return Verdict(done, _suspects(result, status).text.removesuffix("."), tuple(lines))


def _findings(result: RunResult, status: RowStatus, nouns: Nouns) -> Iterator[VerdictLine]:
    assert result.predictions is not None
    estimate = result.predictions.estimate
    yield from _drift(result)
    set_aside = result.predictions.set_aside
    if set_aside is not None and (aside := int((set_aside & status.inferred).sum())):
        verbs = "is unlike every class, and gets" if aside == 1 else "are unlike every class, and get"
        yield VerdictLine(f"{nouns.counted(aside)} {verbs} “{NONE_OF_THESE}”.", Remedy.CHECK_UNFAMILIAR)
    if len(unseen := unseen_rows(status, result)):
        # Clusters have no sharp edge, so two digits are all that is known.
        about = f"{float(f'{len(unseen):.2g}'):,.0f}"
        yield VerdictLine(f"About {about} {nouns.rows} look like a class of their own.", Remedy.LABEL_UNSEEN)
    suspects = _suspects(result, status)
    yield from [suspects] if suspects.remedy else []
    yield from _weakest(result, status, estimate)
    if estimate and estimate.helped is Helped.HURT:
        yield VerdictLine(_helped(result, nouns))
    yield from _replicates(status)
    if fixed := len(once_each(np.flatnonzero(result.request.training.held_back), status.specimens)):
        kept = f"{counted(fixed, 'correction stands', 'corrections stand')}, but errors alone would mislead a run"
        yield VerdictLine(f"{kept}: it learns from one for each prediction that you confirm.", Remedy.CHECK_UNSURE)
    if (accepted := _accepted(result)) and not result.request.trial:
        yield VerdictLine(f"The {counted(accepted, 'prediction')} that you accepted in bulk still count as Fewlabel's.")
    yield from [] if suspects.remedy else [suspects]


def _drift(result: RunResult) -> Iterator[VerdictLine]:
    assert result.predictions is not None
    if drifted := [one for one in result.predictions.drift if one.drifted]:
        which = f"Batch {drifted[0].batch + 1} has" if len(drifted) == 1 else f"{len(drifted):,} batches have"
        corrected = sum(one.corrected for one in drifted)
        done = "was corrected" if corrected == len(drifted) else "could not be corrected" + " in all" * bool(corrected)
        yield VerdictLine(f"{which} drifted, which {done}.")


def _helped(result: RunResult, nouns: Nouns) -> str:
    estimate = result.predictions.estimate if result.predictions else None
    if estimate is None or result.request.settings.method == "supervised":
        return ""
    words = {Helped.YES: "helped", Helped.HURT: "made it worse", Helped.UNCLEAR: "did not clearly help"}
    total = len(estimate.actual)
    without = f"{round(estimate.baseline * total):,} of {total:,} right without them"
    return f"The unlabeled {nouns.rows} {words[estimate.helped]} ({without})."


def _accepted(result: RunResult) -> int:
    return int(result.request.training.of_origin(LabelOrigin.ACCEPTED).sum())


def _suspects(result: RunResult, status: RowStatus) -> VerdictLine:
    assert result.predictions is not None
    if count := len(once_each(np.flatnonzero(status.flag == Flag.SUSPECT), status.specimens)):
        return VerdictLine(
            f"{count:,} of your labels {'looks' if count == 1 else 'look'} wrong.", Remedy.CHECK_SUSPECTS
        )
    return VerdictLine(
        "No suspect label is left." if result.predictions.suspects.flagged.any() else "None of your labels looks wrong."
    )


def _weakest(result: RunResult, status: RowStatus, estimate: Estimate | None) -> Iterator[VerdictLine]:
    """A high overall figure can hide a class that is seldom found, or never."""
    if estimate is None or status.merged_into is None:
        return
    actual, predicted = recoded(estimate.actual, status.merged_into), recoded(estimate.predicted, status.merged_into)
    actual, right = actual[actual != UNLABELED], (actual == predicted)[actual != UNLABELED]
    checked, found = np.bincount(actual), np.bincount(actual, right)
    if not (checked >= FEWEST_OF_A_CLASS).any():
        return
    recall = np.where(checked >= FEWEST_OF_A_CLASS, found / np.maximum(checked, 1), np.inf)
    code = int(recall.argmin())
    if recall[code] > right.mean() - WEAK_BY:
        return
    never = status.inferred.any() and not (status.inferred & (status.label == code)).any()
    text = f"Weakest class: “{status.classes[code]}”, {found[code]:,.0f} of {checked[code]:,} found"
    rare = checked[code] < RARE * checked.max() and not result.request.settings.balanced
    remedy = Remedy.BALANCE if rare else Remedy.LABEL_CLASS if status.inferred.any() else None
    yield VerdictLine(f"{text}{', and given to no other row' if never else ''}.", remedy, code)


def _replicates(status: RowStatus) -> Iterator[VerdictLine]:
    if count := len(once_each(np.flatnonzero(status.flag == Flag.DISAGREES), status.specimens)):
        yield VerdictLine(f"In {counted(count, 'specimen')}, a replicate disagrees.", Remedy.CHECK_REPLICATES)
