"""The largest tables that open. Readers check before they spend the memory."""

from ...base.limits import MAX_COLUMNS, MAX_ROWS
from ...base.problems import Refusal

MAX_CELLS = 100_000_000
# Unpacked. Below 2**31, so that any column fits one Arrow string array.
MAX_BYTES = 2_000_000_000


def check_shape(rows: int, columns: int, cells: int = 0) -> None:
    for count, limit, noun in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (cells or rows * columns, MAX_CELLS, "cells"),
    ):
        # A header and a title do not count against a table that is right at the limit.
        if count > limit * 1.001:
            raise Refusal(
                f"The table is too large: it has at least {count:,} {noun}, and the limit is {limit:,}. "
                "Split it, or delete the rows and columns that you do not need."
            )


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(
            f"The file is too large: unpacked, it passes the limit of {MAX_BYTES / 1e9:g} GB. "
            "Split it, or delete the rows and columns that you do not need."
        )
