"""The trials of the quality benchmark: label the rest, cope with poor labels, find wrong ones, and choose rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, pairwise_distances
from sklearn.preprocessing import scale

from fewlabel.engine.base.arrays import UNLABELED, Floats, Ints, Mask

MOST_ROWS = 2_000
WRONG_SHARE = 0.1
ASKING_ROUNDS = 4
SURE = 0.9

# How many labels a class of a given size keeps.
Quota = Callable[[int], int]


def per_class(count: int) -> Quota:
    return lambda size: max(1, min(count, size // 2))


def share(fraction: float) -> Quota:
    return lambda size: max(1, round(fraction * size))


@dataclass(frozen=True)
class Table:
    name: str
    X: Floats
    classes: Ints

    @classmethod
    def read(cls, path: Path) -> "Table":
        """A fully labeled CSV file with a header, and the class in its last column."""
        frame = pd.read_csv(path)
        if len(frame) > MOST_ROWS:
            frame = frame.take(np.random.default_rng(0).choice(len(frame), MOST_ROWS, replace=False))
        names = frame.pop(frame.columns[-1]).astype(str).str.strip()
        numbers = pd.get_dummies(frame).astype(float)
        classes = np.unique(names.to_numpy(), return_inverse=True)[1]
        return cls(path.name.split(".")[0], numbers.fillna(numbers.median()).to_numpy(), classes)

    def keep(self, quota: Quota, seed: int) -> Ints:
        """The classes, hidden but for a random quota of each."""
        rng = np.random.default_rng(seed)
        kept = np.concatenate([rng.choice(rows, quota(len(rows)), replace=False) for rows in _by_class(self.classes)])
        return self._only(kept)

    def keep_top(self, merit: Floats, quota: Quota, seed: int) -> Ints:
        """The same, but drawn from the third of each class that has the most `merit`."""
        rng, kept = np.random.default_rng(seed), []
        for rows in map(rng.permutation, _by_class(self.classes)):
            count, ranked = quota(len(rows)), rows[np.argsort(-merit[rows], kind="stable")]
            kept.append(rng.choice(ranked[: max(count, len(rows) // 3)], count, replace=False))
        return self._only(np.concatenate(kept))

    def hardness(self) -> Floats:
        """Each row's distance to the nearest of its class, over that to the nearest of another."""
        distances, same = pairwise_distances(scale(self.X)), self.classes[:, None] == self.classes
        np.fill_diagonal(distances, np.inf)
        return np.where(same, distances, np.inf).min(axis=1) / (np.where(same, np.inf, distances).min(axis=1) + 1e-9)

    def _only(self, kept: Ints) -> Ints:
        return np.where(np.isin(np.arange(len(self.classes)), kept), self.classes, UNLABELED)


def _by_class(labels: Ints) -> list[Ints]:
    return [np.flatnonzero(labels == code) for code in range(labels.max() + 1)]


def spoil(given: Ints, seed: int) -> Ints:
    """Make WRONG_SHARE of the labels wrong. Two labels of each class are spared."""
    rng, spoiled, codes = np.random.default_rng(1000 + seed), given.copy(), np.arange(given.max() + 1)
    exposed = np.concatenate([rng.permutation(rows)[2:] for rows in _by_class(given)])
    count = max(1, round(WRONG_SHARE * np.count_nonzero(given != UNLABELED)))
    victims = rng.choice(exposed, count, replace=False)
    spoiled[victims] = [rng.choice(np.delete(codes, code)) for code in given[victims]]
    return spoiled


@dataclass(frozen=True)
class Answer:
    """A label for every row and, from a tool that states them, each row's confidence and an accuracy interval."""

    labels: Ints
    confidence: Floats | None = None
    interval: tuple[float, float] = (0, 1)


