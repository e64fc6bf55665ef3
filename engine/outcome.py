"""What Fewlabel says about each row: the six columns that the window shows and the export adds."""

from dataclasses import dataclass
from enum import IntEnum

from .arrays import Floats, Ints, Mask

COLUMNS = (
    "fewlabel_label",
    "fewlabel_source",
    "fewlabel_confidence",
    "fewlabel_round",
    "fewlabel_flag",
    "fewlabel_suggestion",
)


class _Worded(IntEnum):
    @property
    def word(self) -> str:
        return self.name.lower() if self.value else ""


class Source(_Worded):
    NONE = 0
    GIVEN = 1
    EDITED = 2
    AUGMENTED = 3
    PREDICTED = 4


class Flag(_Worded):
    NONE = 0
    SUSPECT = 1
    RELABELED = 2
    REJECTED = 3
    UNFAMILIAR = 4


@dataclass(frozen=True, eq=False)
class Outcome:
    """One value per row. Blank is UNLABELED for `label` and `suggestion`, NaN for `confidence`, and 0 otherwise."""

    classes: tuple[str, ...]
    label: Ints
    source: Ints
    confidence: Floats
    round: Ints
    flag: Ints
    suggestion: Ints

    @property
    def inferred(self) -> Mask:
        return self.source >= Source.AUGMENTED

    @property
    def own(self) -> Mask:
        """The rows whose label is the user's."""
        return (self.source == Source.GIVEN) | (self.source == Source.EDITED)
