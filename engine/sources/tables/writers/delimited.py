"""Write CSV and TSV the way the source was written."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow.compute as pc

from ....base.problems import Notice, counted
from ....base.threads import MOST_THREADS, in_parallel
from ..output import Output
from ..table import Table
from ..text.cells import Cells, joined_rows, joined_text, row_blocks, texts
from ..text.formulas import guarded

# Excel takes UTF-8 for the local code page unless it starts with this mark.
MARKED_UTF8 = "utf_8_sig"


def write(output: Output, path: Path) -> list[Notice]:
    output = output.with_other_rows()
    encoding = _encoding(output)
    try:
        return _write(output, path, encoding)
    except UnicodeEncodeError:
        text = f"Saved as UTF-8, since some class names cannot be written in the source's encoding ({encoding})."
        return [Notice("encoding-changed", text), *_write(output, path, MARKED_UTF8)]


def _write(output: Output, path: Path, encoding: str) -> list[Notice]:
    apostrophes = 0
    with path.open("w", encoding=encoding, newline="") as file:
        for text, count in blocks(output, _separator(output.table, path.suffix.lower()), "\r\n"):
            file.write(text)
            apostrophes += count
    if not apostrophes:
        return []
    text = (
        f"Put an apostrophe before {counted(apostrophes, 'cell')} that a spreadsheet would run as a formula. "
        "Export verbatim, or as xlsx, to do without it."
    )
    return [Notice("apostrophes", text)]


def blocks(output: Output, separator: str, newline: str) -> Iterator[tuple[str, int]]:
    """Pieces of the text, each with the number of apostrophes that it gained."""

    def spelled(cells: Cells) -> tuple[str, int]:
        cells, count = (cells, 0) if output.verbatim else guarded(cells)
        lines = joined_rows(_quoted(cells, separator), len(output.headers), separator)
        return joined_text(lines, newline) + newline, count

    yield spelled(texts(output.headers))
    waiting = (cells for _, cells in row_blocks(output.columns, output.meter))
    while some := list(islice(waiting, MOST_THREADS)):
        yield from in_parallel(spelled, some)


def _quoted(cells: Cells, separator: str) -> Cells:
    needed = pc.match_substring_regex(cells, f'["\r\n{re.escape(separator)}]')
    if not pc.any(needed).as_py():
        return cells
    return pc.if_else(needed, pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', ""), cells)


def _separator(table: Table, suffix: str) -> str:
    """The source's, unless the new file's extension promises another."""
    origin = table.origin
    if suffix == ".tsv":
        return "\t"
    was_csv = table.name.lower().removesuffix(".gz").endswith(".csv")
    if origin.separator and origin.separator != " " and (origin.separator != "\t" or was_csv or suffix == ".txt"):
        return origin.separator
    if suffix == ".txt":
        return "\t"
    return ";" if origin.decimal == "," else ","


def _encoding(output: Output) -> str:
    name = codecs.lookup(output.table.origin.encoding or "ascii").name
    if name.startswith("utf-16"):
        return "utf-16"
    if name not in ("ascii", "utf-8"):
        return name
    plain = all(pc.all(pc.string_is_ascii(cells), min_count=0).as_py() for cells in output.columns)
    # Excel takes a file that starts with "ID" for another format, SYLK.
    plain = plain and "".join(output.headers).isascii() and not output.headers[0].startswith("ID")
    return "ascii" if plain else MARKED_UTF8
