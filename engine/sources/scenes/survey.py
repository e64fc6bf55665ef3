"""One pass over a large scene, which keeps what is needed to describe any pixel and to show the whole."""

import math
from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.progress import Meter
from ...base.threads import in_parallel
from ...prepare.edge_filter import edge_preserving
from ...prepare.steps.surroundings import FILTERS, band_groups, ranges_of
from ...prepare.texture import NAMES, WIDTHS, at_pixels, between_cells, cell_means, energies, texture_of
from .formats.raster import Raster, Window

# The thinned picture has at most this share of the pixels, and this many values.
_OVERVIEW_STRIDE, _OVERVIEW_VALUES = 2, 40_000_000
_CELLS_TO_MEASURE = 100_000
# Memory limit: the bands that one thread smooths at once.
_BANDS_AT_ONCE = 3


@dataclass(frozen=True, eq=False)
class Survey:
    """`cells` is cells down × cells across × features: the surroundings, and then the texture, of squares of `cell`
    pixels a side. They are stored in 16 bits, as shares of their `span` above their `low`.

    `overview` is lines × columns × bands, of every `stride`-th pixel.
    """

    cell: int
    cells: np.ndarray = field(repr=False)
    low: Floats
    span: Floats
    overview: Floats = field(repr=False)
    stride: int

    def context_of(self, lines: Ints, columns: Ints) -> Floats:
        """Pixels × features."""
        return self.low + self.span * at_pixels(self.cells, self.cell, lines, columns)

    def projected(self, lines: Ints, columns: Ints, axes: Floats) -> Floats:
        """`context_of` each of `columns` on each of `lines`, times `axes`. Cells are fewer, so they are multiplied."""
        axes, offset = self.span[:, None] * axes, self.low @ axes
        if len(lines) > 1 and lines[1] - lines[0] >= self.cell:
            # No two of these pixels share a cell, so there is nothing to interpolate.
            cells = self.cells[np.ix_(lines // self.cell, columns // self.cell)].astype(np.float32)
            return (cells.reshape(-1, len(axes)) @ axes + offset).reshape(*cells.shape[:2], -1)
        above, below, down = between_cells(lines, self.cell, self.cells.shape[0])
        left, right, across = between_cells(columns, self.cell, self.cells.shape[1])
        cells = self.cells[above[0] : below[-1] + 1, left[0] : right[-1] + 1].astype(np.float32)
        cells = (cells.reshape(-1, len(axes)) @ axes + offset).reshape(*cells.shape[:2], -1)
        cells = _mixed(cells, np.array([left, right]) - left[0], across[:, None], axis=1)
        return _mixed(cells, np.array([above, below]) - above[0], down[:, None, None], axis=0)


def surveyed(
    raster: Raster, cell: int, lines: Ints, columns: Ints, share: float, meter: Meter
) -> tuple[Survey, Floats]:
    """Also gives the values of these pixels, whose `lines` are in order. The scene has that `share` of the dataset."""
    height, width, bands = raster.shape
    stride = max(_OVERVIEW_STRIDE, math.ceil(math.sqrt(height * width * max(bands, 10) / share / _OVERVIEW_VALUES)))
    groups, shape = band_groups(bands), (-(-height // cell), -(-width // cell))
    means, energy = (np.empty((count, *shape), np.float32) for count in (len(groups), len(NAMES) // len(WIDTHS)))
    overview = np.empty((-(-height // stride), -(-width // stride), bands), dtype=np.float32)
    X = np.empty((len(lines), bands), dtype=np.float32)

    def take(window: Window) -> None:
        values, (down, across) = raster.read(window), window
        rows = np.arange(*np.searchsorted(lines, (down.start, down.stop)))
        rows = rows[(columns[rows] >= across.start) & (columns[rows] < across.stop)]
        X[rows] = values[:, lines[rows] - down.start, columns[rows] - across.start].T
        thinned = values[:, -down.start % stride :: stride, -across.start % stride :: stride]
        overview[_within(window, stride)] = np.moveaxis(thinned, 0, 2)
        of_bands = cell_means(values, cell)
        means[:, *_within(window, cell)] = [_mean(of_bands[group]) for group in groups]
        energy[:, *_within(window, cell)] = energies(_mean(values), cell)

    meter.part(0, 0.8).in_parallel(take, raster.windows())
    cells, low, span = _features(means, energy, cell, meter.part(0.8, 1))
    return Survey(cell, cells, low, span, overview, stride), X


def _features(means: Floats, energy: Floats, cell: int, meter: Meter) -> tuple[np.ndarray, Floats, Floats]:
    count, filled = len(means), np.asarray(~np.isnan(means).all(axis=0))
    some = means[:, filled][:, :: 1 + filled.sum() // _CELLS_TO_MEASURE] if filled.any() else np.zeros((count, 1))
    usual = np.array([np.nanmedian(band) if np.isfinite(band).any() else 0 for band in some], dtype=np.float32)
    low, span = ranges_of(np.where(np.isnan(some.T), usual, some.T))
    cells = np.empty((*filled.shape, len(FILTERS) * count + len(NAMES)), dtype=np.float16)
    # Cells with no data take the nearest with some, so that interpolation at a border stays within the data.
    nearest: tuple[Ints, ...] | tuple[slice, ...] = (slice(None),)
    if filled.any() and not filled.all():
        from scipy.ndimage import distance_transform_edt

        nearest = tuple(distance_transform_edt(~filled, return_distances=False, return_indices=True))

    def smooth(bands: Ints) -> None:
        image = np.moveaxis(means[bands], 0, 2)
        image = (np.where(np.isnan(image), usual[bands], image) - low[bands]) / span[bands]
        image = np.ascontiguousarray(image.clip(-1e4, 1e4), dtype=np.float32)
        for place, (reach, contrast) in enumerate(FILTERS):
            meter.check()
            first = place * count + bands[0]
            cells[..., first : first + len(bands)] = edge_preserving(image, filled, reach / cell, contrast)[nearest]

    in_parallel(smooth, np.array_split(np.arange(count), -(-count // _BANDS_AT_ONCE)))
    meter.at(0.7)
    texture = np.stack(in_parallel(lambda one: texture_of(one, cell).astype(np.float16), list(energy)), axis=1)
    cells[..., -len(NAMES) :] = np.moveaxis(texture.reshape(-1, *filled.shape), 0, 2)
    low, span = (np.r_[np.tile(ends, len(FILTERS)), [rest] * len(NAMES)] for ends, rest in ((low, 0), (span, 1)))
    return cells, low.astype(np.float32), span.astype(np.float32)


def _mean(values: Floats) -> Floats:
    """Over the first axis, leaving NaN aside."""
    if len(values) == 1:
        return values[0]
    mean = values.mean(axis=0)
    if (gaps := np.isnan(mean)).any():
        some = values[:, gaps]
        with np.errstate(invalid="ignore"):
            mean[gaps] = np.nansum(some, axis=0) / (~np.isnan(some)).sum(axis=0)
    return mean


def _within(window: Window, factor: int) -> Window:
    down, across = (slice(-(-side.start // factor), -(-side.stop // factor)) for side in window)
    return down, across


def _mixed(values: Floats, ends: Ints, share: Floats, axis: int) -> Floats:
    mixed, other = values.take(ends[0], axis), values.take(ends[1], axis)
    other -= mixed
    other *= share
    mixed += other
    return mixed
