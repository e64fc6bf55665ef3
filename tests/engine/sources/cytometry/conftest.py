from pathlib import Path

import pytest

from fewlabel.engine import cli
from fewlabel.engine.base.progress import Meter
from fewlabel.engine.import_options import ImportOptions
from fewlabel.engine.prepare.prepared import prepare
from fewlabel.engine.settings import Settings
from fewlabel.engine.sources.registry import open_source


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def opened():
    return lambda *names, **options: open_source(list(map(Path, names)), ImportOptions(**options), Meter())


@pytest.fixture
def prepared():
    return lambda dataset, steps="auto": prepare(dataset.measurements, Settings(prepare=steps))


@pytest.fixture
def fewlabel(capsys):
    def run(*arguments):
        return cli.main([*map(str, arguments)], open_window=None), capsys.readouterr().err

    return run
