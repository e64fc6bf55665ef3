"""Spectrometers export a column for each sample, beside a first column that holds the axis."""

import re
from collections.abc import Sequence

import numpy as np

from ....base.arrays import Ints
from ....prepare.steps.spectra.axis import FEWEST_WITH_NUMBERS, SMOOTH_MEAN, bridged, roughness
from ..text.cells import Cells
from ..text.numbers import guess_decimal, read_numbers
from .header import Head, first_full_row

# With fewer columns beside the axis, they are more likely one sample's quantities.
FEWEST_SAMPLES = 4
SAMPLES_LOOKED_AT = 20
_AXIS = re.compile(r"wave\s?(length|number)|(raman|chemical)\s?shift|^\W*(nm|cm\W*1|1/cm|ppm|m/z)\W*$", re.I)


def has_spectra_in_columns(columns: Sequence[Cells], rows: Ints) -> bool:
    """The first column is named for an axis and runs one way, and the others are smooth along it."""
    if len(columns) <= FEWEST_SAMPLES or len(rows) <= FEWEST_WITH_NUMBERS:
        return False
    head = Head.of(columns, rows)
    top = first_full_row(head)
    if not _AXIS.search(head.text[top, 0]):
        return False
    cells = [column.take(rows[top + 1 :]) for column in columns[: 1 + SAMPLES_LOOKED_AT]]
    decimal, _ = guess_decimal(cells[1], None)
    positions, *samples = (read_numbers(column, decimal).values for column in cells)
    steps = np.diff(positions[np.isfinite(positions)])
    if len(steps) < FEWEST_WITH_NUMBERS or abs(np.sign(steps).mean()) < 1:
        return False
    spectra = bridged(np.array(samples))
    return roughness(spectra[~np.isnan(spectra[:, 0])]) < SMOOTH_MEAN
