import numpy as np
import pytest
from PIL import Image

from fewlabel.engine import cli
from fewlabel.engine.base.progress import Meter
from fewlabel.engine.import_options import ImportOptions
from fewlabel.engine.sources.registry import open_source


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def opened(tmp_path):
    def read(*names, **options):
        return open_source([tmp_path / name for name in names], ImportOptions(**options), Meter())

    return read


@pytest.fixture
def fewlabel(capsys):
    def run(*arguments):
        return cli.main([*map(str, arguments)], open_window=None), capsys.readouterr().err

    return run


@pytest.fixture
def stripes():
    """Make (cube, truth, mask): three upright fields numbered 2, 5 and 9, with six lone labels in each."""

    def make(noise=20, seed=0, height=24, width=30, bands=6):
        rng = np.random.default_rng(seed)
        field = np.broadcast_to(np.arange(width) * 3 // width, (height, width))
        cube = (1000 + 200 * np.eye(3, bands)[field] + rng.normal(0, noise, (height, width, bands))).astype(np.uint16)
        truth = np.array([2, 5, 9], dtype=np.uint8)[field]
        mask = np.zeros_like(truth)
        mask[3::8, 2::5] = truth[3::8, 2::5]
        Image.fromarray(mask).save("mask.png")
        return cube, truth, mask

    return make


@pytest.fixture
def write_envi(tmp_path):
    def write(cube, name="cube", interleave="bil", extra="", offset=0, big_endian=False):
        lines, samples, bands = cube.shape
        order = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}[interleave.lower()]
        values = cube.transpose(order).astype(">u2" if big_endian else "<u2")
        (tmp_path / f"{name}.raw").write_bytes(bytes(offset) + values.tobytes())
        header = f"ENVI\nsamples = {samples}\nlines = {lines}\nbands = {bands}\ndata type = 12\n"
        header += f"interleave = {interleave}\nheader offset = {offset}\n{'byte order = 1' * big_endian}\n{extra}"
        (tmp_path / f"{name}.hdr").write_bytes(header.encode("cp1252"))
        return f"{name}.hdr"

    return write
