"""Which inferred rows reach an accuracy that the user names, and which are left to check."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from ...base.arrays import UNLABELED, Floats, Ints
from ...base.problems import Refusal, counted
from ...project.project import Project
from ..evidence import labeled_rows
from ..units import counted_unit

SUREST = 1e-4
# How far the log-odds of all confidences may be off together, before a spot check says.
OFFSET_SPREAD = 0.7
FARTHEST_OFFSET = 20.0
VISIBLE_GAP = 0.01


@dataclass(frozen=True, eq=False)
class Reach:
    """The inferred `rows`, surest first; `accuracy[n]` is the share right to expect among the first n + 1.

    A specimen stands once. The figures rest on `spot_checks` answers besides the hidden labels. They are
    `cautious` if they end below the verdict's.
    """

    rows: Ints
    accuracy: Floats
    unit: str
    spot_checks: int
    cautious: bool

    def reaching(self, target: float) -> int:
        return int(np.searchsorted(-self.accuracy, -target, side="right"))

    def left(self, target: float) -> Ints:
        """The least sure first."""
        return self.rows[self.reaching(target) :][::-1]

    def finding(self, target: float) -> str:
        reaching, inferred = self.reaching(target), counted(len(self.rows), f"inferred {self.unit}")
        if reaching == len(self.rows):
            return f"Taken together, all {inferred} are likely {target:.0%} right already."
        if not reaching:
            return f"None of the {inferred} is sure enough for {target:.0%}. Label more, or aim lower."
        return (
            f"The surest {reaching:,} of {inferred} are together about {target:.0%} right. "
            f"That leaves {len(self.rows) - reaching:,} to check."
        )

    @property
    def caption(self) -> str:
        basis = (
            f"corrected by {counted(self.spot_checks, 'spot check')}"
            if self.spot_checks
            else "which a spot check tests"
        )
        gap = " They promise less than the verdict does, so the curve ends below its figure." if self.cautious else ""
        return f"This is expected from the confidences, {basis}.{gap}"


def reach_of(project: Project) -> Reach:
    """Confidences are lowered if they promise more than the run's accuracy, and moved by its spot checks."""
    labeling, status, result = project.labeling(), project.status(), project.result
    if result is None or result.predictions is None:
        raise Refusal("After a run, this shows how many rows reach the accuracy that you need.")
    found = labeled_rows(labeling, status, result)
    rows = np.flatnonzero(~found.known & (found.labels != UNLABELED))
    if status.specimens is not None:
        rows = rows[np.unique(status.specimens[rows], return_index=True)[1]]
    if not len(rows):
        raise Refusal("Every row has a label of yours, so none is left to check.")
    stated = result.applied or result.predictions.estimate
    asked, answers = labeling.spot_answers(result.number)
    if not (stated and stated.accuracy) and not len(asked):
        raise Refusal("With too few labels to measure accuracy, no row can be said to reach a target. Label more rows.")

    def odds_of(places: Ints, labels: Ints) -> Floats:
        return logit(np.clip(found.probabilities[places, labels].astype(np.float64), SUREST, 1 - SUREST))

    odds, offset = odds_of(rows, found.labels[rows]), 0.0
    if stated and stated.accuracy and expit(odds).mean() > (accuracy := max(stated.accuracy.value, SUREST)):
        offset = brentq(lambda shift: expit(odds + shift).mean() - accuracy, -FARTHEST_OFFSET, 0)
    predicted = labeling.current(result.labels[asked])
    checked, right, prior = odds_of(asked, predicted), (predicted == answers).sum(), offset
    offset = brentq(
        lambda shift: right - expit(checked + shift).sum() - (shift - prior) / OFFSET_SPREAD**2,
        -2 * FARTHEST_OFFSET,
        2 * FARTHEST_OFFSET,
    )
    order = np.argsort(-odds, kind="stable")
    running = np.cumsum(expit(odds[order] + offset)) / np.arange(1, len(rows) + 1)
    cautious = bool(stated and stated.accuracy and running[-1] < stated.accuracy.value - VISIBLE_GAP)
    return Reach(rows[order], running, counted_unit(project.dataset), len(asked), cautious)
