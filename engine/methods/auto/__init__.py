"""`auto`: many models, weighed by how well they predict hidden labels, then self-training where it holds up."""

from functools import partial

import numpy as np

from ...arrays import UNLABELED, Floats, Ints
from ...events import VOTE
from ...learners import favoring
from ...learners.base import softmax
from ..contract import Fit, HeldOut, Step, Steps, Task
from .algebra import one_hot
from .blend import Blend
from .growth import ROUNDS, Growth
from .lessons import NEVER, Lessons
from .members import Member, classifier_member, ridge_members, tree_member
from .model import Model
from .spaces import spaces_of


def fit(task: Task) -> Steps:
    spaces, lessons = spaces_of(task.geometry, task.cancel), Lessons.of(task)
    members = [classifier_member(name, lessons, task.settings) for name in task.settings.classifiers]
    members += [tree_member(lessons, task.settings.seed), *ridge_members(lessons, spaces)]

    def blended(chosen: list[Member]) -> Model:
        blend = Blend(chosen, lessons)
        return Model(blend, blend.held, spaces.compact)

    def step(model: Model, known: Ints, progress: float, **admitted: Ints) -> Step:
        held_out = model.held_out(lessons) if lessons.folds else None
        return Step(
            partial(_predict, task, model, known), progress, weights=model.weights, held_out=held_out, **admitted
        )

    baseline = blended([member for member in members if member.supervised])
    yield step(baseline, task.given, 0.5)
    model = blended(members)
    yield step(model, task.given, 0.6)
    if not len(task.unlabeled):
        return _finish(task, lessons, model, baseline, task.given, None, "Every row has a label.")
    growth = Growth(task, spaces, lessons, model)
    if not growth.supported:
        ended = "No rows were added, because learning from them made your hidden labels harder to predict."
        return _finish(task, lessons, model, baseline, task.given, None, ended)
    for number in range(ROUNDS):
        admitted = growth.advance(number)
        yield step(growth.model, growth.known, 0.6 + 0.3 * (number + 1) / ROUNDS, **vars(admitted))
    ended = f"Growth ended after {ROUNDS} rounds, by which time it has nothing more to teach the models."
    return _finish(task, lessons, growth.model, baseline, growth.known, growth.u, ended)


def _predict(task: Task, model: Model, known: Ints, rows: Ints) -> dict[str, Ints]:
    proba, votes = model.ballot(task.geometry.points, rows, everyone=True)
    return {**votes, VOTE: np.where(known[rows] == UNLABELED, proba.argmax(axis=1), known[rows])}


def _finish(
    task: Task, lessons: Lessons, model: Model, baseline: Model, known: Ints, u: Floats | None, ended: str
) -> Fit:
    proba = np.empty((len(known), task.n_classes), dtype=np.float32)
    proba[task.labeled] = one_hot(lessons.labels, task.n_classes)
    proba[task.unlabeled], classes = model.ballot(task.geometry.points, task.unlabeled)
    labels = np.where(known == UNLABELED, proba.argmax(axis=1), known)
    votes = {name: np.full(len(known), UNLABELED, dtype=np.int16) for name in classes}
    for name, values in classes.items():
        votes[name][task.unlabeled] = values
    hidden = lessons.fold != NEVER
    held_out = HeldOut(task.labeled[hidden], softmax(model.held[hidden]), baseline.held[hidden].argmax(axis=1))
    return Fit(
        labels, favoring(proba, labels), model.predict_proba, votes, ended, u, held_out if hidden.any() else None
    )
