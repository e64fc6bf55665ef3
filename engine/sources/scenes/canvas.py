"""Lay scenes out on one canvas, and make the dataset of their pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from ...base.arrays import UNLABELED, Floats, Ints, Mask
from ...base.limits import MAX_ROWS
from ...base.problems import Refusal
from ...base.progress import Meter
from ...data.blocks import Bands
from ...data.dataset import Column, Dataset, Grouping, Nouns
from ...data.keys import joined_keys, keys_of
from ...data.layout import PixelGrid
from ...import_options import Role
from ...prepare.texture import NAMES
from ..tables.array_table import ArrayTable, TextColumn
from .areas import pixel_areas
from .dataset import Frame, SceneDataset, SceneRecord, canvas_shape
from .formats.raster import MAX_PIXELS, Raster
from .pixels import Pixels, plan_for

# Pixels between two scenes: more than any neighborhood spans.
GAP = 16
# Batches are surveyed one at a time, and their map takes a byte a pixel.
MOST_IN_PROJECT = 4 * MAX_PIXELS


@dataclass(frozen=True, eq=False)
class PixelRows:
    """Each row's frame, its line and column there, and its bands. A sample's also have `weights` and a `context`."""

    frame: Ints
    lines: Ints
    columns: Ints
    X: Floats
    weights: Floats | None = None
    context: Floats | None = None

    @classmethod
    def of(cls, dataset: SceneDataset) -> "PixelRows":
        grid, frames = dataset.record.grid, dataset.record.frames
        frame = np.zeros(dataset.n_rows, np.int32) if dataset.grouping.groups is None else dataset.grouping.groups
        tops, lefts = np.array([(one.top, one.left) for one in frames]).T
        context = (
            None if grid.surroundings is None or grid.texture is None else np.hstack([grid.surroundings, grid.texture])
        )
        return cls(frame, grid.pixels[0] - tops[frame], grid.pixels[1] - lefts[frame], dataset.X, grid.weights, context)

    @classmethod
    def of_masks(cls, filled: Sequence[Mask], X: Floats) -> "PixelRows":
        """`filled` marks each frame's pixels that have data, and `X` has their values, line by line."""
        frame = np.repeat(np.arange(len(filled), dtype=np.int32), [mask.sum() for mask in filled])
        lines, columns = np.concatenate([np.nonzero(mask) for mask in filled], axis=1, dtype=np.int32)
        return cls(frame, lines, columns, X)

    @classmethod
    def sampled(cls, frame: int, pixels: Pixels, lines: Ints, columns: Ints, X: Floats, weight: float) -> "PixelRows":
        """Those of these pixels that have data."""
        filled = ~np.isnan(X).all(axis=1)
        lines, columns, size = lines[filled], columns[filled], int(filled.sum())
        context = pixels.survey().context_of(lines, columns)
        return cls(np.full(size, frame, np.int32), lines, columns, X[filled], np.full(size, float(weight)), context)

    @classmethod
    def joined(cls, parts: Sequence["PixelRows"]) -> "PixelRows":
        fields: Any = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*(None if arrays[0] is None else np.concatenate(arrays) for arrays in fields))  # type: ignore[arg-type]


def scene_dataset(
    frames: Sequence[Frame],
    rows: PixelRows,
    bands: Bands,
    numbers: tuple[int, ...] = (),
    inputs: tuple[str, ...] = (),
    pixels: Sequence[Pixels] = (),
    painted: Sequence[np.ndarray | None] = (),
    **facts: Any,
) -> SceneDataset:
    """`frames` are `placed`. `facts` are the other fields of the dataset. It has no labels unless they give some."""
    y, x, X = rows.lines.astype(np.int32), rows.columns.astype(np.int32), rows.X
    places = np.array([(frame.top, frame.left) for frame in frames], dtype=np.int32)[rows.frame] + np.column_stack(
        [y, x]
    )
    grid = PixelGrid(canvas_shape(frames), (places[:, 0], places[:, 1]), areas=_areas(frames, rows))
    if rows.context is not None:
        surroundings, texture = np.split(rows.context, [-len(NAMES)], axis=1)
        step = max(frame.step for frame in frames)
        grid = replace(grid, step=step, weights=rows.weights, surroundings=surroundings, texture=texture)
        facts = {"row_keys": _keys(frames, pixels, rows), **facts}
    several = len(frames) > 1
    roles = (Role.GROUP if several else Role.IGNORED, Role.POSITION, Role.POSITION, *[Role.NUMBER] * len(bands.names))
    table = ArrayTable(
        ("file", "x", "y", *bands.names), (TextColumn([frame.name for frame in frames], rows.frame), x, y, *X.T)
    )
    return Dataset(
        X=X,
        feature_names=bands.names,
        feature_columns=tuple(range(3, len(table.names))),
        table=table,
        columns=tuple(map(Column, table.names, roles)),
        blocks=(bands,),
        layout=grid,
        nouns=Nouns("pixel", "pixels", "bands")
        if grid.step == 1
        else Nouns("sampled pixel", "sampled pixels", "bands"),
        name_parts=(("", 0),) * several + (("x ", 1), ("y ", 2)),
        positions=places.astype(np.float32),
        grouping=Grouping(groups=rows.frame if several else None),
        record=SceneRecord(tuple(frames), bands, grid, numbers, inputs, tuple(pixels), tuple(painted)),
        **{"given": np.full(len(X), UNLABELED), "classes": (), **facts},
    )


