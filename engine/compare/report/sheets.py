"""The tables of a comparison, worded and rounded for reading."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ..experiment import BASELINE, Run
from ..ranking import Ranking, budgets_of
from ..rows import Row, grouped, level_playing_field, mean_accuracy
from .findings import Sheet

MARKS = {1: " ▲", 0: "", -1: " ▼"}
MARKS_NOTE = f"▲ and ▼: better or worse than {BASELINE} beyond chance (paired t-test, Holm-adjusted p below 0.05)."
# More variants than this, as in a sweep, do not fit side by side on a page.
MOST_COLUMNS = 12


def summary_sheet(rows: list[Row]) -> Sheet:
    headers = (
        *("Table", "Labeled", "Classifier", "Method", "Accuracy", "Gain", "p"),
        *("Balanced", "Macro-F1", "Added", "Added right", "Seconds", "Runs"),
    )
    contests = grouped(rows, lambda row: (row.table, row.level, row.committee))
    best = {contest: max(row.accuracy for row in own) for contest, own in contests.items()}
    bold = [index for index, row in enumerate(rows) if row.accuracy == best[row.table, row.level, row.committee]]
    return Sheet(
        "All scores",
        f"Percent; accuracy is the mean ± SD over the runs. Gain: points over {BASELINE} on the same splits. "
        f"Added: rows labeled and then learned from. {MARKS_NOTE}",
        headers,
        [_summary_row(row) for row in rows],
        text_columns=4,
        bold=frozenset((index, headers.index(name)) for index in bold for name in ("Method", "Accuracy")),
    )


def _summary_row(row: Row) -> tuple[str, ...]:
    return (
        row.table,
        budgets_of([row]),
        row.committee,
        str(row.variant),
        _mean_and_sd(row),
        f"{100 * row.test.difference:+.2f}{MARKS[row.sign]}" if row.test else "",
        "" if row.p_holm is None else _p_value(row.p_holm),
        f"{100 * row.balanced_accuracy:.2f}",
        f"{100 * row.macro_f1:.2f}",
        f"{row.augmented:,.0f}",
        "" if row.augmented_accuracy is None else f"{100 * row.augmented_accuracy:.1f}",
        f"{row.seconds:.2f}",
        f"{row.runs:,}",
    )


def accuracy_sheets(rows: list[Row]) -> Iterator[Sheet]:
    """As papers print them: a table per committee, with the methods side by side."""
    for committee, own in grouped(rows, lambda row: row.committee).items():
        names = list(dict.fromkeys(str(row.variant) for row in own))
        if len(names) > MOST_COLUMNS:
            continue
        lines: list[tuple[str, ...]] = []
        bold = set()
        for start, cells in _accuracy_lines(own):
            best = max(accuracy for accuracy, _ in cells.values())
            bold |= {(len(lines), 2 + names.index(name)) for name, (accuracy, _) in cells.items() if accuracy == best}
            lines.append((*start, *(cells[name][1] if name in cells else "" for name in names)))
        note = f"Accuracy in percent, mean ± SD over the runs; the best of a line is bold. {MARKS_NOTE}"
        yield Sheet(f"Accuracy with {committee}", note, ("Table", "Labeled", *names), lines, 2, frozenset(bold))


def _accuracy_lines(rows: list[Row]) -> Iterator[tuple[tuple[str, str], dict[str, tuple[float, str]]]]:
    for _, level in sorted(grouped(rows, lambda row: row.level).items()):
        tables = grouped(level, lambda row: row.table)
        for table, own in tables.items():
            cells = {str(row.variant): (row.accuracy, _mean_and_sd(row) + MARKS[row.sign]) for row in own}
            yield (table, budgets_of(own)), cells
        means = {str(variant): mean_accuracy(own) for variant, own in level_playing_field(level).items()}
        if len(tables) > 1 and means:
            yield ("Mean", budgets_of(level)), {name: (mean, f"{100 * mean:.2f}") for name, mean in means.items()}


def rank_sheet(rankings: list[Ranking]) -> Sheet:
    lines = [
        (
            *(each.labeled, each.committee, name, f"{rank:.2f}"),
            *(f"{each.test.critical_difference:.2f}", _p_value(each.test.p), str(each.tables)),
        )
        for each in rankings
        for rank, name in sorted(zip(each.test.ranks, each.names, strict=True))
    ]
    return Sheet(
        "Ranks over the tables",
        "Rank 1 is the most accurate. If Friedman's p is below 0.05, two methods differ where their ranks are "
        "further apart than the critical difference (Nemenyi).",
        ("Labeled", "Classifier", "Method", "Mean rank", "Critical difference", "Friedman p", "Tables"),
        lines,
        text_columns=3,
    )


def failure_sheet(failures: Mapping[Run, str]) -> Sheet:
    counts = Counter((run.cell.table.name, str(run.cell.variant), reason) for run, reason in failures.items())
    return Sheet(
        "Failed runs",
        "These runs are in no average. They are tried again when the comparison is repeated.",
        ("Table", "Method", "Reason", "Runs"),
        [(*failure, f"{count:,}") for failure, count in counts.items()],
        text_columns=3,
    )


def _mean_and_sd(row: Row) -> str:
    return f"{100 * row.accuracy:.2f}" + ("" if row.sd is None else f" ± {100 * row.sd:.2f}")


def _p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
