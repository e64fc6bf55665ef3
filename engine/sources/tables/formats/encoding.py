"""The encoding of a text file, by charset-normalizer."""

import math
import re
from itertools import count

from charset_normalizer import from_bytes

from ....base.problems import Notice
from ....import_options import ENCODINGS
from ..text.names import quoted

# A table has too few words to tell more code pages apart.
_CANDIDATES = ["utf_8", "utf_16", "utf_32", "gb18030", "cp1252"]
_SAMPLE_BYTES = 2**16


def guess_encoding(content: bytes) -> str | None:
    sample = _sample(content)
    # Digits and signs are no prose, so the library's limit on oddness is lifted.
    found = from_bytes(sample, steps=1, chunk_size=len(sample), threshold=math.inf, cp_isolation=_CANDIDATES)
    # It may rank a code page higher for a sign such as ℃, but text is never valid UTF-8 by chance.
    match = min(found, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        return None
    return "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding


def _sample(content: bytes) -> bytes:
    """The first stretch that holds more than ASCII, cut between two characters. A whole file would hold the GIL."""
    starts = range(0, len(content), _SAMPLE_BYTES)
    start = next((start for start in starts if not content[start : start + _SAMPLE_BYTES].isascii()), 0)
    return content[start : next(end for end in count(start + _SAMPLE_BYTES, 4) if content[end - 1 : end].isascii())]


def encoding_notices(content: bytes, encoding: str) -> list[Notice]:
    """Unicode is certain, but a code page is a guess, which the user can check by one word."""
    if encoding.startswith("utf"):
        return []
    word = re.search(r"[\w (]{0,30}[^\0-~][^,;|\t\r\n]*", _sample(content).decode(encoding, "ignore"))
    such_as = f", as in {quoted(word[0])}" if word else ""
    text = f"Read the text as {ENCODINGS[encoding]}{such_as}. If that looks garbled, set the encoding."
    return [Notice("encoding", text)]