def with_pixels(dataset: SceneDataset, place: int, lines: Ints, columns: Ints) -> SceneDataset:
    """With an unlabeled row at the end for each of these pixels of a frame that has data and is no row yet."""
    record = dataset.record
    frame, pixels = record.frames[place], record.pixels[place]
    new = record.grid.rows_at(lines + frame.top, columns + frame.left) < 0
    lines, columns = lines[new], columns[new]
    added = PixelRows.sampled(place, pixels, lines, columns, pixels.values_at(lines, columns), weight=0)
    if not (extra := len(added.X)):
        return dataset
    old = PixelRows.of(dataset)
    grown = scene_dataset(
        record.frames,
        PixelRows.joined([old, added]),
        *(record.bands, record.numbers, record.inputs, record.pixels, record.painted),
        given=np.append(dataset.given, [UNLABELED] * extra),
        row_keys=joined_keys([dataset.keys, _keys(record.frames, record.pixels, added)]),
        **{name: getattr(dataset, name) for name in ("name", "path", "classes", "options", "notices")},
    )
    if (batches := dataset.grouping.batches) is None:
        return grown
    batches = np.append(batches, [batches[np.argmax(old.frame == place)]] * extra).astype(np.int32)
    return replace(grown, grouping=replace(grown.grouping, batches=batches))


def filled_masks(dataset: SceneDataset) -> list[Mask]:
    return [dataset.record.grid.row_at[frame.window] >= 0 for frame in dataset.record.frames]


def joined(dataset: SceneDataset, batch: SceneDataset, meter: Meter) -> SceneDataset:
    """The batch goes beside or below, so that every stroke keeps its place on the canvas."""
    (height, width), first = dataset.record.grid.shape, dataset.record.frames
    top, left = (height + GAP, 0) if width > height else (0, width + GAP)
    frames = list(first)
    for one in batch.record.frames:
        # Counts are by file, so this month's s.tif must not pass for last month's.
        names = (f"{one.name} [{number}]" if number > 1 else one.name for number in count(1))
        name = next(name for name in names if all(name != other.name for other in frames))
        frames.append(replace(one, name=name, top=one.top + top, left=one.left + left))
    total = sum(frame.height * frame.width for frame in frames)
    if total > MOST_IN_PROJECT or dataset.n_rows + batch.n_rows > MAX_ROWS:
        raise Refusal(f"Together the scenes have {total:,} pixels, which is too many for one project. Add fewer.")
    both = (dataset, batch)
    if any(one.record.is_sampled for one in both):
        both = (_surveyed(dataset, total, meter), _surveyed(batch, total, meter))
    old, new = map(PixelRows.of, both)
    return scene_dataset(
        frames,
        PixelRows.joined([old, replace(new, frame=new.frame + len(first))]),
        dataset.record.bands,
        given=np.concatenate([dataset.given, np.where(batch.given < len(dataset.classes), batch.given, UNLABELED)]),
        numbers=batch.record.numbers[: len(dataset.classes)],
        inputs=(*dataset.record.inputs, *batch.record.inputs),
        pixels=[pixels for one in both for pixels in one.record.pixels],
        painted=[painted for one in both for painted in one.record.painted or [None] * len(one.record.pixels)],
        **{name: getattr(dataset, name) for name in ("name", "path", "classes", "options")},
    )


def placed(frames: Sequence[Frame]) -> tuple[Frame, ...]:
    """In lines, like words on a roughly square page."""
    page = math.sqrt(sum((frame.height + GAP) * (frame.width + GAP) for frame in frames))
    found: list[Frame] = []
    top = left = bottom = 0
    for frame in frames:
        if left >= page:
            top, left = bottom + GAP, 0
        found.append(replace(frame, top=top, left=left))
        left, bottom = left + frame.width + GAP, max(bottom, top + frame.height)
    return tuple(found)


def _surveyed(dataset: SceneDataset, total: int, meter: Meter) -> SceneDataset:
    """The same rows, described as those of a large scene are."""
    record = dataset.record
    if record.is_sampled:
        return dataset
    rows, parts, all_pixels = PixelRows.of(dataset), [], []
    for place, frame in enumerate(record.frames):
        own = rows.frame == place
        values = np.full((*frame.shape, rows.X.shape[1]), np.nan, dtype=np.float32)
        values[rows.lines[own], rows.columns[own]] = rows.X[own]
        all_pixels.append(pixels := Pixels(replace(plan_for(total), step=1), Raster.of(values)))
        pixels.survey(meter)
        parts.append(PixelRows.sampled(place, pixels, rows.lines[own], rows.columns[own], rows.X[own], weight=1))
    return scene_dataset(record.frames, PixelRows.joined(parts), record.bands, pixels=all_pixels, name="", path=None)


def _areas(frames: Sequence[Frame], rows: PixelRows) -> Floats | None:
    if not all(frame.georeference for frame in frames):
        return None
    areas = np.empty(len(rows.X))
    for place, frame in enumerate(frames):
        own = rows.frame == place
        if (found := pixel_areas(frame.georeference, frame.shape, rows.lines[own], rows.columns[own])) is None:
            return None
        areas[own] = found
    return areas if rows.weights is None else areas * rows.weights


def _keys(frames: Sequence[Frame], pixels: Sequence[Pixels], rows: PixelRows) -> Ints:
    firsts = np.concatenate([keys_of(np.zeros(1, dtype=np.intp), one.origin.digest) for one in pixels])
    widths = np.array([frame.width for frame in frames], dtype=np.int64)
    return joined_keys([firsts[rows.frame] + rows.lines * widths[rows.frame] + rows.columns])
