"""Turn columns into the matrix, and say what was done to their cells."""

from collections.abc import Sequence

import numpy as np

from ....base.arrays import Floats, Ints
from ....base.problems import Notice, Refusal, counted
from ....base.progress import Meter
from ..dataset import Feature
from ..limits import MAX_CELLS
from ..text import names, spelling
from ..text.names import listed, quoted
from ..text.units import conversion
from .profile import Profile
from .roles import MAX_LEVELS

NO_LEVEL = -1
LAST_CYCLE = 40.0
GAPS = ("", "?", "<null>")
# From this many rows on, a category seen once is left out: scaled, it would set its row far from all others.
ROWS_TO_DROP_ONE_OFFS = 30


def number_feature(column: int, profile: Profile) -> Feature:
    """Half the lowest value is the usual stand-in for one below the limit, and the last cycle for no amplification."""
    low, high = float(profile.known.min()), float(profile.known.max())
    if len(profile.numbers.no_signal) or names.says_cycles(profile.name):
        high = max(high, LAST_CYCLE)
    return Feature(column, profile.name, floor=min(low, low / 2), ceiling=high, unit=profile.numbers.unit)


def category_feature(column: int, profile: Profile) -> Feature:
    tally = profile.tally
    commonest = np.argsort(-tally.counts, kind="stable")[: 4 * MAX_LEVELS]
    counts = dict(zip(tally.values.take(commonest).to_pylist(), tally.counts[commonest].tolist(), strict=True))
    slips = spelling.slips(counts)
    levels = [text for text in counts if text not in GAPS and text not in slips]
    if len(profile.cells) >= ROWS_TO_DROP_ONE_OFFS:
        levels = [text for text in levels if counts[text] > 1] or levels
    return Feature(column, profile.name, tuple(spelling.natural_order(levels[:MAX_LEVELS])))


def level_codes(feature: Feature, profile: Profile) -> Ints:
    """Each row's index into the feature's levels, or NO_LEVEL."""
    values = profile.tally.values.to_pylist()
    matched = spelling.match(values, feature.levels)
    codes = [feature.levels.index(matched[text]) if text in matched else NO_LEVEL for text in values]
    return np.array(codes)[profile.tally.codes]


def build_matrix(features: Sequence[Feature], profiles: Sequence[Profile], meter: Meter) -> Floats:
    rows, width = len(profiles[0].cells), sum(len(feature.levels) or 1 for feature in features)
    if rows * width > 2 * MAX_CELLS:
        raise Refusal(
            f"With a column for each category, the table has {rows * width:,} values, and the limit is "
            f"{2 * MAX_CELLS:,}. Ignore the text columns that have the most categories."
        )
    X = np.empty((rows, width), order="F")
    start = 0
    for feature in meter.over(features):
        profile = profiles[feature.column]
        if feature.levels:
            codes = level_codes(feature, profile)
            for level in range(len(feature.levels)):
                X[:, start + level] = codes == level
        else:
            numbers = profile.numbers
            X[:, start] = numbers.values * conversion(numbers.unit, feature.unit)
            X[numbers.below, start] = feature.floor
            if feature.ceiling is not None:
                X[numbers.above, start] = X[numbers.no_signal, start] = feature.ceiling
        start += len(feature.levels) or 1
    return X


def build_positions(profiles: Sequence[Profile]) -> Floats | None:
    for profile in profiles:
        gaps = np.flatnonzero(np.isnan(profile.numbers.values))
        if len(gaps):
            raise Refusal(
                f"The position column {quoted(profile.name)} has no number in {counted(len(gaps), 'row')}, first in "
                f"row {gaps[0] + 1}. Fill in every position, or give the column another role."
            )
    return np.column_stack([profile.numbers.values for profile in profiles]) if profiles else None


def cell_notices(features: Sequence[Feature], profiles: Sequence[Profile]) -> list[Notice]:
    """How many cells of the number columns held no plain number, and what stands in for them."""
    numeric = [profiles[feature.column] for feature in features if not feature.levels]
    estimated = "an estimate stands in while labeling, and is not exported"

    def cells(kind: str) -> list[Ints]:
        return [getattr(profile.numbers, kind) for profile in numeric]

    kinds = (
        ("missing", [_gaps(profile) for profile in numeric], "with no value", estimated),
        ("words", cells("words"), "with text in place of a number", estimated),
        ("bounded", cells("bounded"), "past a limit", "<x counts as half of x, and >x as x"),
        ("below-limit", cells("below"), "too low to measure", "each counts as half its column's lowest value"),
        ("above-limit", cells("above"), "too high to measure", "each counts as its column's highest value"),
        ("no-signal", cells("no_signal"), "with no amplification", f"each counts as cycle {LAST_CYCLE:g} or the last"),
        ("converted", cells("converted"), "in another unit", "each was converted to its column's unit"),
    )
    notices = []
    for code, rows, what, done in kinds:
        found = [(profile, where) for profile, where in zip(numeric, rows, strict=True) if len(where)]
        if found:
            typed = [text for profile, where in found[:20] for text in profile.cells.take(where[:50]).to_pylist()]
            examples = list(dict.fromkeys(filter(str.strip, typed)))[:3]
            such_as = f" (such as {listed(examples)})" if examples else ""
            count = counted(sum(len(where) for _, where in found), "cell")
            columns = listed([profile.name for profile, _ in found], 4)
            notices.append(Notice(code, f"{count} {what}{such_as} in {columns}: {done}.", warning=code == "words"))
    return notices


def _gaps(profile: Profile) -> Ints:
    gaps = np.isnan(profile.numbers.values)
    numbers = profile.numbers
    gaps[np.concatenate([numbers.below, numbers.above, numbers.no_signal, numbers.words])] = False
    return np.flatnonzero(gaps)


def category_notices(features: Sequence[Feature]) -> list[Notice]:
    found = [feature.name for feature in features if feature.levels]
    text = f"Used {listed(found)} as {'a category' if len(found) == 1 else 'categories'}."
    return [Notice("categories", text)] if found else []


def empty_row_notices(features: Sequence[Feature], X: Floats) -> list[Notice]:
    rows = np.arange(len(X))
    for index, is_level in enumerate(bool(feature.levels) for feature in features for _ in feature.names):
        rows = rows[X[rows, index] == 0 if is_level else np.isnan(X[rows, index])]
    if not len(rows) or not features:
        return []
    text = (
        f"No measurement at all in {counted(len(rows), 'row')} (the first is row {rows[0] + 1}). "
        "Such a row is kept, but its label is a blind guess."
    )
    return [Notice("empty-rows", text, warning=True)]
