"""k nearest neighbors."""

import numpy as np

from ..arrays import Floats, Ints
from ..geometry.neighbors import Index
from .base import Learner, tally

# Small enough to leave a plain majority alone, while the nearer row settles a tie.
TIE_BREAK = 1e-3


class Knn(Learner):
    piece = 2**16

    def _fit(self, points: Floats, codes: Ints) -> None:
        self._index = Index(points, self.settings.seed, self.cancel)
        self._codes = codes

    def _proba(self, points: Floats) -> Floats:
        distances, indices = self._index.search(points, self.settings.knn_k)
        if self.settings.knn_weighted:
            # 1/d, scaled by the nearest: copies of the row share the whole vote.
            weights = np.divide(distances[:, :1], distances, out=np.ones_like(distances), where=distances > 0)
        else:
            weights = np.broadcast_to(1 + TIE_BREAK / np.arange(1, indices.shape[1] + 1), indices.shape)
        return tally(self._codes[indices], len(self.classes), weights / weights.sum(axis=1, keepdims=True))
