"""All of a project's draws as one weighted sample. Light to import."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..base.arrays import UNLABELED, Floats, Ints, Mask, no_rows, recoded
from ..validation.assessment import Interval
from .design import Draw

# With fewer answers than this, a checked figure would be noisier than the plain count, so none is given.
FEWEST_ANSWERS = 10
# What is drawn unless the user says otherwise: of each sample, or of all rows.
USUAL_ANSWERS, USUAL_IN_ALL = 20, 60


@dataclass(frozen=True, eq=False)
class DrawLayer:
    """One draw's part in the estimates.

    `part` is, per row, how much of it this draw answers for. `rows` were reached, and each stands for `weight` rows.
    """

    draw: Draw
    part: Floats
    rows: Ints
    weight: Floats


@dataclass(frozen=True, eq=False)
class Check:
    """`known` has the class that a person gave each row, or UNLABELED. Each draw was answered up to place `reached`.

    The order of a draw is random, so any beginning of it is a random sample too. A row that was reached and has no
    label is one that nobody could tell. The `pending` rows of the latest draw are still to be answered.
    If a batch was added and is not checked yet, `before_batch` is the accuracy that was checked until then.
    """

    known: Ints
    draws: Sequence[Draw] = ()
    reached: Sequence[int] = ()
    pending: Ints = field(default_factory=no_rows)
    before_batch: Interval | None = None

    @property
    def begun(self) -> bool:
        return any(self.reached)

    @cached_property
    def layers(self) -> list[DrawLayer]:
        """Each draw alone gives an unbiased estimate. They are averaged, row by row, by how densely each sampled."""
        total = sum(density for *_, density in self._densities())
        layers = []
        for draw, reached, density in self._densities():
            part = np.where(draw.predicted == UNLABELED, 0, density / np.maximum(total, 1e-30))
            rows = np.flatnonzero((draw.place > 0) & (draw.place <= reached))
            layers.append(
                DrawLayer(draw, part, rows, part[rows] / (draw.chance[rows] * np.float64(reached / draw.size)))
            )
        return layers

    @cached_property
    def covered(self) -> Floats:
        """Per row, 0 to 1: how much of it the draws answer for. It is 0 for a row that was added after them all."""
        return sum((layer.part for layer in self.layers), np.zeros(len(self.known)))

    @cached_property
    def asked(self) -> Ints:
        """One row for each specimen that was reached."""
        firsts = []
        for draw, reached in zip(self.draws, self.reached, strict=True):
            rows = np.flatnonzero((draw.place > 0) & (draw.place <= reached))
            firsts.append(rows[np.unique(draw.place[rows], return_index=True)[1]])
        return np.unique(np.concatenate([np.zeros(0, dtype=np.intp), *firsts]))

    @property
    def answered(self) -> Ints:
        return self.asked[self.known[self.asked] != UNLABELED]

    @property
    def n_classes(self) -> int:
        return 1 + int(max(codes.max(initial=0) for codes in (self.known, *(draw.predicted for draw in self.draws))))

    def with_classes(self, codes: Ints) -> "Check":
        """With each class replaced by its entry in `codes`, as when classes are counted as their parent."""
        draws = [replace(draw, predicted=recoded(draw.predicted, codes)) for draw in self.draws]
        return Check(recoded(self.known, codes), draws, self.reached)

    def _densities(self) -> Iterator[tuple[Draw, int, Floats]]:
        earlier: Mask | None = None
        for draw, reached in zip(self.draws, self.reached, strict=True):
            if not (reached and draw.size):
                continue
            # A row whose label was cleared since had no chance, and is not known either.
            speaks = ((draw.predicted != UNLABELED) | (self.known != UNLABELED)) & (draw.rate > 0)
            if earlier is not None:
                # Answers from the earlier rows must not stand in for a new batch that has few of its own.
                places = draw.place[~earlier]
                if len(np.unique(places[(places > 0) & (places <= reached)])) < FEWEST_ANSWERS:
                    speaks &= earlier
            earlier = speaks if earlier is None else earlier | speaks
            yield draw, reached, draw.rate * speaks * np.float64(reached / draw.size)


def attribute(rows: Ints, draws: Sequence[Draw]) -> Ints:
    """For rows that were answered together, the index of the draw that each answers, or -1 if it was never drawn.

    A row may be in two draws. It then goes with the draw that holds most of the others.
    """
    source = np.full(len(rows), -1)
    held = [draw.place[rows] > 0 for draw in draws]
    for index in sorted(range(len(draws)), key=lambda index: held[index].sum()):
        source[held[index]] = index
    return source
