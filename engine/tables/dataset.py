"""A table ready for a run: its matrix, its labels and the decisions behind them."""

from dataclasses import dataclass, field
from functools import cached_property

from ..arrays import Floats, Ints
from ..problems import Notice
from .options import ImportOptions, Role
from .table import Table

CONSTANT = "the same in every row"


@dataclass(frozen=True)
class Column:
    """`reason` says in a few words why a column is left out."""

    name: str
    role: Role
    reason: str = ""

    @property
    def constant(self) -> bool:
        return self.reason == CONSTANT


@dataclass(frozen=True)
class Feature:
    """How a table column becomes numbers: one 0/1 column for each of its `levels`, or, without any, its values.

    `floor` is the value of a cell such as "<LOD".
    """

    column: int
    name: str
    levels: tuple[str, ...] = ()
    floor: float = 0.0

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.name} = {level}" for level in self.levels) or (self.name,)


@dataclass(frozen=True, eq=False)
class Dataset:
    """`X` is unscaled, with NaN for a missing number. `given` and `truth` index `classes`, or are UNLABELED."""

    table: Table
    options: ImportOptions
    columns: tuple[Column, ...]
    features: tuple[Feature, ...]
    X: Floats = field(repr=False)
    given: Ints
    classes: tuple[str, ...]
    truth: Ints | None
    positions: Floats | None
    notices: tuple[Notice, ...]
    doubtful: bool

    def with_role(self, role: Role) -> list[int]:
        return [index for index, column in enumerate(self.columns) if column.role == role]

    @cached_property
    def label_column(self) -> int | None:
        return next(iter(self.with_role(Role.LABEL)), None)

    @cached_property
    def id_column(self) -> int | None:
        return next(iter(self.with_role(Role.ID)), None)

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(name for feature in self.features for name in feature.names)

    @cached_property
    def feature_columns(self) -> tuple[int, ...]:
        return tuple(feature.column for feature in self.features for _ in feature.names)

    def row_name(self, row: int) -> str:
        name = "" if self.id_column is None else self.table.cell(row, self.id_column).strip()
        return name or f"row {row + 1}"
