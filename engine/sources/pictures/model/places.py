"""Where the picture model is kept. Light to import."""

import os
import sys
from pathlib import Path

import platformdirs

MODEL_FILE, LICENSE_FILE = "dinov2-small.onnx", "dinov2-small-LICENSE.txt"
DOWNLOAD_MEGABYTES = 88


def model_folder() -> Path:
    """Where the model goes when the user gets it."""
    return Path(os.environ.get("FEWLABEL_MODELS") or platformdirs.user_data_path("fewlabel", False) / "models")


def find_model() -> Path | None:
    """The user's own, or else the one that came with an offline folder."""
    folders = (model_folder(), Path(sys.prefix, "share", "fewlabel"))
    return next((folder / MODEL_FILE for folder in folders if (folder / MODEL_FILE).is_file()), None)