@dataclass(frozen=True)
class Tools:
    """Contestants by name. Each is called with the features, the given labels and a seed.

    A finder scores every row, higher for likelier wrong, and says which it would flag. An asker also takes a count,
    and returns its labels and the rows that it wants labeled.
    """

    labelers: dict[str, Callable[[Floats, Ints, int], Answer]] = field(default_factory=dict)
    finders: dict[str, Callable[[Floats, Ints, int], tuple[Floats, Mask]]] = field(default_factory=dict)
    askers: dict[str, Callable[[Floats, Ints, int, int], tuple[Ints, Ints]]] = field(default_factory=dict)


Scores = Iterator[dict[str, str | float]]


def labeling(table: Table, tools: Tools, seed: int) -> Scores:
    yield from _accuracy("Accuracy, 3 labels per class", table, table.keep(per_class(3), seed), tools, seed)
    yield from _accuracy("Accuracy, 10% labeled", table, table.keep(share(0.1), seed), tools, seed)


def picking(table: Table, tools: Tools, seed: int) -> Scores:
    """Ten labels per class, picked in ways that make them unlike the other rows."""
    hardness, quota = table.hardness(), per_class(10)
    picks = {
        "at random": table.keep(quota, seed),
        "hard cases": table.keep_top(hardness, quota, seed),
        "easy cases": table.keep_top(-hardness, quota, seed),
        "some wrong": spoil(table.keep(quota, seed), seed),
    }
    for name, given in picks.items():
        yield from _accuracy(f"Accuracy, 10 per class, {name}", table, given, tools, seed)


def _accuracy(trial: str, table: Table, given: Ints, tools: Tools, seed: int) -> Scores:
    """On the rows whose class was hidden."""
    hidden = given == UNLABELED
    for tool, label in tools.labelers.items():
        answer = label(table.X, given, seed)
        right = (answer.labels == table.classes)[hidden]
        yield {"trial": trial, "tool": tool, "score": 100 * right.mean(), **_trust(answer, hidden, right)}


def _trust(answer: Answer, hidden: Mask, right: Mask) -> dict[str, float]:
    if answer.confidence is None:
        return {}
    (low, high), sure = answer.interval, answer.confidence[hidden] >= SURE
    return {
        "covered": float(low <= right.mean() <= high),
        "too high": float(low > right.mean()),
        "width": high - low,
        "hidden": len(right),
        "sure": sure.sum(),
        "sure and right": right[sure].sum(),
    }


def finding(table: Table, tools: Tools, seed: int) -> Scores:
    """Average precision of the ranking of the given labels, against those that were made wrong."""
    for trial, quota in (("Wrong labels, 10 per class", per_class(10)), ("Wrong labels, all labeled", share(1))):
        given = spoil(table.keep(quota, seed), seed)
        labeled = given != UNLABELED
        wrong = (given != table.classes)[labeled]
        for tool, find in tools.finders.items():
            suspicion, flagged = (values[labeled] for values in find(table.X, given, seed))
            # As shares of the labels, so that every table counts the same.
            flags = {"wrong": wrong.mean(), "flagged": flagged.mean(), "flagged and wrong": (flagged & wrong).mean()}
            yield {"trial": trial, "tool": tool, "score": 100 * average_precision_score(wrong, suspicion), **flags}


def asking(table: Table, tools: Tools, seed: int) -> Scores:
    """From one label per class, each round adds as many rows as there are classes.

    Accuracy is over all rows, the labeled ones too, so that taking the hard rows out of the test earns nothing extra.
    """
    batch = int(table.classes.max()) + 1
    for tool, ask in tools.askers.items():
        given = table.keep(per_class(1), seed)
        for _ in range(ASKING_ROUNDS):
            wanted = ask(table.X, given.copy(), seed, batch)[1]
            given[wanted] = table.classes[wanted]
        right = (given != UNLABELED) | (ask(table.X, given, seed, 0)[0] == table.classes)
        yield {"trial": "Accuracy after choosing the rows", "tool": tool, "score": 100 * right.mean()}


# Each trial, and its usual number of random splits.
TRIALS = {"label": (labeling, 5), "errors": (finding, 3), "ask": (asking, 5), "picks": (picking, 2)}
