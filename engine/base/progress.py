"""Say how far a job has come, and stop it when the user asks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import TypeVar

from .problems import Cancel
from .threads import in_parallel


@dataclass(frozen=True)
class Progress:
    fraction: float
    text: str


Report = Callable[[Progress], None]
Item = TypeVar("Item")
Result = TypeVar("Result")

# Thousands of columns must not make thousands of reports.
SMALLEST_STEP = 0.005


@dataclass
class Meter:
    """Reports a job's progress, and lets it be stopped.

    Covers the stretch of a job from `start` to `end`. Its own fractions run from 0 to 1, and never go back.
    """

    text: str = ""
    cancel: Cancel | None = None
    report: Report | None = None
    start: float = 0.0
    end: float = 1.0
    _reached: float = field(default=-1.0, init=False)

    def check(self) -> None:
        if self.cancel:
            self.cancel.check()

    def at(self, fraction: float) -> None:
        self.check()
        if self.report and (overall := self._overall(fraction)) >= self._reached + SMALLEST_STEP:
            self._reached = overall
            self.report(Progress(overall, self.text))

    def over(self, items: Sequence[Item]) -> Iterator[Item]:
        for index, item in enumerate(items):
            self.at(index / len(items))
            yield item

    def in_parallel(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """`function` of each item, in order, on all cores."""
        begun = count()

        def counted(item: Item) -> Result:
            self.at(next(begun) / len(items))
            return function(item)

        return in_parallel(counted, items)

    def part(self, start: float, end: float) -> "Meter":
        return Meter(self.text, self.cancel, self.report, self._overall(start), self._overall(end))

    def _overall(self, fraction: float) -> float:
        return self.start + min(fraction, 1) * (self.end - self.start)
