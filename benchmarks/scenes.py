"""Label scenes from a few pixels or a few strokes, and compare the stated accuracy with the real one.

    python benchmarks/scenes.py CUBE TRUTH [--strokes 3] [--draws 10]

TRUTH is a map of class numbers, as `--labels` takes. Only its labeled pixels are scored.
"""

import argparse
from pathlib import Path

import numpy as np

from fewlabel.engine.base.arrays import UNLABELED, Ints
from fewlabel.engine.base.progress import Meter
from fewlabel.engine.import_options import ImportOptions
from fewlabel.engine.model.fitted import fit_model
from fewlabel.engine.model.training import Training
from fewlabel.engine.prepare.prepared import prepare
from fewlabel.engine.settings import Settings
from fewlabel.engine.sources.registry import open_source
from fewlabel.engine.sources.scenes.dataset import SceneDataset
from fewlabel.engine.validation.budget import Budget
from fewlabel.gui.views.scene.brush import covered

PIXELS_PER_CLASS = 5
STROKE_WIDTH, STROKE_LENGTH = 3, 8


def painted(scene: SceneDataset, strokes: int, rng: np.random.Generator) -> Ints:
    """Straight strokes from random pixels of each class, in random directions, cut off at the class's edge."""
    given, (lines, columns) = np.full(scene.n_rows, UNLABELED), scene.pixels
    for code in range(len(scene.classes)):
        for row in rng.choice(np.flatnonzero(scene.given == code), strokes):
            start, angle = np.array([columns[row], lines[row]]), rng.uniform(0, 2 * np.pi)
            end = start + STROKE_LENGTH * np.array([np.cos(angle), np.sin(angle)])
            touched = covered(np.array([start, end]), STROKE_WIDTH, scene.row_at.shape)[scene.pixels]
            given[touched & (scene.given == code)] = code
    return given


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cube", type=Path)
    parser.add_argument("truth")
    parser.add_argument("--strokes", type=int, help=f"Per class. Default: {PIXELS_PER_CLASS} lone pixels instead.")
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--prepare", default="auto")
    options = parser.parse_args()
    scene = open_source([options.cube], ImportOptions(labels_file=options.truth), Meter())
    assert isinstance(scene, SceneDataset)
    settings = Settings(prepare=options.prepare)
    prepared, results = prepare(scene.measurements, settings), []
    print("real  stated  low  high")
    for rng in map(np.random.default_rng, range(options.draws)):
        lone = Budget(PIXELS_PER_CLASS, percent=False)
        given = painted(scene, options.strokes, rng) if options.strokes else lone.hide(scene.given, rng)
        model = fit_model(prepared, Training(scene.classes, given), settings)
        real = (model.labels == scene.given)[(given == UNLABELED) & (scene.given != UNLABELED)].mean()
        stated = model.estimate and model.estimate.accuracy
        results.append([real, *((stated.value, stated.low, stated.high) if stated else [np.nan] * 3)])
        print(*(f"{100 * share:5.1f}" for share in results[-1]), flush=True)
    real, _, low, high = np.transpose(results)
    print(*(f"{100 * share:5.1f}" for share in np.nanmean(results, axis=0)), "on average")
    print(f"The interval holds the real accuracy in {((low <= real) & (real <= high)).sum()} of {len(real)} draws.")


if __name__ == "__main__":
    main()
