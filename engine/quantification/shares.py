"""Each class's share of each group of rows, with an interval that includes the classifier's errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from ..base.arrays import UNLABELED, Floats, Ints, Mask
from ..base.problems import Cancel, Refusal
from ..validation.intervals import TAILS
from .correction import draw_counts
from .evidence import Evidence

# Groups × classes. Past this, the table is too long to read and the draws too slow.
MOST_SHARES = 200_000


@dataclass(frozen=True, eq=False)
class LabeledRows:
    """One value per row. A row whose label is UNLABELED is not counted.

    A `known` label is the user's own and is taken as true; the others are doubted by their `probabilities`, rows ×
    classes. `unseen` lists the rows that may be of none of the classes.
    """

    labels: Ints
    known: Mask
    probabilities: Floats
    specimens: Ints | None = None
    unseen: Ints | None = None


@dataclass(frozen=True, eq=False)
class Shares:
    """Groups × classes, each share from 0 to 1. They are of the rows at hand, so known labels leave no doubt.

    `counted` is the plain count of the labels. `draws` × groups × classes holds the shares under each way in which the
    classifier may be off, which acts on all groups at once.
    """

    counted: Ints
    share: Floats
    low: Floats
    high: Floats
    draws: Floats

    @property
    def sizes(self) -> Ints:
        return self.counted.sum(axis=1)


def estimate_shares(
    rows: LabeledRows,
    groups: Ints,
    n_groups: int,
    evidence: Evidence,
    cancel: Cancel | None = None,
    of_rows: bool = False,
) -> Shares:
    """`groups` has each row's group, from 0.

    A specimen counts once in each group that holds it or, for shares `of_rows`, as its rows there, which err as one.
    """
    n_classes = rows.probabilities.shape[1]
    if n_groups * n_classes > MOST_SHARES:
        raise Refusal(
            f"{n_groups:,} groups of {n_classes} classes are too many to count: the limit is "
            f"{MOST_SHARES // n_classes:,}. Count by a column with fewer values, such as a treatment or a sample."
        )

    def tally(places: Ints) -> Ints:
        cells = groups[places].astype(np.int64) * n_classes + rows.labels[places]
        return np.bincount(cells, weights[places], n_groups * n_classes).reshape(n_groups, n_classes).astype(np.intp)

    weights = _replicates(rows, groups)
    weights = weights if of_rows else np.minimum(weights, 1)
    counted = np.flatnonzero(weights)
    doubted = counted[~rows.known[counted]]
    plain, known = tally(counted), tally(counted[rows.known[counted]])
    sizes = np.maximum(plain.sum(axis=1, keepdims=True), 1)
    if not len(doubted):
        return Shares(plain, plain / sizes, plain / sizes, plain / sizes, (plain / sizes)[None])

    # A class that the classifier never knew, and no spot check met, gets none of the doubted rows.
    probabilities = rows.probabilities[doubted]
    possible = np.union1d(np.flatnonzero(probabilities.any(axis=0)), evidence.random.actual)
    drawn = draw_counts(
        probabilities[:, possible], weights[doubted], groups[doubted], n_groups, evidence.among(possible), cancel
    )
    counts, luck = np.zeros((len(drawn.counts), *plain.shape), dtype=np.float32), np.zeros(plain.shape)
    counts[:, :, possible], luck[:, possible] = drawn.counts, drawn.luck

    open_rows = (plain - known).sum(axis=1, keepdims=True)
    middle = np.median(counts, axis=0).astype(np.float64)
    middle *= open_rows / np.maximum(middle.sum(axis=1, keepdims=True), 1e-12)
    low, high = _beta_interval(counts.mean(axis=0), counts.var(axis=0) + luck, open_rows)
    if rows.unseen is not None:
        low = np.maximum(low - tally(np.intersect1d(doubted, rows.unseen)), 0)
    share, low, high = ((known + part) / sizes for part in (middle, np.minimum(low, middle), np.maximum(high, middle)))
    return Shares(plain, share, low, high, ((known + counts) / sizes).astype(np.float32))


def shares_by(
    rows: LabeledRows, by: ArrayLike | None, classes: Sequence[Any] | Ints, evidence: Evidence
) -> pd.DataFrame:
    """A line for every value of `by` and every class. With no `by`, all rows are the one group "all"."""
    n_rows = len(rows.labels)
    if by is not None and np.shape(by) != (n_rows,):
        raise Refusal(f"by must hold one value for each of the {n_rows:,} rows of X, or be None.")
    groups, names = pd.factorize(pd.Series(["all"] * n_rows if by is None else by), sort=True, use_na_sentinel=False)
    shares = estimate_shares(rows, groups, len(names), evidence, of_rows=True)
    lines = pd.MultiIndex.from_product([names, classes], names=["group", "class"]).to_frame(index=False)
    return lines.assign(share=shares.share.ravel(), low=shares.low.ravel(), high=shares.high.ravel())


def _replicates(rows: LabeledRows, groups: Ints) -> Ints:
    """How many labeled rows each stands for. One stands for its specimen: one with a known label, if there is any."""
    stands_for = (rows.labels != UNLABELED).astype(np.intp)
    if rows.specimens is None:
        return stands_for
    labeled = np.flatnonzero(stands_for)
    labeled = labeled[np.argsort(~rows.known[labeled], kind="stable")]
    pairs = rows.specimens[labeled].astype(np.int64) * (int(groups.max()) + 1) + groups[labeled]
    _, first, sizes = np.unique(pairs, return_index=True, return_counts=True)
    stands_for[labeled] = 0
    stands_for[labeled[first]] = sizes
    return stands_for


def _beta_interval(mean: Floats, variance: Floats, totals: Ints) -> tuple[Floats, Floats]:
    """In whole rows, from the beta distribution on 0 to `totals` with these moments: skewed near either end."""
    scale = np.maximum(totals, 1).astype(np.float64)
    share = np.clip(mean / scale, 1e-9, 1 - 1e-9)
    size = np.clip(share * (1 - share) / (variance / scale**2 + 1e-15) - 1, 0.1, 1e9)
    low, high = (np.round(totals * betaincinv(share * size, (1 - share) * size, tail)) for tail in TAILS)
    return low, high
