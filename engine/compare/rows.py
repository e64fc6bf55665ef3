"""Average the runs of each cell, and test each against the baseline on the same splits."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TypeVar

import numpy as np

from .experiment import BASELINE, Cell, Variant
from .scoring import Score
from .significance import LEVEL, PairedTest, holm, paired_test

Key = TypeVar("Key", bound=Hashable)
Scores = Mapping[tuple[int, int], Score]


@dataclass(frozen=True)
class Row:
    """A cell's means within a contest: the methods that share a table, a budget and a `committee` of classifiers.

    A method that does not use the experiment's classifiers takes part in each committee's contest.
    """

    cell: Cell
    committee: str
    runs: int
    accuracy: float
    sd: float | None
    balanced_accuracy: float
    macro_f1: float
    augmented: float
    augmented_accuracy: float | None
    seconds: float
    members: dict[str, float]
    test: PairedTest | None
    p_holm: float | None = None

    @property
    def variant(self) -> Variant:
        return self.cell.variant

    @property
    def table(self) -> str:
        return self.cell.table.name

    @property
    def level(self) -> int:
        """0 for the table's smallest budget. Tables of different sizes may have different budgets."""
        return sum(budget.amount < self.cell.budget.amount for budget in set(self.cell.experiment.budgets))

    @property
    def sign(self) -> int:
        """1 if significantly better than the baseline, -1 if significantly worse, otherwise 0."""
        if self.test is None or self.p_holm is None or self.p_holm >= LEVEL:
            return 0
        return 1 if self.test.difference > 0 else -1


def average(scores: Mapping[Cell, Scores]) -> list[Row]:
    contests: dict[Hashable, list[tuple[Cell, str]]] = defaultdict(list)
    for cell in scores:
        committees = ["+".join(committee) for committee in cell.experiment.committees]
        for committee in [cell.variant.classifier] if cell.variant.classifier in committees else committees:
            if scores[cell]:
                contests[cell.experiment, cell.budget, committee].append((cell, committee))
    return [row for contest in contests.values() for row in _contest(contest, scores)]


def _contest(entries: list[tuple[Cell, str]], scores: Mapping[Cell, Scores]) -> list[Row]:
    baseline = next((scores[cell] for cell, _ in entries if cell.variant.method == BASELINE), {})
    rows = [_row(cell, committee, scores[cell], baseline) for cell, committee in entries]
    adjusted = iter(holm([row.test.p for row in rows if row.test]))
    return [replace(row, p_holm=next(adjusted)) if row.test else row for row in rows]


def _row(cell: Cell, committee: str, scores: Scores, baseline: Scores) -> Row:
    # In the order of the splits, not of their finishing: the last digit of a sum depends on it.
    runs = [scores[split] for split in sorted(scores)]
    accuracy = np.array([run.accuracy for run in runs])
    augmented = sum(run.augmented for run in runs)
    paired = [] if cell.variant.method == BASELINE else sorted(scores.keys() & baseline.keys())
    differences = np.array([scores[split].accuracy - baseline[split].accuracy for split in paired])
    return Row(
        cell,
        committee,
        runs=len(runs),
        accuracy=fmean(accuracy),
        sd=float(accuracy.std(ddof=1)) if len(runs) > 1 else None,
        balanced_accuracy=fmean(run.balanced_accuracy for run in runs),
        macro_f1=fmean(run.macro_f1 for run in runs),
        augmented=augmented / len(runs),
        augmented_accuracy=sum(run.augmented_right for run in runs) / augmented if augmented else None,
        seconds=fmean(run.seconds for run in runs),
        members={name: fmean(run.members[name] for run in runs if name in run.members) for name in runs[0].members},
        test=paired_test(differences, cell.experiment.folds) if len(paired) > 1 else None,
    )


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def mean_accuracy(rows: Iterable[Row]) -> float:
    return fmean(row.accuracy for row in rows)


def level_playing_field(rows: list[Row]) -> dict[Variant, list[Row]]:
    """Each variant's rows, on the tables and budgets that all have reached. Other means would not be comparable."""
    variants = grouped(rows, lambda row: row.variant)
    places = [{(row.table, row.level): row for row in own} for own in variants.values()]
    common = [place for place in places[0] if all(place in own for own in places)] if places else []
    return {variant: [own[place] for place in common] for variant, own in zip(variants, places, strict=True) if common}
