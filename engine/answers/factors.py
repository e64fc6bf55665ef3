"""The columns that rows can be counted by, such as a treatment or a sample, and the facts about samples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from ..base.arrays import Ints
from ..base.problems import Refusal
from ..data.dataset import Dataset
from ..import_options import Role
from ..runs.result import RunResult
from ..samples.samples import BATCH, Samples
from ..sources.tables.array_table import TextColumn
from ..sources.tables.text.names import key
from ..sources.tables.text.spelling import natural_order

BLANK = "(blank)"
# A column of numbers is offered if it has at most this many values, as a dose or a day has.
MOST_NUMBER_LEVELS = 24
# Of a wide table, only so many columns are looked at in full.
MOST_OFFERED = 60
PEEKED_ROWS, LONG_TABLE = 300, 20_000
MOST_TREATMENTS = 12
# With more values than this, a column is not chosen unasked.
MOST_SAMPLES = 400
_TREATMENT = re.compile(
    r"treat|condition|genotype|strain|dose|drug|compound|stimul|diet|cohort|\barm\b|\bgroup\b", re.IGNORECASE
)
_TIME = re.compile(r"(.* )?(time|time.?point|hours?|days?|weeks?|months?|visit)( \(.*\))?", re.IGNORECASE)
_SAMPLE = re.compile(
    r"sample|replicate|\brep\b|donor|subject|patient|mouse|animal|\brat\b|individual|well|plate|file|image|"
    r"slide|section|field|dish",
    re.IGNORECASE,
)
_INDIVIDUAL = re.compile(r"donor|subject|patient|mouse|animal|\brat\b|individual", re.IGNORECASE)
_REPEAT = re.compile(r"sample|replicate|\brep\b", re.IGNORECASE)
_MONTH = re.compile(
    r"(?<![a-z])(?:(jan)(?:uary)?|(feb)(?:ruary)?|(mar)(?:ch)?|(apr)(?:il)?|(may)|(june?)|(july?)|(aug)(?:ust)?|"
    r"(sep)(?:t|tember)?|(oct)(?:ober)?|(nov)(?:ember)?|(dec)(?:ember)?)(?![a-z])",
    re.IGNORECASE,
)
_GROUPING = (Role.GROUP, Role.SPECIMEN)
_NEVER_OFFERED = (Role.LABEL, Role.TRUE_CLASS, Role.POSITION)


@dataclass(frozen=True, eq=False)
class Factor:
    """A column as its distinct `levels`, and each row's index among them. A fact about samples has no `role`."""

    name: str
    role: Role | None
    levels: tuple[str, ...]
    codes: Ints

    @classmethod
    def of(cls, dataset: Dataset, column: int) -> "Factor":
        """Names that come in blocks keep the table's order, as "low" before "high"."""
        levels, codes = dataset.table.levels(column)
        starts = np.append(codes[:1], codes[1:][codes[1:] != codes[:-1]])
        order = starts if len(starts) == len(levels) else np.arange(len(levels))
        return cls._ordered(dataset.table.names[column], dataset.columns[column].role, levels, codes, order)

    @classmethod
    def of_fact(cls, name: str, column: TextColumn) -> "Factor":
        """Names keep the order of the sample sheet."""
        return cls._ordered(name, None, column.texts, column.codes, np.flatnonzero(np.bincount(column.codes)))

    @classmethod
    def _ordered(cls, name: str, role: Role | None, texts: Sequence[str], codes: Ints, order: Ints) -> "Factor":
        """Numbers and months have an order of their own."""
        levels = [texts[code] for code in order]
        months = [_MONTH.search(level) for level in levels]
        if all(months) and len({_MONTH.sub("", level) for level in levels}) == 1:
            levels = [one.string for one in sorted(filter(None, months), key=lambda one: one.lastindex or 0)]
        elif any(level[:1].isdigit() for level in levels):
            levels = natural_order(levels)
        places = {level: place for place, level in enumerate(levels)}
        if levels != list(texts):
            codes = np.array([places.get(text, 0) for text in texts])[codes]
        return cls(name, role, tuple(level or BLANK for level in levels), codes.astype(np.intp, copy=False))

    @property
    def is_sample(self) -> bool:
        return self.role == Role.GROUP or bool(_SAMPLE.search(self.name))

    @property
    def is_only_sample(self) -> bool:
        """Not also a treatment by its name, so that there is nothing in it to compare."""
        return self.is_sample and not _TREATMENT.search(self.name)

    @property
    def is_time(self) -> bool:
        """By its name, or because each of its values names another month."""
        months = {found.lastindex for found in map(_MONTH.search, self.levels[:13]) if found}
        return bool(_TIME.fullmatch(self.name.replace("_", " "))) or len(months) == len(self.levels)

    def lies_within(self, other: "Factor") -> bool:
        """Whether each of its values goes with only one of `other`, as a sample has one treatment."""
        parents = np.empty(len(self.levels), dtype=other.codes.dtype)
        parents[self.codes] = other.codes
        return bool((parents[self.codes] == other.codes).all())


