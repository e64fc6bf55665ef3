"""The recursive edge-preserving filter of Gastal and Oliveira (2011), "Domain transform for edge-aware processing"."""

import numpy as np

from ..base.arrays import Floats, Mask

# Each pass, along the lines and then down the columns, evens out the stripes of the one before.
PASSES = 3


def edge_preserving(image: Floats, filled: Mask, reach: float, contrast: float) -> Floats:
    """Smooth each band of `image`, height × width × bands, over about `reach` pixels.

    A step of `contrast` between two pixels counts as `reach` pixels more between them. Nothing passes through a
    pixel that is not `filled`.
    """
    distances = []
    for values, mask in ((image.swapaxes(0, 1), filled.T), (image, filled)):
        distance = 1 + np.float32(reach / contrast) * np.abs(np.diff(values, axis=0))
        distance[~(mask[1:] & mask[:-1])] = np.inf
        distances.append(distance)
    smooth = image.copy()
    for done in range(1, PASSES + 1):
        spread = reach * np.sqrt(3) * 2 ** (PASSES - done) / np.sqrt(4**PASSES - 1)
        for values, distance in zip((smooth.swapaxes(0, 1), smooth), distances, strict=True):
            _sweep(values, np.exp(distance * np.float32(-np.sqrt(2) / spread)))
    return smooth


def _sweep(values: Floats, links: Floats) -> None:
    """In place, along the first axis and back. `links[i]` is the share that passes between i and i + 1."""
    for place, link in enumerate(links):
        values[place + 1] += link * (values[place] - values[place + 1])
    for place in reversed(range(len(links))):
        values[place] += links[place] * (values[place + 1] - values[place])
