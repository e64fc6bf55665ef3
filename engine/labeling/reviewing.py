"""Tell the labels that only correct a prediction from those that would have been given anyway."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.classes import none_code
from ..geometry.neighbors import nearest
from .edits import Edit, EditKind
from .gates import ByGate
from .status import RowStatus

# A class with fewer labels than this is still being shown to Fewlabel, so each of its labels teaches.
ESTABLISHED = 3
# From so many rows on, a selection may be a whole region. Of a larger one, only so many are looked at.
FEWEST_IN_REGION, MOST_LOOKED_AT = 5, 30


def as_reviewed(edit: Edit, status: RowStatus, points: Floats) -> Edit:
    """`edit`, marked with whether it `agrees` with the predictions that it replaces, if it is a review of them.

    It is none where Fewlabel asked, or knew no better: for a new class, or a row that it set aside.
    Nor is a gate, which covers what it encloses, right or wrong.
    Nor is a region of `points` that was wrong as a whole, since no right row there was passed over.
    """
    rows = edit.rows
    if edit.kind is not EditKind.LABEL or edit.asked or edit.name or isinstance(edit.fact, ByGate) or not len(rows):
        return edit
    if not (status.inferred | status.accepted)[rows].all():
        return edit
    same = status.label[rows] == edit.code
    if same.all():
        return replace(edit, agrees=True)
    set_aside = status.label[rows] == none_code(status.classes)
    new = np.count_nonzero(status.check.known == edit.code) < ESTABLISHED
    if same.any() or set_aside.any() or new or _is_region(rows, points, status.specimens):
        return edit
    return replace(edit, agrees=False)


def _is_region(rows: Ints, points: Floats, specimens: Ints | None) -> bool:
    """Whether most of their nearest neighbors are among them too."""
    if len(rows if specimens is None else np.unique(specimens[rows])) < FEWEST_IN_REGION:
        return False
    some = rows[:: len(rows) // MOST_LOOKED_AT + 1]
    # A row's own replicates are its nearest, so the search goes just past them.
    past = 1 if specimens is None else int(np.bincount(specimens[rows]).max())
    return bool(np.isin(nearest(points[some], points, past + 1)[1][:, -1], rows).mean() > 0.5)
