"""How far to trust a fit, and which rows deserve a person's time."""

from .asking import first_rows
from .review import Review

__all__ = ["Review", "first_rows"]
