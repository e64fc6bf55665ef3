"""CSV, TSV and their kin, and columns aligned with spaces."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

import clevercsv
import pyarrow as pa
import pyarrow.csv

from ...problems import Cancel, Notice, Refusal
from ..cells import Cells, columns_of
from ..limits import MAX_BYTES, check_shape
from ..options import SEPARATORS
from ..table import Origin
from .grid import Grid, Source, lines_of

# Titles and headers lie within this many lines; the rest of a long file goes to Arrow's reader.
HEAD_LINES = 300
SNIFFED_CHARACTERS = 6_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;]*(?=[\r\n])')
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')

csv.field_size_limit(MAX_BYTES)


def read(source: Source) -> Grid:
    text, separator = source.text, source.options.separator
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], separator or hint[1]
    separator = separator or _sniff(text, source.suffix)
    if len(separator) != 1 or separator in '"\r\n':
        raise Refusal(f"{separator!r} cannot be a separator. Give one character, or one of {', '.join(SEPARATORS)}.")
    notices: list[Notice] = []
    if separator == " ":
        columns = columns_of(map(_words, lines_of(text)), source.cancel)
    else:
        columns = _read_regular(text, separator, source.cancel)
        columns = columns or columns_of(_records(text, separator, notices), source.cancel)
    origin = Origin("delimited", separator=separator, encoding=source.encoding, notices=tuple(notices[:1]))
    return Grid(columns, origin)


def _sniff(text: str, suffix: str) -> str:
    lines = [line.strip("\r\n ") for line in islice(lines_of(text), 60) if line.strip()]
    sample = re.sub(" +", " ", "\n".join(lines))
    dialect = clevercsv.Sniffer().sniff(sample[:SNIFFED_CHARACTERS], delimiters=list(SEPARATORS.values()))
    return (dialect and dialect.delimiter) or ("\t" if suffix == ".tsv" else ",")


def _words(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [bare or quoted.replace('""', '"') for quoted, bare in _WORD.findall(line)]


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
    start = text[:SNIFFED_CHARACTERS]
    return start.count(f"{separator} ") > 0.9 * start.count(separator) and f'{separator} "' in text


def _with_stray_quotes(line: str, separator: str) -> list[str]:
    mark = re.escape(separator)
    cells = re.findall(f'(?:"((?:[^"]|"")*)"|([^{mark}]*)){mark}', line + separator)
    return [bare or quoted.replace('""', '"') for quoted, bare in cells]


def _read_regular(text: str, separator: str, cancel: Cancel) -> list[Cells] | None:
    """The fast path, for a long file in which each line below the head is one row of the same length."""
    head = "".join(islice(lines_of(text), HEAD_LINES))
    if len(head) == len(text) or head.count('"') % 2 or not separator.isascii() or _has_padded_quotes(text, separator):
        return None
    notices: list[Notice] = []
    top = columns_of(_records(head, separator, notices), cancel)
    body = memoryview(text.encode())[len(head.encode()) :]
    line_count = text.count(head[-1], len(head)) + (text[-1] != head[-1])
    if notices or not top:
        return None
    names = [str(index) for index in range(len(top))]
    batches, height = [], 0
    try:
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(pa.py_buffer(body)),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=max(2**22, 2 * len(head))),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ):
            cancel.check()
            if not batches and '"' not in head:
                check_shape(line_count, len(top))
            height += len(batch)
            check_shape(height, len(top))
            batches.append(batch)
    except pa.ArrowInvalid:
        return None
    if height != line_count:
        return None
    return [pa.concat_arrays([first, *(batch[index] for batch in batches)]) for index, first in enumerate(top)]
