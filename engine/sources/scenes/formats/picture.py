"""An ordinary picture, such as a PNG or a JPEG."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from ....base.problems import Refusal
from .raster import MAX_PIXELS, RGB, Outline, Raster, check_size


def outline(path: Path) -> Outline:
    with _open(path) as file:
        return Outline(file.height * file.width, len(file.getbands()))


def read(path: Path, colors: bool = True) -> Raster:
    """Upright, as a viewer shows it. Without `colors`, a picture with a palette gives its numbers."""
    with _open(path) as file:
        check_size(file.height, file.width, len(file.getbands()))
        picture = ImageOps.exif_transpose(file)
    # Converting would clip 16-bit and floating-point grays.
    if len(picture.getbands()) == 1 and (picture.mode != "P" or not colors):
        return Raster(np.asarray(picture)[..., None])
    values = np.asarray(picture.convert("RGBA"))
    hidden, gray = values[..., 3] == 0, (values[..., :2] == values[..., 1:3]).all()
    return (
        Raster(values[..., :1], hidden=hidden) if gray else Raster(values[..., :3], RGB, shown=(0, 1, 2), hidden=hidden)
    )


def _open(path: Path) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            return Image.open(path)
    except Image.DecompressionBombError as error:
        raise Refusal(f"It has far more pixels than the limit of {MAX_PIXELS:,}. Crop it or shrink it.") from error
