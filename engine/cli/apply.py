"""`fewlabel apply`: label a new batch with a saved project."""

import argparse
from pathlib import Path
from typing import Any

from ..problems import Cancel
from ..standing import outcome_of
from ..verdict import batch_verdict
from .common import say, say_notices
from .import_options import add_import_options, import_options
from .output import add_output_options, check_output, write_output


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "apply", help="label a new batch with a saved project", description="Label a new batch with a saved project."
    )
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument("file", type=Path, metavar="FILE")
    add_output_options(parser)
    add_import_options(parser)
    parser.set_defaults(run=apply)


def apply(options: argparse.Namespace) -> None:
    check_output(options, options.file, options.project)

    from ..project.apply import apply_project
    from ..project.storage import load_project
    from ..tables.batch import open_batch

    project = load_project(options.project)
    batch = open_batch(project.dataset, options.file, import_options(options))
    say_notices(batch.notices)
    labeled = apply_project(project, batch, None, Cancel())
    outcome = outcome_of(labeled.labeling(), labeled.result)
    say(batch_verdict(outcome))
    write_output(labeled, outcome, options)
