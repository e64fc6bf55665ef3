"""Label scenes from a few pixels or a few strokes, and compare the stated accuracy with the real one.

    python benchmarks/scenes.py CUBE TRUTH [--strokes 3] [--apart] [--draws 10] [--update]

TRUTH is a map of class numbers, as `--labels` takes. Only its labeled pixels are scored.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from fewlabel.engine.base.arrays import UNLABELED, Ints
from fewlabel.engine.base.progress import Meter
from fewlabel.engine.import_options import ImportOptions
from fewlabel.engine.model.dataset_model import fit_model
from fewlabel.engine.model.training import Training
from fewlabel.engine.prepare.prepared import prepare
from fewlabel.engine.runs.result import RunRequest
from fewlabel.engine.runs.run import run
from fewlabel.engine.settings import Settings
from fewlabel.engine.sources.registry import open_source
from fewlabel.engine.sources.scenes.dataset import SceneDataset
from fewlabel.engine.validation.budget import Budget
from fewlabel.engine.validation.strokes import strokes_in
from fewlabel.gui.views.scene.brush import covered

PIXELS_PER_CLASS = 5
STROKE_WIDTH, STROKE_LENGTH = 3, 8


def painted(scene: SceneDataset, strokes: int, rng: np.random.Generator, apart: bool = False) -> Ints:
    """Straight strokes from random pixels of each class, in random directions, cut off at the class's edge.

    With `apart`, as a person would paint: in a field that has no stroke yet, as long as there is one.
    """
    given, (lines, columns) = np.full(scene.n_rows, UNLABELED), scene.layout.pixels
    fields = strokes_in(scene.measurements, scene.given)
    for code in range(len(scene.classes)):
        own = scene.given == code
        for _ in range(strokes):
            fresh = own & ~np.isin(fields, fields[given == code])
            row = rng.choice(np.flatnonzero(fresh if apart and fresh.any() else own))
            start, angle = np.array([columns[row], lines[row]]), rng.uniform(0, 2 * np.pi)
            end = start + STROKE_LENGTH * np.array([np.cos(angle), np.sin(angle)])
            touched = covered(np.array([start, end]), STROKE_WIDTH, scene.layout.shape)[scene.layout.pixels]
            given[touched & own] = code
    return given


def time_updates(scene: SceneDataset, settings: Settings, strokes: int, count: int) -> None:
    """As the window runs them: first with its curves, and then after each further stroke."""
    rng = np.random.default_rng(0)
    request = RunRequest(settings, scene.classes, painted(scene, strokes, rng))
    prepared, seconds = prepare(scene.measurements, settings), []
    for _ in range(1 + count):
        began = np.array([time.perf_counter(), time.process_time()])
        run(prepared, request)
        seconds.append([time.perf_counter(), time.process_time()] - began)
        more, code = painted(scene, 1, rng), rng.integers(len(scene.classes))
        request = replace(request, known=np.where(more == code, more, request.known), curves=False)
    for clock, first, update in zip(("Waited", "CPU"), seconds[0], np.median(seconds[1:], axis=0), strict=True):
        print(f"{clock}: first run {first:.2f} s; an update {update:.2f} s, which is {update / first:.0%} of it.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cube", type=Path)
    parser.add_argument("truth")
    parser.add_argument("--strokes", type=int, help=f"Per class. Default: {PIXELS_PER_CLASS} lone pixels instead.")
    parser.add_argument("--apart", action="store_true", help="Put each stroke of a class in another field.")
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--prepare", default="auto")
    parser.add_argument("--update", action="store_true", help="Time the live update, after a stroke for each draw.")
    options = parser.parse_args()
    scene = open_source([options.cube], ImportOptions(labels_file=options.truth), Meter())
    settings = Settings(prepare=options.prepare)
    if options.update:
        time_updates(scene, settings, options.strokes or 1, options.draws)
        return
    prepared, results = prepare(scene.measurements, settings), []
    strokes, lone = options.strokes, Budget(PIXELS_PER_CLASS, percent=False)
    print("real  stated  low  high")
    for rng in map(np.random.default_rng, range(options.draws)):
        given = painted(scene, strokes, rng, options.apart) if strokes else lone.hide(scene.given, rng)
        model = fit_model(prepared, Training(scene.classes, given), settings)
        real = (model.labels == scene.given)[(given == UNLABELED) & (scene.given != UNLABELED)].mean()
        stated = model.estimate and not model.estimate.doubt and model.estimate.accuracy
        results.append([real, *((stated.value, stated.low, stated.high) if stated else [np.nan] * 3)])
        print(*(f"{100 * share:5.1f}" for share in results[-1]), flush=True)
    real, _, low, high = np.transpose(results)
    print(f"{100 * real.mean():5.1f} on average")
    holds = (low <= real) & (real <= high)
    print(f"{np.isfinite(low).sum()} of {len(real)} draws state an interval; {holds.sum()} hold the real accuracy.")


if __name__ == "__main__":
    main()
