"""What a reader takes, and what it gives."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from ....base.problems import Refusal, Stopped
from ....base.progress import Meter
from ....import_options import ImportOptions
from ..table import TableOrigin, UnusableTable
from ..text.cells import Cells
from .encoding import BLOCK_BYTES, decoded, guess_encoding

_CONTROL = re.compile(r"[\0-\x08\x0e-\x1f]")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True, eq=False)
class RawFile:
    """A file's bytes, unpacked, and how the user wants them read."""

    content: bytes = field(repr=False)
    suffix: str
    options: ImportOptions
    meter: Meter

    @cached_property
    def encoding(self) -> str:
        encoding = self.options.encoding or guess_encoding(self.content)
        if encoding is None:
            raise not_text()
        return encoding

    @cached_property
    def text(self) -> str:
        return "".join(self.blocks())

    def lines(self) -> Iterator[str]:
        """Only as much is decoded as is read."""
        return chain.from_iterable(map(lines_of, self.blocks()))

    def blocks(self, size: int = BLOCK_BYTES) -> Iterator[str]:
        """The text in whole lines, about `size` bytes at a time. All at once would hold Python's lock for long."""
        rest: list[str] = []
        for piece in self._decoded(size):
            # A carriage return at the very end may be half of a line's end.
            if end := piece.rfind("\n") + 1 or piece.rfind("\r", 0, -1) + 1:
                yield "".join([*rest, piece[:end]])
                rest = []
            rest.append(piece[end:])
        yield from filter(None, ["".join(rest)])

    def _decoded(self, size: int) -> Iterator[str]:
        try:
            "".encode(self.encoding)  # Refuses codecs that are not for text, such as hex.
            pieces = decoded(self.content, self.encoding, size)
            first = next(pieces, "").removeprefix("\ufeff")
            # Any bytes are valid in a code page, so there, control characters give binary data away.
            start = first[:10_000]
            odd = start.count("\0") if self.encoding.startswith("utf") else len(_CONTROL.findall(start))
            if odd > 2 + len(start) / 25:
                raise not_text()
            yield from chain([first], pieces)
        except LookupError:
            raise UnusableTable(f"There is no encoding named {self.encoding!r}. Try utf-8, cp1252 or gbk.") from None
        except UnicodeError:
            if b"\0" in self.content[:10_000] and not self.options.encoding:
                raise not_text() from None
            raise UnusableTable(f"The file is not {self.encoding} text. Choose another encoding.") from None

    @cached_property
    def n_lines(self) -> int:
        return 1 + (self.text.count("\n") or self.text.count("\r"))


@dataclass(frozen=True, eq=False)
class Grid:
    """Columns of cells. `headers` is None where the header, if there is one, lies among the cells.

    `no_samples` are the rows, from 0, that the file itself marks as totals.
    """

    columns: list[Cells]
    origin: TableOrigin
    headers: tuple[str, ...] | None = None
    no_samples: tuple[int, ...] = ()


def lines_of(text: str, start: int = 0) -> Iterator[str]:
    """With their ends, of whatever system. `str.splitlines` would also break at characters that cells may hold."""
    return (line[0] for line in _LINE.finditer(text, start))


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """The libraries that parse binary files fail in ways of their own, down to Rust panics, which are no Exception."""
    try:
        yield
    except (Refusal, Stopped, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        cure = "Copy it again, or open it in the program that made it and save it anew."
        raise Refusal(f"The {kind} is damaged, or is not a {kind} at all. {cure}") from error


def not_text() -> UnusableTable:
    return UnusableTable(
        "The file is not a text table or a workbook: it looks like binary data, such as a picture. "
        "Save the table as CSV or xlsx. If it is text after all, name its encoding, such as utf-16-le."
    )
