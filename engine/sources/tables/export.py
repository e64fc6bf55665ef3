"""Give the table back, with Fewlabel's columns added."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
import pyarrow.compute as pc

from ...base.arrays import Ints
from ...base.files import replacing
from ...base.problems import Cancel, Notice, Refusal
from ...base.progress import Meter, Report
from ...dataset import Dataset
from ...labeling.status import EXPORT_COLUMNS, Flag, LabelSource, RowStatus
from ..export_request import ExportRequest
from .array_table import ArrayTable
from .output import Output
from .table import Table
from .text.cells import Cells, spelled, texts
from .text.names import is_exported
from .writers import delimited, parquet, xlsx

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
    status: RowStatus,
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
    output = _output(table, status, rows, verbatim, Meter(f"Writing {path.name}", cancel, report))
    with replacing(path) as temporary:
        return WRITERS[path.suffix.lower()](output, temporary)


def export_dataset(dataset: Dataset, request: ExportRequest, path: Path, meter: Meter) -> list[Notice]:
    return export_table(
        text_table(dataset),
        request.status,
        path,
        rows=request.rows,
        verbatim=request.verbatim,
        cancel=meter.cancel,
        report=meter.report,
    )


def text_table(dataset: Dataset) -> Table:
    shown = dataset.table
    return shown.as_text(dataset.name) if isinstance(shown, ArrayTable) else cast(Table, shown)


def copy_text(table: Table, status: RowStatus, rows: Ints | Sequence[int]) -> str:
    """These rows under their header, for pasting into a spreadsheet."""
    return "".join(text for text, _ in delimited.blocks(_output(table, status, rows, False, Meter()), "\t", "\n"))


def _output(table: Table, status: RowStatus, rows: Ints | Sequence[int] | None, verbatim: bool, meter: Meter) -> Output:
    kept = [index for index, header in enumerate(table.headers) if not is_exported(header)]
    columns = [*(table.columns[index] for index in kept), *_added_columns(status, table.origin.decimal)]
    picked = None if rows is None else np.asarray(rows, dtype=np.intp)
    if picked is not None and np.array_equal(picked, np.arange(table.n_rows)):
        picked = None
    if picked is not None:
        columns = [column.take(picked) for column in columns]
    headers = [*(table.headers[index] for index in kept), *EXPORT_COLUMNS]
    return Output(table, headers, columns, kept, picked, verbatim, meter)


def _added_columns(status: RowStatus, decimal: str) -> list[Cells]:
    classes = texts(["", *status.classes])
    return [
        classes.take(status.label + 1),
        texts([source.word for source in LabelSource]).take(status.source),
        pc.replace_substring(spelled(np.round(status.confidence.astype(float), 4)), ".", decimal),
        spelled(np.where(status.round > 0, status.round, np.nan)),
        texts([flag.word for flag in Flag]).take(status.flag),
        classes.take(status.suggestion + 1),
    ]
