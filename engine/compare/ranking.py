"""Rank the methods over several tables."""

from dataclasses import dataclass

import numpy as np

from .rows import Row, grouped, level_playing_field
from .significance import Friedman, friedman


@dataclass(frozen=True)
class Ranking:
    committee: str
    level: int
    labeled: str
    tables: int
    names: list[str]
    test: Friedman


def rank(rows: list[Row]) -> list[Ranking]:
    """A ranking for each committee and budget that has two tables and two methods."""
    rankings = []
    for (committee, level), contest in grouped(rows, lambda row: (row.committee, row.level)).items():
        field = level_playing_field(contest)
        accuracy = np.array([[row.accuracy for row in own] for own in field.values()]).T
        if field and min(accuracy.shape) > 1:
            names = [str(variant) for variant in field]
            rankings.append(Ranking(committee, level, budgets_of(contest), len(accuracy), names, friedman(accuracy)))
    return rankings


def budgets_of(rows: list[Row]) -> str:
    budgets = sorted({row.cell.budget for row in rows}, key=lambda budget: budget.amount)
    ends = (budgets[0], budgets[-1]) if len(budgets) > 1 else budgets
    return (" to " if len(budgets) > 2 else " or ").join(map(str, ends)) + ("" if budgets[0].percent else " per class")
