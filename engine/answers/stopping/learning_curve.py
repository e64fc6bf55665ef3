"""Accuracy against the number of labels, and what more labels would likely gain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import UNLABELED, Ints, Mask
from ...base.problems import Cancel, Refusal
from ...data.dataset import Grouping
from ...labeling.trust import figure_of
from ...model.dataset_model import fit_model
from ...model.training import Training
from ...prepare.prepared import Prepared, prepare
from ...project.project import Project
from ...validation.assessment import Interval, Unit
from ...validation.folds import deal
from ...validation.intervals import share_interval
from ..listing import Listing, frame_of, in_percent, percent_range
from ..units import hidden_units

MORE = 20
# Each point learns from one of this many parts of the labels and is scored on the others, for up to three parts.
PARTS = (8, 4, 2)
REPEATS = 3
# The fits see a sample, so that they take the same few seconds on any table.
MOST_LEARNED, MOST_SCORED, MOST_UNLABELED = 600, 600, 400
# Errors fall about as labels ** -DECAY. These are the mean and spread of that on the tables in docs/measurements.md.
DECAY, DECAY_SPREAD = 0.3, 0.2
# Below this gain, in accuracy, more labels are hardly worth the time.
WORTHWHILE = 0.01
Z = 1.96


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """`accuracy` on hidden labels after learning from each of `labels`; the last is the run itself.

    `gain` is what MORE further labels, picked like those so far, would likely add. `unit` is what a label is on.
    Only a result that was `checked` can be called finished.
    """

    labels: tuple[int, ...]
    accuracy: tuple[Interval, ...]
    gain: Interval
    unit: str
    checked: bool = False

    @property
    def ahead(self) -> int:
        return self.labels[-1] + MORE

    @property
    def finding(self) -> str:
        low, value, high = (100 * part for part in self.gain)
        more = f"{MORE} more {self.unit}s"
        if self.gain.value < WORTHWHILE and not self.checked:
            return f"{more} like yours would likely gain little. Whether the result is good enough takes a check."
        if value < 0.1:
            return f"{more} would likely gain less than 0.1 points: you can stop."
        if self.gain.value < WORTHWHILE:
            advice = "You can stop, or check the unsure rows"
        elif self.accuracy[-1].value == 1:
            advice = "No hidden label was missed, but they are too few to be sure"
        else:
            advice = "More labels look worthwhile"
        return f"{more} would likely gain about {value:.1f} points ({low:.1f}–{high:.1f}). {advice}."

    @property
    def caption(self) -> str:
        return (
            "The method is run again on parts of your labels, and scored on the rest of them. "
            "The dashed part is a forecast."
        )

    def listing(self) -> Listing:
        low, value, high = np.array(self.accuracy).T
        frame = frame_of((f"{self.unit}s", self.labels), ("accuracy", value), ("low", low), ("high", high))

        def line(row: int) -> Sequence[str]:
            return f"{self.labels[row]:,}", in_percent(value[row]), percent_range(low[row], high[row])

        return Listing(frame, (f"{self.unit.capitalize()}s", "Right", "95% interval"), line, 0)


def learning_curve(project: Project, prepared: Prepared | None, cancel: Cancel) -> LearningCurve:
    """For the run in view. Accepted predictions are neither learned from nor scored on."""
    result, dataset = project.result, project.dataset
    if result is None or result.predictions is None:
        raise Refusal("After a run, this shows how accuracy grows with the number of labels.")
    request, hidden = result.request, result.predictions.out_of_fold
    if request.features != dataset.feature_names or result.predictions.probabilities is None:
        raise Refusal("This run is from other columns or an earlier version. Run again to see the curve.")
    given = np.where(result.given == UNLABELED, UNLABELED, request.training.own)
    if prepared is None or prepared.recipe != result.recipe:
        prepared = prepare(dataset.measurements, request.settings, result.recipe, cancel)
    units, kind = hidden_units(prepared, given, request.grouping, cancel)
    parts = list(_parts(given, units, request.settings.seed))
    if hidden is None or not parts:
        spread = "" if units is None else ", in different strokes" if kind is Unit.STROKE else ", apart from each other"
        codes, counts = np.unique(given[given != UNLABELED], return_counts=True)
        rarest = f" of “{request.classes[codes[counts.argmin()]]}”" if len(set(counts)) > 1 else ""
        raise Refusal(
            f"A curve takes about four labels of each class{spread}, and more beside a class with thousands. "
            f"Label more rows{rarest}, and run again."
        )

    things, unit = (units, "stroke") if kind is Unit.STROKE else (request.grouping.specimens, "labeled specimen")
    if things is None:
        things, unit = np.arange(len(given)), "label"
    labeled = np.flatnonzero(given != UNLABELED)
    rng = np.random.default_rng(request.settings.seed)
    unlabeled = rng.permutation(np.flatnonzero(given == UNLABELED))[:MOST_UNLABELED]
    # As many independent checks as there are units, however often each is scored.
    checks = min(MOST_SCORED, len(labeled) if units is None else len(np.unique(units[labeled])))
    labels, accuracy = [], []
    for teachers in parts:
        right = []
        for learned in teachers:
            scored = rng.permutation(np.setdiff1d(labeled, learned))[:MOST_SCORED]
            rows = np.concatenate([scored, learned, unlabeled])
            known = np.where(np.isin(rows, learned), given[rows], UNLABELED)
            training = Training(request.classes, known, _grouping_of(request.grouping, rows))
            sample = replace(
                prepared, measurements=prepared.measurements.of_rows(rows), geometry=prepared.geometry.take(rows)
            )
            hits = fit_model(sample, training, request.settings, cancel).labels[: len(scored)] == given[scored]
            right.append(_share_of_things(hits, things[scored]))
        labels.append(round(np.mean([len(np.unique(things[learned])) for learned in teachers])))
        accuracy.append(share_interval(float(np.mean(right)) * checks, checks))
    labels.append(len(np.unique(things[labeled])))
    accuracy.append(share_interval(np.mean(hidden.probabilities.argmax(axis=1) == hidden.actual) * checks, checks))
    gain = forecast(labels, [point.value for point in accuracy], checks)
    return LearningCurve(tuple(labels), tuple(accuracy), gain, unit, figure_of(result, project.status()).checked)


def forecast(labels: Sequence[int], accuracy: Sequence[float], checks: int) -> Interval:
    """The gain from MORE labels by an inverse power law, as in Figueroa et al. (2012).

    A few noisy points say little about its exponent, which is therefore weighed against the usual one.
    """
    errors = ((1 - np.array(accuracy)) * checks + 0.5) / (checks + 1)
    x, y, weights = np.log(labels), np.log(errors), checks * errors / (1 - errors)
    x_mean, y_mean = np.average(x, weights=weights), np.average(y, weights=weights)
    precision = weights @ (x - x_mean) ** 2 + DECAY_SPREAD**-2
    decay = (DECAY * DECAY_SPREAD**-2 - weights @ ((x - x_mean) * (y - y_mean))) / precision
    error = np.sqrt(errors[-1] * np.exp(y_mean - decay * (x[-1] - x_mean)))
    sides = np.array([-Z, 0, Z])
    decays = np.maximum(decay + sides / np.sqrt(precision), 0)
    # The error that is left is itself uncertain, by about half of what one point's is.
    error = np.minimum(error * np.exp(sides / 2 / np.sqrt(weights[-1])), 1)
    return Interval(*(error * (1 - (1 + MORE / labels[-1]) ** -decays)).tolist())


def _parts(given: Ints, units: Ints | None, seed: int) -> Iterator[Sequence[Ints]]:
    """For each point, sets of rows to learn from. A set holds whole units, and nearly every class."""
    labeled = np.flatnonzero(given != UNLABELED)
    shuffled, n_classes = np.random.default_rng(seed).permutation(labeled), len(np.unique(given[labeled]))
    for count in PARTS:
        fold = deal(given, count * (len(labeled) // (2 * MOST_LEARNED) + 1), shuffled, units)
        sets = [np.flatnonzero(fold == number) for number in range(min(REPEATS, fold.max() + 1))]
        sets = [rows for rows in sets if len(np.unique(given[rows])) >= max(2, 0.8 * n_classes)]
        if sets := [rows for rows in sets if len(rows) < len(labeled)]:
            yield sets


def _share_of_things(right: Mask, things: Ints) -> float:
    """A specimen or a stroke counts once, however many rows it has."""
    _, place, sizes = np.unique(things, return_inverse=True, return_counts=True)
    return float(np.average(right, weights=1 / sizes[place]))


def _grouping_of(grouping: Grouping, rows: Ints) -> Grouping:
    codes = (grouping.specimens, grouping.groups)
    return Grouping(*(None if one is None else np.unique(one[rows], return_inverse=True)[1] for one in codes))
