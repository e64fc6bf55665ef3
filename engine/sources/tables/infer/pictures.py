"""Tell a column of picture paths."""

from itertools import islice
from os.path import isfile
from pathlib import Path

from .profile import Profile

_PICTURE = r"(?i:.+\.(?:png|jpe?g|bmp|pgm|ppm|webp|tiff?))"
CHECKED_PATHS, CHECKED_FOLDERS = 5, 200


def holds_pictures(profile: Profile, folder: Path | None) -> bool:
    """A name that many rows share is the field that they were measured in, and no picture of the row."""
    if profile.is_numeric or profile.share_matching(_PICTURE) < 0.9 or len(profile.counts) <= profile.counts.sum() / 2:
        return False
    paths = [Path(text.replace("\\", "/")) for text in profile.tally.values[:CHECKED_PATHS].to_pylist() if text]
    folders = [folder, *islice(folder.glob("*/"), CHECKED_FOLDERS)] if folder else []
    # Unlike Path.is_file, this never raises for a name that is too long.
    places = (place for path in paths for place in ([path] if path.is_absolute() else [one / path for one in folders]))
    return any(map(isfile, places))
