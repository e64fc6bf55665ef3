"""What is known of the rows before a fit. Light to import."""

from dataclasses import dataclass, field
from enum import IntEnum

from ..base.arrays import Ints
from ..dataset import Grouping


class Origin(IntEnum):
    """How a label came about, which decides what it can prove. Projects store these codes."""

    CHOSEN = 0
    # The user's answer for a row that a review list put forward, and so a harder row than most.
    ASKED = 1
    # A prediction taken over unchanged. It is learned from, and is no evidence of accuracy.
    ACCEPTED = 2


@dataclass(frozen=True, eq=False)
class Training:
    """One value per row. `given` indexes `classes`, some of which may have no label. `origins` are `Origin` codes."""

    classes: tuple[str, ...]
    given: Ints
    grouping: Grouping = field(default_factory=Grouping)
    origins: Ints | None = None
