"""Weka's ARFF, and KEEL's dialect of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ....base.problems import Refusal
from ....import_options import Role
from ..limits import check_shape
from ..table import TableOrigin
from ..text.cells import columns_of
from ..text.names import class_likeness, key, quoted
from .grid import Grid, RawFile

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"""({_QUOTED}|[^\s{{]+)\s*(.*)""")
_FIELD = re.compile(rf"""\s*((?:\d+\s+)?(?:{_QUOTED})|[^,%]*)\s*(,|%.*|$)""")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_WEIGHT = re.compile(r",\s*\{[\d.\s]*\}\s*$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}

Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class _Attribute:
    name: str
    nominal: bool
    # What a sparse row means by leaving it out.
    default: str


def recognizes(source: RawFile) -> bool:
    return any(re.match(r"(?i)@(relation|attribute)(\s|$)", line) for _, line in islice(_lines(source), 3))


def read(source: RawFile) -> Grid:
    lines = _lines(source)
    attributes, lists = _header(lines)
    # A short sparse file can stand for any number of cells.
    check_shape(sum(not line.startswith("@") for _, line in _lines(source)), len(attributes))
    columns = columns_of((_row(number, line, attributes) for number, line in lines), source.meter, source.n_lines)
    origin = TableOrigin("arff", encoding=source.encoding, declared=_roles(attributes, lists))
    return Grid(columns, origin, tuple(attribute.name for attribute in attributes))


def _lines(source: RawFile) -> Lines:
    for number, line in enumerate(source.lines(), 1):
        if (line := line.strip()) and not line.startswith("%"):
            yield number, line


def _header(lines: Lines) -> tuple[list[_Attribute], dict[str, list[str]]]:
    """The attributes, and KEEL's lists of inputs and outputs."""
    attributes: list[_Attribute] = []
    lists: dict[str, list[str]] = {}
    for number, line in lines:
        keyword, rest = [*line.split(maxsplit=1), ""][:2]
        keyword = keyword.lower().removesuffix("s")
        if keyword == "@data" and attributes:
            return attributes, lists
        if keyword == "@attribute":
            attributes.append(_attribute(number, rest, lines))
        elif keyword in ("@input", "@output"):
            lists[keyword] = [key(_unquoted(name)) for name in _fields(rest)]
        elif keyword != "@relation":
            raise _fault(number, f"an @attribute line is expected, but it says {quoted(line)}")
    raise Refusal("The ARFF or KEEL file has no @data line, so it holds no rows. It may be cut short: copy it again.")


def _attribute(number: int, text: str, lines: Lines) -> _Attribute:
    found = _ATTRIBUTE.match(text)
    if not found or not found[2]:
        raise _fault(number, "an @attribute needs a name and a type")
    name, kind = _unquoted(found[1]), found[2]
    if kind.lower().startswith("relational"):
        raise _fault(number, f"{quoted(name)} is relational, which no flat table can hold")
    if not kind.startswith("{"):
        return _Attribute(name, nominal=False, default="" if kind.lower().startswith(("string", "date")) else "0")
    line = kind
    while "}" not in line:
        line = next(lines, (0, "@"))[1]
        if line.startswith("@"):
            raise _fault(number, f"the values of {quoted(name)} have no closing brace")
        kind += line
    return _Attribute(name, nominal=True, default=_unquoted(_fields(kind[1 : kind.rindex("}")])[0]))


def _roles(attributes: Sequence[_Attribute], lists: dict[str, list[str]]) -> dict[int, Role]:
    roles = {index: Role.CATEGORY for index, attribute in enumerate(attributes) if attribute.nominal}
    keys = [key(attribute.name) for attribute in attributes]
    inputs = set(lists.get("@input", ()))
    if inputs and inputs <= set(keys):
        roles |= {index: Role.IGNORED for index, name in enumerate(keys) if name not in inputs}
    outputs = [index for index, name in enumerate(keys) if name in lists.get("@output", ())]
    named = [index for index, name in enumerate(keys) if class_likeness(name) == 3]
    last = [len(attributes) - 1] if attributes[-1].nominal else []
    return roles | dict.fromkeys((outputs or named[::-1] or last)[:1], Role.LABEL)


def _row(number: int, line: str, attributes: Sequence[_Attribute]) -> list[str]:
    if "{" in line:
        line = _WEIGHT.sub("", line)
        if line.startswith("{"):
            return _sparse_row(number, line, attributes)
    fields = _fields(line)
    if len(fields) == len(attributes) + 1 and not fields[-1]:
        fields.pop()
    if len(fields) != len(attributes) and len(words := _WORD.findall(line)) == len(attributes):
        fields = words
    if len(fields) != len(attributes):
        raise _fault(number, f"it has {len(fields):,} values for {len(attributes):,} attributes")
    return [_unquoted(field) for field in fields] if "'" in line or '"' in line else fields


def _sparse_row(number: int, line: str, attributes: Sequence[_Attribute]) -> list[str]:
    if "}" not in line:
        raise _fault(number, "its brace is never closed")
    row = [attribute.default for attribute in attributes]
    for field in filter(None, _fields(line[1 : line.rindex("}")])):
        pair = re.fullmatch(r"([0-9]{1,9})\s+(.+)", field)
        if not pair or int(pair[1]) >= len(row):
            raise _fault(number, f"{quoted(field)} is not an attribute's index and a value")
        row[int(pair[1])] = _unquoted(pair[2])
    return row


def _fields(text: str) -> list[str]:
    """The values between commas, still in their quotes, up to a comment."""
    if not any(sign in text for sign in "'\"%"):
        return [field.strip() for field in text.split(",")]
    fields = []
    for found in _FIELD.finditer(text):
        fields.append(found[1].strip())
        if found[2] != ",":
            break
    return fields


def _unquoted(text: str) -> str:
    if not re.fullmatch(_QUOTED, text):
        return text
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text[1:-1])


def _fault(number: int, cause: str) -> Refusal:
    return Refusal(f"Line {number:,} of the ARFF or KEEL file cannot be read: {cause}. Correct that line.")
