"""Any number of events as one picture, in which each small square shows how many it holds."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from scipy.ndimage import gaussian_filter

from ....engine.base.arrays import Floats, Ints

# The smoothing of the counts, as a share of the picture's width.
SMOOTHING = 0.012
# The opacity of a lone event, and what is left of it outside a gate.
FAINTEST, OUTSIDE_GATE = 0.4, 0.25


@dataclass(frozen=True, eq=False)
class Density:
    """`rows` are the events in view and `squares` where each falls. `level` is 0 to 1, or NaN where none do."""

    rows: Ints
    squares: Ints
    level: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats, rows: Ints, view: list[list[float]], shape: tuple[int, int]) -> "Density":
        across, up = (
            (places[rows] - low) * (size / (high - low))
            for places, (low, high), size in zip((x, y), view, shape, strict=True)
        )
        inside = (across >= 0) & (across < shape[0]) & (up >= 0) & (up < shape[1])
        squares = across[inside].astype(np.int32) * shape[1] + up[inside].astype(np.int32)
        counts = np.bincount(squares, minlength=shape[0] * shape[1]).reshape(shape)
        smooth = gaussian_filter(counts.astype(float), SMOOTHING * shape[0])
        level = np.sqrt(smooth / np.quantile(smooth[counts > 0], 0.995)) if len(squares) else smooth
        return cls(rows[inside], squares, np.where(counts > 0, np.minimum(level, 1), np.nan))

    def in_pseudocolor(self) -> np.ndarray:
        colors = pg.colormap.get("turbo").map(0.08 + 0.85 * np.nan_to_num(self.level), "byte")
        colors[np.isnan(self.level)] = 0
        return colors

    def by_class(self, labels: Ints, colors: np.ndarray) -> np.ndarray:
        """Each square has the color of one of its events, so that classes that overlap both show.

        The last of `colors` is for no label.
        """
        shown = np.zeros(self.level.size, dtype=np.intp)
        shown[self.squares] = labels[self.rows]
        level = np.nan_to_num(self.level)[..., None]
        opacity = 255 * (FAINTEST + (1 - FAINTEST) * level) * ~np.isnan(self.level)[..., None]
        return np.concatenate([colors[shown.reshape(self.level.shape)], opacity], axis=2).astype(np.uint8)

    def faded(self, picture: np.ndarray, selected: np.ndarray) -> np.ndarray:
        """Where no event is `selected`."""
        kept = np.zeros(self.level.size, dtype=bool)
        kept[self.squares[selected[self.rows]]] = True
        picture[..., 3] = picture[..., 3] * np.where(kept, 1, OUTSIDE_GATE).reshape(self.level.shape)
        return picture
