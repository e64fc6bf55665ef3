"""What is known of the rows before a fit. Light to import."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np

from ..base.arrays import UNLABELED, Ints, Mask, present_codes
from ..data.dataset import Grouping
from ..validation.specimens import once_each, with_replicates


class LabelOrigin(IntEnum):
    """How a label came about, which decides what it can prove. Projects store these codes."""

    CHOSEN = 0
    # The user's answer for a row that a review list put forward, and so a harder row than most.
    ASKED = 1
    # A prediction taken over in bulk. It stays, but is neither learned from nor evidence of accuracy.
    ACCEPTED = 2
    # The answer for a row that a check drew.
    CHECKED = 3
    # The user looked at a prediction, and found it wrong, or right.
    CORRECTED = 4
    CONFIRMED = 5


@dataclass(frozen=True, eq=False)
class Training:
    """One value per row.

    `given` indexes `classes`, some of which may have no label. `origins` are `LabelOrigin` codes.
    """

    classes: tuple[str, ...]
    given: Ints
    grouping: Grouping = field(default_factory=Grouping)
    origins: Ints | None = None

    def of_origin(self, origin: LabelOrigin) -> Mask:
        origins = LabelOrigin.CHOSEN if self.origins is None else self.origins
        return (self.given != UNLABELED) & (origins == origin)

    @cached_property
    def held_back(self) -> Mask:
        """The corrections that outnumber the confirmations. They keep their rows' labels, and are not learned from.

        Whoever fixes only what is wrong labels the exceptions and passes over the rule. A fit takes them for the rule.
        """
        specimens, held = self.grouping.specimens, self.of_origin(LabelOrigin.CORRECTED)
        confirmed = once_each(np.flatnonzero(self.of_origin(LabelOrigin.CONFIRMED)), specimens)
        if held.any() and len(confirmed):
            corrections = np.random.default_rng(0).permutation(once_each(np.flatnonzero(held), specimens))
            held[with_replicates(corrections[: len(confirmed)], specimens)] = False
        return held

    @cached_property
    def own(self) -> Ints:
        """The labels that teach. A class that has no other keeps one accepted or held back, which no fold hides."""
        own = np.where(self.of_origin(LabelOrigin.ACCEPTED) | self.held_back, UNLABELED, self.given)
        for code in np.setdiff1d(present_codes(self.given), present_codes(own)):
            own[np.argmax(self.given == code)] = code
        return own
