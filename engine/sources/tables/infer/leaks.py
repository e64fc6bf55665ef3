"""Warn of a column that is the class in other words, or of several that are its parts."""

from collections.abc import Sequence

import numpy as np

from ....base.arrays import UNLABELED, Floats, Ints
from ....base.problems import Notice
from ..dataset import Feature
from ..text.names import listed
from .features import level_codes
from .profile import Profile

SAMPLE_ROWS = 5_000
# The unlabeled rows are compared on at most this many measurements.
SAMPLE_COLUMNS = 200


def leak_notices(features: Sequence[Feature], profiles: Sequence[Profile], given: Ints) -> list[Notice]:
    rows = _sampled(np.flatnonzero(given != UNLABELED))
    labels = given[rows]
    if len(np.unique(labels)) < 2:
        return []
    found: dict[Feature, Ints | Floats] = {}
    parts: dict[Feature, Ints | Floats] = {}
    for feature in features:
        profile = profiles[feature.column]
        if feature.levels or profile.is_whole:
            column = level_codes(feature, profile) if feature.levels else profile.numbers.values
            follows_class = _decides(labels, column[rows])
            if (follows_class or feature.levels) and _decides(column[rows], labels):
                # A score that takes other values in other rows is a good measurement, and no code for the class.
                if feature.levels or np.isin(profile.known, column[rows]).mean() >= 0.95:
                    found[feature] = column
            elif follows_class and feature.levels and np.ptp(column[rows]):
                parts[feature] = column
    suspects = [{feature: column} for feature, column in found.items()] or [parts] * bool(parts)
    measured = [profiles[one.column].numbers.values for one in features if not one.levels and one not in found]
    guessed = _nearest_classes(measured, given) if suspects and measured and _labeled_in_blocks(given) else None
    names = [feature.name for one in suspects if _spells(list(one.values()), given, guessed) for feature in one]
    if not names:
        return []
    verb, cure = ("spells", "it is a true measurement, set its role")
    if len(names) > 1:
        verb, cure = ("spell", "they are true measurements, set their role")
    text = (
        f"{listed(names)} {verb} out the class in the labeled rows. Unless {cure} to ignored, or the accuracy will "
        "look better than it is."
    )
    return [Notice("spells-class", text, warning=True)]


def _sampled(rows: Ints) -> Ints:
    return rows[:: 1 + len(rows) // SAMPLE_ROWS]


def _labeled_in_blocks(given: Ints) -> bool:
    """Neighboring rows share a site or a day, so a few stretches of labels may match such a column by chance."""
    labeled = given != UNLABELED
    stretches = (labeled & (np.diff(given, prepend=UNLABELED) != 0)).sum()
    return bool(labeled.mean() < 0.5 and stretches <= 2 * len(np.unique(given[labeled])))


def _nearest_classes(measured: Sequence[Floats], given: Ints) -> tuple[Ints, Ints]:
    """Some unlabeled rows, and the class whose mean is nearest to each."""
    known, others = (_sampled(np.flatnonzero(mask)) for mask in (given != UNLABELED, given == UNLABELED))
    rows = np.concatenate([known, others])
    X = np.ma.masked_invalid([values[rows] for values in measured[:: 1 + len(measured) // SAMPLE_COLUMNS]]).T
    scaled = ((X - X.mean(axis=0)) / X.std(axis=0)).filled(0)
    classes = np.unique(given[known])
    means = np.array([scaled[: len(known)][given[known] == label].mean(axis=0) for label in classes])
    return others, classes[((means**2).sum(axis=1) - 2 * scaled[len(known) :] @ means.T).argmin(axis=1)]


def _spells(columns: Sequence[Ints | Floats], given: Ints, guessed: tuple[Ints, Ints] | None) -> bool:
    """Whether these columns together decide the labels, and mostly the guessed classes too."""

    def joined(rows: Ints) -> Ints:
        codes = [np.unique(column[rows], return_inverse=True)[1] for column in columns]
        return np.unique(codes, axis=1, return_inverse=True)[1].ravel()

    rows = _sampled(np.flatnonzero(given != UNLABELED))
    if not _decides(joined(rows), given[rows]):
        return False
    return guessed is None or _decides(joined(guessed[0]), guessed[1], share=0.85)


def _decides(cause: Ints | Floats, effect: Ints | Floats, share: float = 0.98) -> bool:
    """Whether rows that agree in one agree in the other, but for a rare slip, and too often for chance."""
    causes, effects = (np.unique(values, return_inverse=True)[1] for values in (cause, effect))
    pairs, counts = np.unique(causes * len(effects) + effects, return_counts=True)
    commonest = np.zeros(causes.max() + 1, dtype=int)
    np.maximum.at(commonest, pairs // len(effects), counts)
    # The first row of each kind agrees with itself, and is no evidence.
    repeats, agreeing = len(cause) - len(commonest), commonest.sum() - len(commonest)
    return bool(repeats >= max(8, len(cause) / 2) and agreeing >= share * repeats)
