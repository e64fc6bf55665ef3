"""Plausible class counts for the rows without a label, one set for each way in which the classifier may be off.

Each draw bends the probabilities, draws a confusion matrix from the hidden labels, and then finds every group's mix
of classes by the EM of Saerens, Latinne and Decaestecker (2002). Spot checks correct the draws last.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..base.arrays import Floats, Ints
from ..base.problems import Cancel
from .evidence import Evidence

# The next seven were chosen on the development tables that docs/shares.md lists.
# Probabilities are raised to a power near SHARPNESS, and each class's are scaled; the spreads are of logarithms.
SHARPNESS = 1.15
SHARPNESS_SPREAD = 0.35
BIAS_SPREAD = 0.68
# A class's hidden labels are joined by this many as the probabilities foretell, and this many spread evenly.
FORETOLD_LABELS = 5.0
STRAY_LABELS = 0.2
# Probabilities may still lean toward the labels' mix of classes. Up to this much of that is taken out.
LEAN = 0.5
# The spreads are for USUAL_LABELS hidden labels a class, and fall with this power of their number.
SETTLING = 0.3

USUAL_LABELS = 10
# The unlabeled rows count toward the confusion matrix as at most this many a class, so that labels always matter.
UNLABELED_WEIGHT = 200
EM_STEPS = 30
SCALING_STEPS = 8
# Against spot checks, all else counts as at most this many answers for each predicted class.
MOST_PRIOR_ANSWERS = 50
# EM's variance grows as 1 / (1 - the share of information that is missing). That is capped, as shares are bounded.
MOST_MISSING = 0.6

# Rows are pooled by their two likeliest classes and the log-odds between these; with many groups, more coarsely.
FINE_ODDS = (0.4, 0.8, 1.4, 2.2, 3.2, 4.6)
COARSE_ODDS = (1.4,)
FINE_VALUES = 150_000
# Small tables get the most draws; large ones as many as fit in DRAWN_VALUES.
FEWEST_DRAWS, MOST_DRAWS = 24, 200
DRAWN_VALUES = 2_000_000
VALUES_AT_ONCE = 100_000
LEAST = 1e-7


@dataclass(frozen=True, eq=False)
class Draws:
    """`counts` is draws × groups × classes. `luck`, groups × classes, is the variance of a count within one draw."""

    counts: Floats
    luck: Floats


def draw_counts(
    probabilities: Floats, weights: Ints, groups: Ints, n_groups: int, evidence: Evidence, cancel: Cancel | None
) -> Draws:
    """`probabilities` is rows × classes. A row counts `weights` times in its group. The draws are repeatable."""
    pools, rng, cancel = _Pools(probabilities, groups, n_groups), np.random.default_rng(0), cancel or Cancel()
    n_classes = probabilities.shape[1]
    size = max(len(pools.top), n_groups, n_classes) * n_classes
    count = int(np.clip(DRAWN_VALUES // size, FEWEST_DRAWS, MOST_DRAWS)) // 2 * 2
    hidden = evidence.hidden.table(n_classes)
    # Mirrored pairs keep the middle of few draws in place, and scaling keeps their spread.
    noise = np.repeat(rng.normal(size=(count // 2, n_classes + 1)), 2, axis=0) * np.resize([1, -1], (count, 1))
    noise /= noise.std(axis=0)
    noise = (noise * ((USUAL_LABELS + 1) / (hidden.sum() / n_classes + 1)) ** SETTLING).astype(np.float32)
    chunks = []
    for part in np.array_split(noise, min(count, count * size // VALUES_AT_ONCE + 1)):
        cancel.check()
        chunks.append(_fitted(pools, _bent(pools, part, hidden, rng), hidden, rng))
    posterior = np.concatenate(chunks, axis=1)
    if len(evidence.random):
        posterior = _spot_checked(pools, posterior, evidence.random.table(n_classes), rng)
    counts, luck = _summed(pools.by_group, posterior), _summed(pools.by_group, posterior * (1 - posterior))
    rows = counts.sum(axis=2, keepdims=True) + n_classes
    missing = luck / (counts + 1) / (1 - (counts + 1) / rows + LEAST)
    counts = _summed(pools.weighed(weights), posterior)
    luck = _summed(pools.weighed(weights**2), posterior * (1 - posterior))
    return Draws(counts.transpose(1, 0, 2), (luck / (1 - np.minimum(missing, MOST_MISSING))).mean(axis=1))


class _Pools:
    """Rows of one group with like probabilities, each pool as its mean row: the work then hardly grows with rows."""

    def __init__(self, probabilities: Floats, groups: Ints, n_groups: int) -> None:
        n_rows, n_classes = probabilities.shape
        rows, top = np.arange(n_rows), probabilities.argmax(axis=1)
        others = probabilities.copy()
        others[rows, top] = 0
        odds = np.log((probabilities[rows, top] + LEAST) / (others.max(axis=1) + LEAST))
        key = groups.astype(np.int64) * n_classes + top
        fine = (key * n_classes + others.argmax(axis=1)) * (len(FINE_ODDS) + 1) + np.digitize(odds, FINE_ODDS)
        if len(np.unique(fine)) * n_classes > FINE_VALUES:
            fine = key * (len(COARSE_ODDS) + 1) + np.digitize(odds, COARSE_ODDS)
        _, first, pool, sizes = np.unique(fine, return_index=True, return_inverse=True, return_counts=True)
        self.group, self.top = groups[first], top[first]
        self.probabilities = _normalized(_adder(pool, len(first), np.ones(n_rows)) @ probabilities).astype(np.float32)
        self.by_group, self.by_top = _adder(self.group, n_groups, sizes), _adder(self.top, n_classes, sizes)
        self.n_rows, self._pool = n_rows, pool

    def weighed(self, weights: Ints) -> csr_array:
        """`by_group`, with a weight for each row."""
        return _adder(self.group, self.by_group.shape[0], np.bincount(self._pool, weights))


def _bent(pools: _Pools, noise: Floats, hidden: Floats, rng: np.random.Generator) -> Floats:
    """Pools × draws × classes: the probabilities as they would be if their calibration were off by `noise`."""
    powers = SHARPNESS * np.exp(SHARPNESS_SPREAD * noise[:, :1])
    logs = np.log(pools.probabilities + LEAST)[:, None] * powers + BIAS_SPREAD * noise[:, 1:]
    bent = _normalized(np.exp(logs - logs.max(axis=2, keepdims=True)) + LEAST**2)
    mix, labels_mix = _normalized(_summed(pools.by_top, bent).sum(axis=0)), _normalized(hidden.sum(axis=0) + 0.5)
    return _normalized(bent * ((mix / labels_mix) ** (LEAN * rng.random((len(noise), 1)))).astype(np.float32))


def _fitted(pools: _Pools, bent: Floats, hidden: Floats, rng: np.random.Generator) -> Floats:
    """Pools × draws × classes: each class's chance, once the confusion matrix and the groups' mixes agree."""
    n_classes = bent.shape[2]
    # These are predicted × draws × actual.
    foretold = _summed(pools.by_top, bent) + LEAST**2
    shape = FORETOLD_LABELS * foretold / foretold.sum(axis=0) + hidden[:, None] + STRAY_LABELS / n_classes
    drawn = rng.gamma(shape).astype(np.float32) + LEAST
    within = bent / foretold[pools.top]
    weight = min(1.0, UNLABELED_WEIGHT * n_classes / pools.n_rows)
    confusion, counts = drawn, _summed(pools.by_group, bent)
    for _ in range(EM_STEPS):
        # A group's mix is pulled toward that of all rows by one row a class, which matters only for small groups.
        mixes = counts + n_classes * _normalized(counts.sum(axis=0)) + LEAST
        posterior = _normalized(within * (confusion / confusion.sum(axis=0))[pools.top] * mixes[pools.group])
        confusion, counts = drawn + weight * _summed(pools.by_top, posterior), _summed(pools.by_group, posterior)
    return posterior


def _spot_checked(pools: _Pools, posterior: Floats, answers: Floats, rng: np.random.Generator) -> Floats:
    """Update what the rows of each predicted class really are, taking the draws so far for a Dirichlet prior."""
    prior = _normalized(_summed(pools.by_top, posterior) + LEAST)
    mean = prior.mean(axis=1)
    strength = np.clip(
        (mean * (1 - mean)).sum(axis=1) / (prior.var(axis=1).sum(axis=1) + LEAST) - 1, 1, MOST_PRIOR_ANSWERS
    )
    held = rng.gamma(strength[:, None, None], size=(*prior.shape[:2], 1))
    wanted = _normalized(held * prior + rng.gamma(answers[:, None], size=prior.shape) + LEAST**2)
    posterior = posterior + LEAST
    for _ in range(SCALING_STEPS):
        factors = wanted / _normalized(_summed(pools.by_top, posterior) + LEAST)
        posterior = _normalized(posterior * factors.astype(np.float32)[pools.top])
    return posterior


def _adder(places: Ints, count: int, weights: Floats | Ints) -> csr_array:
    return csr_array((weights.astype(np.float32), (places, np.arange(len(places)))), shape=(count, len(places)))


def _summed(adder: csr_array, values: Floats) -> Floats:
    return (adder @ values.reshape(len(values), -1)).reshape(-1, *values.shape[1:])


def _normalized(values: Floats) -> Floats:
    # A product sums a short last axis several times as fast as `sum` does.
    totals = values.reshape(-1, values.shape[-1]) @ np.ones(values.shape[-1], dtype=values.dtype)
    return values / totals.reshape(*values.shape[:-1], 1)
