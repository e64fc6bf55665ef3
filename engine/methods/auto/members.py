"""The models that auto weighs. Each scores the given rows out of fold, and any other rows on request."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeClassifier

from ...base.arrays import Floats
from ...geometry.algebra import centered
from ...geometry.spaces import Rows, plain, spaces_of
from ...learners import Learner, make_learner
from ...learners.base import sample_rows
from ...settings import Settings
from ...validation.folds import FOLDS
from ..contract import Task
from .graphs import FARTHEST, GraphRidge, GraphVote, Spreading, graphs_of, network_of
from .lessons import Lessons
from .ridge import KernelRidge, gaussian, pointed

KERNELS, GRAPHS, TREES = "Similarity", "Neighbor graph", "Random trees"
TREE_COUNT = 100
TREE_ROWS = 20_000
# Every node holds a number for each class, so trees × rows × classes is kept below this: 0.5 GB at worst.
TREE_VALUES = 2**25
# A base classifier starts this far behind (log weight): it is seldom best, and its bold scores count for more.
HANDICAP = 3
# With more labels than this, the graphs of a large table's sample add nothing to its network.
SAMPLE_GRAPH_LABELS = 300

# Models that can also score any row as each fold would, and each given row with only itself left out.
Viewed = KernelRidge | GraphRidge | GraphVote | Spreading


@dataclass(frozen=True, eq=False)
class Member:
    """Scores sum to zero over the classes. A `supervised` member has learned nothing from the unlabeled rows."""

    family: str
    held: Floats
    scores: Callable[[Rows], Floats]
    supervised: bool = True
    handicap: float = 0
    viewed: Viewed | None = None


def own_members(task: Task, lessons: Lessons) -> list[Member]:
    """The members that take part whichever classifiers are checked."""
    geometry, spaces = task.geometry, spaces_of(task.geometry, task.cancel)
    kernels = (
        (plain, gaussian),
        (spaces.even, None),
        (spaces.broad, None),
        (spaces.compact, gaussian),
        (spaces.compact, pointed),
        (spaces.sharp, gaussian),
    )
    members = [_tree_member(lessons, task.settings.seed)]
    for space, profile in kernels:
        members.append(_viewed(KERNELS, KernelRidge(lessons, space, profile, spaces.sample), supervised=space is plain))
    sampled = len(spaces.sample) < len(geometry.points)
    if not sampled or len(lessons.labels) <= SAMPLE_GRAPH_LABELS:
        graphs = graphs_of(geometry, task.cancel)
        members += [_viewed(GRAPHS, GraphRidge(lessons, graph)) for graph in graphs]
        members.append(_viewed(GRAPHS, GraphVote(lessons, graphs[FARTHEST])))
    if sampled:
        members.append(_viewed(GRAPHS, Spreading(lessons, network_of(geometry, task.cancel))))
    return members


def _viewed(family: str, model: Viewed, supervised: bool = False) -> Member:
    return Member(family, model.held, lambda rows: model.scores(rows, -1), supervised, viewed=model)


def classifier_member(name: str, lessons: Lessons, settings: Settings) -> Member:
    def fitted(view: int) -> Learner:
        taught = lessons.taught(view)
        return make_learner(name, settings, lessons.cancel).fit(lessons.rows.points[taught], lessons.labels[taught])

    held = np.zeros((len(lessons.labels), lessons.n_classes), dtype=np.float32)
    for view in range(lessons.folds):
        hidden = lessons.fold == view
        held[hidden] = fitted(view).predict_proba(lessons.rows.points[hidden])
    whole = cache(lambda: fitted(lessons.folds))
    return Member(name, centered(held), lambda rows: centered(whole().predict_proba(rows.points)), handicap=HANDICAP)


def _tree_member(lessons: Lessons, seed: int) -> Member:
    """Extremely randomized trees. Each is grown without one fold, so one forest serves every view."""
    rng, state = np.random.default_rng(seed), np.random.RandomState(seed)
    points, forests = lessons.rows.points, []
    size = min(len(points), TREE_ROWS, TREE_VALUES // (FOLDS * lessons.n_classes))
    count = min(TREE_COUNT, TREE_VALUES // (size * lessons.n_classes))
    for view in range(max(1, lessons.folds)):
        taught, forest = np.flatnonzero(lessons.taught(view)), []
        for _ in range(count // max(1, lessons.folds)):
            lessons.cancel.check()
            rows = taught[sample_rows(lessons.labels[taught], size, 0, rng)]
            with config_context(skip_parameter_validation=True):
                tree = ExtraTreeClassifier(random_state=state)
                forest.append(tree.fit(points[rows], lessons.labels[rows], check_input=False))
        forests.append(forest)

    def vote(trees: list[ExtraTreeClassifier], queries: Floats) -> Floats:
        total = np.zeros((len(queries), lessons.n_classes))
        for tree in trees:
            lessons.cancel.check()
            total += tree.predict_proba(queries, check_input=False)
        return centered(total / len(trees)).astype(np.float32)

    held = np.zeros((len(points), lessons.n_classes), dtype=np.float32)
    for view in range(lessons.folds):
        held[lessons.fold == view] = vote(forests[view], points[lessons.fold == view])
    return Member(TREES, held, lambda rows: vote([tree for forest in forests for tree in forest], rows.points))
