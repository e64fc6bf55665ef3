"""The facts about one column that the guesses rest on, each worked out on first use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from ....base.arrays import Floats, Ints, no_rows
from ....base.progress import Meter
from ..table import Table
from ..text import names
from ..text.cells import Cells, matches
from ..text.numbers import Numbers, read_numbers
from ..text.units import unit_in

SAMPLE_SIZE = 500
# Threads that read shorter columns would mostly wait for Python's lock.
PARALLEL_ROWS = 20_000
INVISIBLE = " \u200b\ufeff\0"
# Up to this many different numbers, a column may be a list of grades rather than a measurement.
FEW_VALUES = 10
# What instruments and databases write for a missing number.
PLACEHOLDERS = (-99, -99.9, -99.99, -999, -999.9, -999.25, -999.99, -9999, -9999.9, -99999, -999999)
# A qPCR run has at most this many cycles, and nothing crosses the threshold in the first few.
CYCLES = (5, 50)


@dataclass(frozen=True, eq=False)
class Tally:
    """A column's distinct texts without stray spaces, each row's index into them, and their counts."""

    values: Cells
    codes: Ints
    counts: Ints

    @classmethod
    def of(cls, cells: Cells) -> "Tally":
        typed = cells.dictionary_encode()
        tidy = pc.utf8_trim_whitespace(pc.utf8_trim(typed.dictionary, INVISIBLE)).dictionary_encode()
        codes = tidy.indices.to_numpy()[typed.indices.to_numpy()]
        return cls(tidy.dictionary, codes, np.bincount(codes, minlength=len(tidy.dictionary)))

    def as_dict(self) -> dict[str, int]:
        return dict(zip(self.values.to_pylist(), self.counts.tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    cells: Cells
    decimal: str

    @cached_property
    def numbers(self) -> Numbers:
        return self.read_numbers()

    def read_numbers(self) -> Numbers:
        numbers = _without_placeholders(read_numbers(self.cells, self.decimal, unit_in(self.name)))
        if not len(numbers.no_signal) and not len(numbers.below):
            return numbers
        known = numbers.values[~np.isnan(numbers.values)]
        like_cycles = len(numbers.no_signal) and ((CYCLES[0] < known) & (known <= CYCLES[1])).all()
        if names.says_cycles(self.name) or (like_cycles and (not len(known) or (known % 1).any())):
            # What was not detected would have taken more cycles than were run.
            return replace(numbers, no_signal=np.union1d(numbers.no_signal, numbers.below), below=no_rows())
        return replace(numbers, no_signal=no_rows())

    @cached_property
    def n_values(self) -> int:
        """How many cells say something of the value, if only that it is too low or too high to measure."""
        return len(self.known) + len(self.numbers.below) + len(self.numbers.above) + len(self.numbers.no_signal)

    @property
    def known(self) -> Floats:
        values = self.numbers.values
        return values[~np.isnan(values)]

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.cells)

    @cached_property
    def counts(self) -> Ints:
        """How often each distinct text occurs, blanks and "?" aside."""
        return self.tally.counts[~matches(self.tally.values, r"\??|<null>")]

    @cached_property
    def _sample(self) -> tuple[Cells, Ints]:
        """The distinct cells from all over the column that are not blank, and how often each was met."""
        spread = pc.utf8_trim_whitespace(self.cells[:: max(1, len(self.cells) // SAMPLE_SIZE)])
        values, counts = pc.value_counts(spread.filter(pc.not_equal(spread, ""))).flatten()
        return values, counts.to_numpy()

    def share_matching(self, pattern: str) -> float:
        values, counts = self._sample
        return float(counts[matches(values, pattern)].sum() / max(1, counts.sum()))

    @cached_property
    def is_numeric(self) -> bool:
        """A few words do not spoil a column of numbers, but "3+" beside 0, 1 and 2 makes it a category."""
        count, words = len(self.known), len(self.numbers.words)
        if not count or not words:
            return count > 0
        share = words / (words + count)
        if len(np.unique(self.known)) > FEW_VALUES:
            return share <= 0.5
        return share <= 0.05 or (words <= 2 and share <= 0.25)

    @cached_property
    def is_whole(self) -> bool:
        known = self.known
        return self.is_numeric and bool((known == np.rint(known)).all())


def _without_placeholders(numbers: Numbers) -> Numbers:
    """-999 is a measurement only in a column whose other values come near it."""
    values = numbers.values
    if not (values <= PLACEHOLDERS[0]).any() or not (marked := np.isin(values, PLACEHOLDERS)).any():
        return numbers
    others = values[~marked & ~np.isnan(values)]
    if len(others) and others.min() < 0:
        marked &= values < min(2 * others.min(), others.min() - np.ptp(others))
    return replace(numbers, values=np.where(marked, np.nan, values))


def profiles_of(table: Table) -> list[Profile]:
    return [Profile(name, cells, table.origin.decimal) for name, cells in zip(table.names, table.columns, strict=True)]


def read_ahead(profiles: Sequence[Profile], meter: Meter) -> None:
    """Read every column's numbers now, which is most of the work of opening a table."""
    if not profiles or len(profiles[0].cells) < PARALLEL_ROWS:
        found = [profile.read_numbers() for profile in meter.over(profiles)]
    else:
        # Not through `numbers`: before Python 3.12, all profiles share that property's lock.
        found = meter.in_parallel(Profile.read_numbers, profiles)
    for profile, numbers in zip(profiles, found, strict=True):
        vars(profile)["numbers"] = numbers
