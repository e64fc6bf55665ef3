"""Fewlabel's engine. `make_labeler` is its public name; the submodules are internal and may change."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .model.estimator import make_labeler

__all__ = ["make_labeler"]
__version__ = "0.2.0"


def __getattr__(name: str) -> Callable[..., Any]:
    # scikit-learn takes seconds to import, and the window must paint first.
    if name != "make_labeler":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .model.estimator import make_labeler

    return make_labeler
