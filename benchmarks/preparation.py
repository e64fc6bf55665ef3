"""Spoil labeled tables as lab data is spoiled, and label them with and without preparation.

    python benchmarks/preparation.py TABLE... [--faults skewed,gaps] [--labels 5] [--prepare none,auto]

A table is a CSV file with the class in its last column. A column named "group" holds each row's sample: then only a
sample's first row may keep its label, and only the other samples are scored.
"""

import argparse
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import savgol_filter
from sklearn.preprocessing import scale

from fewlabel.engine import make_labeler
from fewlabel.engine.base.arrays import UNLABELED, Floats

MOST_ROWS, DRAWS = 1_000, 3


def scattered(X: Floats, rng: np.random.Generator) -> Floats:
    offset, tilt, gain = rng.normal(size=(3, len(X), 1))
    return X * np.exp(0.3 * gain) + X.std() * (offset + tilt * np.linspace(-1, 1, X.shape[1]))


FAULTS: dict[str, Callable[[Floats, np.random.Generator], Floats]] = {
    "clean": lambda X, _: X,
    "skewed": lambda X, _: np.exp(1.5 * np.clip(scale(X), -6, 6)),
    "noise": lambda X, rng: np.hstack([X, *(rng.permuted(X, axis=0) for _ in range(3))]),
    "typos": lambda X, rng: np.where(rng.random(X.shape) < 0.01, 100 * X, X),
    "gaps": lambda X, rng: np.where(rng.random(X.shape) < 0.25, np.nan, X),
    "scatter": scattered,
    "prepared": lambda X, _: scale(savgol_filter(X, 11, 2, deriv=1), axis=1),
}


def accuracy(frame: pd.DataFrame, fault: str, labels: int, plan: str, seed: int) -> float:
    rng, truth = np.random.default_rng(seed), pd.factorize(frame.iloc[:, -1], sort=True)[0]
    samples = frame["group"] if "group" in frame else pd.Series(range(len(frame)))
    given, firsts = np.full(len(truth), UNLABELED), ~samples.duplicated().to_numpy()
    for code in range(truth.max() + 1):
        rows = np.flatnonzero(firsts & (truth == code))
        given[rng.choice(rows, max(1, min(labels, len(rows) // 2)), replace=False)] = code
    numbers = pd.get_dummies(frame.iloc[:, :-1].drop(columns="group", errors="ignore")).astype(float)
    X = pd.DataFrame(FAULTS[fault](numbers.fillna(numbers.median()).to_numpy(), rng))
    X = X.set_axis(numbers.columns, axis=1) if X.shape == numbers.shape else X
    model = make_labeler(prepare=plan, random_state=seed).fit(X, given, specimens=samples if "group" in frame else None)
    return 100 * float((model.transduction_ == truth)[~samples.isin(samples[given != UNLABELED])].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--faults", default="clean,skewed,noise,typos,gaps", help=f"From {', '.join(FAULTS)}.")
    parser.add_argument("--labels", type=int, default=5, help="Per class.")
    parser.add_argument("--prepare", default="none,auto")
    options, runs = parser.parse_args(), []
    for path in options.tables:
        frame = pd.read_csv(path)
        if len(frame) > MOST_ROWS and "group" not in frame:
            frame = frame.sample(MOST_ROWS, random_state=0)
        for fault, plan, seed in product(options.faults.split(","), options.prepare.split(","), range(DRAWS)):
            runs.append((path.name.split(".")[0], fault, plan, accuracy(frame, fault, options.labels, plan, seed)))
    scores = pd.DataFrame(runs, columns=["table", "fault", "prepare", "accuracy"])
    means = scores.pivot_table("accuracy", "table", ["fault", "prepare"], sort=False)
    means.loc["mean"] = means.mean()
    print(means.round(1).to_string())


if __name__ == "__main__":
    main()
