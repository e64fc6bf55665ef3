"""The work of the window's jobs. Only workers import this module, as it loads pyarrow and scikit-learn."""

from pathlib import Path

import numpy as np

from ..engine.arrays import UNLABELED, no_rows
from ..engine.geometry import Geometry, projection
from ..engine.problems import Cancel
from ..engine.project.apply import apply_project
from ..engine.project.model import Project
from ..engine.result import Request, Result
from ..engine.review import first_rows
from ..engine.run import NEXT_ROWS, run
from ..engine.tables.batch import open_batch
from ..engine.tables.dataset import Dataset
from .jobs import Report
from .state import Opened


def prepare(project: Project, home: Path | None = None) -> Opened:
    dataset = project.dataset
    geometry = Geometry(dataset.X, project.settings.scale, dataset.positions)
    projection.overview(geometry)
    can_run = len(np.setdiff1d(dataset.given, [UNLABELED])) > 1
    starters = no_rows() if can_run else first_rows(geometry, NEXT_ROWS, project.settings.seed)
    return Opened(project, geometry, starters, home)


def label(dataset: Dataset, geometry: Geometry, request: Request, cancel: Cancel, report: Report) -> Result:
    if geometry.scale != request.settings.scale:
        geometry = Geometry(dataset.X, request.settings.scale, dataset.positions)
        report(geometry)
    return run(geometry, request, dataset.truth, cancel, report)


def label_batch(project: Project, geometry: Geometry, path: Path, cancel: Cancel, report: Report) -> Opened:
    batch = open_batch(project.dataset, path, cancel=cancel, report=report)
    labeled = apply_project(project, batch, geometry if geometry.scale == project.settings.scale else None, cancel)
    return Opened(labeled, geometry)
