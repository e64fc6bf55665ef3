"""Where each row stands now: a result, overlaid with the edits made since. Table, map and export all read this."""

from enum import StrEnum

import numpy as np

from .arrays import UNLABELED, Ints
from .edits import Labeling
from .outcome import Flag, Outcome, Source
from .result import Result, replay

# Below this, an inferred label is worth a look.
SURE = 0.9


def outcome_of(labeling: Labeling, result: Result | None) -> Outcome:
    label = labeling.codes
    own = label != UNLABELED
    source = np.where(own, np.where(labeling.edited, Source.EDITED, Source.GIVEN), Source.NONE).astype(np.int8)
    confidence = np.full(len(label), np.nan, dtype=np.float32)
    admitted = np.zeros(len(label), dtype=np.int32)
    flag = np.zeros(len(label), dtype=np.int8)
    suggestion = np.full(len(label), UNLABELED, dtype=np.int32)
    if result is None:
        return Outcome(tuple(labeling.names), label, source, confidence, admitted, flag, suggestion)

    # A label that a trial hid counts as inferred until the user touches it.
    untouched = (label == labeling.current(result.request.known)) & ~labeling.confirmed
    inferred = (result.given == UNLABELED) & (~own | untouched)
    _, rounds, tested = replay(result.given, result.rounds)
    label[inferred] = labeling.current(result.labels)[inferred]
    source[inferred] = np.select(
        [rounds > 0, label != UNLABELED], [Source.AUGMENTED, Source.PREDICTED], default=Source.NONE
    )[inferred]
    admitted[inferred], flag[inferred] = rounds[inferred], tested[inferred]
    if found := result.findings:
        confidence[inferred] = found.confidence[inferred]
        flag[inferred & (found.unfamiliarity > 1)] = Flag.UNFAMILIAR
        likelier = labeling.current(found.suspects.suggestion)
        suspect = found.suspects.flagged & untouched & (likelier != label)
        flag[suspect], suggestion[suspect] = Flag.SUSPECT, likelier[suspect]
    return Outcome(tuple(labeling.names), label, source, confidence, admitted, flag, suggestion)


def changed_rows(labeling: Labeling, earlier: Result, later: Result) -> Ints:
    """The rows that `later` inferred, and labels differently from `earlier`."""
    before, after = labeling.current(earlier.labels), labeling.current(later.labels)
    return np.flatnonzero((later.given == UNLABELED) & (before != after) & (before != UNLABELED) & (after != UNLABELED))


class Queue(StrEnum):
    SUSPECT = "suspect"
    UNSURE = "unsure"
    NEXT = "next"
    UNFAMILIAR = "unfamiliar"
    TESTED = "tested"
    CHANGED = "changed"


def queues_of(outcome: Outcome, result: Result | None, starters: Ints, changed: Ints) -> dict[Queue, Ints]:
    """The rows to look at, most urgent first. Before any run, `starters` are the ones to label."""
    open_rows = ~outcome.own
    found = result.findings if result else None
    next_rows = found.next_rows if found else starters
    nothing = np.zeros(len(open_rows))

    def ranked(rows: Ints, urgency: np.ndarray) -> Ints:
        return rows[np.argsort(-urgency[rows], kind="stable")]

    def flagged(*flags: Flag) -> Ints:
        return np.flatnonzero(np.isin(outcome.flag, flags))

    return {
        Queue.SUSPECT: ranked(flagged(Flag.SUSPECT), found.suspects.score if found else nothing),
        Queue.UNSURE: ranked(np.flatnonzero(outcome.confidence < SURE), -outcome.confidence),
        Queue.NEXT: next_rows[open_rows[next_rows]],
        Queue.UNFAMILIAR: ranked(flagged(Flag.UNFAMILIAR), found.unfamiliarity if found else nothing),
        Queue.TESTED: ranked(flagged(Flag.RELABELED, Flag.REJECTED), -outcome.confidence),
        Queue.CHANGED: ranked(changed[open_rows[changed]], outcome.confidence),
    }
