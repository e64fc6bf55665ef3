"""The work of the window's jobs. Only workers import this module, as it loads pyarrow and scikit-learn."""

from collections.abc import Sequence
from pathlib import Path

from ...engine.base.arrays import no_rows, present_codes
from ...engine.base.problems import Cancel
from ...engine.base.progress import Meter
from ...engine.data.dataset import Dataset
from ...engine.geometry import projection
from ...engine.import_options import ImportOptions
from ...engine.model.next_rows import first_rows
from ...engine.prepare.prepared import Prepared, prepare
from ...engine.project.batches import check_new
from ...engine.project.project import Project
from ...engine.runs.result import RunRequest, RunResult
from ...engine.runs.run import NEXT_ROWS, run
from ...engine.sources.registry import join_rows, open_new_batch
from ..session import Opened
from .jobs import Report


def make_ready(project: Project, home: Path | None, cancel: Cancel) -> Opened:
    dataset, result = project.dataset, project.result
    stored = result and result.request.features == dataset.feature_names
    settings, recipe = (result.request.settings, result.recipe) if result and stored else (project.settings, None)
    prepared = prepare(dataset.measurements, settings, recipe, cancel)
    projection.principal_axes(prepared.geometry)
    can_run = len(present_codes(dataset.given)) > 1
    starters = no_rows() if can_run else first_rows(prepared.geometry, NEXT_ROWS, project.settings.seed)
    return Opened(project, prepared, starters, home)


def label(project: Project, prepared: Prepared, request: RunRequest, cancel: Cancel, report: Report) -> RunResult:
    if not prepared.suits(request.settings):
        prepared = prepare(project.dataset.measurements, request.settings, cancel=cancel)
        report(prepared)
    return run(prepared, request, project.truth(project.labeling()), cancel, report)


def ready_for(project: Project, dataset: Dataset, cancel: Cancel) -> Opened:
    """For `Session.change_data`: the project's data as read another way."""
    return make_ready(Project(dataset, project.settings), None, cancel)


def join_batch(project: Project, paths: Sequence[Path], cancel: Cancel, report: Report) -> tuple[Dataset, Opened]:
    """The batch, and the project's data with it."""
    batch = open_new_batch(project.dataset, paths, ImportOptions(), Meter("Reading the batch", cancel, report))
    check_new(project, batch)
    whole = join_rows(project.dataset, batch, Meter("Adding the batch", cancel, report))
    return batch, ready_for(project, whole, cancel)
