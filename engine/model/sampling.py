"""Which rows and labels a fit learns from. Small data is taken whole; of large data, a sample."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from scipy.spatial import KDTree

from ..base.arrays import UNLABELED, Floats, Ints, Mask, present_codes
from ..base.threads import even_pieces, in_parallel
from ..catalog import METHODS
from ..data.dataset import Grouping
from ..geometry.algebra import one_hot
from ..geometry.distances import Targets
from ..geometry.geometry import Geometry
from ..geometry.neighbors import nearest
from ..learners.network import BATCH_ROWS, Network
from ..settings import Settings
from ..validation.assessment import Estimate, OutOfFold
from ..validation.specimens import of_rows, spread
from .training import LabelOrigin, Training

Listed = TypeVar("Listed", Estimate, OutOfFold)

# These are time limits; docs/measurements.md has what they cost in accuracy.
# Up to this many rows are taken whole. Of more, at most this many are drawn, or fewer if there are many labels.
WHOLE_ROWS, DRAWN_ROWS, FEWER_DRAWN_ROWS, MANY_LABELS = 30_000, 50_000, 8_000, 400
# Labels that repeat themselves are thinned to this many. Strokes always do; more than TESTED_FROM others are tested.
THINNED_LABELS, TESTED_FROM = 1_000, 4_000
# The labels that a fit learns from at most, and those that teach the network, in so many steps.
MOST_LABELS, NETWORK_LABELS, NETWORK_STEPS = 50_000, 200_000, 800
# More passes over few labels would let the network memorize the wrong ones, which then could not be found.
MOST_PASSES = 15
# With a larger share of the rows labeled, the run is mainly a search for wrong labels, and every label takes part.
MOSTLY_LABELED = 0.9
# The labels among which the test looks for a nearest neighbor.
NEIGHBOR_LABELS = 20_000
# Thinning keeps a few labels of the leading class in each of this many regions, so that no small gate is lost.
REGIONS, FEWEST_IN_PART, FEWEST_IN_CLASS = 32, 2, 20


@dataclass(frozen=True, eq=False)
class FitSample:
    """The `rows` that a fit sees, out of `n_rows`. Each other array has one value for each of them.

    `training` holds the labels that it learns from. The other labels are `spare`, a mask over all `n_rows`, and may
    have taught `spare_model`. `excluded` rows have no label in `training`, and need none.
    """

    rows: Ints
    n_rows: int
    geometry: Geometry
    training: Training
    strokes: Ints | None
    spare: Mask
    excluded: Mask
    spare_model: Network | None = None

    def spread(self, values: np.ndarray, blank: float) -> np.ndarray:
        """A value for every row of the data, from one for each sampled row."""
        every = np.full((self.n_rows, *values.shape[1:]), blank, dtype=values.dtype)
        every[self.rows] = values
        return every

    def renumbered(self, listed: Listed | None) -> Listed | None:
        """With its rows numbered as in the data."""
        return listed and replace(listed, rows=self.rows[listed.rows])

    def truth(self, truth: Ints) -> Ints:
        """The true classes of the sampled rows that are to be labeled."""
        return np.where(self.excluded, UNLABELED, truth[self.rows])


def draw_sample(geometry: Geometry, training: Training, settings: Settings, strokes: Ints | None) -> FitSample:
    """A random part of the rows, which is the same whatever their labels, followed by the labeled rows that teach."""
    n_rows, own = len(training.given), training.own
    taught, spare_model = _taught_labels(geometry, training, settings, strokes)
    rows = np.arange(n_rows)
    assessing = METHODS[settings.method].self_assessing
    count = FEWER_DRAWN_ROWS if assessing and taught.sum() > MANY_LABELS else DRAWN_ROWS
    if n_rows > max(WHOLE_ROWS, count):
        drawn, base = geometry.cached(("drawn rows", count), lambda: _drawn(geometry, count))
        wanted = taught if assessing else _with_neighbors(taught, geometry.positions, settings.k)
        added = np.setdiff1d(np.flatnonzero(wanted), drawn, assume_unique=True)
        rows, geometry = np.concatenate([drawn, added]), base.extended(geometry.take(added))
    spare = (own != UNLABELED) & ~taught
    kept = training_of(replace(training, given=np.where(spare, UNLABELED, training.given)), rows)
    excluded = np.zeros(len(rows), dtype=bool)
    if spare.any():
        excluded = (spread(own, training.grouping.specimens)[rows] != UNLABELED) & ~taught[rows]
    return FitSample(rows, n_rows, geometry, kept, of_rows(strokes, rows), spare, excluded, spare_model)


def training_of(training: Training, rows: Ints) -> Training:
    """What is known of just these rows."""
    grouping = Grouping(**{name: of_rows(codes, rows) for name, codes in vars(training.grouping).items()})
    return replace(training, given=training.given[rows], grouping=grouping, origins=of_rows(training.origins, rows))


def _drawn(geometry: Geometry, count: int) -> tuple[Ints, Geometry]:
    rows = np.sort(np.random.default_rng(0).choice(len(geometry.points), count, replace=False))
    return rows, geometry.take(rows)


def _with_neighbors(labeled: Mask, positions: Floats | None, k: int) -> Mask:
    """`labeled`, and the rows whose positions are nearest to theirs, which `knn-vote` looks at first."""
    if positions is None:
        return labeled
    placed, wanted = np.isfinite(positions).all(axis=1), labeled.copy()
    free = np.flatnonzero(placed & ~labeled)
    if len(free) > k:
        wanted[free[KDTree(positions[free]).query(positions[placed & labeled][:THINNED_LABELS], k)[1]]] = True
    return wanted


def _taught_labels(
    geometry: Geometry, training: Training, settings: Settings, strokes: Ints | None
) -> tuple[Mask, Network | None]:
    """The labels to learn from, and the network that has learned the others, if it is good enough to stand for them."""
    given, taught, spare_model = training.own, np.zeros(len(training.given), dtype=bool), None

    def thinned(rows: Ints, count: int) -> Ints:
        if len(rows) <= count:
            return rows
        parts = (
            geometry.cached("regions", lambda: _regions(geometry.points))[rows] if strokes is None else strokes[rows]
        )
        return rows[_stratified(given[rows], parts, count, np.random.default_rng(settings.seed))]

    for origin in LabelOrigin:
        rows: Ints = np.flatnonzero(training.of_origin(origin) & (given != UNLABELED))
        limit = MOST_LABELS
        if origin is LabelOrigin.CHOSEN and strokes is not None:
            limit = THINNED_LABELS
        elif origin is LabelOrigin.CONFIRMED and len(rows) > TESTED_FROM:
            # So many were confirmed in one sweep, and repeat what a fit has found already.
            limit = THINNED_LABELS
        elif origin is LabelOrigin.CHOSEN and len(rows) > TESTED_FROM and _may_test(training, settings):
            few = thinned(rows, THINNED_LABELS)
            spare = np.delete(rows, np.searchsorted(rows, few))
            network = _network_for(geometry.points, given, few, spare, settings.seed)
            rows = few if network else rows
            spare_model = network if _has_every_class(given[spare], given) else None
        taught[thinned(rows, limit)] = True
    return taught, spare_model


def _has_every_class(spare_labels: Ints, given: Ints) -> bool:
    """Whether the spare labels can teach all classes. A network gives no row to a class that it has hardly seen."""
    counts = np.bincount(spare_labels, minlength=given.max() + 1)
    return bool((counts[present_codes(given)] >= FEWEST_IN_CLASS).all())


def _may_test(training: Training, settings: Settings) -> bool:
    """Only `auto` can use the network, and replicates on both sides of the test would flatter it."""
    to_label = (training.given != UNLABELED).mean() < MOSTLY_LABELED
    return bool(to_label) and METHODS[settings.method].self_assessing and training.grouping.specimens is None


def _network_for(points: Floats, given: Ints, few: Ints, spare: Ints, seed: int) -> Network | None:
    """A network taught by the `spare` labels, unless their nearest neighbor predicts the `few` better than it does.

    The classes then have more detail than a small model holds, and every label counts.
    """
    present = present_codes(given)
    spare = np.random.default_rng(seed).permutation(spare)[:NETWORK_LABELS]
    targets = one_hot(np.searchsorted(present, given[spare]), len(present))
    network = Network(points[spare], targets, seed, min(NETWORK_STEPS, MOST_PASSES * len(spare) // BATCH_ROWS))
    by_network = present[network.predict_proba(points[few]).argmax(axis=1)]
    by_neighbor = given[spare[nearest(points[few], points[spare[:NEIGHBOR_LABELS]], 1)[1][:, 0]]]
    better = (by_neighbor == given[few]).sum() - (by_network == given[few]).sum()
    # One standard error of the paired difference.
    return None if better > np.sqrt((by_neighbor != by_network).sum()) else network


def _regions(points: Floats) -> Ints:
    """Each row's nearest of REGIONS random rows."""
    centers = Targets(points[np.random.default_rng(0).integers(len(points), size=REGIONS)])

    def nearest_center(piece: slice) -> Ints:
        return np.concatenate([squared.argmin(axis=1) for _, squared in centers.squared(points[piece])]).astype(np.int8)

    return np.concatenate(in_parallel(nearest_center, even_pieces(len(points), DRAWN_ROWS)))


