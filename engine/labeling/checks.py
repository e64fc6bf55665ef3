"""A project's checks, as its history records them: each draw, and the answers to it."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import UNLABELED, Ints, no_rows, recoded
from ..checking.check import FEWEST_ANSWERS, Check
from ..checking.design import Draw
from ..model.training import LabelOrigin
from ..validation.assessment import Interval
from ..validation.specimens import mixed_specimens, spread
from .edits import Edit, EditKind, Labeling
from .facts import Fact


@dataclass(frozen=True, eq=False)
class CheckDraw(Draw, Fact):
    """A draw, over all the rows that the data had then. Answers name it by its `key`.

    `count` rows were drawn, of each value of the columns `by` if there are any. A `declared` draw was made by the
    user, who says that the labels until then were picked at random.
    """

    kind = "check draw"
    is_merged = True
    per_row = ("predicted", "accepted", "uncounted", "rate", "chance", "place")

    key: int = 0
    count: int = 0
    by: tuple[str, ...] = ()
    declared: bool = False

    def in_classes(self, codes: Ints) -> "CheckDraw":
        return replace(self, predicted=recoded(self.predicted, codes))

    def describe(self, rows: str) -> str:
        return "Count the labels as a random draw" if self.declared else f"Draw {self.size:,} to check"


@dataclass(frozen=True, eq=False)
class CheckAnswer(Fact):
    """Its edit's rows were reached in the draw with this `key`. They got the edit's class if they could be `told`."""

    kind = "check answer"
    is_merged = True

    key: int
    told: bool = True

    def describe(self, rows: str) -> str:
        return f"Check {rows}" if self.told else f"Check {rows}: can't tell"


@dataclass(frozen=True, eq=False)
class CheckedAccuracy(Fact):
    """The checked accuracy as it stood when a batch was added. Later runs also label rows that it is not about."""

    kind = "checked accuracy"

    low: float
    value: float
    high: float

    def describe(self, rows: str) -> str:
        return f"Keep the checked accuracy of {self.value:.0%}"


def draw_edit(draw: Draw, count: int, by: tuple[str, ...] = (), declared: bool = False) -> Edit:
    """The same draw made in two copies of a project gets the same key, and so counts once when they are merged."""
    key = zlib.crc32(draw.place.tobytes() + draw.chance.tobytes())
    fact = CheckDraw(**vars(draw), key=key, count=count, by=by, declared=declared)
    return Edit(EditKind.FACT, np.arange(len(draw.place)), fact=fact)


def answer_edit(labeling: Labeling, draw: CheckDraw, rows: Ints, name: str | None) -> Edit:
    """Give `rows`, and their replicates, the class `name`. A new name starts a class, and None is "can't tell"."""
    rows = np.flatnonzero(np.isin(draw.place, draw.place[rows]) & (draw.place > 0))
    if name is None:
        answered = (own_labels(labeling)[rows] != UNLABELED).any()
        return Edit(EditKind.CLEAR if answered else EditKind.FACT, rows, fact=CheckAnswer(draw.key, told=False))
    code, fact = labeling.code_of(name), CheckAnswer(draw.key)
    if code is None:
        return Edit(EditKind.CHECK, rows, len(labeling.names), name.strip(), fact=fact)
    return Edit(EditKind.CHECK, rows, code, fact=fact)


def own_labels(labeling: Labeling) -> Ints:
    """The class that a person gave each row or its specimen. Predictions that were accepted in bulk are not theirs."""
    own = np.where(labeling.origins == LabelOrigin.ACCEPTED, UNLABELED, labeling.codes)
    return own if mixed_specimens(own, labeling.specimens) else spread(own, labeling.specimens)


def draws_of(labeling: Labeling) -> list[CheckDraw]:
    """Oldest first, over the present rows and in the present class codes."""
    return list({draw.key: draw for draw in _draws(labeling)}.values())


def check_of(labeling: Labeling) -> Check:
    known, draws = own_labels(labeling), draws_of(labeling)
    asked: dict[int, list[Ints]] = {draw.key: [no_rows()] for draw in draws}
    for answer, rows, *_ in labeling.facts(CheckAnswer):
        asked.get(answer.key, []).append(rows)
    reached, pending = [], no_rows()
    for draw in draws:
        places = draw.place[np.concatenate(asked[draw.key])]
        reached.append(draw.size if draw.declared else int(places.max(initial=0)))
        rows = no_rows() if draw.declared else draw.rows
        pending = rows[(known[rows] == UNLABELED) & ~np.isin(draw.place[rows], places)]
    return Check(known, draws, reached, pending, _standing_accuracy(labeling, draws, reached))


def _standing_accuracy(labeling: Labeling, draws: list[CheckDraw], reached: list[int]) -> Interval | None:
    """The accuracy from before the latest batch, until a later draw has answers enough for a figure."""
    answered = {draw.key for draw, last in zip(draws, reached, strict=True) if last >= FEWEST_ANSWERS}
    for fact in (edit.fact for edit in reversed(labeling.edits)):
        if isinstance(fact, CheckDraw) and fact.key in answered:
            break
        if isinstance(fact, CheckedAccuracy):
            return Interval(fact.low, fact.value, fact.high)
    return None


def _draws(labeling: Labeling) -> Iterator[CheckDraw]:
    for draw, rows, *_ in labeling.facts(CheckDraw):
        # A predicted class only sorts the rows into strata, so any class can stand in for one that is gone.
        now = np.full(max(len(labeling.names), draw.predicted.max(initial=0) + 1), UNLABELED)
        now[: len(labeling.names)] = labeling.current(np.arange(len(labeling.names)))
        yield _widened(draw.in_classes(np.where(now == UNLABELED, labeling.listed[0], now)), rows, labeling)


def _widened(draw: CheckDraw, rows: Ints, labeling: Labeling) -> CheckDraw:
    """The draw over all present rows, of which it knows `rows`."""
    n_rows = len(labeling.origins)
    if len(rows) == n_rows and (rows[1:] > rows[:-1]).all():
        return draw
    wide = {name: np.zeros(n_rows, dtype=getattr(draw, name).dtype) for name in draw.per_row}
    wide["predicted"][:] = UNLABELED
    for name in draw.per_row:
        wide[name][rows] = getattr(draw, name)
    return replace(draw, **wide)  # type: ignore[arg-type]
