"""What a run leaves behind, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from .. import __version__
from ..base.arrays import Floats, Ints, Mask, no_rows
from ..data.dataset import Grouping
from ..methods.contract import StopReason
from ..model.drift.record import BatchDrift
from ..model.training import Training
from ..prepare.recipe import Recipe
from ..settings import Settings
from ..validation.assessment import Estimate, Interval, OutOfFold, Suspects, Unit
from ..validation.budget import Budget


@dataclass(frozen=True, eq=False)
class RunRequest:
    """What a run is asked to do. `known` holds the user's labels, of which a `trial` hides all but a few."""

    settings: Settings
    classes: tuple[str, ...]
    known: Ints
    features: tuple[str, ...] = ()
    trial: Budget | None = None
    curves: bool = True
    grouping: Grouping = field(default_factory=Grouping)
    origins: Ints | None = None

    @cached_property
    def training(self) -> Training:
        return Training(self.classes, self.known, self.grouping, self.origins)


class Basis(StrEnum):
    """What a run's accuracy was measured against."""

    TOO_FEW = "too-few"
    ONE_GROUP = "one-group"
    TRUE_CLASSES = "true-classes"
    HIDDEN_LABELS = "hidden-labels"


@dataclass(frozen=True)
class MeasuredOn:
    """The `rows` came in so many `units`, each hidden whole."""

    basis: Basis = Basis.TOO_FEW
    rows: int = 0
    unit: Unit = Unit.ROW
    units: int = 0


@dataclass(frozen=True, eq=False)
class Round:
    """Round 0 adds nothing, and its vote is the supervised baseline. `accuracy` is empty where it was not measured."""

    number: int
    rows: Ints
    labels: Ints
    relabeled: Ints
    rejected: Ints
    accuracy: Mapping[str, Interval]
    weights: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Predictions:
    """The label of every row, and how far to trust it. Only a run that finished has these.

    `probabilities` is rows × the request's classes, calibrated; `out_of_fold` has the same for the given rows, each
    predicted without its label. Runs from format 1 have neither. `unseen` are the rows that look like a class
    that nobody labeled. `dissent` is, per row, the class that a replicate would get alone, if not its specimen's.
    `set_aside` marks the rows that are "none of these", if there are any; `labels` has their nearest class. `drift`
    has an entry for each batch but the one with the most labels.
    """

    labels: Ints
    confidence: Floats
    votes: Mapping[str, Ints]
    cut_edge: Floats | None
    unfamiliarity: Floats
    suspects: Suspects
    estimate: Estimate | None
    next_rows: Ints
    stop_reason: StopReason
    probabilities: Floats | None = None
    out_of_fold: OutOfFold | None = None
    unseen: Ints = field(default_factory=no_rows)
    dissent: Ints | None = None
    set_aside: Mask | None = None
    drift: tuple[BatchDrift, ...] = ()


@dataclass(frozen=True, eq=False)
class RunResult:
    """A run so far. `given` holds the labels that it learned from; without `predictions` it is partial."""

    request: RunRequest
    given: Ints
    recipe: Recipe
    measured_on: MeasuredOn
    rounds: tuple[Round, ...] = ()
    predictions: Predictions | None = None
    number: int = 1
    time: str = ""
    version: str = __version__
    # The keys of the rows that it was made on, if the data has since gained or lost any.
    keys: Ints | None = None

    @property
    def labels(self) -> Ints:
        if self.predictions:
            return self.predictions.labels
        labels = self.given.copy()
        for one in self.rounds:
            labels[one.rows] = one.labels
        return labels
