"""Made-up spectra of three classes, which differ in one small band and drown in scatter."""

import csv

import numpy as np

POSITIONS = np.arange(1000, 1800, 5.0)
CLASSES = np.array(["ash", "birch", "cedar"])


def band(center, width):
    return np.exp(-0.5 * ((POSITIONS - center) / width) ** 2)


def spectra(rows=60, seed=0, scatter=1.0):
    rng, truth = np.random.default_rng(seed), np.arange(rows) % 3
    X = band(1150, 40) + 0.7 * band(1650, 30) + 0.05 * np.array([band(at, 15) for at in (1300, 1400, 1500)])[truth]
    gain, offset, tilt = scatter * rng.normal(0, 0.2, (3, rows, 1))
    slope = np.linspace(0, 1, len(POSITIONS))
    return X * np.exp(gain) + 1 + offset + tilt * slope + rng.normal(0, 3e-4, X.shape), truth


def write_wide(path, X, labels, header="{:g} cm-1".format):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = ([f"S{row:03}", labels[row], *(f"{value:.5f}" for value in X[row])] for row in range(len(X)))
        csv.writer(file).writerows([["ID", "class", *map(header, POSITIONS)], *rows])
    return path


def write_pairs(path, values, positions=POSITIONS, above="Wavenumber,Absorbance\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(above + "".join(f"{x:g},{y:.5f}\n" for x, y in zip(positions, values, strict=True)))
    return path


def few_labels(truth, count=9):
    return np.where(np.arange(len(truth)) < count, CLASSES[truth], "")
