"""What the user can overrule when a table is opened. Light to import."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from ..problems import Refusal

if TYPE_CHECKING:
    from .table import Table

FILE_PATTERNS = tuple(
    f"*.{extension}"
    for extensions in ("csv tsv tab txt data gz", "xlsx xlsm xls ods", "arff dat mat libsvm svm scale parquet")
    for extension in extensions.split()
)

# A space stands for any run of spaces and tabs.
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "pipe": "|"}
DECIMAL_MARKS = {"point": ".", "comma": ","}
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "utf-16-le": "Unicode (UTF-16-LE)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "mac-roman": "Old Mac",
    "gb18030": "Chinese (GBK)",
    "big5": "Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
}
NO_HEADER = 0
NO_LABEL_COLUMN = ""


class UnusableTable(Refusal):
    """A refusal that other options may cure. If the cells were read, `table` lets the user see why."""

    def __init__(self, message: str, table: "Table | None" = None) -> None:
        super().__init__(message)
        self.table = table


class Role(StrEnum):
    LABEL = "label"
    NUMBER = "number"
    CATEGORY = "category"
    ID = "id"
    POSITION = "position"
    TRUE_CLASS = "true-class"
    IGNORED = "ignored"


@dataclass(frozen=True)
class ImportOptions:
    """None means "guess". `header_row` counts from 1; `roles` is keyed by column name, or by index from 0.

    `unlabeled` marks unlabeled rows besides blanks, "?" and "unlabeled"; the empty text adds no marker.
    """

    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    transposed: bool | None = None
    unlabeled: str | None = None
    label_column: str | None = None
    roles: Mapping[int | str, Role] = field(default_factory=dict)

    def with_label(self, index: int | None) -> "ImportOptions":
        """Take the labels from that column, or from none. The marker is guessed anew."""
        roles = {column: role for column, role in self.roles.items() if role != Role.LABEL}
        if index is None:
            return replace(self, roles=roles, label_column=NO_LABEL_COLUMN, unlabeled=None)
        return replace(self, roles={**roles, index: Role.LABEL}, label_column=None, unlabeled=None)
