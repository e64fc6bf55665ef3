"""`fewlabel export`: write a project's shown result, with no new run."""

import argparse
from pathlib import Path
from typing import Any

from .output import add_output_options, check_target, write_output


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "export", help="write a project's result", description="Write a project's shown result, with no new run."
    )
    parser.add_argument("project", type=Path, metavar="PROJECT")
    add_output_options(parser)
    parser.set_defaults(run=export)


def export(options: argparse.Namespace) -> None:
    check_target(options.output, options.project)

    from ..project.storage import load_project

    project = load_project(options.project)
    if project.dataset.path:
        check_target(options.output, project.dataset.path)
    write_output(project, options)
