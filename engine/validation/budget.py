"""Hide all but a few labels of a fully labeled table, for a trial or a comparison."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import UNLABELED, Ints
from ..base.problems import Refusal


@dataclass(frozen=True)
class Budget:
    """How many labels stay: `amount` percent of each class, or `amount` rows of each."""

    amount: float
    percent: bool

    @classmethod
    def parse(cls, text: str) -> "Budget":
        """Read "10%" or "3"."""
        number = text.strip().removesuffix("%").strip()
        percent = "%" in text
        if number.replace(".", "", percent).isdecimal() and 0 < float(number) < (100 if percent else np.inf):
            return cls(float(number), percent)
        raise Refusal(f"{text!r} is no number of labels. Give a share, such as 10%, or a count per class, such as 3.")

    def __str__(self) -> str:
        return f"{self.amount:g}{'%' if self.percent else ''}"

    def hide(self, labels: Ints, rng: np.random.Generator) -> Ints:
        """Keep the budget at random. Every class keeps a label and, if it has two, gives one up."""
        kept = np.full(len(labels), UNLABELED)
        for label in np.unique(labels[labels != UNLABELED]):
            rows = np.flatnonzero(labels == label)
            count = round(self.amount * len(rows) / 100) if self.percent else int(self.amount)
            kept[rng.choice(rows, max(1, min(count, len(rows) - 1)), replace=False)] = label
        return kept
