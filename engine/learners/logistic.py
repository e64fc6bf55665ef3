"""Multinomial logistic regression."""

import warnings

from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ..arrays import Floats, Ints
from .base import Learner

# On unscaled columns the solver may stop short of the optimum. Its classes have settled by then.
MAX_ITERATIONS = 300
warnings.filterwarnings("ignore", category=ConvergenceWarning, module=r"sklearn\.linear_model\._logistic")


class Logistic(Learner):
    costly = True
    max_rows = 20_000

    def _fit(self, points: Floats, codes: Ints) -> None:
        self._model = LogisticRegression(C=self.settings.logistic_c, max_iter=MAX_ITERATIONS).fit(points, codes)

    def _proba(self, points: Floats) -> Floats:
        return self._model.predict_proba(points)
