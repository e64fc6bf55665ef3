"""The one fold maker. Every estimate, weight and comparison hides labels by what is dealt here."""

import numpy as np

from ..base.arrays import UNLABELED, Ints
from ..dataset import Grouping

FOLDS = 5
# With fewer checked rows than this, a 95% interval spans most of the scale.
FEWEST_CHECKED = 6
# The fold of a label that must stay, as its class would otherwise have none.
NEVER_HIDDEN = -1


def deal(labels: Ints, count: int, shuffled: Ints, units: Ints | None = None) -> Ints:
    """Each row's fold, from 0 to `count`, stratified by class. Rows that are not in `shuffled` are NEVER_HIDDEN.

    `labels` and `units` have one value per row. Rows of one unit share a fold, as in scikit-learn's GroupKFold.
    Dealing class after class stratifies even the classes with fewer rows than folds.
    """
    units = np.arange(len(labels)) if units is None else np.unique(units, return_inverse=True)[1]
    leaders = shuffled[np.sort(np.unique(units[shuffled], return_index=True)[1])]
    leaders = leaders[np.argsort(labels[leaders], kind="stable")]
    fold_of_unit = np.full(len(labels), NEVER_HIDDEN)
    fold_of_unit[units[leaders]] = np.arange(len(leaders)) % count
    fold = np.full(len(labels), NEVER_HIDDEN)
    fold[shuffled] = fold_of_unit[units[shuffled]]
    return fold


def label_folds(labels: Ints, count: int, seed: int, units: Ints | None = None) -> Ints:
    """`deal` for the given labels, so that every fold leaves a label of every class to learn from."""
    rows = np.flatnonzero(units_per_class(labels, units)[labels] > 1)
    fold = deal(labels, count, np.random.default_rng(seed).permutation(rows), units)
    fold[units_per_class(labels, fold - NEVER_HIDDEN)[labels] < 2] = NEVER_HIDDEN
    # Units of mixed classes can leave a fold empty.
    hidden = fold != NEVER_HIDDEN
    fold[hidden] = np.unique(fold[hidden], return_inverse=True)[1]
    return fold


def units_per_class(labels: Ints, units: Ints | None) -> Ints:
    """For each class code, how many units hold one of its labels. Without units, each row is one."""
    return np.bincount(labels if units is None else np.unique([labels, units], axis=1)[0])


def held_out_units(given: Ints, grouping: Grouping) -> Ints | None:
    """Per row, the unit that is hidden whole; None for single rows. Labels are hidden as the unlabeled rows are.

    A specimen is always hidden whole. A group is, where most unlabeled rows lie in groups that have no label.
    """
    groups, labeled = grouping.groups, given != UNLABELED
    if groups is not None and len(np.unique(groups[labeled])) > 1:
        among_labels = np.isin(groups[~labeled], groups[labeled])
        if not len(among_labels) or among_labels.mean() < 0.5:
            return groups
    return grouping.specimens
