"""What the user has asked to count by. Light to import."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Choice:
    """`by` holds up to two columns of the table; with None, the likeliest are taken. So too for the `control`."""

    by: tuple[int, ...] | None = None
    control: str | None = None
    paired: bool = False
