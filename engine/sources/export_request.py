"""What an export is asked to hold. Light to import."""

from dataclasses import dataclass

from ..base.arrays import Ints
from ..labeling.status import RowStatus

TABLE_FORMATS = {
    ".csv": "CSV",
    ".xlsx": "Excel workbook",
    ".tsv": "Tab-separated text",
    ".txt": "Text",
    ".parquet": "Parquet",
}


@dataclass(frozen=True, eq=False)
class ExportRequest:
    """`rows` is None for all. `verbatim` puts no apostrophe before text that a spreadsheet would run."""

    status: RowStatus
    rows: Ints | None = None
    verbatim: bool = False
