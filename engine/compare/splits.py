"""Which rows a run trains on, whose labels it sees, and which rows score it. No method has a say in this."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Ints, no_rows
from ..budget import Budget


@dataclass(frozen=True, eq=False)
class Split:
    """`train` and `test` index the table; `given` has a label or UNLABELED per training row. `seed` is the fit's."""

    train: Ints
    given: Ints
    test: Ints
    seed: int


def draw_split(truth: Ints, budget: Budget, folds: int, repeat: int, fold: int, seed: int) -> Split:
    train, test = np.arange(len(truth)), no_rows()
    if folds > 1:
        in_test = _deal(truth, folds, np.random.default_rng([seed, 0, repeat])) == fold
        train, test = np.flatnonzero(~in_test), np.flatnonzero(in_test)
    rng = np.random.default_rng([seed, 1, repeat, fold])
    fit_seed = int(rng.integers(2**31))
    return Split(train, budget.hide(truth[train], rng), test, fit_seed)


def _deal(truth: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """Each row's fold. Dealing class after class stratifies even the classes with fewer rows than folds."""
    order = np.lexsort((rng.random(len(truth)), truth))
    fold = np.empty(len(truth), dtype=np.intp)
    fold[order] = np.arange(len(truth)) % folds
    return fold
