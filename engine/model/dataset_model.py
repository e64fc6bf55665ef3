"""The one way to fit: the window, the command line and the estimator all come through here.

Drift between batches is corrected, a sample is drawn, and the rows that are unlike every class are set aside.
The method is fitted to the sample, and its answers are extended to every row.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..base.arrays import UNLABELED, Ints, Mask, no_rows, present_codes
from ..base.classes import none_code
from ..base.problems import Cancel, Refusal
from ..data.blocks import Markers
from ..data.dataset import Grouping, Measurements
from ..methods.auto.screening import FLAG_ABOVE, judge_by_predictions
from ..methods.contract import Task
from ..prepare.prepared import Prepared
from ..settings import Settings
from ..validation.assessment import Estimate, OutOfFold, Suspects
from ..validation.specimens import majority, once_each, pooled, spread
from ..validation.strokes import strokes_in
from .compact import extend
from .copies import NO_COPY, copies_in
from .drift.confidence import lower_confidence
from .drift.correction import correct_drift, with_label_counts
from .fitted import FittedModel, Fitting, RowPredictions
from .memory import check_job
from .next_rows import next_rows
from .replicates import dissent
from .sampling import MOST_LABELS, FitSample, draw_sample
from .set_aside import SetAside
from .training import LabelOrigin, Training


class DatasetFitting:
    """A fit under way. `fitting` numbers the rows as `sample` lists them, and `to_label` marks its open ones.

    `known` has the caller's labels, passed on to their replicates.
    """

    def __init__(
        self, prepared: Prepared, training: Training, settings: Settings, cancel: Cancel | None = None
    ) -> None:
        self.prepared, self.training = prepared, training
        self.known = spread(training.given, training.grouping.specimens)
        n_labels = min(MOST_LABELS, int((self.known != UNLABELED).sum()))
        n_rows, n_columns = prepared.geometry.points.shape
        check_job(n_rows, n_columns, _count_classes(training), settings, n_labels)
        cancel = cancel or Cancel()
        corrected = correct_drift(prepared.geometry, training, prepared.recipe.scale != "none", cancel)
        self.geometry, self.drift = corrected.geometry, with_label_counts(corrected, training)
        strokes = strokes_in(prepared.measurements, training.own)
        sample = draw_sample(self.geometry, training, settings, strokes)
        self.set_aside = self._find_set_aside(sample, settings, cancel)
        self.aside_in_sample = self.set_aside.among(sample.geometry) & (self.known[sample.rows] == UNLABELED)
        self.sample = replace(sample, excluded=sample.excluded | self.aside_in_sample)
        self.fitting = Fitting(self.sample, settings, cancel)
        self.to_label = (self.known[self.sample.rows] == UNLABELED) & ~self.sample.excluded

    def _find_set_aside(self, sample: FitSample, settings: Settings, cancel: Cancel) -> SetAside:
        """Only the labels of the other classes count, so that giving "none of these" cannot take a row back in."""
        training, none = sample.training, none_code(self.training.classes)
        taught, known = (
            np.where(codes == none, UNLABELED, codes) for codes in (training.own, self.training.own[sample.rows])
        )
        grouping = training.grouping if sample.strokes is None else Grouping(specimens=sample.strokes)
        task = Task(sample.geometry, taught, len(training.classes), settings, cancel, grouping, None, sample.excluded)
        asked = (taught != UNLABELED) & training.of_origin(LabelOrigin.ASKED)
        gates = self.prepared.measurements.block(Markers) is not None
        return SetAside(task, majority(known, training.grouping.specimens), asked, gates)

    def finish(self) -> "DatasetModel":
        """Run the remaining rounds unobserved."""
        return DatasetModel(self, self.fitting.finish())


class DatasetModel:
    """A finished fit, in the caller's row numbers and class codes. Each part is computed on first use."""

    def __init__(self, fitting: DatasetFitting, fitted: FittedModel) -> None:
        self.prepared, self.sample, self.fitted = fitting.prepared, fitting.sample, fitted
        self._fitting, self._known = fitting, fitting.known
        self.drift, self._batches = fitting.drift, fitting.training.grouping.batches
        self._whole = len(self.sample.rows) == self.sample.n_rows and not self.sample.spare.any()

    @cached_property
    def labels(self) -> Ints:
        return self.fitted.labels if self._whole else self.answers.labels

    @cached_property
    def answers(self) -> RowPredictions:
        """A row is certain of a label that the user gave it or its specimen."""
        answers = self.fitted.answers if self._whole else self._with_known_labels()
        if self._batches is not None and any(one.drifted for one in self.drift):
            answers = replace(answers, proba=answers.proba.copy())
            open_rows = np.flatnonzero(~self._certain)
            lower_confidence(answers.proba, open_rows, self._batches, self.drift, self.out_of_fold)
        return answers

    def _with_known_labels(self) -> RowPredictions:
        answers, specimens = self._extended, self._fitting.training.grouping.specimens
        if specimens is not None:
            proba = pooled(answers.proba, specimens)
            labels = np.where(self._known == UNLABELED, proba.argmax(axis=1), self._known)
            alone = np.where(self._known == UNLABELED, dissent(answers.proba, labels), answers.dissent)
            answers = RowPredictions(labels, proba, answers.unfamiliarity, alone)
        # The suspects are judged by what the model makes of these rows, which is about to be overwritten.
        _ = self._spare_suspects
        np.copyto(answers.labels, self._known, casting="unsafe", where=self._known != UNLABELED)
        rows = np.flatnonzero(self._certain)
        answers.proba[rows] = 0
        answers.proba[rows, answers.labels[rows]] = 1
        return answers

    @cached_property
    def set_aside(self) -> Mask:
        """The rows without a label that are clearly unlike every class. `labels` still has the nearest class."""
        fitting, specimens = self._fitting, self._fitting.training.grouping.specimens
        found = self.sample.spread(fitting.aside_in_sample, False)
        if len(self.sample.rows) < self.sample.n_rows:
            found = fitting.set_aside.among(fitting.geometry, self.answers.unfamiliarity)
            found[self.sample.rows] = fitting.aside_in_sample
        if specimens is not None:
            found = pooled(found.astype(float), specimens) > 0.5
        return found & (self._known == UNLABELED)

    def unfamiliar(self, batch: Measurements) -> Mask:
        """For any rows: whether each is unlike anything labeled, or would be set aside."""
        found = (self.predict(batch).unfamiliarity > 1) | self._fitting.set_aside.among(self.prepared.apply(batch))
        copies = self._copies(batch, None)
        seen = copies != NO_COPY
        found[seen] = ((self.answers.unfamiliarity > 1) | self.set_aside)[copies[seen]]
        return found

    def _copies(self, batch: Measurements, specimens: Ints | None) -> Ints:
        return copies_in(self.prepared.measurements, self._known != UNLABELED, batch, specimens, self.labels)

    def predict(self, batch: Measurements, specimens: Ints | None = None) -> RowPredictions:
        """For any rows. A fitted row gets the answer that it got then, which drew on its place among the rest."""
        answers = self.fitted.predict(self.prepared.apply(batch), specimens)
        copies = self._copies(batch, specimens)
        if len(seen := np.flatnonzero(copies != NO_COPY)):
            answers.put(seen, self.answers.of_rows(copies[seen]))
        return answers

    @cached_property
    def estimate(self) -> Estimate | None:
        return self.sample.renumbered(self.fitted.estimate)

    @cached_property
    def out_of_fold(self) -> OutOfFold | None:
        return self.sample.renumbered(self.fitted.out_of_fold)

    @cached_property
    def suspects(self) -> Suspects:
        found, sample = self.fitted.suspects, self.sample
        score, suggestion = sample.spread(found.score, np.nan), sample.spread(found.suggestion, UNLABELED)
        flagged = sample.spread(found.flagged, False)
        if sample.spare.any():
            score[sample.spare], suggestion[sample.spare] = self._spare_suspects
            flagged[sample.spare] = score[sample.spare] > FLAG_ABOVE
        # "None of these" may look like anything.
        none = self._known == none_code(self._fitting.training.classes)
        return Suspects(np.where(none, 0, score), suggestion, flagged & ~none)

    @cached_property
    def unseen(self) -> Ints:
        """The rows that look like a class of their own, the most typical first."""
        return self._open(self.fitted.unseen)

    def suggest(self, count: int) -> Ints:
        """The unlabeled rows most worth labeling next, best first, and one of each specimen.

        While a drifted batch lacks labels of its own, those rows come first. The latest such batch is taken first.
        """
        wanting = next((one for one in reversed(self.drift) if one.unverified), None)
        first = no_rows()
        if wanting and self._batches is not None:
            elsewhere = (self._batches[self.sample.rows] != wanting.batch) | ~self._fitting.to_label
            task = replace(self.fitted.task, excluded=elsewhere)
            ranked = np.concatenate([next_rows(task, self.fitted.fit.proba, count), task.unlabeled])
            first = once_each(pd.unique(ranked), task.grouping.specimens)[: min(count, wanting.labels_wanted)]
        rest = self.fitted.suggest(count) if len(first) < count else no_rows()
        return self._open(pd.unique(np.concatenate([first, rest])))[:count]

    @cached_property
    def _certain(self) -> Mask:
        """The rows whose label a person gave. One that was accepted in bulk is still a prediction."""
        training = self._fitting.training
        return spread(training.own, training.grouping.specimens) != UNLABELED

    def _open(self, places: Ints) -> Ints:
        return self.sample.rows[places[self._fitting.to_label[places]]]

    @cached_property
    def _extended(self) -> RowPredictions:
        return extend(self.fitted, self._fitting.geometry, self.sample.rows)

    @cached_property
    def _spare_suspects(self) -> tuple[np.ndarray, Ints]:
        spare, present = self.sample.spare, self.fitted.codes[: self.fitted.task.n_classes]
        labels = self._fitting.fitting.task_codes(self._known[spare])
        score, other = judge_by_predictions(labels, self._extended.proba[spare][:, present])
        return score, present[other]


def fit_model(prepared: Prepared, training: Training, settings: Settings, cancel: Cancel | None = None) -> DatasetModel:
    return DatasetFitting(prepared, training, settings, cancel).finish()


def _count_classes(training: Training) -> int:
    """Those with a label, which must be two or more."""
    present = present_codes(training.given)
    if not len(present):
        raise Refusal("No row has a label yet. Give at least one row of each class its label, then run again.")
    if len(present) == 1:
        raise Refusal(
            f"Only one class, “{training.classes[present[0]]}”, has labels. "
            "Label at least one row of a second class, then run again."
        )
    return len(present)
