"""What follows from the rows alone, with no labels: computed once per dataset and shared by every fit."""

from .geometry import Geometry

__all__ = ["Geometry"]
