"""How often each class is found, and how often it is right when named."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import UNLABELED, Floats, Ints
from ..base.problems import Refusal
from ..project.project import Project
from ..quantification.evidence import Checks
from ..validation.intervals import share_interval
from .listing import Listing, frame_of


@dataclass(frozen=True, eq=False)
class ByClass:
    """`recall` and `precision` are classes × (low, value, high), NaN where nothing was `checked` or named.

    They are `carried` if a new batch has them from its project.
    """

    classes: tuple[str, ...]
    codes: Ints
    checked: Ints
    recall: Floats
    precision: Floats
    carried: bool

    @property
    def caption(self) -> str:
        whose = "the project's labels, not on this batch" if self.carried else "labels that were hidden"
        return (
            f"Measured on {whose}, with 95% intervals. “Found” is recall. “Right when named” is precision, and "
            "holds for a mix of classes like that of the labels."
        )

    def listing(self) -> Listing:
        frame = frame_of(
            ("class", self.classes),
            ("checked", self.checked),
            *(
                (f"{name}{ending}", figures[:, place])
                for name, figures in (("recall", self.recall), ("precision", self.precision))
                for ending, place in (("", 1), ("_low", 0), ("_high", 2))
            ),
        )

        def line(row: int) -> Sequence[str]:
            return self.classes[row], f"{self.checked[row]:,}", _words(self.recall[row]), _words(self.precision[row])

        return Listing(frame, ("Class", "Checked", "Found", "Right when named"), line)


def accuracy_by_class(project: Project) -> ByClass:
    """From the same checked rows as the run's confusion matrix."""
    result, labeling = project.result, project.labeling()
    found = result.predictions if result else None
    if result is None or found is None:
        raise Refusal("After a run, this shows which classes are found, and which get mixed up.")
    checks = Checks.of(found.out_of_fold)
    if found.estimate and not result.applied:
        same = found.out_of_fold is not None and np.array_equal(found.out_of_fold.rows, found.estimate.rows)
        checks = Checks(found.estimate.actual, found.estimate.predicted, checks.weights if same else None)
    elif not (result.applied and result.applied.accuracy and len(checks)):
        raise Refusal("There are too few labels to measure accuracy. Label a few more of each class, and run again.")
    checks = Checks(labeling.current(checks.actual), labeling.current(checks.predicted), checks.weights)
    checks = checks.only((checks.actual != UNLABELED) & (checks.predicted != UNLABELED))
    codes, n_classes = np.array(labeling.listed), len(labeling.names)
    table = Checks(checks.actual, checks.predicted).table(n_classes)
    # Labels of one group count for less in the intervals.
    worth = checks.table(n_classes)

    def intervals(axis: int) -> Floats:
        parts = zip(table.diagonal()[codes], table.sum(axis=axis)[codes], worth.sum(axis=axis)[codes], strict=True)
        return np.array(
            [share_interval(right / total * size, size) if total else [np.nan] * 3 for right, total, size in parts]
        )

    names = tuple(labeling.names[code] for code in codes)
    return ByClass(names, codes, table.sum(axis=0)[codes].astype(int), intervals(0), intervals(1), bool(result.applied))


def _words(interval: Floats) -> str:
    low, value, high = 100 * interval
    return f"{value:.0f}% ({low:.0f}–{high:.0f})" if np.isfinite(value) else "–"
