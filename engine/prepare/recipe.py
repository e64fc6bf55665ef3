"""How a dataset's columns are prepared, as data that a project stores and a new batch replays. Light to import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class RecipeStep:
    """`name` is one of `catalog.STEPS`. `options` are its decisions, such as the columns that it acts on, as JSON."""

    name: str
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Recipe:
    """The steps in order. Last, the columns are put on one `scale`, and any gap left takes its column's median."""

    steps: tuple[RecipeStep, ...] = ()
    scale: str = "standard"
