"""An RBF support vector machine: fitted by scikit-learn, and evaluated by matrix products."""

from itertools import pairwise

import numpy as np
from sklearn.svm import SVC

from ..base.arrays import Floats, Ints
from ..geometry.distances import MIN_PRODUCT_ROWS, Targets, blocks
from .base import Learner, softmax

# Above this many columns, one matrix product gives the kernel sooner than libsvm's own loops.
PRECOMPUTED_COLUMNS = 50
# The kernel of this many rows takes 200 MB.
PRECOMPUTED_ROWS = 5_000
# A row on the margin, between two classes, gets a probability of 0.95.
SHARPNESS = 1.5


class Svm(Learner):
    costly = True
    weighs_classes = True
    # A fit cannot be interrupted, and its time grows with the square of the rows.
    max_rows = 5_000

    def _fit(self, points: Floats, codes: Ints) -> None:
        variance = float(points.var(dtype=np.float64))
        self._gamma = 1 / (points.shape[1] * variance) if variance else 1.0
        if points.shape[1] > PRECOMPUTED_COLUMNS and len(points) <= PRECOMPUTED_ROWS:
            kernel = np.empty((len(points), len(points)))
            for block, squared in Targets(points).squared(points):
                self.cancel.check()
                kernel[block] = self._kernel(squared)
            model = SVC(C=self.settings.svm_c, kernel="precomputed", class_weight=self._class_weight).fit(kernel, codes)
        else:
            model = SVC(C=self.settings.svm_c, gamma=self._gamma, class_weight=self._class_weight).fit(points, codes)
        # scikit-learn flips libsvm's signs when there are two classes.
        sign = -1 if len(self.classes) == 2 else 1
        self._support = Targets(points[model.support_])
        self._coefficients = (sign * model.dual_coef_).astype(np.float32)
        # libsvm lists the duels of each class with the later ones, class after class.
        ends = np.cumsum(np.arange(len(self.classes) - 1, 1, -1))
        self._intercepts = np.split((sign * model.intercept_[:, None]).astype(np.float32), ends)
        self._spans = [slice(*span) for span in pairwise([0, *np.cumsum(model.n_support_)])]

    def _proba(self, points: Floats) -> Floats:
        margins = np.empty((len(points), len(self.classes)), dtype=np.float32)
        for piece in blocks(len(points), len(self.classes) ** 2, at_least=MIN_PRODUCT_ROWS):
            for block, squared in self._support.squared(points[piece]):
                self.cancel.check()
                margins[piece][block] = self._worst_margins(self._kernel(squared)).T
        return softmax(SHARPNESS * margins)

    def _kernel(self, squared: Floats) -> Floats:
        squared *= -self._gamma
        return np.exp(np.clip(squared, -50, 0, out=squared), out=squared)

    def _worst_margins(self, kernel: Floats) -> Floats:
        """Each class's margin against its strongest rival: positive only for a class that wins every duel."""
        count = len(self.classes)
        sums = np.empty((count, count - 1, len(kernel)), dtype=np.float32)
        for own, span in enumerate(self._spans):
            np.matmul(self._coefficients[:, span], kernel[:, span].T, out=sums[own])
        worst = np.full((count, len(kernel)), np.inf, dtype=np.float32)
        for own, intercepts in enumerate(self._intercepts):
            duels = sums[own, own:] + sums[own + 1 :, own] + intercepts
            np.minimum(worst[own], duels.min(axis=0), out=worst[own])
            np.minimum(worst[own + 1 :], -duels, out=worst[own + 1 :])
        return worst
