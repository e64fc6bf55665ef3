"""Each class's share of each group of rows: from the check where it speaks for the group, or else the plain count."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaincinv

from ..base.arrays import UNLABELED, Floats, Ints, Mask, recoded
from ..base.problems import Refusal
from ..checking.check import Check
from ..checking.estimates import estimate_totals
from ..validation.intervals import TAILS

# Groups × classes. Past this, the table is too long to read.
MOST_SHARES = 200_000


@dataclass(frozen=True, eq=False)
class LabeledRows:
    """One value per row. A row whose label is UNLABELED is not counted.

    The labels that are `check.known` are a person's, and are taken as true. The others are doubted by their
    `probabilities`, rows × classes. `least_accuracy` is the lower end of their accuracy, or None where the labels
    cannot stand for the other rows. A row counts as its `weights`, by default 1.
    """

    labels: Ints
    check: Check
    probabilities: Floats
    least_accuracy: float | None = None
    specimens: Ints | None = None
    weights: Floats | None = None

    @property
    def known(self) -> Mask:
        return self.check.known != UNLABELED

    def with_classes(self, codes: Ints) -> "LabeledRows":
        """With each class replaced by its entry in `codes`, as when classes are counted as their parent."""
        probabilities = self.probabilities @ (codes[:, None] == np.arange(codes.max() + 1)).astype(np.float32)
        check = self.check.with_classes(codes)
        return replace(self, labels=recoded(self.labels, codes), check=check, probabilities=probabilities)


@dataclass(frozen=True, eq=False)
class Shares:
    """Groups × classes, each share from 0 to 1. They are of the rows at hand, so a person's labels leave no doubt.

    `counted` is the plain count of the labels. A group is `checked` if its shares come from its `answers` in the
    check, or if a person labeled all of it; only then do they have a sampling `variance`, and may be tested.
    `unsettled` is the part of a share that no answer speaks for. `low` and `high` are NaN where nothing supports them.
    """

    counted: Ints
    share: Floats
    low: Floats
    high: Floats
    variance: Floats
    unsettled: Floats
    answers: Ints
    checked: Mask

    @property
    def sizes(self) -> Ints:
        return self.counted.sum(axis=1)


def estimate_shares(rows: LabeledRows, groups: Ints, n_groups: int, of_rows: bool = False) -> Shares:
    """`groups` has each row's group, from 0. A specimen counts once in each group that holds it, unless `of_rows`."""
    n_classes = rows.probabilities.shape[1]
    if n_groups * n_classes > MOST_SHARES:
        raise Refusal(
            f"{n_groups:,} groups of {n_classes} classes are too many to count: the limit is "
            f"{MOST_SHARES // n_classes:,}. Count by a column with fewer values, such as a treatment or a sample."
        )

    def tally(weights: Floats) -> Floats:
        cells = groups.astype(np.int64) * n_classes + np.maximum(rows.labels, 0)
        return np.bincount(cells, weights, n_groups * n_classes).reshape(n_groups, n_classes).astype(np.float64)

    sizes = row_sizes(rows, groups, of_rows)
    plain, inferred = tally(sizes), tally(sizes * ~rows.known)
    total = np.maximum(plain.sum(axis=1, keepdims=True), 1e-12)
    low, high = _unchecked_range(rows, groups, sizes, plain, inferred)
    found = estimate_totals(rows.check, rows.labels, n_classes, groups, n_groups, sizes)
    exact = inferred.sum(axis=1) == 0
    by_check = (found.checked & ~exact)[:, None]

    def share(checked: Floats, unchecked: Floats | float, certain: Floats | float = plain) -> Floats:
        return np.select([by_check, exact[:, None]], [checked, certain], unchecked) / total

    return Shares(
        tally(_counted_once(rows, groups, sizes > 0, of_rows)).astype(np.intp),
        share(found.value, plain),
        share(found.low, low),
        share(found.high, high),
        share(found.variance, np.nan, 0) / total,
        share(found.unsettled, inferred, 0),
        found.answers,
        found.checked | exact,
    )


def row_sizes(rows: LabeledRows, groups: Ints, of_rows: bool = False) -> Floats:
    """How much each row counts. The rows of a specimen in one group share one count, unless `of_rows`."""
    sizes = (rows.labels != UNLABELED) * (1.0 if rows.weights is None else rows.weights)
    if rows.specimens is None or of_rows:
        return sizes
    pair = np.unique(rows.specimens.astype(np.int64) * (int(groups.max()) + 1) + groups, return_inverse=True)[1]
    return sizes / np.maximum(np.bincount(pair, sizes), 1e-12)[pair]


def _counted_once(rows: LabeledRows, groups: Ints, counted: Mask, of_rows: bool) -> Floats:
    """1 for the row that stands for its specimen: one with a person's label, if there is any."""
    if rows.specimens is None or of_rows:
        return counted.astype(np.float64)
    labeled = np.flatnonzero(counted)
    labeled = labeled[np.argsort(~rows.known[labeled], kind="stable")]
    pairs = rows.specimens[labeled].astype(np.int64) * (int(groups.max()) + 1) + groups[labeled]
    return np.bincount(labeled[np.unique(pairs, return_index=True)[1]], minlength=len(groups)).astype(np.float64)


def _unchecked_range(
    rows: LabeledRows, groups: Ints, sizes: Floats, plain: Floats, inferred: Floats
) -> tuple[Floats, Floats]:
    """The plain count, less all the rows that a class may wrongly hold, to the count plus all that it may lack.

    The probabilities say where errors are expected. They are scaled up to as many as `least_accuracy` allows.
    """
    doubted = np.flatnonzero(~rows.known & (sizes > 0))
    if rows.least_accuracy is None or not len(doubted):
        return np.full(plain.shape, np.nan), np.full(plain.shape, np.nan)
    labels, own_groups, weights = rows.labels[doubted], groups[doubted], sizes[doubted]
    wrong, lacking = np.zeros(plain.shape), np.zeros(plain.shape)
    for code in range(plain.shape[1]):
        chance = rows.probabilities[doubted, code]
        wrong[:, code] = np.bincount(own_groups, weights * (labels == code) * (1 - chance), len(plain))
        lacking[:, code] = np.bincount(own_groups, weights * (labels != code) * chance, len(plain))
    scale = max(1, (1 - rows.least_accuracy) * weights.sum() / max(wrong.sum(), 1e-9))
    # The probabilities do not know a group's mix. A class that is common there loses more rows, and a rare one gains.
    others, held = inferred.sum(axis=1, keepdims=True) - inferred, (inferred - wrong).sum(axis=0)
    lacking = np.maximum(lacking, inferred * lacking.sum(axis=0) / np.maximum(held, 1))
    wrong = np.maximum(wrong, others * wrong.sum(axis=0) / np.maximum(others.sum(axis=0), 1))
    # Errors come by chance, a row or a specimen at a time: this is Jeffreys' upper limit for a Poisson count.
    step = weights.sum() / len(doubted if rows.specimens is None else np.unique(rows.specimens[doubted]))
    wrong, lacking = (step * gammaincinv(scale * part / step + 0.5, TAILS[1]) for part in (wrong, lacking))
    return plain - np.minimum(wrong, inferred), plain + np.minimum(lacking, others)
