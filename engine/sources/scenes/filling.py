"""Give every pixel of the scenes its label, for a map or for a table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...base.arrays import UNLABELED
from ...base.limits import MAX_ROWS
from ...base.problems import Notice, Refusal
from ...base.progress import Meter
from ...checking.check import Check
from ...data.dataset import Dataset
from ...labeling.status import LabelSource, RowStatus
from ..export_request import ExportRequest
from .canvas import PixelRows, scene_dataset
from .dataset import SceneDataset
from .formats.raster import MAX_HELD_VALUES, Window
from .mapping import OwnLabels, PixelModel
from .pixels import Pixels

# In a canvas of labels, a pixel has 2 + its class, or one of these.
NO_DATA, NO_LABEL = 0, 1
LEAST_AGREEMENT = 0.95


def labeled_canvas(
    dataset: SceneDataset, request: ExportRequest, places: Sequence[int], meter: Meter
) -> tuple[np.ndarray, list[Notice]]:
    """With the frames at `places` filled in. It takes one byte a pixel, where the classes allow."""
    record, status = dataset.record, request.status
    canvas = np.full(record.grid.shape, NO_DATA, dtype=np.min_scalar_type(len(status.classes) + 1))
    rows = np.arange(dataset.n_rows) if request.rows is None else request.rows
    is_extended = record.grid.step > 1 and request.rows is None
    model = PixelModel.of_run(dataset, status) if is_extended else None
    own = OwnLabels.of(dataset, status, request.labeling)
    for place, pixels in enumerate(record.pixels):
        if record.frames[place].step == 1 or place not in places:
            continue
        part = meter.part(place / len(record.pixels), (place + 1) / len(record.pixels))
        pixels.survey(part.part(0, 0.3))
        _fill(
            canvas[record.frames[place].window], place, pixels, model, own if is_extended else None, part.part(0.3, 1)
        )
    # A frame that has a row for each pixel keeps the rows' own labels.
    is_whole = np.array([frame.step == 1 and place in places for place, frame in enumerate(record.frames)])[
        PixelRows.of(dataset).frame
    ]
    canvas[record.grid.pixels[0][is_whole], record.grid.pixels[1][is_whole]] = NO_LABEL
    rows = rows[is_whole[rows]] if request.rows is None else rows
    canvas[record.grid.pixels[0][rows], record.grid.pixels[1][rows]] = status.label[rows] + 2
    if model is None or model.agreement is None:
        return canvas, []
    text = (
        "The run labeled a sample of the pixels, and the map extends that to all. On sampled pixels that were kept "
        f"aside, the two agree for {model.agreement:.1%}."
    )
    return canvas, [Notice("map-agreement", text, warning=model.agreement < LEAST_AGREEMENT)]


def with_every_pixel(dataset: SceneDataset, request: ExportRequest) -> tuple[Dataset, ExportRequest]:
    """A table has a row for each pixel, though the dataset has only a sample."""
    record, status = dataset.record, request.status
    if not record.is_sampled or request.rows is not None:
        return dataset, request
    pixels = sum(frame.height * frame.width for frame in record.frames)
    if pixels > MAX_ROWS or pixels * dataset.X.shape[1] > MAX_HELD_VALUES:
        raise Refusal(f"A table of all {pixels:,} pixels would be too large. Export a map, such as map.tif.")
    if request.probabilities:
        raise Refusal("A scene this large has probabilities only for the sample in its table. Export without them.")
    canvas, masks, parts = labeled_canvas(dataset, request, range(len(record.frames)), Meter())[0], [], []
    sure = PixelModel(dataset, status.label, status.own, status.confidence) if status.inferred.any() else None
    for place, (frame, one) in enumerate(zip(record.frames, record.pixels, strict=True)):
        lines, columns = np.arange(frame.height), np.arange(frame.width)
        values, own = (
            one.values_on(lines, columns),
            OwnLabels.of(dataset, status, request.labeling).on(place, lines, columns) != UNLABELED,
        )
        confidence = sure.predict(one.survey(), values, lines, columns)[1] if sure else np.full(frame.shape, np.nan)
        masks.append(filled := canvas[frame.window] != NO_DATA)
        parts.append([found[filled] for found in (values, canvas[frame.window], own, confidence)])
    X, label, own, confidence = map(np.concatenate, zip(*parts, strict=True))
    label, whole = label.astype(np.int32) - 2, [replace(frame, step=1) for frame in record.frames]
    source = np.select([own, label == UNLABELED], [LabelSource.GIVEN, LabelSource.NONE], LabelSource.PREDICTED)
    nothing, confidence = np.zeros(len(X), dtype=np.int8), np.where(own, np.nan, confidence)
    status = RowStatus(
        status.classes,
        label,
        source,
        confidence,
        nothing,
        nothing,
        nothing + UNLABELED,
        Check(np.where(own, label, UNLABELED)),
    )
    facts = {name: getattr(dataset, name) for name in ("name", "path", "classes")}
    return scene_dataset(whole, PixelRows.of_masks(masks, X), record.bands, **facts), ExportRequest(
        status, verbatim=request.verbatim, summary=request.summary
    )


def _fill(
    canvas: np.ndarray, place: int, pixels: Pixels, model: PixelModel | None, own: OwnLabels | None, meter: Meter
) -> None:
    windows = pixels.raster.windows()
    # One window would leave a core idle.
    if len(windows) == 1 and len(canvas) > 1:
        windows = [(slice(*ends), windows[0][1]) for ends in pairwise((0, len(canvas) // 2, len(canvas)))]

    def fill(window: Window) -> None:
        values = np.moveaxis(pixels.raster.read(window), 0, 2)
        lines, columns = (np.arange(side.start, side.stop) for side in window)
        labels = own.on(place, lines, columns) if own else np.full(values.shape[:2], UNLABELED)
        if model:
            labels = np.where(labels == UNLABELED, model.predict(pixels.survey(), values, lines, columns)[0], labels)
        canvas[window] = np.where(np.isnan(values).all(axis=2), NO_DATA, labels + 2)

    meter.in_parallel(fill, windows)
