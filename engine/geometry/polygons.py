"""Which points lie within an outline. Light to import."""

import numpy as np

from ..base.arrays import Floats, Ints


def rows_inside(points: Floats, corners: Floats) -> Ints:
    """The points within a polygon, by counting the edges that a ray from each crosses."""
    (left, bottom), (right, top), (x, y) = corners.min(axis=0), corners.max(axis=0), points.T
    rows = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
    # In the order of their heights, the points that an edge can cross are one slice.
    rows = rows[np.argsort(y[rows])]
    x, y, inside = x[rows], y[rows].astype(np.float64), np.zeros(len(rows), dtype=bool)
    for (x1, y1), (x2, y2) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        if y1 != y2:
            beside = slice(*np.searchsorted(y, sorted((y1, y2))))
            inside[beside] ^= x[beside] < x1 + (y[beside] - y1) * ((x2 - x1) / (y2 - y1))
    return np.sort(rows[inside])
