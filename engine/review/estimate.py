"""Accuracy with its uncertainty, and whether one set of predictions beats another."""

import math

from scipy.special import bdtr

from ..arrays import Mask
from ..events import Interval
from ..trust import Helped

Z_95 = 1.959964
SIGNIFICANCE = 0.05


def wilson(right: float, total: float) -> Interval:
    """The share `right / total` with Wilson's 95% interval. With nothing counted, the interval is 0 to 1."""
    if total <= 0:
        return Interval(0.0, 0.5, 1.0)
    share, pull = float(right / total), Z_95**2 / float(total)
    middle = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Interval(max(0.0, min(share, middle - reach)), share, min(1.0, max(share, middle + reach)))


def compare_paired(method_right: Mask, baseline_right: Mask) -> Helped:
    """McNemar's exact two-sided test, on the rows that only one of the two got right."""
    gained, lost = int((method_right & ~baseline_right).sum()), int((baseline_right & ~method_right).sum())
    if gained == lost or 2 * bdtr(min(gained, lost), gained + lost, 0.5) > SIGNIFICANCE:
        return Helped.UNCLEAR
    return Helped.YES if gained > lost else Helped.HURT
