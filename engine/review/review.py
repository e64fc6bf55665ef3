"""Everything that is said about a finished fit. Each part is computed when first asked for."""

from collections.abc import Callable
from functools import cached_property

from ..arrays import Floats, Ints
from ..methods.auto import find_suspects
from ..methods.contract import Fit, HeldOut, Task
from ..trust import Estimate, Suspects
from .asking import next_rows
from .calibration import Calibration
from .estimate import estimate_accuracy
from .familiarity import Familiarity


class Review:
    """`held_out` gives the method's out-of-sample predictions for the given rows. It may be slow."""

    def __init__(self, task: Task, fit: Fit, held_out: Callable[[], HeldOut | None]) -> None:
        self._task, self._fit, self._get_held_out = task, fit, held_out

    @cached_property
    def proba(self) -> Floats:
        """Rows × classes, calibrated, and still largest at `fit.labels`."""
        proba = self._calibration.apply(self._fit.proba, self.unfamiliarity)
        proba[self._task.labeled] = self._fit.proba[self._task.labeled]
        return proba

    def calibrate(self, proba: Floats, points: Floats | None = None) -> Floats:
        """Correct the fit's probabilities for new rows. With their scaled `points`, unfamiliar rows lose confidence."""
        return self._calibration.apply(proba, None if points is None else self.unfamiliarity_of(points))

    @cached_property
    def estimate(self) -> Estimate | None:
        """None if the labels are too few."""
        task, fit = self._task, self._fit
        return estimate_accuracy(task, fit, self._held_out, self._calibration, self.suspects, self._familiarity)

    @cached_property
    def suspects(self) -> Suspects:
        return find_suspects(self._task, self._fit)

    @cached_property
    def unfamiliarity(self) -> Floats:
        """Per row: above 1 is unlike anything labeled."""
        return self.unfamiliarity_of(self._task.geometry.points)

    def unfamiliarity_of(self, points: Floats) -> Floats:
        """The same for new rows, already scaled."""
        return self._familiarity.strangeness(points)

    def suggest(self, count: int) -> Ints:
        """The unlabeled rows most worth labeling next, best first."""
        return next_rows(self._task, self._fit.proba, count)

    @cached_property
    def _held_out(self) -> HeldOut | None:
        return self._get_held_out()

    @cached_property
    def _calibration(self) -> Calibration:
        return Calibration.fit(self._held_out, self._task.given)

    @cached_property
    def _familiarity(self) -> Familiarity:
        return Familiarity(self._task)
