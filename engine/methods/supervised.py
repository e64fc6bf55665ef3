"""The baseline: the committee's vote, learned from the given labels alone."""

from .contract import Steps, StopReason, Task
from .growth import TrainingSet


def fit(task: Task) -> Steps:
    training = TrainingSet(task)
    yield training.step(0)
    return training.finish(StopReason.SUPERVISED)