def factor_named(dataset: Dataset, samples: Samples, name: str) -> Factor:
    names = [*dataset.table.names, *samples.factors]
    found = [one for one in names if one == name] or [one for one in names if key(one) == key(name)]
    if not found:
        offered = [one.name for one in offered_factors(dataset, samples)]
        choices = get_close_matches(name, names) or offered[:8] or names[:8]
        raise Refusal(f"There is no column “{name}” to count by. Choose from: {', '.join(choices)}.")
    if found[0] in samples.factors:
        return Factor.of_fact(found[0], samples.factors[found[0]])
    return Factor.of(dataset, names.index(found[0]))


def factors_named(dataset: Dataset, samples: Samples, names: str | None) -> list[Factor]:
    """`names` are parted by commas, though a column's own name may hold one."""
    whole = names in dataset.table.names or names in samples.factors
    return [factor_named(dataset, samples, name) for name in ([names] if whole else names.split(","))] if names else []


def offered_factors(dataset: Dataset, samples: Samples | None = None) -> list[Factor]:
    """The facts about `samples`, and then the columns whose values repeat, with those of numbers last."""
    roles = [column.role for column in dataset.columns]
    texts = [place for place, role in enumerate(roles) if role not in (*_NEVER_OFFERED, Role.NUMBER)]
    rows = np.random.default_rng(0).choice(dataset.n_rows, min(dataset.n_rows, PEEKED_ROWS), replace=False)
    if dataset.n_rows > LONG_TABLE:
        texts = [place for place in texts if roles[place] in _GROUPING or _repeats(dataset, place, rows)]
    peeked = dataset.X[rows]
    distinct = 1 + (np.diff(np.sort(np.nan_to_num(peeked), axis=0), axis=0) != 0).sum(axis=0)
    numbers = [
        column
        for column, count in zip(dataset.feature_columns, distinct, strict=False)
        if roles[column] == Role.NUMBER and count <= min(MOST_NUMBER_LEVELS, len(peeked) // 3)
    ]
    facts = (Factor.of_fact(*one) for one in (samples.factors.items() if samples else ()))
    factors = (*facts, *(Factor.of(dataset, column) for column in (*texts, *numbers)[:MOST_OFFERED]))
    return [factor for factor in factors if 1 < len(factor.levels) < dataset.n_rows * 0.9]


def _repeats(dataset: Dataset, column: int, rows: Ints) -> bool:
    """Whether some of these rows share a value. IDs and time stamps do not, and a million take seconds to order."""
    return len({dataset.table.cell(row, column) for row in rows.tolist()}) < 0.99 * len(rows)


def likeliest_treatment(offered: Sequence[Factor]) -> Factor | None:
    """The column to count by at first: a treatment or, failing that, the samples."""
    samples = sample_factors(offered)
    few = [one for one in offered if len(one.levels) <= MOST_TREATMENTS and one.role != Role.SPECIMEN]
    named = [one for one in few if _TREATMENT.search(one.name)]
    # A column that is no treatment by its name must at least have samples inside it.
    unnamed = [
        one
        for one in few
        if one.role != Role.NUMBER
        and one not in samples
        and one.name != BATCH
        and any(len(sample.levels) > len(one.levels) and sample.lies_within(one) for sample in samples)
    ]
    with_units = (one for one in (*named, *unnamed) if unit_of(one, offered))
    return next(with_units, None) or next(iter((*named, *samples)), None)


def sample_factors(offered: Sequence[Factor]) -> list[Factor]:
    """The columns that name where rows came from, the coarsest first."""
    usable = [one for one in offered if len(one.levels) <= MOST_SAMPLES and one.role != Role.SPECIMEN]
    return sorted((one for one in usable if one.is_sample), key=lambda one: len(one.levels))


def unit_of(treatment: Factor, offered: Sequence[Factor]) -> Factor | None:
    """The unit of a comparison: the coarsest sample column inside the treatment. Pictures of one mouse are one mouse.

    Names such as "Mouse 1" or "Replicate 1" may be used again in each treatment. An individual outranks the plate or
    the file that held it, and a file for each treatment is only how the data was saved.
    """
    samples = [one for one in sample_factors(offered) if one.name != treatment.name and not _TREATMENT.search(one.name)]
    finer = [
        one for one in samples if one.lies_within(treatment) or not treatment.lies_within(one) or _is_individual(one)
    ]
    finer = [one for one in finer if not ("file" in one.name.casefold() and treatment.lies_within(one))]
    individuals = [one for one in finer if _is_individual(one)]
    inside = [one for one in finer if one.lies_within(treatment) or _REPEAT.search(one.name)]
    return min(individuals or inside or finer, key=lambda one: count_units(treatment, one), default=None)


def is_design_name(name: str) -> bool:
    return bool(_TREATMENT.search(name) or _SAMPLE.search(name))


def count_units(*factors: Factor) -> int:
    """How many combinations of their values occur."""
    return len(np.unique(np.ravel_multi_index([one.codes for one in factors], [len(one.levels) for one in factors])))


def _is_individual(factor: Factor) -> bool:
    return bool(_INDIVIDUAL.search(factor.name))


def learned_from(dataset: Dataset, result: RunResult | None, name: str) -> bool:
    """Whether the run, or with none the next, has this column among its features."""
    features = result.request.features if result else dataset.feature_names
    return any(feature == name or feature.startswith(f"{name} = ") for feature in features)
