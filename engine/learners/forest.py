"""A random forest."""

from sklearn.ensemble import RandomForestClassifier

from ..base.arrays import Floats, Ints
from .base import Learner

# Trees grown between two looks at Stop.
TREES_PER_CHECK = 10


class Forest(Learner):
    costly = True
    max_rows = 20_000

    def _fit(self, points: Floats, codes: Ints) -> None:
        trees = self.settings.forest_trees
        self._model = RandomForestClassifier(random_state=self.settings.seed, warm_start=True)
        for grown in range(0, trees, TREES_PER_CHECK):
            self.cancel.check()
            self._model.set_params(n_estimators=min(trees, grown + TREES_PER_CHECK)).fit(points, codes)

    def _proba(self, points: Floats) -> Floats:
        return self._model.predict_proba(points)
