"""A gap in PySide6's type stubs, bridged once."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


def make(kind: Callable[..., T], *arguments: Any, **properties: Any) -> T:
    """Qt's constructors take any property as a keyword, but the stubs list only a class's own, not inherited ones."""
    return kind(*arguments, **properties)
