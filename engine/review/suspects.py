"""Given labels that look wrong. One finder serves every method."""

import numpy as np

from ..arrays import UNLABELED
from ..methods import auto
from ..methods.contract import HeldOut, Task, finish
from ..trust import Suspects

SLIPS = 0.05


def find_suspects(task: Task, held_out: HeldOut | None) -> Suspects:
    held_out = held_out or finish(auto.fit(task)).held_out
    score = np.where(task.given == UNLABELED, np.nan, 0)
    suggestion = np.full(len(score), UNLABELED)
    if held_out:
        others, own = held_out.proba.copy(), (np.arange(len(held_out.rows)), task.given[held_out.rows])
        others[own] = 0
        wrong = SLIPS * others.sum(axis=1) / (task.n_classes - 1)
        score[held_out.rows] = wrong / (wrong + (1 - SLIPS) * held_out.proba[own])
        suggestion[held_out.rows] = others.argmax(axis=1)
    return Suspects(score, suggestion, score > 0.7)
