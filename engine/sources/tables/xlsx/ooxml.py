"""Find one's way in an xlsx file: a zip archive of XML parts."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from xml.etree import ElementTree
from zipfile import ZipFile

from ....base.progress import Meter

PIECE_BYTES = 2**20
# Some programs write <x:row> for <row>.
PREFIX = r"(?:\w+:)?"
CELL = re.compile(rf"<{PREFIX}c\b([^>]*?)(?:/>|>(.*?)</{PREFIX}c>)", re.DOTALL)
_ROW_END = re.compile(rb".*</(?:\w+:)?row>", re.DOTALL)


@cache
def letters(column: int) -> str:
    """0 is A, and 26 is AA."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


@cache
def column_index(name: str) -> int:
    return (column_index(name[:-1]) + 1) * 26 + ord(name[-1]) - ord("A") if name else -1


def place(reference: str) -> tuple[int, int]:
    """The row and column of "B7", from 0."""
    name = reference.rstrip("0123456789")
    return int(reference[len(name) :]) - 1, column_index(name)


def attribute(tag: str, name: str) -> str | None:
    found = _attribute_pattern(name).search(tag)
    return found[1] if found else None


@cache
def _attribute_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"""\s{name}=["']([^"']*)""")


def related(archive: ZipFile, part: str, kind: str) -> dict[str, str]:
    """The parts of one kind that a part refers to, by relationship ID."""
    folder, name = posixpath.split(part)
    index = posixpath.join(folder, "_rels", f"{name}.rels")
    if index not in archive.namelist():
        return {}
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
        for link in ElementTree.fromstring(archive.read(index))
        if link.attrib["Type"].endswith(f"/{kind}")
    }


def workbook_part(archive: ZipFile) -> str | None:
    """None for any other archive, such as ods or xlsb."""
    return next((part for part in related(archive, "", "officeDocument").values() if part.endswith("book.xml")), None)


def sheet_parts(archive: ZipFile, workbook: str) -> dict[str, str]:
    parts = related(archive, workbook, "worksheet")
    return {
        sheet.attrib["name"]: parts[value]
        for sheet in ElementTree.fromstring(archive.read(workbook)).iterfind(".//{*}sheet")
        for name, value in sheet.attrib.items()
        if name.endswith("}id") and value in parts
    }


def pieces(archive: ZipFile, part: str, meter: Meter) -> Iterator[str]:
    """A sheet's XML in pieces that end with a row. The last piece is whatever follows the rows."""
    rest = b""
    with archive.open(part) as stream:
        while more := stream.read(max(PIECE_BYTES, len(rest))):
            meter.at(stream.tell() / archive.getinfo(part).file_size)
            rest += more
            if rows := _ROW_END.match(rest):
                yield rows[0].decode()
                rest = rest[rows.end() :]
    yield rest.decode()
