"""How far a result can be trusted, as plain data."""

from dataclasses import dataclass
from enum import StrEnum

from .arrays import Floats, Ints, Mask
from .events import Interval


class Helped(StrEnum):
    """Whether the unlabeled rows beat the supervised baseline, by a paired comparison on the same rows."""

    YES = "yes"
    UNCLEAR = "unclear"
    HURT = "hurt"


@dataclass(frozen=True, eq=False)
class Estimate:
    """The accuracy on the unlabeled rows, and the checked rows behind it, from which per-class figures follow."""

    accuracy: Interval
    baseline: float
    helped: Helped
    rows: Ints
    actual: Ints
    predicted: Ints


@dataclass(frozen=True, eq=False)
class Suspects:
    """Per row: a score (NaN without a label), the likeliest other class, and whether the evidence merits a flag."""

    score: Floats
    suggestion: Ints
    flagged: Mask
