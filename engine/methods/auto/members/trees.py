"""Extremely randomized trees (Geurts, Ernst and Wehenkel 2006)."""

import numpy as np
from sklearn import config_context
from sklearn.tree import BaseDecisionTree, ExtraTreeClassifier, ExtraTreeRegressor

from ....base.arrays import Floats
from ....geometry.algebra import centered, one_hot
from ....geometry.spaces import Rows
from ....learners.base import sample_rows
from ....validation.folds import FOLDS
from ..splits import Splits

# scikit-learn's default size of a forest.
TREE_COUNT = 100
# Time limit: the labels that one tree learns from.
TREE_ROWS = 20_000
# Memory limit: every node holds a number for each class, so trees × rows × classes stays below this (0.5 GB).
TREE_VALUES = 2**25
# Time limit: trees × rows.
FOREST_ROWS = 1_000_000
# Below this many rows × classes, a classifier's checks outlast its fit. Regression on one-hot labels splits alike.
SMALL_TREE = 10_000


class Trees:
    """Each tree is grown without one fold, so one forest gives both the out-of-fold scores and the final ones."""

    def __init__(self, splits: Splits, seed: int) -> None:
        self._splits = splits
        rng, state = np.random.default_rng(seed), np.random.RandomState(seed)
        points, labels, n_forests = splits.rows.points, splits.labels, max(1, splits.n_folds)
        size = min(len(points), TREE_ROWS, TREE_VALUES // (FOLDS * splits.n_classes))
        count = min(TREE_COUNT, FOREST_ROWS // size, TREE_VALUES // (size * splits.n_classes))
        small = size * splits.n_classes < SMALL_TREE
        kind, targets = (
            (ExtraTreeRegressor, one_hot(labels, splits.n_classes)) if small else (ExtraTreeClassifier, labels)
        )
        self._forests: list[list[BaseDecisionTree]] = [[] for _ in range(n_forests)]
        for split, forest in enumerate(self._forests):
            training = np.flatnonzero(splits.training(split))
            for _ in range(count // n_forests):
                splits.cancel.check()
                rows = training[sample_rows(labels[training], size, 0, rng)]
                with config_context(skip_parameter_validation=True):
                    tree = kind(max_features="sqrt", random_state=state)
                    forest.append(tree.fit(points[rows], targets[rows], check_input=False))
        self.out_of_fold = np.zeros((len(points), splits.n_classes), dtype=np.float32)
        for split in range(splits.n_folds):
            self.out_of_fold[splits.fold == split] = self._vote(self._forests[split], points[splits.fold == split])

    def scores(self, rows: Rows) -> Floats:
        return self._vote([tree for forest in self._forests for tree in forest], rows.points)

    def _vote(self, trees: list[BaseDecisionTree], points: Floats) -> Floats:
        points = np.ascontiguousarray(points)
        total = np.zeros((len(points), self._splits.n_classes))
        for tree in trees:
            self._splits.cancel.check()
            total += tree.tree_.predict(points).reshape(total.shape)
        return centered(total / len(trees)).astype(np.float32)
