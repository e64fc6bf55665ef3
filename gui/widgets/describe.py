"""A row's standing in words, the same on the map, in the queues and in the row panel."""

from ...engine.base.arrays import UNLABELED
from ...engine.labeling.status import Flag, LabelSource, RowStatus
from ...engine.reporting.verdict import confidence_percent

FLAG_MEANINGS = {
    Flag.SUSPECT: "Your label looks wrong.",
    Flag.RELABELED: "Its neighbors overruled the classifiers.",
    Flag.REJECTED: "Its neighbors disagree, so it was labeled but not learned from.",
    Flag.UNFAMILIAR: "It is unlike anything labeled: perhaps a new class, or a faulty measurement.",
    Flag.DISAGREES: "Taken alone, this replicate would get another class than its specimen.",
}


def row_summary(status: RowStatus, row: int) -> str:
    if status.label[row] == UNLABELED:
        return "no label yet"
    name, confidence = status.classes[status.label[row]], status.confidence[row]
    if status.flag[row] == Flag.SUSPECT:
        return f"{name}, but looks like {status.classes[status.suggestion[row]]}"
    if status.flag[row] == Flag.DISAGREES:
        return f"{name}, but this replicate looks like {status.classes[status.suggestion[row]]}"
    standing = f"{confidence_percent(confidence)} sure" if confidence >= 0 else LabelSource(status.source[row]).word
    return f"{name} ({standing})"
