"""The label of any pixel of a large scene: the user's own, or that of a compact model which learns the rows' labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.arrays import UNLABELED, Floats, Ints
from ...base.threads import one_blas_thread
from ...labeling.brush import Stroke
from ...labeling.edits import Labeling
from ...labeling.status import Flag, RowStatus
from ...learners.network import Network
from .dataset import SceneDataset
from .survey import Survey

# Time limits: the components that the network sees, the rows that they are found on, and the pixels taken at once.
COMPONENTS, COMPONENT_ROWS, PIXELS_AT_ONCE = 40, 10_000, 16_384
# Faint components are raised towards the others, but for this share of the mean variance.
SHRINKAGE, QUICK_SHRINKAGE = 0.03, 1
# Each class, and the user's own labels together, make at least these shares of what it learns from.
LEAST_CLASS_SHARE, LEAST_OWN_SHARE = 0.02, 0.1
# Every so many rows are kept from it, to measure how often it agrees with the run.
HELD_OUT = 10
QUICK_STEPS, STEPS_PER_CLASS, MOST_STEPS = 150, 300, 3_000
# On Pavia, Indian Pines and made-up textures, a wider network agreed no better with the run, and was slower.
FEWEST_UNITS, UNITS_PER_CLASS = 32, 3


class PixelModel:
    """From a pixel's bands, surroundings and texture to the `labels` of the dataset's rows.

    With `confidence`, its largest probability follows that. A `quick` one takes a tenth of a second. `agreement` is the
    share of the rows kept from it that it labels as `labels` do, leaving out the user's `own`.
    """

    @one_blas_thread()
    def __init__(
        self,
        dataset: SceneDataset,
        labels: Ints,
        own: np.ndarray,
        confidence: Floats | None = None,
        quick: bool = False,
    ) -> None:
        grid, rng = dataset.record.grid, np.random.default_rng(0)
        assert grid.surroundings is not None and grid.texture is not None and grid.weights is not None
        some = rng.permutation(np.flatnonzero(grid.weights))[: COMPONENT_ROWS // (5 if quick else 1)]
        self._usual = np.nan_to_num(np.ma.median(np.ma.masked_invalid(dataset.X[some]), axis=0).filled(0))
        context = grid.surroundings, grid.texture

        def features(rows: Ints) -> Floats:
            return np.hstack([self._filled(dataset.X[rows]), *(part[rows] for part in context)])

        self._axes = _whitening(features(some), QUICK_SHRINKAGE if quick else SHRINKAGE)
        labeled = np.flatnonzero(labels != UNLABELED)
        held_out = labeled[~own[labeled]][HELD_OUT - 1 :: HELD_OUT]
        taught = np.setdiff1d(labeled, held_out)
        self.codes = np.unique(labels[taught])
        groups = [(taught[labels[taught] == code], LEAST_CLASS_SHARE) for code in self.codes]
        repeats = [
            np.resize(group, max(0, int(share * len(taught)) - len(group)))
            for group, share in [*groups, (taught[own[taught]], LEAST_OWN_SHARE)]
            if len(group)
        ]
        taught = np.concatenate([taught, *repeats])
        sure = np.ones((len(taught), 1)) if confidence is None else np.nan_to_num(confidence[taught, None], nan=1)
        targets = np.where(labels[taught, None] == self.codes, sure, (1 - sure) / max(1, len(self.codes) - 1))
        steps = QUICK_STEPS if quick else min(MOST_STEPS, STEPS_PER_CLASS * len(self.codes))
        units = max(FEWEST_UNITS, UNITS_PER_CLASS * len(self.codes))
        self._network = Network(features(taught) @ self._axes, targets, steps=steps, units=units)
        found = self.codes[self._network.predict_proba(features(held_out) @ self._axes).argmax(axis=1)]
        self.agreement = float((found == labels[held_out]).mean()) if len(held_out) else None

    @classmethod
    def of_run(cls, dataset: SceneDataset, status: RowStatus) -> "PixelModel | None":
        return cls(dataset, trusted_labels(status), status.own) if status.inferred.any() else None

    def predict(self, survey: Survey, values: Floats, lines: Ints, columns: Ints) -> tuple[Ints, Floats]:
        """The class and its probability for `values`, which are bands at each of `columns` on each of `lines`."""
        labels, confidence = np.empty(values.shape[:2], np.int16), np.empty(values.shape[:2], np.float32)
        bands, height = values.shape[2], max(survey.cell, PIXELS_AT_ONCE // len(columns))
        for top in range(0, len(lines), height):
            part = slice(top, top + height)
            points = survey.projected(lines[part], columns, self._axes[bands:]).reshape(-1, self._axes.shape[1])
            # With one band, `@` would not call BLAS.
            points += np.dot(self._filled(values[part].reshape(-1, bands)), self._axes[:bands])
            proba = self._network.predict_proba(points)
            best = proba.argmax(axis=1)
            labels[part].flat[:], confidence[part].flat[:] = self.codes[best], proba[np.arange(len(best)), best]
        return labels, confidence

    def _filled(self, X: Floats) -> Floats:
        return np.where(np.isnan(X), self._usual, X)


@dataclass(frozen=True, eq=False)
class OwnLabels:
    """The user's labels at full resolution: a file's, then the strokes in order, and last those of single rows."""

    dataset: SceneDataset
    file_codes: Ints
    strokes: Sequence[tuple[Stroke, int]]
    rows: Ints
    row_codes: Ints

    @classmethod
    def of(cls, dataset: SceneDataset, status: RowStatus, labeling: Labeling | None) -> "OwnLabels":
        strokes = labeling.facts(Stroke) if labeling else []
        codes = labeling.current(np.array([one.code for one in strokes], dtype=int)).tolist() if labeling else []
        in_file, rows = codes_of_classes(dataset, labeling), np.flatnonzero(status.own)
        in_file = np.r_[UNLABELED, labeling.current(in_file) if labeling else in_file].astype(np.int16)
        return cls(
            dataset,
            in_file,
            [(one.fact, code) for one, code in zip(strokes, codes, strict=True)],
            rows,
            status.label[rows],
        )

    def on(self, place: int, lines: Ints, columns: Ints) -> Ints:
        """At each of `columns` on each of `lines` of a frame."""
        record = self.dataset.record
        labels: Ints = np.full((len(lines), len(columns)), UNLABELED, dtype=np.int16)
        if record.painted and (painted := record.painted[place]) is not None:
            labels = self.file_codes.take(painted[lines][:, columns], mode="clip")
        for stroke, code in self.strokes:
            if stroke.scene == record.pixels[place].origin.digest:
                stroke.draw(labels, lines, columns, code)
        lines, columns = lines + record.frames[place].top, columns + record.frames[place].left
        ys, xs = (axis[self.rows] for axis in record.grid.pixels)
        inside = np.isin(ys, lines) & np.isin(xs, columns)
        labels[np.searchsorted(lines, ys[inside]), np.searchsorted(columns, xs[inside])] = self.row_codes[inside]
        return labels


def trusted_labels(status: RowStatus) -> Ints:
    """Without those that the run doubts, which a model of the pixels would otherwise spread."""
    return np.where(status.flag == Flag.SUSPECT, UNLABELED, status.label)


def codes_of_classes(dataset: SceneDataset, labeling: Labeling | None) -> Ints:
    """The project's code for each of the dataset's classes."""
    codes = np.arange(len(dataset.classes))
    return labeling.of_file(codes) if labeling else codes


def _whitening(features: Floats, shrinkage: float) -> Floats:
    """Features × components."""
    spread = features.std(axis=0, dtype=np.float64)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-6 * np.abs(features).max(axis=0))
    variances, axes = np.linalg.eigh(np.cov((features * scale).T, bias=True))
    variances, axes = variances[::-1][:COMPONENTS].clip(0), axes[:, ::-1][:, :COMPONENTS]
    return (scale[:, None] * axes / np.sqrt(variances + shrinkage * (variances.mean() or 1))).astype(np.float32)
