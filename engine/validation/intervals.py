"""A share with its uncertainty, and whether one set of predictions beats another."""

from scipy.special import bdtr, betaincinv

from ..base.arrays import Mask
from .assessment import Helped, Interval

SIGNIFICANCE = 0.05
TAILS = (SIGNIFICANCE / 2, 1 - SIGNIFICANCE / 2)


def share_interval(right: float, total: float) -> Interval:
    """The share `right / total` with Jeffreys' 95% interval. With nothing counted, the interval is 0 to 1."""
    if total <= 0:
        return Interval(0.0, 0.5, 1.0)
    # Wilson's interval leans toward 50%, so it ends too low for the high shares that accuracies are.
    low, high = betaincinv(right + 0.5, total - right + 0.5, TAILS)
    share = float(right / total)
    return Interval(min(share, float(low)), share, max(share, float(high)))


def compare_paired(method_right: Mask, baseline_right: Mask) -> Helped:
    """McNemar's exact two-sided test, on the rows that only one of the two got right."""
    gained, lost = int((method_right & ~baseline_right).sum()), int((baseline_right & ~method_right).sum())
    if gained == lost or 2 * bdtr(min(gained, lost), gained + lost, 0.5) > SIGNIFICANCE:
        return Helped.UNCLEAR
    return Helped.YES if gained > lost else Helped.HURT
