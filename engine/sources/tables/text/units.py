"""Bring milligrams and grams to one unit."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ....base.arrays import Floats

_PREFIXES = {"k": 1e3, "": 1, "d": 0.1, "c": 1e-2, "m": 1e-3, "µ": 1e-6, "μ": 1e-6, "u": 1e-6, "n": 1e-9, "p": 1e-12}
_METRIC = re.compile(rf"([{''.join(_PREFIXES)}]?)(g|mol|m|[lL]|M|s|V|Hz|Pa|Da|I?U)")
_OTHERS = {"min": ("s", 60.0), "h": ("s", 3600.0), "ppm": ("ppm", 1.0), "ppb": ("ppm", 1e-3)}


@lru_cache(maxsize=256)
def _measure(unit: str) -> tuple[str, float] | None:
    """What a unit measures, and its size."""
    above, per, below = unit.partition("/")
    if per:
        top, bottom = _measure(above), _measure(below)
        return (f"{top[0]}/{bottom[0]}", top[1] / bottom[1]) if top and bottom else None
    metric = _METRIC.fullmatch(unit)
    return (metric[2].replace("L", "l"), _PREFIXES[metric[1]]) if metric else _OTHERS.get(unit)


def conversion(unit: str, wanted: str) -> float:
    """The factor from one unit to another, or NaN if they measure different things."""
    if unit == wanted or not unit or not wanted:
        return 1.0
    one, other = _measure(unit), _measure(wanted)
    return one[1] / other[1] if one and other and one[0] == other[0] else math.nan


def unit_in(header: str) -> str:
    """The known unit that closes a header such as "mass (g)"."""
    found = re.search(r"[(\[]\s*([^()\[\]\s]+)\s*[)\]]$", header)
    return found[1] if found and _measure(found[1]) else ""


def in_one_unit(units: Sequence[str], stated: str) -> tuple[str, Floats]:
    """The unit for them all, and each one's factor."""
    counts = Counter(filter(None, units))
    if counts and (not stated or all(math.isnan(conversion(unit, stated)) for unit in counts)):
        stated = counts.most_common(1)[0][0]
    factors = {unit: conversion(unit, stated) for unit in ("", *counts)}
    return stated, np.array([factors[unit] for unit in units])
