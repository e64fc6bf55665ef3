"""Give the table back, with Fewlabel's columns added."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from ..arrays import Ints
from ..files import replacing
from ..outcome import COLUMNS, Flag, Outcome, Source
from ..problems import Cancel, Notice, Refusal
from .cells import Cells, spelled, texts
from .meter import Meter, Report
from .names import is_exported
from .table import Table
from .writers import delimited, parquet, xlsx
from .writers.output import Output

WRITERS = {
    ".csv": delimited.write,
    ".tsv": delimited.write,
    ".txt": delimited.write,
    ".xlsx": xlsx.write,
    ".parquet": parquet.write,
}


def check_export_path(path: Path) -> None:
    """Refuse a path that no export could take, so that a caller can ask before a long run."""
    if path.suffix.lower() not in WRITERS:
        raise Refusal(f"Cannot tell a format from the name {path.name}. End it with one of {', '.join(WRITERS)}.")
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent}. Create it, or choose another.")


def export_table(
    table: Table,
    outcome: Outcome,
    path: Path | str,
    *,
    rows: Ints | Sequence[int] | None = None,
    verbatim: bool = False,
    cancel: Cancel | None = None,
    report: Report | None = None,
) -> list[Notice]:
    """Write `rows` (all, if None) in the format of the path's extension. A failure leaves the old file whole."""
    path = Path(path)
    check_export_path(path)
    output = _output(table, outcome, rows, verbatim, Meter(f"Writing {path.name}", cancel, report))
    with replacing(path) as temporary:
        return WRITERS[path.suffix.lower()](output, temporary)


def copy_text(table: Table, outcome: Outcome, rows: Ints | Sequence[int]) -> str:
    """These rows under their header, for pasting into a spreadsheet."""
    return "".join(text for text, _ in delimited.blocks(_output(table, outcome, rows, False, Meter()), "\t", "\n"))


def _output(table: Table, outcome: Outcome, rows: Ints | Sequence[int] | None, verbatim: bool, meter: Meter) -> Output:
    kept = [index for index, header in enumerate(table.headers) if not is_exported(header)]
    columns = [*(table.columns[index] for index in kept), *_added_columns(outcome, table.origin.decimal)]
    picked = None if rows is None else np.asarray(rows, dtype=np.intp)
    if picked is not None and np.array_equal(picked, np.arange(table.n_rows)):
        picked = None
    if picked is not None:
        columns = [column.take(picked) for column in columns]
    headers = [*(table.headers[index] for index in kept), *COLUMNS]
    return Output(table, headers, columns, kept, picked, verbatim, meter)


def _added_columns(outcome: Outcome, decimal: str) -> list[Cells]:
    classes = texts(["", *outcome.classes])
    return [
        classes.take(outcome.label + 1),
        texts([source.word for source in Source]).take(outcome.source),
        pc.replace_substring(spelled(np.round(outcome.confidence.astype(float), 4)), ".", decimal),
        spelled(np.where(outcome.round > 0, outcome.round, np.nan)),
        texts([flag.word for flag in Flag]).take(outcome.flag),
        classes.take(outcome.suggestion + 1),
    ]
