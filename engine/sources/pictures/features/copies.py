"""Find pictures that are copies of one another, even if resized or compressed again.

A fingerprint is a perceptual hash, the signs of a picture's coarser cosine coefficients, then its color and contrast.
Two look-alikes, such as two beads, differ in the finer of these signs; two copies do not.
"""

import numpy as np
from PIL import Image
from scipy.fft import dctn
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ....base.arrays import Ints
from ..album import Album

_SIDE, _FREQUENCIES = 64, 16
_HASH_BYTES = _FREQUENCIES**2 // 8
FINGERPRINT_BYTES = _HASH_BYTES + 4
MOST_BITS_APART, MOST_LEVELS_APART = 26, 4
# More different files than this with one fingerprint are plain pictures of one kind, such as empty wells.
MOST_NEAR_COPIES = 12
# Coefficients below this, in gray levels, are rounding. A picture with few above it cannot be told by its signs.
_FAINT, _FEWEST_CLEAR = 1.0, 0.6


def fingerprint(square: np.ndarray) -> np.ndarray:
    """Of side × side × 3 bytes. It is all zeros for a picture too plain to recognize."""
    small = np.asarray(Image.fromarray(square).resize((_SIDE, _SIDE), Image.Resampling.BOX), dtype=np.float32)
    gray = small.mean(axis=2)
    coefficients = dctn(gray, norm="ortho")[:_FREQUENCIES, :_FREQUENCIES]
    if (np.abs(coefficients) > _FAINT).mean() < _FEWEST_CLEAR:
        return np.zeros(FINGERPRINT_BYTES, dtype=np.uint8)
    look = np.rint([*small.mean(axis=(0, 1)), gray.std()]).astype(np.uint8)
    return np.concatenate([np.packbits(coefficients > 0), look])


def copy_codes(album: Album) -> Ints:
    """A code per row, which copies share."""
    names = [digest or str(row) for row, digest in enumerate(album.digests)]
    _, first, exact = np.unique(names, return_index=True, return_inverse=True)
    near = components(len(first), *_near_pairs(album.fingerprints[first]))
    near = np.where(np.bincount(near)[near] > MOST_NEAR_COPIES, len(near) + np.arange(len(near)), near)
    return np.unique(near[exact], return_inverse=True)[1]


def components(count: int, one: Ints, other: Ints) -> Ints:
    """A code for each of `count` things, shared by those that the pairs link."""
    return connected_components(coo_array((np.ones(len(one)), (one, other)), (count, count)), directed=False)[1]


def _near_pairs(fingerprints: np.ndarray) -> tuple[Ints, Ints]:
    """Close hashes nearly always agree in some three bytes running, so sorting by those brings them side by side."""
    rows = np.flatnonzero(fingerprints.any(axis=1))
    hashes, looks = fingerprints[:, :_HASH_BYTES], fingerprints[:, _HASH_BYTES:].astype(int)
    pairs = []
    for start in range(_HASH_BYTES - 2):
        order = rows[np.lexsort(hashes[rows, start : start + 3].T)]
        one, other = np.concatenate([order[:-1], order[:-2]]), np.concatenate([order[1:], order[2:]])
        close = np.bitwise_count(hashes[one] ^ hashes[other]).sum(axis=1) <= MOST_BITS_APART
        one, other = one[close], other[close]
        alike = np.abs(looks[one] - looks[other]).max(axis=1, initial=0) <= MOST_LEVELS_APART
        pairs.append([one[alike], other[alike]])
    one, other = np.concatenate(pairs, axis=1)
    return one, other
