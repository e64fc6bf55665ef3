"""A made-up experiment with treatments and samples, for the Results page."""

import numpy as np

from ...base.arrays import UNLABELED
from ...validation.budget import Budget
from .dataset import TableDataset
from .samples import SEED, typed_in

_CLASSES = ("resting", "dividing", "apoptotic", "senescent")
# The drug stops division, and at the high dose kills; senescence stays as it is.
_MIXES = {
    "vehicle": (0.55, 0.30, 0.05, 0.10),
    "low dose": (0.62, 0.19, 0.09, 0.10),
    "high dose": (0.48, 0.08, 0.34, 0.10),
}
# Each measurement's decimals, its relative spread, and its usual value in each class. The last three tell nothing.
_MEASUREMENTS = {
    "nucleus area (µm²)": (0, 0.17, (150, 175, 95, 235)),
    "DNA intensity": (0, 0.18, (410, 690, 520, 400)),
    "cell area (µm²)": (0, 0.25, (900, 760, 560, 1500)),
    "caspase-3": (1, 0.42, (12, 13, 34, 14)),
    "Ki-67": (1, 0.45, (20, 52, 17, 11)),
    "nucleus roundness": (2, 0.08, (0.78, 0.72, 0.68, 0.77)),
    "tubulin": (0, 0.25, (200, 200, 200, 200)),
    "neighbor distance (µm)": (1, 0.35, (24, 24, 24, 24)),
    "focus score": (2, 0.05, (0.8, 0.8, 0.8, 0.8)),
}
_SAMPLES_EACH, _CELLS, _LABELS_PER_CLASS = 4, (140, 220), 15
# Samples of one treatment differ as much as random draws of this many cells would.
_ALIKE = 250


def drug_assay() -> TableDataset:
    rng = np.random.default_rng(SEED)
    treatments = np.repeat(list(_MIXES), _SAMPLES_EACH)
    sample = np.repeat(np.arange(len(treatments)), rng.integers(*_CELLS, len(treatments)))
    mixes = [rng.dirichlet(_ALIKE * np.array(_MIXES[name])) for name in treatments]
    truth = np.array([rng.choice(len(_CLASSES), p=mixes[one]) for one in sample])
    given = Budget(_LABELS_PER_CLASS, percent=False).hide(truth, rng)
    columns = {
        "cell ID": [f"C-{row + 1:04}" for row in range(len(truth))],
        "class": ["" if code == UNLABELED else _CLASSES[code] for code in given],
        "treatment": treatments[sample].tolist(),
        "sample": [f"S{one + 1:02}" for one in sample],
    }
    for header, (decimals, spread, means) in _MEASUREMENTS.items():
        values = np.array(means)[truth] * rng.lognormal(0, spread, len(truth))
        columns[header] = [f"{value:.{decimals}f}" for value in values]
    return typed_in("Drug assay", columns)
