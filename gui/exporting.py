"""Give results back: the table, copied rows and the run report."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from ..engine.arrays import Ints
from ..engine.files import replacing, same_file
from ..engine.problems import Cancel, Notice, counted
from ..engine.report import run_report
from . import preferences
from .activity import Activity
from .dialogs.files import ask_save_path, confirm_replace
from .documents import beside_source
from .jobs import Job, Report
from .plots.figure import Figure
from .plots.saving import picture_bytes
from .state import Session

FORMATS = {
    ".csv": "CSV (*.csv)",
    ".xlsx": "Excel workbook (*.xlsx)",
    ".tsv": "Tab-separated text (*.tsv)",
    ".parquet": "Parquet (*.parquet)",
}
NEAREST_FORMAT = {".xls": ".xlsx", ".xlsm": ".xlsx", ".ods": ".xlsx", ".tab": ".tsv"}
VERBATIM = "export/verbatim"
REPORT_FIGURE_MILLIMETERS = 125


def export(window: QWidget, session: Session, activity: Activity, rows: Ints | None = None) -> None:
    """All rows, or only `rows`."""
    table = session.dataset.table
    extension = Path(table.name).suffix.lower()
    extension = extension if extension in FORMATS else NEAREST_FORMAT.get(extension, ".csv")
    filters = ";;".join(dict.fromkeys([FORMATS[extension], *FORMATS.values()]))
    path = ask_save_path(window, "Export", beside_source(session.dataset, f"-labeled{extension}"), filters)
    if path is None:
        return
    is_source = table.path is not None and same_file(path, Path(table.path))
    if is_source and not confirm_replace(window, f"{path.name} is the table that you opened."):
        return
    outcome, verbatim = session.outcome, preferences.is_on(VERBATIM, False)
    stale = " It holds the run from before your latest changes." if session.stale_because and session.history else ""

    def work(cancel: Cancel, report: Report) -> list[Notice]:
        from ..engine.tables.export import export_table

        return export_table(table, outcome, path, rows=rows, verbatim=verbatim, cancel=cancel, report=report)

    def done(notices: list[Notice]) -> None:
        count = counted(table.n_rows if rows is None else len(rows), "row")
        session.tell(" ".join([f"Exported {count} to {path.name}.{stale}", *(notice.text for notice in notices)]))

    activity.start(f"Writing {path.name}", work, done, writing=True)


def copy_rows(session: Session) -> None:
    table, outcome, rows = session.dataset.table, session.outcome, session.selection

    def work(*_: object) -> str:
        from ..engine.tables.export import copy_text

        return copy_text(table, outcome, rows)

    def done(text: str) -> None:
        QApplication.clipboard().setText(text)
        session.tell(f"Copied {counted(len(rows), 'row')}, ready to paste into a spreadsheet.")

    job = Job(session, work).start()
    job.finished.connect(done)
    job.failed.connect(lambda problem: session.tell(problem, warning=True))


def save_report(window: QWidget, session: Session, activity: Activity, figures: Sequence[Figure]) -> None:
    suggested = beside_source(session.dataset, "-report.html")
    path = ask_save_path(window, "Save report", suggested, "Web page (*.html)")
    if path is None:
        return
    project, stale = session.project, session.stale_because
    pictures = {
        figure.title.text(): picture_bytes(figure, ".png", REPORT_FIGURE_MILLIMETERS)
        for figure in figures
        if not figure.is_empty
    }

    def work(*_: object) -> None:
        page = run_report(project, pictures, stale)
        with replacing(path) as temporary:
            temporary.write_text(page, encoding="utf-8")

    activity.start(f"Writing {path.name}", work, lambda _: session.tell(f"Saved {path.name}."), writing=True)
