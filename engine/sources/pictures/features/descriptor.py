"""Color, texture and shape in under two hundred numbers, for a computer without the picture model.

Texture is uniform local binary patterns (Ojala et al. 2002), and shape is histograms of oriented gradients (Dalal and
Triggs 2005), with profiles from the center outward for objects that may lie any way round.
"""

import numpy as np
from PIL import Image

from ....base.arrays import Floats

SIDE = 64
RINGS, CELLS, DIRECTIONS = 5, 3, 6
_PERCENTILES = (1, 5, 25, 50, 75, 95, 99)
# Brightness, red against green, and yellow against blue.
_OPPONENTS = np.array([[1 / 3, 1, 0.5], [1 / 3, -1, 0.5], [1 / 3, 0, -1]], dtype=np.float32)
_AROUND = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
# A difference of one gray level in 255 is noise.
_NOISE = 1.0
_Y, _X = np.mgrid[:SIDE, :SIDE]
_RING = (
    np.minimum(np.hypot(_Y - (SIDE - 1) / 2, _X - (SIDE - 1) / 2) * 2 * RINGS // SIDE, RINGS - 1).astype(int).ravel()
)
_CELL = (_Y * CELLS // SIDE * CELLS + _X * CELLS // SIDE).ravel()


def describe(square: np.ndarray) -> Floats:
    """`square` is side × side × 3 bytes."""
    pyramid = _pyramid(square)
    grays = [planes[0] for planes in pyramid[:3]]
    layout = [_oriented_gradients(grays[0]), np.bincount(_CELL, grays[0].ravel()) / np.bincount(_CELL)]
    return np.concatenate([_colors(pyramid), *map(_binary_patterns, grays), *map(_directedness, grays), *layout])


def describe_colors(square: np.ndarray) -> Floats:
    """Color, brightness and contrast alone. The model was trained to ignore them, but in a lab they count."""
    return _colors(_pyramid(square))


def _pyramid(square: np.ndarray) -> list[Floats]:
    """The three opponent planes at four sizes."""
    small = Image.fromarray(square).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
    pyramid = [np.moveaxis(np.asarray(small, dtype=np.float32) @ _OPPONENTS, 2, 0)]
    for _ in range(3):
        pyramid.append(_halved(pyramid[-1]))
    return pyramid


def _colors(pyramid: list[Floats]) -> Floats:
    levels = np.percentile(pyramid[0].reshape(3, -1), _PERCENTILES, axis=1).ravel()
    return np.concatenate([levels, *map(_ring_profile, pyramid[0]), *map(_contrast, pyramid)])


def _halved(planes: Floats) -> Floats:
    return (planes[:, ::2, ::2] + planes[:, 1::2, ::2] + planes[:, ::2, 1::2] + planes[:, 1::2, 1::2]) / 4


def _ring_profile(plane: Floats) -> Floats:
    values, counts = plane.ravel(), np.bincount(_RING)
    means = np.bincount(_RING, values) / counts
    return np.concatenate([means, np.log1p(np.sqrt(np.bincount(_RING, (values - means[_RING]) ** 2) / counts))])


def _contrast(planes: Floats) -> Floats:
    slopes = np.hypot(*np.gradient(planes, axis=(1, 2))).reshape(len(planes), -1)
    return np.log1p(np.percentile(slopes, (25, 60, 95), axis=1)).ravel()


def _binary_patterns(gray: Floats) -> Floats:
    """The share of pixels with 0 to 8 brighter neighbors side by side, and last with any other pattern."""
    inner = len(gray) - 2
    brighter = np.array([gray[y : y + inner, x : x + inner] > gray[1:-1, 1:-1] + _NOISE for y, x in _AROUND])
    changes = (brighter != np.roll(brighter, 1, axis=0)).sum(axis=0)
    return np.sqrt(np.bincount(np.where(changes <= 2, brighter.sum(axis=0), 9).ravel(), minlength=10) / inner**2)


def _directedness(gray: Floats) -> Floats:
    """How far the edges run one way, or at right angles, whichever way the picture is turned."""
    down, across = np.gradient(gray)
    energy, angle = down**2 + across**2, np.arctan2(down, across)
    return np.array([abs((energy * np.exp(1j * order * angle)).mean()) / (energy.mean() + _NOISE) for order in (2, 4)])


def _oriented_gradients(gray: Floats) -> Floats:
    down, across = np.gradient(gray)
    direction = np.rint(np.arctan2(down, across) * DIRECTIONS / np.pi).astype(int).ravel() % DIRECTIONS
    sums = np.bincount(_CELL * DIRECTIONS + direction, np.hypot(down, across).ravel(), CELLS**2 * DIRECTIONS)
    sums = sums.reshape(-1, DIRECTIONS)
    return np.sqrt(sums / (sums.sum(axis=1, keepdims=True) + _NOISE)).ravel()