def _stratified(labels: Ints, parts: Ints, count: int, rng: np.random.Generator) -> Ints:
    """About `count` places in `labels`, in order: a few of each class and of each part, and else in proportion."""
    shuffled = rng.permutation(len(labels))
    parts = parts.astype(np.intp)
    stratum = (parts * (labels.max() + 1) + labels)[shuffled]
    sizes = np.bincount(stratum)
    # Narrow integers are sorted by radix, several times faster.
    order, sizes = shuffled[np.argsort(stratum.astype(np.min_scalar_type(len(sizes))), kind="stable")], sizes[sizes > 0]
    place, size = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes), np.repeat(sizes, sizes)
    # A stratum's rows are spaced evenly from 0 to 1, so the lowest of all take the same share of each.
    rank = (place + np.repeat(rng.random(len(sizes)), sizes)) / size
    chosen = rank < np.maximum(count / len(labels), FEWEST_IN_CLASS / np.bincount(labels)[labels[order]])
    # A class's strays in another's part would make the sample harder than the labels are.
    leading = 2 * size >= np.bincount(parts)[parts[order]]
    floor = np.flatnonzero(~chosen & (place < FEWEST_IN_PART) & (size > FEWEST_IN_CLASS) & leading)
    chosen[floor[np.argsort(-size[floor], kind="stable")[: count // 4]]] = True
    return np.sort(order[chosen])
