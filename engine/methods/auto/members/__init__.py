"""The models that auto weighs. Each scores the given rows out of fold, and any other rows on request."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from ....base.arrays import Floats
from ....geometry.algebra import centered
from ....geometry.distances import gaussian_kernel, laplacian_kernel
from ....geometry.graphs import graphs_of, large_graph_of
from ....geometry.spaces import Rows, Space, plain, spaces_of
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

# An alternative's log prior weight: the preparation chose its step for a reason, and few labels should not undo it.
ALTERNATIVE_LOG_PRIOR = -2


@dataclass(frozen=True, eq=False)
class Member:
    """`out_of_fold` is labels × classes, and `scores` gives rows × classes. Both sum to zero over the classes.

    A `supervised` member has learned nothing from the unlabeled rows. One that learns in an alternative geometry is
    `without` its step. A model with a closed form also has `leave_one_out`, and can score any row as each split would.
    """

    family: str
    out_of_fold: Floats
    scores: Callable[[Rows], Floats]
    supervised: bool = True
    log_prior: float = 0
    without: str | None = None
    leave_one_out: Floats | None = None
    split_scores: Callable[[Rows, int], Floats] | None = None


def own_members(task: Task, splits: Splits) -> list[Member]:
    """The members that take part whichever classifiers are checked."""
    geometry, spaces = task.geometry, spaces_of(task.geometry, task.cancel)
    members = _core_members(task, splits, None)
    for space, kernel in ((spaces.local, gaussian_kernel), (spaces.local_iterated, gaussian_kernel)):
        members.append(_closed_form(KERNELS, KernelRidge(splits, space, kernel, spaces.sample)))
    sampled = len(spaces.sample) < len(geometry.points)
    if not sampled or len(splits.labels) <= SAMPLE_GRAPH_LABELS:
        graphs = graphs_of(geometry, task.cancel)
        members += [_closed_form(GRAPHS, GraphRidge(splits, graph)) for graph in graphs]
        members.append(_closed_form(GRAPHS, GraphVote(splits, graphs.long_walks)))
    if sampled:
        members.append(_closed_form(GRAPHS, Propagation(splits, large_graph_of(geometry, task.cancel))))
    for step in geometry.alternatives:
        alternative = _core_members(task, replace(splits, rows=splits.rows.without(step)), step)
        members += [_in_alternative(member, step) for member in alternative]
    return members


def _core_members(task: Task, splits: Splits, step: str | None) -> list[Member]:
    """The few that are fitted in every geometry."""
    spaces, trees = spaces_of(task.geometry.without(step), task.cancel), Trees(splits, task.settings.seed)
    members = [Member(TREES, trees.out_of_fold, trees.scores)]
    for space, kernel in (
        (plain, gaussian_kernel),
        (spaces.whitened, None),
        (spaces.local_full, None),
        (spaces.local, laplacian_kernel),
    ):
        members.append(_closed_form(KERNELS, KernelRidge(splits, space, kernel, spaces.sample), space is plain))
    return members


def _closed_form(
    family: str, model: KernelRidge | GraphRidge | GraphVote | Propagation, supervised: bool = False
) -> Member:
    final = partial(model.scores, split=-1)
    return Member(
        family, model.out_of_fold, final, supervised, leave_one_out=model.leave_one_out, split_scores=model.scores
    )


def _in_alternative(member: Member, step: str) -> Member:
    """Let a member that was fitted without `step` take the main geometry's rows."""
    split_scores = member.split_scores
    return replace(
        member,
        family=f"Without {step}",
        scores=lambda rows: member.scores(rows.without(step)),
        log_prior=ALTERNATIVE_LOG_PRIOR,
        without=step,
        split_scores=split_scores and (lambda rows, split: split_scores(rows.without(step), split)),
    )


def favored_space(task: Task, members: Sequence[Member], weights: Floats) -> "FavoredSpace":
    """The local space of the geometry whose members hold the most of `weights`."""
    steps = [None, *task.geometry.alternatives]
    step = max(steps, key=lambda step: weights @ [member.without == step for member in members])
    return FavoredSpace(step, spaces_of(task.geometry.without(step), task.cancel).local)


@dataclass(frozen=True)
class FavoredSpace:
    """A `space` of the geometry `without` a step, which takes the main geometry's rows."""

    without: str | None
    space: Space

    def __call__(self, rows: Rows) -> Floats:
        return rows.without(self.without).at(self.space)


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
