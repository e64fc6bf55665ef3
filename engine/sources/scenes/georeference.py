"""Where a scene lies on the Earth, as the tags of the GeoTIFF standard (OGC 19-008r4). Light to import."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

# Each field's TIFF tag and type.
TAGS = {
    "scale": (33550, "d"),
    "tie_points": (33922, "d"),
    "transformation": (34264, "d"),
    "keys": (34735, "H"),
    "numbers": (34736, "d"),
    "text": (34737, "s"),
}
MODEL_KEY, RASTER_KEY, GEOGRAPHIC_KEY, PROJECTION_KEY, UNIT_KEY = 1024, 1025, 2048, 3072, 3076
PROJECTED, GEOGRAPHIC = 1, 2
PIXEL_IS_AREA = 1
# EPSG codes.
METER, WGS_84 = 9001, 4326
METERS_PER_UNIT = {METER: 1.0, 9002: 0.3048, 9003: 1200 / 3937}
UTM_ZONE_0 = {"north": 32600, "south": 32700}
# Mercator's meters are true only at the equator.
MERCATORS = (3857, 3395)


@dataclass(frozen=True)
class Georeference:
    scale: tuple[float, ...] = ()
    tie_points: tuple[float, ...] = ()
    transformation: tuple[float, ...] = ()
    keys: tuple[int, ...] = ()
    numbers: tuple[float, ...] = ()
    text: str = ""

    @property
    def pixel_area(self) -> float | None:
        """In square meters. None for a grid in degrees, or in units that the file does not state."""
        keys = {key: value for key, place, _, value in zip(*[iter(self.keys[4:])] * 4, strict=False) if not place}
        projection = keys.get(PROJECTION_KEY, 0)
        in_utm = any(0 < projection - zero <= 60 for zero in UTM_ZONE_0.values())
        meters = METERS_PER_UNIT.get(keys.get(UNIT_KEY, METER if in_utm else 0))
        if keys.get(MODEL_KEY) != PROJECTED or meters is None or projection in MERCATORS:
            return None
        if len(matrix := self.transformation) == 16:
            return abs(matrix[0] * matrix[5] - matrix[1] * matrix[4]) * meters**2
        return abs(self.scale[0] * self.scale[1]) * meters**2 if len(self.scale) > 1 else None

    def tiff_tags(self) -> list[tuple[int, str, int, Any, bool]]:
        """As tifffile's `extratags`."""
        values = vars(self) | {"text": self.text.encode()}
        return [
            (code, kind, len(values[name]), values[name], True) for name, (code, kind) in TAGS.items() if values[name]
        ]


def from_tags(value_of: Callable[[int], Any]) -> Georeference | None:
    found = {name: value for name, (code, _) in TAGS.items() if (value := value_of(code)) is not None}
    if not {"tie_points", "transformation"} & found.keys():
        return None
    text = str(found.pop("text", ""))
    # A tag of one number is given as that number.
    numbers = {name: (value,) if isinstance(value, float) else tuple(value) for name, value in found.items()}
    return Georeference(**numbers, text=text)


def from_map_info(items: Sequence[str]) -> Georeference | None:
    """ENVI's `map info`: a projection, a pixel counted from 1, its easting and northing, and the pixels' size.

    It gets `keys` only for UTM, or latitude and longitude, on WGS 84. A rotated grid gives None.
    """
    words = [item.lower().replace(" ", "") for item in items]
    named = dict(word.split("=", 1) for word in words if "=" in word)
    if len(words) < 7 or float(named.get("rotation", 0)):
        return None
    column, row, east, north, across, down = map(float, words[1:7])
    keys = {}
    if "wgs-84" in words and words[0] == "utm" and named.get("units", "meters") == "meters":
        keys = {MODEL_KEY: PROJECTED, PROJECTION_KEY: UTM_ZONE_0[words[8]] + int(words[7]), UNIT_KEY: METER}
    elif "wgs-84" in words and words[0] == "geographiclat/lon":
        keys = {MODEL_KEY: GEOGRAPHIC, GEOGRAPHIC_KEY: WGS_84}
    entries = [(key, 0, 1, value) for key, value in sorted((keys | {RASTER_KEY: PIXEL_IS_AREA}).items())]
    directory = sum(entries, (1, 1, 0, len(entries))) if keys else ()
    return Georeference((across, down, 0), (column - 1, row - 1, 0, east, north, 0), keys=directory)
