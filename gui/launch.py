"""The `fewlabel` command: a subcommand runs without Qt, and anything else opens the window."""

import sys
from collections.abc import Sequence

from ..engine import cli
from ..engine.base.streams import ensure_output_streams
from . import preflight


def main(arguments: Sequence[str] | None = None) -> int:
    ensure_output_streams()
    return cli.main(sys.argv[1:] if arguments is None else arguments, open_window=_open_window)


def _open_window(file: str | None) -> int:
    preflight.load_qt()
    from .app import run_app

    return run_app(file)
