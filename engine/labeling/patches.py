"""Rows to look at together, where they are too many to review one by one: regions of pixels, and clusters of events."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Floats, Ints, Mask
from ..data.layout import PixelGrid

# Pixels that share an edge or a corner are connected.
TOUCHING = np.ones((3, 3), dtype=bool)
# Distances are measured to at most this many rows, which keeps a list of clusters instant.
MOST_SEARCHED = 20_000


def largest_regions(grid: PixelGrid, rows: Ints, classes: Ints, most: int) -> list[Ints]:
    """The connected regions of `rows` that have one class, largest first. Each keeps the order of `rows`."""
    regions = np.zeros(len(rows), dtype=np.intp)
    for code in np.unique(classes[rows]):
        own = classes[rows] == code
        regions[own] = regions.max() + _connected(grid, rows[own])
    return largest_groups(rows, regions, most)


def _connected(grid: PixelGrid, rows: Ints) -> Ints:
    """Each row's region, from 1. The rows of a sample are connected where their squares are."""
    from scipy import ndimage

    lines, columns = (axis[rows] // grid.step for axis in grid.pixels)
    places = lines - lines.min(), columns - columns.min()
    canvas = np.zeros((places[0].max() + 1, places[1].max() + 1), dtype=bool)
    canvas[places] = True
    return ndimage.label(canvas, TOUCHING)[0][places]


def largest_groups(rows: Ints, keys: Ints, most: int) -> list[Ints]:
    """`rows` split by their `keys`, the largest group first."""
    values, sizes = np.unique(keys, return_counts=True)
    return [rows[keys == key] for key in values[np.argsort(-sizes, kind="stable")[:most]]]


def region_around(grid: PixelGrid, seed: int, allowed: Mask, radius: int) -> Ints:
    """`seed`, and then the `allowed` pixels that are connected to it within `radius`."""
    near = allowed.copy()
    near[seed] = False
    for axis in grid.pixels:
        near &= np.abs(axis - axis[seed]) <= radius
    rows = np.append(seed, np.flatnonzero(near))
    regions = _connected(grid, rows)
    return rows[regions == regions[0]]


def place_in_words(grid: PixelGrid, rows: Ints) -> str:
    down, across = (
        int(3 * (axis[rows].mean() + 0.5) / size) for axis, size in zip(grid.pixels, grid.shape, strict=True)
    )
    return f"{('top', '', 'bottom')[down]} {('left', '', 'right')[across]}".strip() or "center"


def cores_around(points: Floats, seeds: Ints, among: Ints, size: int) -> Iterator[Ints]:
    """Each of the `seeds`, with the rows of `among` that are nearest to it: at most `size` in all, and none twice."""
    among = np.setdiff1d(among[:: max(1, len(among) // MOST_SEARCHED)], seeds)
    candidates, free = points[among], np.ones(len(among), dtype=bool)
    for seed in seeds:
        order = np.argsort(_squared_distances(candidates, points[seed]))
        nearest = order[free[order]][: size - 1]
        yield np.append(seed, among[nearest])
        free[nearest] = False


def clusters_apart(points: Floats, rows: Ints, labeled: Ints, most: int) -> list[Ints]:
    """Groups of `rows` that lie nearer to their first than that one does to any `labeled` row, largest first."""
    known = points[labeled[:: max(1, len(labeled) // MOST_SEARCHED)]]
    clusters: list[Ints] = []
    # Several times as many are tried, since the most unfamiliar rows are often lone outliers.
    while len(rows) and len(clusters) < 5 * most:
        center = points[rows[0]]
        inside = _squared_distances(points[rows], center) <= _squared_distances(known, center).min(initial=np.inf)
        clusters.append(rows[inside])
        rows = rows[~inside]
    return sorted(clusters, key=len, reverse=True)[:most]


def _squared_distances(points: Floats, center: Floats) -> Floats:
    offsets = points - center
    return np.einsum("ij,ij->i", offsets, offsets)
