"""How far a comparison has come. Light to import."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Advance:
    done: int
    total: int
    seconds_left: float | None

    def __str__(self) -> str:
        text = f"{self.done:,} of {self.total:,} runs"
        if self.seconds_left is None or self.done == self.total:
            return text
        left = self.seconds_left
        amount = f"{left / 3600:.1f} h" if left >= 5400 else f"{left / 60:.0f} min" if left >= 90 else f"{left:.0f} s"
        return f"{text}, about {amount} left"
