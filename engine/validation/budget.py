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

    def hide(self, labels: Ints, rng: np.random.Generator, units: Ints | None = None) -> Ints:
        """Keep the budget at random. Every class keeps a label and, if it has two, gives one up.

        With `units`, a code per row, the budget counts the units that hold each class, and they are kept whole.
        """
        known = labels != UNLABELED
        units = np.arange(len(labels)) if units is None else np.unique(units, return_inverse=True)[1]
        kept = np.zeros(len(labels), dtype=bool)
        for label in np.unique(labels[known]):
            holding = np.unique(units[labels == label])
            count = round(self.amount * len(holding) / 100) if self.percent else int(self.amount)
            missing = max(1, min(count, len(holding) - 1)) - kept[holding].sum()
            kept[rng.choice(holding[~kept[holding]], max(0, missing), replace=False)] = True
        return np.where(kept[units], labels, UNLABELED).astype(np.intp)
