"""The encoding of a text file, by charset-normalizer."""

import math
import re
from itertools import count

from charset_normalizer import from_bytes

from ...problems import Notice
from ..names import quoted
from ..options import ENCODINGS

# Each with the codec that reads it, the likeliest first. A table has too few words to tell more code pages apart.
_LIKELY = {
    "utf_8": "utf_8",
    "gb2312": "gb18030",
    "utf_16": "utf_16",
    "utf_32": "utf_32",
    "cp1252": "cp1252",
    "gb18030": "gb18030",
}
# Text is hardly ever valid in these by chance, whatever the library makes of a few signs such as µ or ≤.
_STRICT = ("utf_8", "gb2312")
# No Western word has four accented letters in a row, and no Chinese character stands inside a Western word.
_GARBLED = re.compile("[À-ÿ]{4,}|[A-Za-z][a-z]+[一-鿿][a-z]+")
_SAMPLE_BYTES = 2**16


def guess_encoding(content: bytes) -> str | None:
    sample = _sample(content)
    found = from_bytes(
        sample, 1, len(sample), threshold=math.inf, cp_isolation=list(_LIKELY), preemptive_behaviour=False
    )
    ranked = [
        (-1 if name in _STRICT else match.chaos, place, "utf_8_sig" if match.bom and name == "utf_8" else codec)
        for match in found
        for place, (name, codec) in enumerate(_LIKELY.items())
        if name in match.could_be_from_charset
    ]
    return min(ranked)[-1] if ranked else None


def _sample(content: bytes) -> bytes:
    """The first stretch that holds more than ASCII, cut between two characters."""
    starts = range(0, len(content), _SAMPLE_BYTES)
    start = next((start for start in starts if not content[start : start + _SAMPLE_BYTES].isascii()), 0)
    return content[start : next(end for end in count(start + _SAMPLE_BYTES, 4) if content[end - 1 : end].isascii())]


def encoding_notices(content: bytes, encoding: str) -> list[Notice]:
    """Unicode is certain, but a code page is a guess, which the user can check by one word."""
    if encoding.startswith("utf"):
        return []
    sample = _sample(content).decode(encoding, "ignore")
    if garbled := _GARBLED.search(sample):
        text = f"Some text looks garbled, as in {quoted(garbled[0])}. Set the encoding, such as cp1252 or cp1251."
        return [Notice("encoding-unsure", text, warning=True)]
    word = re.search(r"[\w (]{0,30}[^\0-~][^,;|\t\r\n]*", sample)
    such_as = f", as in {quoted(word[0])}" if word else ""
    text = f"Read the text as {ENCODINGS[encoding]}{such_as}. If that looks garbled, set the encoding."
    return [Notice("encoding", text)]
