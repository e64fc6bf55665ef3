"""From a table and the user's options to a dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ....base.arrays import UNLABELED
from ....base.problems import Notice, Refusal
from ....base.progress import Meter
from ....data.dataset import Column
from ....import_options import NO_HEADER, NO_LABEL_COLUMN, ImportOptions, Role
from ..dataset import Feature, TableDataset, table_dataset
from ..table import Table, UnusableTable
from ..text import names
from ..text.names import listed, quoted
from . import features, roles
from .bookkeeping import bookkeeping_columns
from .grouping import grouping_notices, grouping_of, guess_grouping
from .labels import earlier
from .labels.column import Labels, guess_label_column, read_labels, repeats_labels
from .labels.file import LabelFile, match_labels
from .leaks import leak_notices
from .pictures import holds_pictures
from .profile import Profile, profiles_of, read_ahead
from .reasons import Reason

# The notices that call for a look at the import dialog.
DOUBTS = frozenset({"label-unsure", "label-measurement", "sheet-unsure", "decimal-unsure", "transposed"})


def prepare(
    table: Table, options: ImportOptions, meter: Meter, apart: LabelFile | Labels | None = None
) -> TableDataset:
    """Labels from `apart` take the place of a label column."""
    try:
        return _prepare(table, options, meter, apart)
    except Refusal as refusal:
        # A wrong guess about the file may be the real cause.
        guesses = [notice.text for notice in table.origin.notices]
        raise UnusableTable(" ".join([str(refusal), *guesses]), table) from None


def _prepare(table: Table, options: ImportOptions, meter: Meter, apart: LabelFile | Labels | None) -> TableDataset:
    profiles = profiles_of(table)
    read_ahead(profiles, meter.part(0, 0.6))
    chosen = chosen_roles(table, options)
    label, notices = _label_column(table, profiles, options, chosen)
    if apart is not None:
        chosen = {index: role for index, role in chosen.items() if role != Role.LABEL}
        label, notices = None, []
    columns = [
        _column(table, index, profile, Role.LABEL if index == label else chosen.get(index))
        for index, profile in enumerate(meter.part(0.6, 0.9).over(profiles))
    ]
    for index in bookkeeping_columns(table.names) - {*chosen, label}:
        if columns[index].role in (Role.NUMBER, Role.CATEGORY):
            columns[index] = Column(table.names[index], Role.IGNORED, Reason.BOOKKEEPING)
    if isinstance(apart, LabelFile):
        apart = match_labels(apart, table, naming_columns(columns, profiles), table.n_rows, options.unlabeled or None)
    labels = apart or labels_of(table, profiles, label, options.unlabeled)
    for index, profile in enumerate(profiles):
        if index == label or index in chosen:
            continue
        if Role.TRUE_CLASS not in chosen.values() and _holds_truth(profile, labels):
            chosen[index], columns[index] = Role.TRUE_CLASS, Column(profile.name, Role.TRUE_CLASS)
            text = (
                f"Took {quoted(profile.name)} as the true classes: they score the result, and are never learned from."
            )
            notices.append(Notice("true-class", text))
        elif columns[index].role in (Role.NUMBER, Role.CATEGORY) and repeats_labels(profile, labels):
            columns[index] = Column(profile.name, Role.IGNORED, Reason.OTHER_LABELS)
    columns = guess_grouping(profiles, columns, labels.codes, chosen)
    grouping = grouping_of(profiles, columns)

    used = _features(columns, profiles)
    X = features.build_matrix(used, profiles, meter.part(0.9, 1))
    truth = truth_of(profiles, columns, labels)
    notices = [
        *table.origin.notices,
        *notices,
        *labels.notices,
        *grouping_notices(columns, grouping),
        *roles.left_out_notices(columns),
        *features.category_notices(used),
        *features.cell_notices(used, profiles),
        *features.empty_row_notices(used, X),
        *leak_notices(used, profiles, labels.codes),
    ]
    return table_dataset(
        table=table,
        options=resolved(options, table, label, labels.marker),
        columns=tuple(columns),
        features=used,
        X=X,
        given=labels.codes,
        accepted=labels.accepted,
        grouping=grouping,
        classes=(truth or labels).classes,
        truth=truth.codes if truth else None,
        positions=features.build_positions(with_role(Role.POSITION, profiles, columns)),
        notices=tuple(notices),
        doubtful=any(notice.code in DOUBTS for notice in notices),
    )


def with_role(role: Role, profiles: Sequence[Profile], columns: Sequence[Column]) -> list[Profile]:
    return [profile for profile, column in zip(profiles, columns, strict=True) if column.role == role]


def chosen_roles(table: Table, options: ImportOptions) -> dict[int, Role]:
    """The user's roles by column index, the label column among them."""
    chosen = {}
    for column, role in options.roles.items():
        if isinstance(column, int) and not 0 <= column < len(table.headers):
            raise Refusal(f"There is no column {column + 1}: the table has {len(table.headers):,}.")
        chosen[column if isinstance(column, int) else names.find(column, table.names)] = role
    if options.label_column and Role.LABEL not in chosen.values():
        chosen[names.find(options.label_column, table.names)] = Role.LABEL
    for role, noun in ((Role.LABEL, "the labels"), (Role.TRUE_CLASS, "the true classes")):
        found = [table.names[index] for index in chosen if chosen[index] == role]
        if len(found) > 1:
            raise Refusal(f"Only one column can hold {noun}. Choose between {listed(found)}.")
    return chosen


