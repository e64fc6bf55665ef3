"""Everything that a project holds. It is frozen, so a worker can save it while the user edits on."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..budget import Budget
from ..edits import Edit, Labeling
from ..result import Request, Result
from ..settings import Settings

if TYPE_CHECKING:
    from ..tables.dataset import Dataset

EXTENSION = ".fewlabel"


@dataclass(frozen=True, eq=False)
class Project:
    """`shown` is the number of the run in view, among `history`."""

    dataset: "Dataset"
    settings: Settings = field(default_factory=Settings)
    trial: Budget | None = None
    edits: tuple[Edit, ...] = ()
    history: tuple[Result, ...] = ()
    shown: int | None = None

    @property
    def result(self) -> Result | None:
        return next((result for result in self.history if result.number == self.shown), None)

    def labeling(self) -> Labeling:
        labeling = Labeling(self.dataset.classes, self.dataset.given, self.edits, self.dataset.row_name)
        for result in self.history:
            labeling.reserve(result.request.classes)
        return labeling

    def request(self, labeling: Labeling, curves: bool = False) -> Request:
        features = tuple(self.dataset.feature_names)
        return Request(self.settings, tuple(labeling.names), labeling.codes, features, self.trial, curves)
