"""The three trials of the quality benchmark: label the rest, find the wrong labels, and choose rows to label."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from fewlabel.engine.arrays import UNLABELED, Floats, Ints

MOST_ROWS = 2_000
SPLITS = 5
NOISY_SPLITS = 3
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

    A finder scores every row, higher for likelier wrong. An asker also takes a count, and returns its labels and
    the rows that it wants labeled.
    """

    labelers: dict[str, Callable[[Floats, Ints, int], Answer]] = field(default_factory=dict)
    finders: dict[str, Callable[[Floats, Ints, int], Floats]] = field(default_factory=dict)
    askers: dict[str, Callable[[Floats, Ints, int, int], tuple[Ints, Ints]]] = field(default_factory=dict)


Scores = Iterator[dict[str, str | float]]


def labeling(table: Table, tools: Tools) -> Scores:
    """Accuracy on the rows whose class was hidden."""
    for trial, quota in (("Accuracy, 3 labels per class", per_class(3)), ("Accuracy, 10% labeled", share(0.1))):
        for seed in range(SPLITS):
            given = table.keep(quota, seed)
            hidden = given == UNLABELED
            for tool, label in tools.labelers.items():
                answer = label(table.X, given, seed)
                right = (answer.labels == table.classes)[hidden]
                yield {"trial": trial, "tool": tool, "score": 100 * right.mean(), **_trust(answer, hidden, right)}


def _trust(answer: Answer, hidden: Ints, right: Ints) -> dict[str, float]:
    if answer.confidence is None:
        return {}
    (low, high), sure = answer.interval, answer.confidence[hidden] >= SURE
    return {
        "covered": float(low <= right.mean() <= high),
        "width": high - low,
        "hidden": len(right),
        "sure": sure.sum(),
        "sure and right": right[sure].sum(),
    }


def finding(table: Table, tools: Tools) -> Scores:
    """Average precision of the ranking of the given labels, against those that were made wrong."""
    for trial, quota in (("Wrong labels, 10 per class", per_class(10)), ("Wrong labels, all labeled", share(1))):
        for seed in range(NOISY_SPLITS):
            given = spoil(table.keep(quota, seed), seed)
            labeled = given != UNLABELED
            for tool, find in tools.finders.items():
                found = average_precision_score((given != table.classes)[labeled], find(table.X, given, seed)[labeled])
                yield {"trial": trial, "tool": tool, "score": 100 * found}


def asking(table: Table, tools: Tools) -> Scores:
    """From one label per class, each round adds as many rows as there are classes.

    Accuracy is over all rows, the labeled ones too, so that taking the hard rows out of the test earns nothing extra.
    """
    batch = int(table.classes.max()) + 1
    for seed in range(SPLITS):
        for tool, ask in tools.askers.items():
            given = table.keep(per_class(1), seed)
            for _ in range(ASKING_ROUNDS):
                wanted = ask(table.X, given.copy(), seed, batch)[1]
                given[wanted] = table.classes[wanted]
            right = (given != UNLABELED) | (ask(table.X, given, seed, 0)[0] == table.classes)
            yield {"trial": "Accuracy after choosing the rows", "tool": tool, "score": 100 * right.mean()}


TRIALS = {"label": labeling, "errors": finding, "ask": asking}
