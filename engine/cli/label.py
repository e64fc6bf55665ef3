"""`fewlabel label`: label a table."""

import argparse
import gc
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.files import check_targets
from ..base.problems import Refusal
from ..data.blocks import Columns
from ..project.project import EXTENSION, Project
from ..reporting.verdict import verdict
from ..runs.result import RunResult
from ..sources.registry import open_source
from ..validation.budget import Budget
from .common import add_files, add_settings, say, say_notices, settings_from
from .import_options import add_import_options, import_options
from .output import add_output_options, check_output, write_output
from .progress import reading_meter, say_progress
from .samples import add_samples_option, with_samples


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("label", help="label a table", description="Label the rows that have no class.")
    add_files(parser, "SOURCE", "A file, several of one kind, or a folder.")
    add_output_options(parser)
    parser.add_argument("--save-project", type=Path, metavar="PROJECT", help=f"Also write a {EXTENSION} project.")
    parser.add_argument(
        "--trial", metavar="LABELS", help="Keep only this many labels (10%%, or 3 per class) and score on the rest."
    )
    add_settings(parser)
    add_samples_option(parser)
    add_import_options(parser)
    parser.set_defaults(run=label)


def label(options: argparse.Namespace) -> None:
    settings, trial = settings_from(options), Budget.parse(options.trial) if options.trial else None
    saved = [options.save_project] if options.save_project else []
    # Again once the data's other files are known, but reading may take minutes.
    inputs = [*options.files, *filter(None, [options.samples])]
    check_targets([options.output, *saved], inputs)

    dataset = open_source(options.files, import_options(options), reading_meter())
    say_notices(dataset.notices)
    check_output(dataset, options, inputs, saved)
    if dataset.blocks == (Columns(),) and not dataset.images and dataset.label_column is None and not dataset.classes:
        raise Refusal("No label column was found. Name it with --label-column, and give some rows a label.")

    from ..project.storage import save_project

    project = with_samples(Project(dataset, settings, trial), options.samples)
    result = _run(project)
    # The fit's closures refer to each other, and would keep the prepared rows through the export.
    gc.collect()
    project = replace(project, history=(result,), shown=result.number)
    say(f"{verdict(result, project.status(), dataset.nouns)}")
    write_output(project, options)
    if options.save_project:
        save_project(project, options.save_project)
        say(f"Wrote {options.save_project}, which contains your data.")


def _run(project: Project) -> RunResult:
    from ..prepare.prepared import prepare
    from ..prepare.summary import preparation_notices
    from ..runs.run import run

    dataset = project.dataset
    prepared = prepare(dataset.measurements, project.settings)
    say_notices(preparation_notices(prepared, dataset))
    return run(prepared, project.request(project.labeling()), dataset.truth, report=say_progress)
