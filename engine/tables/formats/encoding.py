"""The encoding of a text file, by charset-normalizer."""

import re
from collections.abc import Iterator
from itertools import islice

from charset_normalizer import from_bytes

from ...problems import Notice
from ..names import quoted
from ..options import ENCODINGS

# What spreadsheets commonly write, the likeliest first. A table has too few words to tell rarer code pages from these.
_NARROW = ["utf_8", "gb2312", "cp1252", "cp1251", "gb18030", "cp932"]
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
# Text is hardly ever valid in these by chance, whatever the detector makes of its few words.
_STRICT = ("utf_8", "gb2312")
_BLOCK_BYTES = 2**18


def guess_encoding(content: bytes) -> str | None:
    wide = content.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in content[:4]
    sample = content if wide else b"\n".join(islice(_telling_lines(content), 200))
    likely = _WIDE if wide else _NARROW
    found = from_bytes(sample, threshold=100, cp_isolation=likely, preemptive_behaviour=False)
    mess = {name: round(match.chaos, 2) for match in found for name in match.could_be_from_charset}
    name = min(filter(mess.__contains__, likely), key=lambda name: -1 if name in _STRICT else mess[name], default=None)
    if name == "utf_8" and content.startswith(b"\xef\xbb\xbf"):
        return "utf_8_sig"
    return "gb18030" if name == "gb2312" else name


def _telling_lines(content: bytes) -> Iterator[bytes]:
    """The lines that are not ASCII, which the detector would hardly meet among a million numbers."""
    start = 0
    while start < len(content):
        end = content.find(b"\n", start + _BLOCK_BYTES) + 1 or len(content)
        if not (block := content[start:end]).isascii():
            yield from (line for line in block.splitlines() if not line.isascii())
        start = end


def encoding_notices(content: bytes, encoding: str) -> list[Notice]:
    """Unicode is certain, but a code page is a guess, which the user can check by one word."""
    if encoding.startswith("utf"):
        return []
    word = re.findall(r"[^,;\t]*[^\0-~][^,;\t]*", next(_telling_lines(content))[:5_000].decode(encoding, "ignore"))
    such_as = f", as in {quoted(word[0])}" if word else ""
    text = f"Read the text as {ENCODINGS.get(encoding, encoding)}{such_as}. If that looks garbled, set the encoding."
    return [Notice("encoding", text)]