def labels_of(
    table: Table, profiles: Sequence[Profile], column: int | None, marker: str | None, known: Sequence[str] = ()
) -> Labels:
    if column is None:
        typed = Labels(np.full(table.n_rows, UNLABELED), tuple(known))
    else:
        typed = read_labels(profiles[column], marker, known=known, svmlight=table.origin.format == "libsvm")
    return earlier.with_own_labels(typed, profiles, known)


def naming_columns(columns: Sequence[Column], profiles: Sequence[Profile] = ()) -> list[int]:
    """The columns by which a file of labels may name rows, the likeliest first."""
    order = (Role.ID, Role.PICTURE, Role.SPECIMEN, Role.GROUP, Role.CATEGORY, Role.IGNORED)
    found = [index for role in order for index, column in enumerate(columns) if column.role == role]
    found += [
        index
        for index, (column, profile) in enumerate(zip(columns, profiles, strict=False))
        if column.role == Role.NUMBER and (names.says_individual(profile.name) or names.says_place(profile.name))
    ]
    unfit = (Reason.EXPORTED, Reason.OTHER_LABELS, Reason.EMPTY, Reason.CONSTANT)
    return [i for i in found if columns[i].reason not in unfit and names.class_likeness(columns[i].name) < 2]


def truth_of(profiles: Sequence[Profile], columns: Sequence[Column], labels: Labels) -> Labels | None:
    found = with_role(Role.TRUE_CLASS, profiles, columns)
    return read_labels(found[0], labels.marker, known=labels.classes) if found else None


def resolved(options: ImportOptions, table: Table, label: int | None, marker: str) -> ImportOptions:
    """The options with every guess filled in, so that they open the table the same way again."""
    name = NO_LABEL_COLUMN if label is None else table.names[label]
    if label is not None and table.names.count(name) > 1:
        options = options.with_label(label)
    file = options.labels_file and str(Path(options.labels_file).absolute())
    return replace(table.origin.as_options(options), unlabeled=marker, label_column=name, labels_file=file)


def _label_column(
    table: Table, profiles: Sequence[Profile], options: ImportOptions, chosen: Mapping[int, Role]
) -> tuple[int | None, list[Notice]]:
    for index, role in chosen.items():
        if role == Role.LABEL:
            return index, []
    if options.label_column == NO_LABEL_COLUMN:
        return None, []
    declared = table.origin.declared
    label = next((index for index in declared if declared[index] == Role.LABEL and index not in chosen), None)
    unsure = False
    if label is None:
        label, unsure = guess_label_column(profiles, {*chosen, *(i for i in declared if declared[i] == Role.NUMBER)})
    if earlier.is_export(profiles) and (
        label is None or (unsure and not earlier.shares_a_class(profiles[label], profiles))
    ):
        return None, []
    if label is None:
        return None, [Notice("no-label-column", "Found no column that looks like labels.")]
    text = f"Took the labels from {quoted(table.names[label])}."
    # Files without a header have their class last by custom.
    if unsure and not (table.origin.header_row == NO_HEADER and label == len(profiles) - 1):
        return label, [Notice("label-unsure", f"{text} Check that this is the right column.", warning=True)]
    return label, [Notice("label-column", text)]


def _holds_truth(profile: Profile, labels: Labels) -> bool:
    if not names.says_truth(profile.name):
        return False
    return len(profile.counts) <= 2 * len(labels.classes) + 10 and bool(
        set(labels.classes) & profile.tally.as_dict().keys()
    )


def guess_column(table: Table, index: int, profile: Profile) -> Column:
    if holds_pictures(profile, table.path if table.origin.parts else table.path and table.path.parent):
        return Column(profile.name, Role.PICTURE)
    return roles.guess_role(profile, table.origin.declared.get(index))


def _column(table: Table, index: int, profile: Profile, role: Role | None) -> Column:
    if role is None:
        return guess_column(table, index, profile)
    if role in (Role.NUMBER, Role.CATEGORY, Role.POSITION) and names.is_exported(profile.name):
        return Column(profile.name, Role.IGNORED, Reason.EXPORTED)
    if role == Role.NUMBER and not len(profile.known):
        return Column(profile.name, Role.IGNORED, Reason.NO_NUMBERS)
    if role == Role.CATEGORY and not len(profile.counts):
        return Column(profile.name, Role.IGNORED, Reason.EMPTY)
    return Column(profile.name, role, Reason.CHOSEN if role in (Role.ID, Role.IGNORED) else "")


def _features(columns: Sequence[Column], profiles: Sequence[Profile]) -> tuple[Feature, ...]:
    makers = {Role.NUMBER: features.number_feature, Role.CATEGORY: features.category_feature}
    found = tuple(
        makers[column.role](index, profiles[index]) for index, column in enumerate(columns) if column.role in makers
    )
    if found or any(column.role == Role.PICTURE for column in columns):
        return found
    told = "; ".join(f"{quoted(column.name)}: {column.reason or column.role}" for column in columns[:8])
    cure = (
        "Check the separator"
        if len(columns) == 1 and columns[0].reason
        else "Add measurements, or set a column's role to number or category"
    )
    raise Refusal(f"The table has no usable column to learn from ({told}). {cure}.")
