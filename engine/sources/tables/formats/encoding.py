"""The encoding of a text file."""

import codecs
import math
import re
from collections import deque
from collections.abc import Iterator

from charset_normalizer import from_bytes

from ....base.problems import Notice
from ....import_options import ENCODINGS
from ..text.names import quoted

# A table has too few words to tell more code pages apart.
_OLDER_ENCODINGS = ["utf_16", "utf_32", "gb18030", "cp1252"]
# Decoding holds Python's lock, so a long file is taken in blocks.
BLOCK_BYTES = 2**22


def decoded(content: bytes, encoding: str, size: int = BLOCK_BYTES) -> Iterator[str]:
    return codecs.iterdecode((content[start : start + size] for start in range(0, len(content), size)), encoding)


def guess_encoding(content: bytes) -> str | None:
    """Text is never valid UTF-8 by chance, so only other text is left to the detector."""
    try:
        deque(decoded(content, "utf_8"), maxlen=0)
    except UnicodeDecodeError:
        # Digits and signs are no prose, so the limit on oddness is lifted.
        match = from_bytes(content, threshold=math.inf, cp_isolation=_OLDER_ENCODINGS).best()
        return match.encoding if match else None
    return "utf_8"


def encoding_notices(content: bytes, encoding: str) -> list[Notice]:
    """Unicode is certain, but a code page is a guess, which the user can check by one word."""
    if encoding.startswith("utf") or not (accent := re.search(rb"[^\0-\x7f]", content)):
        return []
    around = content[max(0, accent.start() - 30) : accent.start() + 200].decode(encoding, "ignore")
    word = re.search(r"[\w (]*[^\0-~][^,;|\t\r\n]*", around)
    such_as = f", as in {quoted(word[0])}" if word else ""
    text = f"Read the text as {ENCODINGS[encoding]}{such_as}. If that looks garbled, set the encoding."
    return [Notice("encoding", text)]
