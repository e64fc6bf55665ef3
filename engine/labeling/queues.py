"""The review lists: the rows most worth a look."""

from enum import StrEnum

import numpy as np

from ..base.arrays import UNLABELED, Ints, no_rows, stable_order
from ..runs.result import RunResult
from ..validation.specimens import once_each
from .edits import Labeling
from .status import Flag, RowStatus

# Below this, an inferred label is worth a look.
SURE = 0.9


def changed_rows(labeling: Labeling, earlier: RunResult, later: RunResult) -> Ints:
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


def queues_of(status: RowStatus, result: RunResult | None, starters: Ints, changed: Ints) -> dict[Queue, Ints]:
    """The rows to look at, most urgent first, each specimen once. Before any run, `starters` are those to label."""
    open_rows = ~status.own
    found = result.predictions if result else None
    next_rows = found.next_rows if found else starters
    nothing, any_flag = np.zeros(len(open_rows)), np.flatnonzero(status.flag != Flag.NONE)

    def ranked(rows: Ints, urgency: np.ndarray) -> Ints:
        return rows[stable_order(-urgency[rows])]

    def flagged(*flags: Flag) -> Ints:
        return any_flag[np.isin(status.flag[any_flag], flags)]

    strangers = ranked(flagged(Flag.UNFAMILIAR), found.unfamiliarity if found else nothing)
    unseen = unseen_rows(status, result)
    queues = {
        Queue.SUSPECT: ranked(flagged(Flag.SUSPECT), found.suspects.score if found else nothing),
        Queue.UNSURE: ranked(np.flatnonzero(status.confidence < SURE), -status.confidence),
        Queue.NEXT: next_rows[open_rows[next_rows]],
        Queue.UNFAMILIAR: np.concatenate([unseen, strangers[~np.isin(strangers, unseen)]]),
        Queue.TESTED: np.concatenate(
            [flagged(Flag.DISAGREES), ranked(flagged(Flag.RELABELED, Flag.REJECTED), -status.confidence)]
        ),
        Queue.CHANGED: ranked(changed[open_rows[changed]], status.confidence),
    }
    return {queue: once_each(rows, status.specimens) for queue, rows in queues.items()}


def unseen_rows(status: RowStatus, result: RunResult | None) -> Ints:
    """The rows that look like a class that nobody labeled and still have no label of the user's, typical ones first."""
    rows = result.predictions.unseen if result and result.predictions else no_rows()
    return rows[~status.own[rows]]
