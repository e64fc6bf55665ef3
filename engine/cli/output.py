"""The exported table, as `label` and `apply` both write it."""

import argparse
from pathlib import Path

from ..files import same_file
from ..outcome import Outcome
from ..problems import Refusal
from ..project.model import Project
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


def check_output(options: argparse.Namespace, *inputs: Path) -> None:
    check_target(options.output, *inputs)

    from ..tables.export import check_export_path

    check_export_path(options.output)


def write_output(project: Project, outcome: Outcome, options: argparse.Namespace) -> None:
    from ..tables.export import export_table

    say_notices(export_table(project.dataset.table, outcome, options.output, verbatim=options.verbatim))
    say(f"Wrote {options.output}")
