"""`fewlabel label`: label a table."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..budget import Budget
from ..events import Progress
from ..problems import Refusal
from ..project.model import EXTENSION, Project
from ..standing import outcome_of
from ..verdict import verdict
from .common import add_settings, say, say_notices, settings_from
from .import_options import add_import_options, import_options
from .output import add_output_options, check_output, check_target, write_output


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("label", help="label a table", description="Label the rows that have no class.")
    parser.add_argument("file", type=Path, metavar="FILE")
    add_output_options(parser)
    parser.add_argument("--save-project", type=Path, metavar="PROJECT", help=f"Also write a {EXTENSION} project.")
    parser.add_argument(
        "--trial", metavar="LABELS", help="Keep only this many labels (10%%, or 3 per class) and score on the rest."
    )
    add_settings(parser)
    add_import_options(parser)
    parser.set_defaults(run=label)


def label(options: argparse.Namespace) -> None:
    settings, trial = settings_from(options), Budget.parse(options.trial) if options.trial else None
    check_output(options, options.file)
    if options.save_project:
        check_target(options.save_project, options.file, options.output)

    from ..tables.opening import open_dataset

    dataset = open_dataset(options.file, import_options(options))
    say_notices(dataset.notices)
    if dataset.label_column is None:
        raise Refusal("No label column was found. Name it with --label-column, and give some rows a label.")

    from ..geometry import Geometry
    from ..project.storage import save_project
    from ..run import run

    project = Project(dataset, settings, trial)
    labeling = project.labeling()
    geometry = Geometry(dataset.X, settings.scale, dataset.positions)
    result = run(geometry, project.request(labeling), dataset.truth, report=_say_progress)
    outcome = outcome_of(labeling, result)
    say(f"{verdict(result, outcome)} {result.measured_on}.")
    write_output(project, outcome, options)
    if options.save_project:
        save_project(replace(project, history=(result,), shown=result.number), options.save_project)
        say(f"Wrote {options.save_project}, which contains your data.")


def _say_progress(event: object) -> None:
    if isinstance(event, Progress):
        say(f"{event.fraction:4.0%} {event.text}")
