"""The exported table, as `label`, `apply` and `export` all write it."""

import argparse
from pathlib import Path

from ..base.files import same_file
from ..base.problems import Refusal
from ..base.progress import Meter
from ..project.project import Project
from ..sources.export_request import ExportRequest
from ..sources.registry import export
from .common import say, say_notices


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help="A .csv, .tsv, .xlsx or .parquet file to write."
    )
    parser.add_argument(
        "--verbatim", action="store_true", help="Put no apostrophe before text that a spreadsheet would run."
    )


def check_target(target: Path, *others: Path) -> None:
    """Refuse before the work is done, rather than after."""
    if any(same_file(target, other) for other in others):
        raise Refusal(f"Writing {target} would replace another file of this command. Choose another name.")
    if not target.parent.is_dir():
        raise Refusal(f"The folder {target.parent} does not exist. Create it, or choose another.")


def write_output(project: Project, options: argparse.Namespace) -> None:
    request = ExportRequest(project.status(), verbatim=options.verbatim)
    say_notices(export(project.dataset, request, options.output, Meter()))
    say(f"Wrote {options.output}")
