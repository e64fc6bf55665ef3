"""Write a comparison to a folder: every run's scores, the summary, the figures and the report."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...base.files import replacing
from ...base.problems import Cancel, Refusal
from ...sources.tables.text.formulas import as_text
from ..comparison import Comparison
from ..experiment import SWEEPABLE, Cell
from ..rows import average
from .drawing import pictures
from .findings import LATEX, REPORT, SCORES, SUMMARY, Findings
from .latex import to_latex
from .page import to_html
from .summary import summarize

FORMATS = ("svg", "png", "pdf")
# Keeps a figure's path within what Windows allows.
LONGEST_STEM = 90


def export(comparison: Comparison, folder: Path, cancel: Cancel) -> Findings:
    findings = summarize(comparison)
    try:
        (folder / "figures").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"Could not write in {folder}: {error.strerror or error}. Choose another folder.") from error
    _write(folder / SCORES, _csv(list(_score_records(comparison))))
    _write(folder / SUMMARY, _csv(list(_summary_records(comparison))))
    _write(folder / LATEX, to_latex(findings.sheets).encode())
    svgs = {}
    for number, chart in enumerate(findings.charts, 1):
        cancel.check()
        drawn = pictures(chart, FORMATS)
        svgs[chart.title] = drawn["svg"]
        stem = "-".join(re.findall(r"\w+", chart.title.lower()))[:LONGEST_STEM]
        for kind, picture in drawn.items():
            _write(folder / "figures" / f"{number:02}-{stem}.{kind}", picture)
    _write(folder / REPORT, to_html(comparison.experiments, findings, svgs).encode())
    return findings


def _identity(cell: Cell) -> dict[str, Any]:
    acting = cell.settings.acting()
    return {
        "table": as_text(cell.table.name),
        "method": cell.variant.method,
        "classifier": cell.variant.classifier,
        "labeled": str(cell.budget),
        **{name: getattr(cell.settings, name) if name in acting else None for name in SWEEPABLE},
    }


def _score_records(comparison: Comparison) -> Iterator[dict[str, Any]]:
    for cell, scores in comparison.scores.items():
        identity = _identity(cell)
        for (repeat, fold), score in sorted(scores.items()):
            yield {
                **identity,
                "repeat": repeat,
                "fold": fold,
                **{name: value for name, value in vars(score).items() if name != "members"},
                **{f"accuracy_{name}": value for name, value in score.members.items()},
            }


def _summary_records(comparison: Comparison) -> Iterator[dict[str, Any]]:
    means = ("runs", "accuracy", "sd", "balanced_accuracy", "macro_f1", "augmented", "augmented_accuracy", "seconds")
    tested = {"gain": "difference", "gain_low": "low", "gain_high": "high", "p": "p"}
    for row in average(comparison.comparable_scores()):
        yield {
            **_identity(row.cell),
            **{name: getattr(row, name) for name in means},
            "baseline_classifier": row.committee,
            **{column: getattr(row.test, name, None) for column, name in tested.items()},
            "p_holm": row.p_holm,
            **{f"accuracy_{name}": value for name, value in row.members.items()},
        }


def _csv(records: list[dict[str, Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for record in records for name in record)))
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode()


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)
