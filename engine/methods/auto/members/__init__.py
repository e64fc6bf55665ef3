"""The models that auto weighs. Each scores the given rows out of fold, and any other rows on request."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from ....base.arrays import Floats
from ....geometry.algebra import centered
from ....geometry.distances import gaussian_kernel, laplacian_kernel
from ....geometry.graphs import graphs_of, large_graph_of
from ....geometry.spaces import Rows, plain, spaces_of
from ....learners import Learner, make_learner
from ....settings import Settings
from ...contract import Task
from ..splits import Splits
from .propagation import GraphRidge, GraphVote, Propagation
from .ridge import KernelRidge
from .trees import Trees

KERNELS, GRAPHS, TREES = "Similarity", "Neighbor graph", "Random trees"
# Tuned: a base classifier's log prior weight. It is seldom best, and its bold scores count for more.
CLASSIFIER_LOG_PRIOR = -3
# Tuned: with more labels than this, the graphs of a large table's sample add nothing to its large graph.
SAMPLE_GRAPH_LABELS = 300

# Models that can also score any row as each split would, and each given row with only itself left out.
ClosedForm = KernelRidge | GraphRidge | GraphVote | Propagation


@dataclass(frozen=True, eq=False)
class Member:
    """`out_of_fold` is labels × classes, and `scores` gives rows × classes. Both sum to zero over the classes.

    A `supervised` member has learned nothing from the unlabeled rows.
    """

    family: str
    out_of_fold: Floats
    scores: Callable[[Rows], Floats]
    supervised: bool = True
    log_prior: float = 0
    closed_form: ClosedForm | None = None


def own_members(task: Task, splits: Splits) -> list[Member]:
    """The members that take part whichever classifiers are checked."""
    geometry, spaces = task.geometry, spaces_of(task.geometry, task.cancel)
    kernels = (
        (plain, gaussian_kernel),
        (spaces.whitened, None),
        (spaces.local_full, None),
        (spaces.local, gaussian_kernel),
        (spaces.local, laplacian_kernel),
        (spaces.local_iterated, gaussian_kernel),
    )
    trees = Trees(splits, task.settings.seed)
    members = [Member(TREES, trees.out_of_fold, trees.scores)]
    for space, kernel in kernels:
        members.append(_member(KERNELS, KernelRidge(splits, space, kernel, spaces.sample), supervised=space is plain))
    sampled = len(spaces.sample) < len(geometry.points)
    if not sampled or len(splits.labels) <= SAMPLE_GRAPH_LABELS:
        graphs = graphs_of(geometry, task.cancel)
        members += [_member(GRAPHS, GraphRidge(splits, graph)) for graph in graphs]
        members.append(_member(GRAPHS, GraphVote(splits, graphs.long_walks)))
    if sampled:
        members.append(_member(GRAPHS, Propagation(splits, large_graph_of(geometry, task.cancel))))
    return members


def _member(family: str, model: ClosedForm, supervised: bool = False) -> Member:
    return Member(family, model.out_of_fold, lambda rows: model.scores(rows, -1), supervised, closed_form=model)


def classifier_member(name: str, splits: Splits, settings: Settings) -> Member:
    def fitted(split: int) -> Learner:
        training = splits.training(split)
        return make_learner(name, settings, splits.cancel).fit(splits.rows.points[training], splits.labels[training])

    proba = np.zeros((len(splits.labels), splits.n_classes), dtype=np.float32)
    for split in range(splits.n_folds):
        hidden = splits.fold == split
        proba[hidden] = fitted(split).predict_proba(splits.rows.points[hidden])
    final = cache(lambda: fitted(splits.final))
    return Member(
        name, centered(proba), lambda rows: centered(final().predict_proba(rows.points)), log_prior=CLASSIFIER_LOG_PRIOR
    )
