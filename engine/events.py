"""What a run reports as it goes. Events are frozen, so they can cross from the worker to the window."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .arrays import Ints

# The curve of the method's own answer, beside its members' curves.
VOTE = "vote"


class Interval(NamedTuple):
    """An accuracy and its 95% interval, 0 to 1."""

    low: float
    value: float
    high: float


@dataclass(frozen=True)
class Progress:
    fraction: float
    text: str


@dataclass(frozen=True, eq=False)
class Round:
    """Round 0 adds nothing, and its vote is the supervised baseline. `accuracy` is empty where it was not measured."""

    number: int
    rows: Ints
    labels: Ints
    relabeled: Ints
    rejected: Ints
    accuracy: Mapping[str, Interval]
    weights: Mapping[str, float]
