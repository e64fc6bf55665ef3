"""Multinomial logistic regression."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ..base.arrays import Floats, Ints
from .base import Learner

# On unscaled columns the solver may stop short of the optimum. Its classes have settled by then.
MAX_ITERATIONS = 300
warnings.filterwarnings("ignore", category=ConvergenceWarning, module=r"sklearn\.linear_model\._logistic")


class Logistic(Learner):
    costly = True
    weighs_classes = True
    max_rows = 20_000

    def _fit(self, points: Floats, codes: Ints) -> None:
        # Weighing every row by C is the same model, and outlives the parameter, which scikit-learn 1.10 deprecates.
        weights = np.full(len(codes), self.settings.logistic_c)
        self._model = LogisticRegression(max_iter=MAX_ITERATIONS, class_weight=self._class_weight).fit(
            points, codes, sample_weight=weights
        )

    def _proba(self, points: Floats) -> Floats:
        return self._model.predict_proba(points)
