"""The run report: one self-contained HTML page."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape

import numpy as np

from ..base.arrays import UNLABELED
from ..base.problems import counted
from ..catalog import CLASSIFIERS, METHODS
from ..labeling.edits import Labeling
from ..labeling.status import Flag, RowStatus, row_status
from ..project.project import Project
from ..runs.result import RunResult
from ..settings import PARAMETERS, Settings
from .verdict import Confusion, confidence_percent, spot_check, verdict
from .wording import measured_on

MOST_LISTED = 200

CHEN = "Chen W., Zheng C., Cai S. and Luo Z., on sample augmentation by KNN and several classifiers (in Chinese)."
WEI = "Wei D., Yang Y. and Qiu H. A self-training algorithm combining density peaks and cut-edge weights (in Chinese)."
SCIKIT_LEARN = "Pedregosa et al. (2011). Scikit-learn: Machine Learning in Python. JMLR 12, 2825–2830."

STYLE = """
body { font: 14px/1.45 system-ui, sans-serif; color: #1b1f24; max-width: 62em; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em } h2 { font-size: 1.1em; margin: 1.4em 0 .4em }
.verdict { font-size: 1.15em; font-weight: 600 } .warning { color: #b3261e }
.figures { display: grid; grid-template-columns: 1fr 1fr; gap: 1em } figure { margin: 0 } img { width: 100% }
table { border-collapse: collapse }
th, td { text-align: left; padding: .15em 1.2em .15em 0; border-bottom: 1px solid #ddd }
"""


def run_report(project: Project, pictures: Mapping[str, bytes], stale_because: str = "") -> str:
    """`pictures` holds PNG files by title."""
    result, labeling = project.result, project.labeling()
    assert result is not None
    status = row_status(labeling, result)
    title = escape(f"Fewlabel report: {project.dataset.name}")
    figures = "".join(
        f'<figure><figcaption>{escape(name)}</figcaption><img alt="{escape(name)}" '
        f'src="data:image/png;base64,{base64.b64encode(png).decode()}"></figure>'
        for name, png in pictures.items()
    )
    edits = [(edit.time.replace("T", " "), text) for edit, text in zip(labeling.edits, labeling.log, strict=True)]
    body = [
        f"<h1>{title}</h1>",
        _paragraph(verdict(result, status), "verdict"),
        _paragraph(f"{measured_on(result)}. {spot_check(labeling, result)} Run of {result.time.replace('T', ' ')}."),
        _paragraph(f"The {stale_because} have changed since this run.", "warning") if stale_because else "",
        f'<div class="figures">{figures}</div>',
        _table("Accuracy by class", ("Class", "Rows checked", "Found", "Right when named"), _classes(result, labeling)),
        _table("Flagged rows", ("Row", "Flag", "Label", "Suggestion", "Confidence"), *_flagged(project, status)),
        _table("Edit log", ("Time", "Edit"), edits),
        _table("Settings", ("Setting", "Value"), settings_in_words(result.request.settings).items()),
        _table("Reading the table", ("Notice",), [(notice.text,) for notice in project.dataset.notices]),
        "<h2>Methods</h2>",
        _paragraph(methods_paragraph(result)),
        "<ol>" + "".join(f"<li>{escape(source)}</li>" for source in (CHEN, WEI, SCIKIT_LEARN)) + "</ol>",
    ]
    head = f'<meta charset="utf-8"><title>{title}</title><style>{STYLE}</style>'
    return f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n' + "\n".join(body) + "\n</body></html>\n"


def settings_in_words(settings: Settings) -> dict[str, str]:
    """The settings that act on a run, by title."""
    special = {
        "method": settings.method,
        "classifiers": ", ".join(CLASSIFIERS[name].title for name in settings.classifiers),
    }
    acting = [name for name in PARAMETERS if name in settings.acting()]
    return {PARAMETERS[name].title: special.get(name) or _in_words(getattr(settings, name)) for name in acting}


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)


def methods_paragraph(result: RunResult) -> str:
    request, given = result.request, result.given[result.given != UNLABELED]
    method = METHODS[request.settings.method]
    settings = "; ".join(f"{title}: {value}" for title, value in list(settings_in_words(request.settings).items())[1:])
    return (
        f"A table of {counted(len(result.given), 'row')} and {counted(len(request.features), 'feature')}, with "
        f"{counted(len(given), 'label')} in {counted(len(np.unique(given)), 'class', 'classes')}, was labeled by "
        f"Fewlabel {result.version} with its “{method.name}” method, which {_continuing(method.summary)} "
        "Fewlabel implements neighbor augmentation with a vote of several classifiers [1] and self-training with "
        f"density peaks and cut-edge weights [2], using scikit-learn [3]. Settings were {settings}. "
        f"Accuracy: {_continuing(measured_on(result))}; intervals are at 95%. "
        "Inferred labels come from a model, and no person has checked them unless the edit log says so."
    )


def _continuing(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def _classes(result: RunResult, labeling: Labeling) -> list[Sequence[object]]:
    if not result.predictions or not result.predictions.estimate:
        return []
    confusion = Confusion.of(result.predictions.estimate, labeling)
    return [
        (labeling.names[code], confusion.counts[place].sum(), confusion.found(place), confusion.right(place))
        for place, code in enumerate(confusion.codes)
    ]


def _flagged(project: Project, status: RowStatus) -> tuple[list[Sequence[object]], int]:
    rows = np.flatnonzero(status.flag)
    rows = rows[np.argsort(status.flag[rows], kind="stable")]
    names = (*status.classes, "")
    listed: list[Sequence[object]] = [
        (
            project.dataset.row_name(row),
            Flag(status.flag[row]).word,
            names[status.label[row]],
            names[status.suggestion[row]],
            confidence_percent(status.confidence[row]) if status.confidence[row] >= 0 else "",
        )
        for row in rows[:MOST_LISTED]
    ]
    return listed, len(rows) - len(listed)


def _paragraph(text: str, style: str = "") -> str:
    return f'<p class="{style}">{escape(text)}</p>'


def _table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]], left_out: int = 0) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    lines = "\n".join(line("td", row) for row in rows)
    table = f"<table>{line('th', headers)}{lines}</table>" if lines else "<p>None.</p>"
    return f"<h2>{title}</h2>{table}" + (f"<p>And {left_out:,} more, all in the export.</p>" if left_out else "")
