"""The sample tables: made-up leaves, and three that come with scikit-learn."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...base.arrays import UNLABELED
from ...validation.budget import Budget
from .dataset import TableDataset
from .opening import paste_dataset

SEED = 0


def typed_in(name: str, columns: Mapping[str, Sequence[str]]) -> TableDataset:
    """A sample takes the path of pasted cells, so its columns are guessed like anyone's."""
    rows = [tuple(columns), *zip(*columns.values(), strict=True)]
    dataset = paste_dataset("\n".join("\t".join(row) for row in rows))
    return replace(dataset, name=name, table=replace(dataset.table, name=name))


def wine() -> TableDataset:
    return typed_in("Wine", _bundled("wine", 5))


def breast_cancer() -> TableDataset:
    return typed_in("Breast cancer", _bundled("breast_cancer", 10))


def digits() -> TableDataset:
    return typed_in("Digits", _bundled("digits", 5))


def _bundled(name: str, labels_per_class: int) -> dict[str, list[str]]:
    """One of scikit-learn's tables, with all but a few labels moved to a column of true classes."""
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    classes = [str(name).replace("_", " ") for name in bunch.target_names]
    given = Budget(labels_per_class, percent=False).hide(bunch.target, np.random.default_rng(SEED))
    return {
        "class": ["" if code == UNLABELED else classes[code] for code in given],
        "true class": [classes[code] for code in bunch.target],
        **{
            str(header): [f"{value:g}" for value in values]
            for header, values in zip(bunch.feature_names, bunch.data.T, strict=True)
        },
    }


# Each measurement's decimals, its spread, and its usual value in each class of leaf.
_LEAF_CLASSES = ("healthy", "drought", "mildew", "low nitrogen")
_LEAF_MEASUREMENTS = {
    "chlorophyll (SPAD)": (1, 2.8, (44, 39, 35, 28)),
    "water content (%)": (1, 3.2, (84, 68, 79, 82)),
    "leaf area (cm²)": (1, 3.0, (26, 19, 24, 18)),
    "nitrogen (mg/g)": (1, 3.0, (38, 35, 34, 22)),
    "Fv/Fm": (3, 0.025, (0.81, 0.74, 0.68, 0.77)),
    "proline (µmol/g)": (2, 0.7, (2.6, 6.0, 3.6, 3.0)),
    "phenolics (mg/g)": (1, 1.5, (8, 10, 15, 11)),
    "leaf temperature (°C)": (1, 0.9, (23.0, 25.6, 23.8, 23.4)),
}
_LEAF_NOTES = ("measured twice", "edge torn, trimmed", "picked late in the day", "sensor recalibrated before this one")
_LEAVES, _LABELS_PER_CLASS, _WRONG_LABELS = 600, 12, 3


def lab_sheet() -> TableDataset:
    """Made-up leaves: an ID, a date, notes, a few missing cells, and a few labels, some of them wrong."""
    rng = np.random.default_rng(SEED)
    truth = rng.choice(len(_LEAF_CLASSES), _LEAVES, p=(0.35, 0.25, 0.2, 0.2))
    given = Budget(_LABELS_PER_CLASS, percent=False).hide(truth, rng)
    # A leaf at an early stage is still much like a healthy one, so the classes overlap.
    stage = rng.uniform(0.35, 1.3, _LEAVES)
    # The wrong labels are slips of the pen, on plain cases.
    for label in range(1, _WRONG_LABELS + 1):
        given[np.argmax(stage * (given == truth) * (truth == label))] = (label + 1) % len(_LEAF_CLASSES)
    columns = {
        "sample ID": [f"L-{row + 1:04}" for row in range(_LEAVES)],
        "class": ["" if code == UNLABELED else _LEAF_CLASSES[code] for code in given],
        "picked on": [f"2024-06-{3 + row // 40:02}" for row in range(_LEAVES)],
    }
    for header, (decimals, spread, means) in _LEAF_MEASUREMENTS.items():
        expected = means[0] + stage * (np.array(means)[truth] - means[0])
        values = expected * rng.lognormal(0, spread / expected)
        columns[header] = [rng.choice(["", "n.d."]) if rng.random() < 0.005 else f"{v:.{decimals}f}" for v in values]
    columns["notes"] = [rng.choice(_LEAF_NOTES) if rng.random() < 0.06 else "" for _ in range(_LEAVES)]
    return typed_in("Lab sheet", columns)
