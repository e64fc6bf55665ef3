"""Where each row stands now: a run, overlaid with the edits made since. Table, map and export all read this."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..base.arrays import UNLABELED, Floats, Ints, Mask
from ..runs.result import Round, RunResult
from .edits import Labeling

EXPORT_COLUMNS = (
    "fewlabel_label",
    "fewlabel_source",
    "fewlabel_confidence",
    "fewlabel_round",
    "fewlabel_flag",
    "fewlabel_suggestion",
)


class _Worded(IntEnum):
    @property
    def word(self) -> str:
        return self.name.lower() if self.value else ""


class LabelSource(_Worded):
    NONE = 0
    GIVEN = 1
    EDITED = 2
    AUGMENTED = 3
    PREDICTED = 4


class Flag(_Worded):
    NONE = 0
    SUSPECT = 1
    RELABELED = 2
    REJECTED = 3
    UNFAMILIAR = 4


@dataclass(frozen=True, eq=False)
class RowStatus:
    """One value per row. Blank is UNLABELED for `label` and `suggestion`, NaN for `confidence`, and 0 otherwise."""

    classes: tuple[str, ...]
    label: Ints
    source: Ints
    confidence: Floats
    round: Ints
    flag: Ints
    suggestion: Ints

    @property
    def inferred(self) -> Mask:
        return self.source >= LabelSource.AUGMENTED

    @property
    def own(self) -> Mask:
        """The rows whose label is the user's."""
        return (self.source == LabelSource.GIVEN) | (self.source == LabelSource.EDITED)


def row_status(labeling: Labeling, result: RunResult | None) -> RowStatus:
    label = labeling.codes
    own = label != UNLABELED
    source = np.where(own, np.where(labeling.edited, LabelSource.EDITED, LabelSource.GIVEN), LabelSource.NONE).astype(
        np.int8
    )
    confidence = np.full(len(label), np.nan, dtype=np.float32)
    admitted = np.zeros(len(label), dtype=np.int32)
    flag = np.zeros(len(label), dtype=np.int8)
    suggestion = np.full(len(label), UNLABELED, dtype=np.int32)
    if result is None:
        return RowStatus(tuple(labeling.names), label, source, confidence, admitted, flag, suggestion)

    # A label that a trial hid counts as inferred until the user touches it.
    untouched = (label == labeling.current(result.request.known)) & ~labeling.confirmed
    inferred = (result.given == UNLABELED) & (~own | untouched)
    _, rounds, tested = replay(result.given, result.rounds)
    label[inferred] = labeling.current(result.labels)[inferred]
    source[inferred] = np.select(
        [rounds > 0, label != UNLABELED], [LabelSource.AUGMENTED, LabelSource.PREDICTED], default=LabelSource.NONE
    )[inferred]
    admitted[inferred], flag[inferred] = rounds[inferred], tested[inferred]
    if found := result.predictions:
        confidence[inferred] = found.confidence[inferred]
        flag[inferred & (found.unfamiliarity > 1)] = Flag.UNFAMILIAR
        likelier = labeling.current(found.suspects.suggestion)
        suspect = found.suspects.flagged & untouched & (likelier != label)
        flag[suspect], suggestion[suspect] = Flag.SUSPECT, likelier[suspect]
    return RowStatus(tuple(labeling.names), label, source, confidence, admitted, flag, suggestion)


def replay(given: Ints, rounds: Sequence[Round]) -> tuple[Ints, Ints, Ints]:
    """Each row's label, the round that admitted it, and what the cut-edge test last did to it."""
    labels = given.copy()
    admitted = np.zeros(len(given), dtype=np.int32)
    flags = np.zeros(len(given), dtype=np.int8)
    for one in rounds:
        labels[one.rows] = one.labels
        admitted[one.rows] = one.number
        flags[one.rejected] = Flag.REJECTED
        flags[one.rows] = Flag.NONE
        flags[one.relabeled] = Flag.RELABELED
    return labels, admitted, flags
