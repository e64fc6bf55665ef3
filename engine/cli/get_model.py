"""`fewlabel get-model`: get the picture model."""

import argparse
from pathlib import Path
from typing import Any

from ..base.progress import Meter
from ..sources.pictures.model.places import DOWNLOAD_MEGABYTES, find_model
from .common import say


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "get-model",
        help="get the picture model",
        description=f"Download the picture model ({DOWNLOAD_MEGABYTES} MB) from the Hugging Face Hub, once.",
    )
    parser.add_argument(
        "--from", dest="weights", type=Path, metavar="FILE", help="Take it from its model.safetensors instead."
    )
    parser.set_defaults(run=get_model)


def get_model(options: argparse.Namespace) -> None:
    from ..sources.pictures.model import install

    if options.weights is None and (file := find_model()):
        say(f"The picture model is in {file.parent} already.")
        return
    if options.weights is None:
        say(f"Downloading {install.REPOSITORY} ({DOWNLOAD_MEGABYTES} MB).")
    say(f"The picture model is ready, in {install.get_model(options.weights, Meter()).parent}.")
