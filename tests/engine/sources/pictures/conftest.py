import os

import pytest

from fewlabel.engine import cli
from fewlabel.engine.base.progress import Meter
from fewlabel.engine.import_options import ImportOptions
from fewlabel.engine.sources.pictures.model.places import find_model
from fewlabel.engine.sources.registry import open_source

MODEL, MUST_HAVE_MODEL = find_model(), "FEWLABEL_MODELS" in os.environ


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """A computer with no model and an empty cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FEWLABEL_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("FEWLABEL_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def model(own_folders, monkeypatch):
    if MODEL is None:
        (pytest.fail if MUST_HAVE_MODEL else pytest.skip)("The picture model is absent: run `fewlabel get-model`.")
    monkeypatch.setenv("FEWLABEL_MODELS", str(MODEL.parent))
    return MODEL


@pytest.fixture
def opened(tmp_path):
    def read(*names, meter=None, **options):
        return open_source([tmp_path / name for name in names], ImportOptions(**options), meter or Meter())

    return read


@pytest.fixture
def fewlabel(capsys):
    def run(*arguments):
        return cli.main([*map(str, arguments)], open_window=None), capsys.readouterr().err

    return run
