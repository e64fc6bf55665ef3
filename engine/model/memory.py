"""A quick refusal for a job past the limits, or past this computer's memory."""

import psutil

from ..base.limits import MAX_CLASSES, MAX_COLUMNS, MAX_ROWS
from ..base.problems import Refusal
from ..catalog import METHODS
from ..settings import Settings
from .sampling import DRAWN_ROWS, MOST_LABELS

# Peak memory of a run, beyond the table itself, as measured on the jobs of docs/measurements.md, with room to spare.
BASE_BYTES = 300 * 2**20
BYTES_PER_ROW = 1_000
BYTES_PER_CELL = 32
BYTES_PER_ROW_AND_CLASS = 32
BYTES_PER_ROW_AND_NEIGHBOR = 24
# Those hold for the rows of the fit's sample. Any other row is only prepared and predicted.
BYTES_PER_OTHER_ROW, BYTES_PER_OTHER_CELL, BYTES_PER_OTHER_CLASS = 100, 12, 16
# `auto` keeps each member's held-out probabilities for every given label.
BYTES_PER_LABEL_AND_CLASS = 300


def memory_needed(n_rows: int, n_columns: int, n_classes: int, settings: Settings, n_labels: int = 0) -> int:
    """In bytes."""
    neighbors = min(settings.k, n_rows) if "k" in settings.acting() else 0
    per_row = BYTES_PER_CELL * n_columns + BYTES_PER_ROW_AND_CLASS * n_classes + BYTES_PER_ROW_AND_NEIGHBOR * neighbors
    per_label = BYTES_PER_LABEL_AND_CLASS * n_classes if METHODS[settings.method].self_assessing else 0
    per_other = BYTES_PER_OTHER_ROW + BYTES_PER_OTHER_CELL * n_columns + BYTES_PER_OTHER_CLASS * n_classes
    sampled = min(n_rows, DRAWN_ROWS + MOST_LABELS)
    return BASE_BYTES + sampled * (BYTES_PER_ROW + per_row) + (n_rows - sampled) * per_other + n_labels * per_label


def check_job(n_rows: int, n_columns: int, n_classes: int, settings: Settings, n_labels: int = 0) -> None:
    for count, limit, what, cure in (
        (n_rows, MAX_ROWS, "rows", "Label a part of it, then apply that project to the rest."),
        (n_columns, MAX_COLUMNS, "columns", "Leave out some columns, or check whether the samples are in columns."),
        (n_classes, MAX_CLASSES, "classes", "Check that the label column holds classes, not IDs or measurements."),
    ):
        if count > limit:
            raise Refusal(f"This table has {count:,} {what}, and Fewlabel takes at most {limit:,}. {cure}")
    needed, free = memory_needed(n_rows, n_columns, n_classes, settings, n_labels), psutil.virtual_memory().available
    if needed > free:
        raise Refusal(
            f"Labeling {n_rows:,} rows with {n_columns:,} columns and {n_classes:,} classes needs about "
            f"{needed / 2**30:.1f} GB of memory, and {free / 2**30:.1f} GB is free. Close other programs, "
            "leave out some columns, or label a part of the table and apply that project to the rest."
        )
