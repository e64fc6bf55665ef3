"""What a run leaves behind, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import UNLABELED, Floats, Ints
from .budget import Budget
from .events import Round
from .outcome import Flag
from .settings import Settings
from .trust import Estimate, Suspects


@dataclass(frozen=True, eq=False)
class Request:
    """What a run is asked to do. `known` holds the user's labels, of which a `trial` hides all but a few."""

    settings: Settings
    classes: tuple[str, ...]
    known: Ints
    features: tuple[str, ...] = ()
    trial: Budget | None = None
    curves: bool = True


@dataclass(frozen=True, eq=False)
class Findings:
    """The label of every row, and how far to trust it. Only a run that finished has these."""

    labels: Ints
    confidence: Floats
    votes: Mapping[str, Ints]
    cut_edge: Floats | None
    unfamiliarity: Floats
    suspects: Suspects
    estimate: Estimate | None
    next_rows: Ints
    ended: str


@dataclass(frozen=True, eq=False)
class Result:
    """A run so far. `given` holds the labels that it learned from; without `findings` it is partial."""

    request: Request
    given: Ints
    measured_on: str
    rounds: tuple[Round, ...] = ()
    findings: Findings | None = None
    number: int = 1
    time: str = ""

    @property
    def labels(self) -> Ints:
        return self.findings.labels if self.findings else replay(self.given, self.rounds)[0]


def replay(given: Ints, rounds: Sequence[Round]) -> tuple[Ints, Ints, Ints]:
    """Each row's label, the round that admitted it, and what the cut-edge test last did to it."""
    labels = given.copy()
    admitted = np.zeros(len(given), dtype=np.int32)
    flags = np.zeros(len(given), dtype=np.int8)
    for one in rounds:
        labels[one.rows] = one.labels
        admitted[one.rows] = one.number
        flags[one.rejected] = Flag.REJECTED
        flags[one.rows] = Flag.NONE
        flags[one.relabeled] = Flag.RELABELED
    return labels, admitted, flags


def recoded(codes: Ints, new_code: Ints) -> Ints:
    """Translate class codes through a lookup table; unlabeled stays unlabeled."""
    return np.append(new_code, UNLABELED).astype(np.int32)[codes]
