"""Tell whether a project file has changed since it was read. Light to import."""

import hashlib
import zipfile
from pathlib import Path

UNREADABLE = "unreadable"


def fingerprint(path: Path) -> str | None:
    """A digest of the checksums that the ZIP lists, or None if there is no such file.

    It is quick at any size. Unlike a file's date, it does not change when a backup program merely touches the file.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            members = [(member.filename, member.CRC, member.file_size) for member in archive.filelist]
    except FileNotFoundError:
        return None
    except (OSError, zipfile.BadZipFile, ValueError, NotImplementedError):
        return UNREADABLE
    return hashlib.sha256(repr(members).encode()).hexdigest()
