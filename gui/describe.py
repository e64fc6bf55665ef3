"""A row's standing in words, the same on the map, in the queues and in the row panel."""

from ..engine.arrays import UNLABELED
from ..engine.outcome import Flag, Outcome, Source
from ..engine.verdict import confidence_percent

FLAG_MEANINGS = {
    Flag.SUSPECT: "Your label looks wrong.",
    Flag.RELABELED: "Its neighbors overruled the classifiers.",
    Flag.REJECTED: "Its neighbors disagree, so it was labeled but not learned from.",
    Flag.UNFAMILIAR: "It is unlike anything labeled: perhaps a new class, or a faulty measurement.",
}


def row_summary(outcome: Outcome, row: int) -> str:
    if outcome.label[row] == UNLABELED:
        return "no label yet"
    name, confidence = outcome.classes[outcome.label[row]], outcome.confidence[row]
    if outcome.flag[row] == Flag.SUSPECT:
        return f"{name}, but looks like {outcome.classes[outcome.suggestion[row]]}"
    standing = f"{confidence_percent(confidence)} sure" if confidence >= 0 else Source(outcome.source[row]).word
    return f"{name} ({standing})"
