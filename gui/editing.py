"""What the labeling keys do to the selection."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..engine.base.arrays import UNLABELED, Ints, present_codes
from ..engine.base.classes import NONE_OF_THESE
from ..engine.labeling.edits import Edit, EditKind, Labeling
from ..engine.labeling.status import Flag, RowStatus
from ..engine.validation.specimens import once_each, with_replicates
from .session import Session

DIGITS = "1234567890"
LABELING_KEYS = f"{DIGITS}."


def class_keys(labeling: Labeling) -> dict[int, str]:
    """The key that gives each listed class. A class named by a digit has that one: 3 must never mean class “2”."""
    none = labeling.code_of(NONE_OF_THESE)
    keys = {} if none is None else {none: none_key(labeling)}
    if any(len(labeling.names[code]) > 1 and labeling.names[code].isdecimal() for code in labeling.listed):
        # 1 may be the start of 12, so the other classes are typed.
        return keys
    keys |= {code: labeling.names[code] for code in labeling.listed if labeling.names[code] in tuple(DIGITS)}
    free = [digit for digit in DIGITS[:-1] if digit not in keys.values()]
    return keys | dict(zip([code for code in labeling.listed if code not in keys], free, strict=False))


def none_key(labeling: Labeling) -> str:
    """The key for "none of these", which works before that class has a row."""
    return "." if any(labeling.names[code].startswith("0") for code in labeling.listed) else "0"


def offered_classes(labeling: Labeling) -> list[tuple[int | None, str, str]]:
    """Each class's code, name and key, with "none of these" last. Its code is None until it is first given."""
    none, keys = labeling.code_of(NONE_OF_THESE), class_keys(labeling)
    others = [(code, labeling.names[code], keys.get(code, "")) for code in labeling.listed if code != none]
    return [*others, (none, NONE_OF_THESE if none is None else labeling.names[none], none_key(labeling))]


def labeled_as(session: Session, rows: Ints, name: str) -> Edit:
    """A name that no class has yet starts a new class."""
    code = session.labeling.code_of(name)
    if code is None:
        return Edit(EditKind.LABEL, rows, len(session.labeling.names), name.strip())
    return Edit(EditKind.LABEL, rows, code)


def label_by_key(session: Session, pressed: str) -> None:
    for _, name, key in offered_classes(session.labeling):
        if key == pressed:
            label_by_name(session, name)


def label_by_name(session: Session, name: str) -> None:
    if session.labeler:
        session.labeler(name)
    else:
        _commit(session, [labeled_as(session, session.selection, name)])


def suggestions(status: RowStatus, rows: Ints) -> Ints:
    """What Enter would give each row: a suspect's likelier class, or an inferred label as it stands."""
    inferred = np.where(status.inferred[rows], status.label[rows], UNLABELED)
    return np.where(status.flag[rows] == Flag.SUSPECT, status.suggestion[rows], inferred)


def accept(session: Session) -> None:
    _commit(session, accepting(session.seen, session.selection))


def accepting(status: RowStatus, rows: Ints, seen: bool = False) -> list[Edit]:
    """The edits that take over what is suggested for `rows`.

    They become the user's own labels if each was `seen`, as a single one was, or if they replace a suspect label.
    """
    codes = suggestions(status, rows)
    own = (status.flag[rows] == Flag.SUSPECT) | seen | (len(once_each(rows, status.specimens)) == 1)
    return [
        Edit(kind, rows[among & (codes == code)], int(code))
        for kind, among in ((EditKind.LABEL, own), (EditKind.ACCEPT, ~own))
        for code in present_codes(codes[among])
    ]


def confirmable(session: Session) -> Ints:
    rows = with_replicates(session.selection, session.status.specimens)
    return rows[session.seen.flag[rows] == Flag.SUSPECT]


def confirm(session: Session) -> None:
    _commit(session, [Edit(EditKind.CONFIRM, confirmable(session))])


def clearable(session: Session) -> Ints:
    rows = with_replicates(session.selection, session.status.specimens)
    return rows[session.status.own[rows]]


def clear(session: Session) -> None:
    _commit(session, [Edit(EditKind.CLEAR, clearable(session))])


def on_whole_specimens(session: Session, edit: Edit) -> Edit:
    """A label goes to every replicate. Accepting one leaves the user's own labels among them as they are."""
    if edit.kind in (EditKind.CONFIRM, EditKind.CLEAR):
        return edit
    rows = with_replicates(edit.rows, session.status.specimens)
    return replace(edit, rows=rows[~session.status.own[rows]] if edit.kind is EditKind.ACCEPT else rows)


def _commit(session: Session, edits: Sequence[Edit]) -> None:
    """Apply, and move on as the view that selected the rows wants."""
    edits = [on_whole_specimens(session, edit) for edit in edits if len(edit.rows)]
    if not edits:
        return
    move_on = session.move_on
    session.edit([replace(edit, asked=session.asked and edit.kind is EditKind.LABEL) for edit in edits])
    if move_on:
        move_on()
