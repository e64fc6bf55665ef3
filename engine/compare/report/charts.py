"""Choose the figures that a comparison calls for, and gather their numbers."""

from collections.abc import Iterator
from itertools import cycle

from ...catalog import METHODS
from ...settings import PARAMETERS
from ..experiment import BASELINE, SWEEPABLE, VOTING_METHOD, Variant
from ..ranking import Ranking, budgets_of
from ..rows import Row, grouped, mean_accuracy
from .findings import Chart, Dot, Dots, HeatMap, Lines, Ranks, Series

GRAY = "#858B93"
# Each reads on white and on dark gray; the markers tell them apart without color.
_COLORS = (
    *("#0077BB", "#EE7733", "#009988", "#CC3311", "#9966DD", "#33AADD"),
    *("#EE77BB", "#999933", "#886644", "#44AA44", "#DDAA11"),
)
_STYLES = list(zip(_COLORS, cycle("os^vD")))
_METHOD_STYLES = dict(zip([name for name in METHODS if name != BASELINE], cycle(_STYLES))) | {BASELINE: (GRAY, "o")}


def table_charts(rows: list[Row]) -> Iterator[Chart]:
    for (table, committee), own in grouped(rows, lambda row: (row.table, row.committee)).items():
        experiment = own[0].cell.experiment
        subject = f"{table}, {committee}" if experiment.separately else table
        variants = grouped(own, lambda row: row.variant)
        leaders = _leaders(variants)
        for variant in leaders.values():
            if len(variant.swept) > 1:
                yield _heat_map(subject, variant, variants)
        for name in SWEEPABLE:
            if any(name in dict(variant.swept) for variant in variants):
                yield _sweep(subject, name, leaders, variants)
        best = {method: variants[variant] for method, variant in leaders.items()}
        if len(set(experiment.budgets)) == 1:
            yield _dots(subject, [row for own in best.values() for row in own])
            continue
        if BASELINE in best and VOTING_METHOD in best and len(best[VOTING_METHOD][0].members) > 1:
            yield from _member_charts(subject, best[BASELINE], best[VOTING_METHOD])
        curves = [_method_curve(own[0].variant, _by_budget(own)) for own in best.values()]
        yield Lines(f"{subject}: accuracy by number of labels", _budget_axis(own), tuple(curves))


def rank_chart(ranking: Ranking) -> Ranks:
    ranks, names = zip(*sorted(zip(ranking.test.ranks, ranking.names, strict=True)), strict=True)
    title = f"All tables, {ranking.committee}: ranks with {ranking.labeled} labeled"
    return Ranks(title, names, ranks, ranking.test.critical_difference)


def _leaders(variants: dict[Variant, list[Row]]) -> dict[str, Variant]:
    """Each method's most accurate swept values."""
    leaders: dict[str, Variant] = {}
    for variant, rows in variants.items():
        if mean_accuracy(rows) > mean_accuracy(variants[leaders.setdefault(variant.method, variant)]):
            leaders[variant.method] = variant
    return leaders


def _dots(subject: str, rows: list[Row]) -> Dots:
    dots = tuple(
        Dot(str(row.variant), 100 * row.accuracy, 100 * (row.sd or 0), _METHOD_STYLES[row.variant.method][0])
        for row in sorted(rows, key=lambda row: -row.accuracy)
    )
    baseline = next((100 * row.accuracy for row in rows if row.variant.method == BASELINE), None)
    return Dots(f"{subject}: accuracy with {budgets_of(rows)} labeled (mean ± SD)", dots, baseline)


def _siblings(leader: Variant, free: list[str], variants: dict[Variant, list[Row]]) -> dict[Variant, float]:
    """The accuracy, over all budgets, of the variants that differ from `leader` in the `free` settings alone."""
    held = {(name, value) for name, value in leader.swept if name not in free}
    return {
        variant: mean_accuracy(rows)
        for variant, rows in variants.items()
        if variant.method == leader.method and held <= set(variant.swept)
    }


def _sweep(subject: str, name: str, leaders: dict[str, Variant], variants: dict[Variant, list[Row]]) -> Lines:
    values = sorted(next(iter(variants.values()))[0].cell.experiment.sweep[name])
    curves = []
    for leader in leaders.values():
        if name in dict(leader.swept):
            points = [
                (dict(each.swept)[name], accuracy) for each, accuracy in _siblings(leader, [name], variants).items()
            ]
        else:
            points = [(value, mean_accuracy(variants[leader])) for value in values]
        held = tuple(setting for setting in leader.swept if setting[0] != name)
        curves.append(_method_curve(Variant(leader.method, leader.classifier, held), points))
    title = PARAMETERS[name].title
    return Lines(f"{subject}: accuracy by {title}", title, tuple(curves))


def _heat_map(subject: str, leader: Variant, variants: dict[Variant, list[Row]]) -> HeatMap:
    free = [name for name, _ in leader.swept[:2]]
    x, y = (tuple(sorted(variants[leader][0].cell.experiment.sweep[name])) for name in free)
    values = {
        (x.index(each.swept[0][1]), y.index(each.swept[1][1])): 100 * accuracy
        for each, accuracy in _siblings(leader, free, variants).items()
    }
    x_title, y_title = (PARAMETERS[name].title for name in free)
    return HeatMap(
        f"{subject}: {leader.method}, accuracy (%) by {x_title} and {y_title}", x_title, y_title, x, y, values
    )


def _member_charts(subject: str, before: list[Row], after: list[Row]) -> Iterator[Lines]:
    """Chen et al.'s two figures. The baseline's classifiers are those of the vote before it augments."""
    pairs, members = [], []
    for name, style in zip(after[0].members, _STYLES, strict=False):
        first, last = ([(row.cell.budget.amount, row.members[name]) for row in rows] for rows in (before, after))
        pairs += [_curve(f"{name} before", first, style, dashed=True), _curve(f"{name} after", last, style)]
        members.append(_curve(name, last, style))
    vote = _curve("vote", _by_budget(after), _STYLES[len(members)])
    yield Lines(f"{subject}: each classifier before and after augmenting", _budget_axis(after), tuple(pairs))
    yield Lines(f"{subject}: the vote against its members", _budget_axis(after), (*members, vote))


def _method_curve(variant: Variant, points: list[tuple[float, float]]) -> Series:
    return _curve(str(variant), points, _METHOD_STYLES[variant.method], dashed=variant.method == BASELINE)


def _curve(name: str, points: list[tuple[float, float]], style: tuple[str, str], dashed: bool = False) -> Series:
    x, y = zip(*sorted(points), strict=True)
    return Series(name, x, tuple(100 * accuracy for accuracy in y), *style, dashed)


def _by_budget(rows: list[Row]) -> list[tuple[float, float]]:
    return [(row.cell.budget.amount, row.accuracy) for row in rows]


def _budget_axis(rows: list[Row]) -> str:
    return "Labeled share (%)" if rows[0].cell.budget.percent else "Labels per class"
