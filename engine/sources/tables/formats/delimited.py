"""CSV, TSV and their kin."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ....base.problems import Notice
from ....import_options import SEPARATORS
from ..limits import MAX_BYTES, check_shape
from ..table import TableOrigin, UnusableTable
from ..text.cells import Cells, columns_of, matches, texts
from ..text.numbers import ANY_NUMBER
from . import aligned
from .encoding import BLOCK_BYTES
from .grid import Grid, RawFile, lines_of

# Titles and headers lie within this many lines; the rest of a long file goes to Arrow's reader.
HEAD_LINES = 300
SNIFFED_LINES, SNIFFED_CHARACTERS = 50, 1_000
# What gives away a cell that another separator would have cut, unless the cell is a number such as 1 234,5.
_SEVERAL, _NUMBER = re.compile(r'[;|\t"]|,(?! )|\d [-+]?\d'), re.compile(ANY_NUMBER)

csv.field_size_limit(MAX_BYTES)


def read(source: RawFile) -> Grid:
    head = "".join(islice(source.lines(), HEAD_LINES))
    separator = source.options.separator or _sniff(head)
    if len(separator) != 1 or separator in '"\r\n':
        raise UnusableTable(f"{separator!r} cannot be a separator. Give one character, or {', '.join(SEPARATORS)}.")
    if separator != " ":
        check_shape(1, next(lines_of(head), "").count(separator))
    notices: list[Notice] = []
    if separator == " ":
        columns = columns_of(aligned.records(source.text), source.meter, source.n_lines)
    else:
        regular = _read_regular(source, head, separator)
        columns = regular or columns_of(_records(source.text, separator, notices), source.meter, source.n_lines)
    notices = notices[:1]
    if _has_row_names(head, separator):
        names = [texts([""]), *(column[:1] for column in columns[:-1])]
        columns = [pa.concat_arrays([name, column[1:]]) for name, column in zip(names, columns, strict=True)]
        notices.append(Notice("row-names", "The header is one cell short, so the first column was taken as row names."))
    if not source.options.separator and separator != ("\t" if source.suffix == ".tsv" else ",") and len(columns) > 1:
        name = next(name for name, sign in SEPARATORS.items() if sign == separator)
        notices.append(Notice("separator", f"Took the {name} as the separator."))
    origin = TableOrigin("delimited", separator=separator, encoding=source.encoding, notices=tuple(notices))
    return Grid(columns, origin)


def _sniff(text: str) -> str:
    """The separator that cuts the first lines most like a table. A single column has none, and any will do."""
    lines = (line[:SNIFFED_CHARACTERS].strip("\r\n ") for line in islice(lines_of(text), SNIFFED_LINES))
    sample = [re.sub("[ \0]+", " ", line) for line in lines if line]
    return max(SEPARATORS.values(), key=lambda separator: _table_likeness(sample, separator))


def _table_likeness(lines: list[str], separator: str) -> float:
    """How many lines agree in width, times the share of cells that look like one value (van den Burg et al. 2019)."""
    rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or (separator == " " and 2 * widths.total() < len(rows)):
        return 0
    cells = [cell.strip() for row in rows if len(row) > 1 for cell in row]
    single = sum(not _SEVERAL.search(cell) or bool(_NUMBER.fullmatch(cell)) for cell in cells)
    return (widths.total() + max(widths.values())) * single / len(cells)


def _has_row_names(text: str, separator: str) -> bool:
    """R's write.table leaves the first column out of the header."""
    records = aligned.records(text) if separator == " " else _records(text, separator, [])
    header, *rows = [*islice(records, 30)] or [[]]
    rows = list(filter(None, rows))
    if len(header) < 2 or len(rows) < 2 or any(len(row) != len(header) + 1 for row in rows):
        return False
    named = not matches(texts(header), ANY_NUMBER).any() and len({row[0] for row in rows}) == len(rows)
    return (
        named
        and any(row[-1].strip() for row in rows)
        and not any(re.fullmatch(r"-?\d*[.,]\d+", row[0]) for row in rows)
    )


def _records(text: str, separator: str, notices: list[Notice]) -> Iterator[list[str]]:
    """The rows, of any lengths. A quote that is never closed stays in its cell, and swallows no other row."""
    start = end = 0
    padded = _has_padded_quotes(text, separator)

    def lines() -> Iterator[str]:
        nonlocal end
        end = start
        for line in lines_of(text, start):
            end += len(line)
            yield line

    while start < len(text):
        try:
            for record in csv.reader(lines(), delimiter=separator, skipinitialspace=padded, strict=True):
                yield record
                start = end
        except csv.Error:
            line = next(lines_of(text, start))
            start += len(line)
            yield _with_stray_quotes(line.rstrip("\r\n"), separator)
            notices.append(Notice("stray-quote", f"Kept a stray quote as typed, in the line {line.strip()[:60]}"))


def _has_padded_quotes(text: str, separator: str) -> bool:
    """As in `1, "a, b"`, where the quote only counts if the space is skipped. Otherwise, spaces stay as typed."""
    return _is_spaced(text, separator) and f'{separator} "' in text


def _is_spaced(text: str, separator: str) -> bool:
    start = text[: SNIFFED_LINES * SNIFFED_CHARACTERS]
    return start.count(f"{separator} ") > 0.9 * start.count(separator)


def _with_stray_quotes(line: str, separator: str) -> list[str]:
    mark = re.escape(separator)
    cells = re.findall(f'(?:"((?:[^"]|"")*)"|([^{mark}]*)){mark}', line + separator)
    return [bare or quoted.replace('""', '"') for quoted, bare in cells]


def _read_regular(source: RawFile, head: str, separator: str) -> list[Cells] | None:
    """The fast path, for a long file in which each line below the `head` is one row of the same length."""
    if sum(1 for _ in lines_of(head)) < HEAD_LINES or not separator.isascii():
        return None
    notices: list[Notice] = []
    blocks = [columns_of(_records(head, separator, notices), source.meter, HEAD_LINES)]
    height, width, newline, passed = HEAD_LINES, len(blocks[0]), head[-1], 0
    if notices or not width:
        return None
    spaced = _is_spaced(head, separator)
    for text in source.blocks(max(BLOCK_BYTES, len(head))):
        source.meter.at(passed / len(source.content))
        if spaced and f'{separator} "' in text:
            return None
        body, passed = text[max(0, len(head) - passed) :], passed + len(text)
        if not body:
            continue
        if (block := _regular_block(body, separator, width, newline)) is None:
            return None
        height += len(block[0])
        check_shape(height, width)
        blocks.append(block)
    return [pa.concat_arrays(pieces) for pieces in zip(*blocks, strict=True)]


def _regular_block(text: str, separator: str, width: int, newline: str) -> list[Cells] | None:
    # Arrow would drop the quotes of a cell such as `"big" leaf`.
    mark = re.escape(separator)
    stray_quote = f'(?:^|[{mark}\r\n])"(?:[^"{mark}]|"")*"[^"{mark}\r\n]'
    if '"' in text and pc.match_substring_regex(text, stray_quote).as_py():
        return None
    content, names = text.encode(), [str(index) for index in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    columns = [column.combine_chunks() for column in table.columns]
    whole = len(table) == text.count(newline) + (text[-1] != newline) and newline not in columns[-1][-1].as_py()
    return columns if whole else None
