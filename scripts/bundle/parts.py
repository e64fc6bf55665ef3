"""What PyInstaller cannot find by itself, and what it would take in though Fewlabel never loads it."""

import re
from collections.abc import Iterable

# The compressions of TIFF files from microscopes, cameras and GDAL.
_CODECS = "shared shared_cython imcd ccitt deflate zlib zstd lzma jpeg8 ljpeg jpeg2k lerc png webp"
LOADED_BY_NAME = [f"imagecodecs._{codec}" for codec in _CODECS.split()]

UNUSED_MODULES = ["tkinter", "readline", "hf_xet"]

_UNUSED_FILES = re.compile(r"NOTHING")

Entry = tuple[str, str, str]


def used(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not _UNUSED_FILES.search(entry[0].replace("\\", "/"))]
