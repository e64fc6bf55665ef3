"""Turn the scores so far into findings: a verdict in plain words, tables, figures and the best settings."""

from ...base.problems import counted
from ..comparison import Comparison
from ..experiment import BASELINE, Variant
from ..ranking import budgets_of, rank
from ..rows import Row, average, level_playing_field, mean_accuracy
from .charts import rank_chart, table_charts
from .findings import Findings
from .sheets import accuracy_sheets, failure_sheet, rank_sheet, summary_sheet


def summarize(comparison: Comparison) -> Findings:
    rows = average(comparison.comparable_scores())
    rankings = rank(rows)
    sheets = [summary_sheet(rows), *accuracy_sheets(rows)] if rows else []
    sheets += [rank_sheet(rankings)] if rankings else []
    sheets += [failure_sheet(comparison.failures)] if comparison.failures else []
    # Ranks are drawn for the fewest labels only; their sheet has every budget.
    charts = (*table_charts(rows), *(rank_chart(ranking) for ranking in rankings if ranking.level == 0))

    field = level_playing_field(rows)
    # On a tie the baseline wins: nothing has beaten it.
    best = max(field, key=lambda variant: (mean_accuracy(field[variant]), variant.method == BASELINE), default=None)
    sentences = [*(_verdict(best, field) if best else []), *_caveats(comparison)]
    if best is None:
        return Findings(" ".join(sentences), tuple(sheets), charts, None, "")
    return Findings(" ".join(sentences), tuple(sheets), charts, field[best][0].cell.settings, _name(field[best][0]))


def _name(row: Row) -> str:
    apart = row.cell.experiment.separately and row.committee == row.variant.classifier
    return f"{row.variant} with {row.committee}" if apart else str(row.variant)


def _verdict(best: Variant, field: dict[Variant, list[Row]]) -> list[str]:
    rows = field[best]
    tables = {row.table for row in rows}
    where = rows[0].table if len(tables) == 1 else counted(len(tables), "table")
    opening = (
        f"On {where} with {budgets_of(rows)} labeled, {_name(rows[0])} {'is best at' if len(field) > 1 else 'scores'}"
    )
    opening += f" {mean_accuracy(rows):.1%}{' on average' if len(rows) > 1 else ''}"
    baseline = field.get(Variant(BASELINE, rows[0].committee))
    if baseline is None:
        return [f"{opening}.", f"Add {BASELINE} to learn whether the unlabeled rows help."]
    if best.method == BASELINE:
        return [f"{opening}.", *(["The unlabeled rows did not help."] if len(field) > 1 else [])]
    return [f"{opening}, against {mean_accuracy(baseline):.1%} from the labeled rows alone.", _significance(rows)]


def _significance(rows: list[Row]) -> str:
    p_values = [row.p_holm for row in rows if row.p_holm is not None]
    if not p_values:
        return "One run cannot tell whether that is chance."
    if len(rows) == 1:
        p = "< 0.001" if p_values[0] < 0.001 else f"= {p_values[0]:.3f}"
        return f"The gain {'is beyond' if rows[0].sign > 0 else 'may be'} chance (p {p})."
    better, worse = (sum(row.sign == sign for row in rows) for sign in (1, -1))
    if not better and not worse:
        return f"In each of the {len(rows)} cases, the difference may be chance."
    return f"Beyond chance, it is better in {better} of {len(rows)} cases and worse in {worse}."


def _caveats(comparison: Comparison) -> list[str]:
    caveats = []
    if comparison.failures:
        caveats.append(f"{counted(len(comparison.failures), 'run')} failed: see “Failed runs”.")
    if comparison.finished + len(comparison.failures) < comparison.total:
        caveats.append(f"Partial result: {comparison.finished:,} of {comparison.total:,} runs.")
    return caveats
