"""One file's pixels, as every reader gives them, and the largest scene that opens. Light to import."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ....base.arrays import Mask
from ....base.limits import MAX_ROWS
from ....base.problems import Notice, Refusal
from ..georeference import Georeference

MAX_PIXELS = MAX_ROWS
MAX_BANDS = 4_000
# Pixels × bands: 1 GB as float32.
MAX_VALUES = 250_000_000
RGB = ("red", "green", "blue")


@dataclass(frozen=True, eq=False)
class Raster:
    """`values` is height × width × bands, in the file's own type. `hidden` marks its transparent pixels.

    `shown` are the bands that the file names for red, green and blue. `classes` is a label for each pixel that the
    file itself holds, and `class_names` are the names that a classified file gives to its values from 0.
    """

    values: np.ndarray = field(repr=False)
    band_names: tuple[str, ...] = ()
    wavelengths: tuple[float, ...] = ()
    unit: str = ""
    shown: tuple[int, ...] = ()
    bad_bands: tuple[int, ...] = ()
    no_data: float | None = None
    hidden: Mask | None = None
    georeference: Georeference | None = None
    classes: np.ndarray | None = None
    class_names: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()

    def __post_init__(self) -> None:
        if self.values.dtype.kind not in "biuf":
            raise Refusal("Its values are not plain numbers. If they are complex, save their magnitude.")

    @property
    def missing(self) -> Mask:
        """Where a value is not a measurement, in the shape of `values`."""
        missing = ~np.isfinite(self.values)
        if self.no_data is not None:
            # A header spells the lowest float32 in fewer digits than it has.
            extreme = self.no_data < -1e30 and self.values.dtype.kind == "f"
            missing |= self.values < -1e30 if extreme else self.values == self.no_data
        if self.hidden is not None:
            missing[self.hidden] = True
        return missing


class Outline(NamedTuple):
    """What a header tells, with no pixel read."""

    pixels: int
    bands: int
    on_a_map: bool = False


def check_size(height: int, width: int, bands: int) -> None:
    """Readers call this with what a header claims, before they read any pixel."""
    if min(height, width, bands) < 1:
        raise Refusal("It holds no pixel.")
    check_totals(height * width, bands, f"It has {height:,} × {width:,} pixels and {bands:,} band{'s' * (bands > 1)}")


def check_totals(pixels: int, bands: int, finding: str) -> None:
    for count, limit, noun, cure in (
        (pixels, MAX_PIXELS, "pixels", "Crop it or shrink it"),
        (bands, MAX_BANDS, "bands", "Bin or drop some bands"),
        (pixels * bands, MAX_VALUES, "pixels × bands", "Crop it, or bin its bands"),
    ):
        if count > limit:
            raise Refusal(
                f"{finding}, and the limit is {limit:,} {noun}. {cure}. "
                "What you label in one part can label the others, as new batches."
            )
