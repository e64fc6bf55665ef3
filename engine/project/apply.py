"""Label a new batch with a project. A project stores no model, so it is fitted again from its rows, labels and seed."""

from dataclasses import replace

import numpy as np

from .. import folds
from ..arrays import UNLABELED, no_rows
from ..geometry import Geometry
from ..methods.contract import finish, start
from ..problems import Cancel
from ..result import Findings, Request, Result, recoded
from ..review import Review
from ..run import make_task
from ..tables.dataset import Dataset
from ..trust import Suspects
from .model import Project


def apply_project(project: Project, batch: Dataset, geometry: Geometry | None, cancel: Cancel) -> Project:
    """`batch` comes from `open_batch`. Labels that it brings are kept, and not learned from."""
    training, labeling = project.dataset, project.labeling()
    geometry = geometry or Geometry(training.X, project.settings.scale, training.positions)
    request = project.request(labeling)
    task, codes = make_task(geometry, request, request.known, cancel)
    fit = finish(start(task))
    review = Review(task, fit, lambda: folds.held_out(task, fit))
    points = geometry.scaler.transform(batch.X)
    proba = review.calibrate(fit.predict_proba(points))

    # The batch's own labels follow the project's renames and merges; its new classes go at the end.
    classes = list(labeling.names)
    own_codes = labeling.current(np.arange(len(training.classes))).tolist()
    for name in batch.classes[len(training.classes) :]:
        code = labeling.code_of(name)
        if code is None:
            code = len(classes)
            classes.append(name)
        own_codes.append(code)
    given = recoded(batch.given, np.array(own_codes))

    nobody = Suspects(np.full(len(given), np.nan), np.full(len(given), UNLABELED), np.zeros(len(given), dtype=bool))
    findings = Findings(
        labels=np.where(given == UNLABELED, codes[proba.argmax(axis=1)], given),
        confidence=proba.max(axis=1),
        votes={},
        cut_edge=None,
        unfamiliarity=review.unfamiliarity_of(points),
        suspects=nobody,
        estimate=None,
        next_rows=no_rows(),
        ended=fit.ended,
    )
    result = Result(Request(project.settings, tuple(classes), given), given, "", findings=findings)
    batch = replace(batch, classes=tuple(classes), given=given, truth=None)
    return Project(batch, project.settings, history=(result,), shown=result.number)
