"""The one place where measurements become a `Geometry`."""

from dataclasses import dataclass

from ..base.problems import Cancel
from ..dataset import Measurements
from ..geometry import Geometry
from ..settings import Settings
from .recipe import Recipe
from .scaling import Scaler


@dataclass(frozen=True, eq=False)
class Prepared:
    """`geometry` is `measurements` after `recipe`. It depends on no label, so it outlives every edit."""

    measurements: Measurements
    recipe: Recipe
    geometry: Geometry
    scaler: Scaler
    asked: tuple[str, str]

    def suits(self, settings: Settings) -> bool:
        return self.asked == (settings.prepare, settings.scale)

    def apply(self, batch: Measurements) -> Geometry:
        """New rows, prepared with what was learned from these."""
        return Geometry(self.scaler.transform(batch.X), batch.positions)


def prepare(
    measurements: Measurements, settings: Settings, recipe: Recipe | None = None, cancel: Cancel | None = None
) -> Prepared:
    """By the stored `recipe` if one is given, and otherwise by the one that `settings` ask for."""
    recipe = recipe or Recipe(scale=settings.scale)
    scaler = Scaler.fit(measurements.X, recipe.scale)
    geometry = Geometry(scaler.transform(measurements.X), measurements.positions)
    return Prepared(measurements, recipe, geometry, scaler, (settings.prepare, settings.scale))
