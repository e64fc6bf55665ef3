"""The baseline: the committee's vote, learned from the given labels alone."""

from .contract import Steps, Task
from .growth import Pool


def fit(task: Task) -> Steps:
    pool = Pool(task)
    yield pool.step(0)
    return pool.finish("The classifiers learned from the given labels alone.")
