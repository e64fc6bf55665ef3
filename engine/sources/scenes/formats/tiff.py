"""TIFF, with its bands as samples or as pages: GeoTIFF, ImageJ and OME among them."""

import logging
import math
from pathlib import Path

import numpy as np
import tifffile

from ....base.problems import Notice, Refusal
from ..georeference import from_tags
from .raster import RGB, Outline, Raster, check_size

GDAL_NO_DATA = 42113
ALPHA = (tifffile.EXTRASAMPLE.ASSOCALPHA, tifffile.EXTRASAMPLE.UNASSALPHA)

# It would print what is reported here in plain words.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)


def outline(path: Path) -> Outline:
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        pixels = page.imagelength * page.imagewidth
        return Outline(pixels, file.series[0].size // pixels, page.is_geotiff)


def read(path: Path, transposed: bool | None = None, colors: bool = True) -> Raster:
    """Without `colors`, a file with a palette gives its numbers."""
    with tifffile.TiffFile(path) as file:
        first = file.series[0]
        # Pages that were written one at a time each count as a series.
        parts = [series for series in file.series if (series.shape, series.dtype) == (first.shape, first.dtype)]
        axes, notices = _axes(first.axes, first.shape, transposed)
        grid = (axes.index("Y"), axes.index("X"))
        height, width = (first.shape[axis] for axis in grid)
        check_size(height, width, len(parts) * math.prod(first.shape) // max(1, height * width))
        _check_whole(parts, file.filehandle.size)
        layers = [np.moveaxis(part.asarray(maxworkers=1), grid, (0, 1)).reshape(height, width, -1) for part in parts]
        values = layers[0] if len(layers) == 1 else np.concatenate(layers, axis=2)

        page, hidden = first.keyframe, None
        in_color = page.photometric in (tifffile.PHOTOMETRIC.RGB, tifffile.PHOTOMETRIC.YCBCR)
        # Four bands with no name for the fourth are saved as if it were transparency, which is mostly all or nothing.
        if page.extrasamples and page.extrasamples[-1] in ALPHA and _is_opacity(values[..., -1]):
            values, hidden = values[..., :-1], values[..., -1] == 0
        palette = page.colormap if page.photometric == tifffile.PHOTOMETRIC.PALETTE else None
        if colors and palette is not None and values.shape[2] == 1:
            values, in_color = (palette.T >> 8).astype(np.uint8)[values[..., 0].astype(np.intp)], True
        no_data = page.tags.valueof(GDAL_NO_DATA)
        return Raster(
            values,
            band_names=RGB if in_color and values.shape[2] == 3 else (),
            shown=(0, 1, 2) if in_color else (),
            no_data=None if no_data is None else float(no_data.replace(",", ".")),
            hidden=hidden,
            georeference=from_tags(page.tags.valueof),
            notices=notices,
        )


def _axes(axes: str, shape: tuple[int, ...], transposed: bool | None) -> tuple[str, tuple[Notice, ...]]:
    """A cube saved from an array does not say whether its bands come first or last."""
    if axes != "QYX":
        return axes, ()
    first, middle, last = shape
    if transposed is None:
        transposed = first != last and (first == middle or (middle != last and last < first))
    text = (
        f"The file does not say which axis holds the bands. Took the {'last' if transposed else 'first'} "
        f"of {first:,} × {middle:,} × {last:,}."
    )
    return "YXQ" if transposed else axes, (Notice("band-axis", text),)


def _check_whole(parts: list[tifffile.TiffPageSeries], size: int) -> None:
    """tifffile fills what is missing with zeros."""
    for page in (page for part in parts for page in part.pages):
        if page is None or max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))) > size:
            raise Refusal("It is cut short, or some of its bands are in other files. Copy it again, or save it whole.")


def _is_opacity(band: np.ndarray) -> bool:
    opaque = np.iinfo(band.dtype).max if band.dtype.kind == "u" else 1
    return bool(((band == 0) | (band == opaque)).mean() > 0.5 and (band == opaque).any())
