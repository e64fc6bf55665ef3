"""The most that opens. Readers check what a header claims before they spend the memory."""

from ...base.limits import MAX_ROWS
from ...base.problems import Refusal

MAX_VALUES = 100_000_000
MAX_CHANNELS = 1_000
MAX_SINGLE_CELLS = 200_000
MAX_GENES = 200_000
# An .h5ad matrix is read piece by piece, so this bounds the time and not the memory.
MAX_STORED_VALUES = 2_000_000_000


def check_limit(subject: str, count: int, limit: int, noun: str) -> None:
    if count > limit:
        raise Refusal(f"{subject} {count:,} {noun}, and the limit is {limit:,}. Open a part of the data at a time.")


def check_totals(subject: str, rows: int, columns: int) -> None:
    check_limit(subject, rows, MAX_ROWS, "events")
    check_limit(subject, rows * columns, MAX_VALUES, f"values in {rows:,} rows")
