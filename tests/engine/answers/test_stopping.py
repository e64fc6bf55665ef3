from dataclasses import replace

import numpy as np
import pytest
from experiment import CLASSES, after_check, after_run, experiment, project_of

from fewlabel.engine.answers.stopping.learning_curve import LearningCurve, forecast, learning_curve
from fewlabel.engine.answers.stopping.target import reach_of
from fewlabel.engine.base.problems import Cancel, Refusal
from fewlabel.engine.validation.assessment import Interval


def test_many_checks_recover_a_power_law():
    labels = np.array([10, 20, 40, 80])
    gain = forecast(labels, 1 - labels**-0.5, 100_000)
    assert gain.low < gain.value < gain.high
    assert gain.value == pytest.approx(80**-0.5 - 100**-0.5, rel=0.02)
    assert forecast(labels, [0.7] * 4, 100_000).high < 0.001


def test_the_curve_of_noise_stays_at_chance():
    curve = learning_curve(after_run(project_of(experiment(rows=12, labels=12, spread=0)[0])), None, Cancel())
    assert curve.labels[-3:] == (9, 18, 36)
    assert all(point.value < 0.6 for point in curve.accuracy)


def test_too_few_labels_give_no_curve_and_no_target():
    project = after_run(project_of(experiment(rows=8, labels=1)[0]))
    with pytest.raises(Refusal, match="Label more rows"):
        learning_curve(project, None, Cancel())
    with pytest.raises(Refusal, match="Check some rows"):
        reach_of(project)


def test_beside_a_large_class_the_curve_asks_for_labels_of_a_small_one():
    table, truth = experiment(rows=1500, labels=4)
    table.loc[(truth == 0) & (table.index % 10 > 0), "class"] = CLASSES[0]
    with pytest.raises(Refusal, match=f"Label more rows of “({CLASSES[1]}|{CLASSES[2]})”"):
        learning_curve(after_run(project_of(table)), None, Cancel())


def test_the_rows_that_reach_a_target_do(ran):
    project, truth = ran
    reach, right = reach_of(project), project.status().label == truth
    surest, left = reach.rows[: reach.reaching(0.95)], reach.left(0.95)
    assert sorted([*surest, *left]) == np.flatnonzero(project.status().inferred).tolist()
    assert right[surest].mean() >= 0.93 > right[left].mean()


def test_a_failed_check_takes_rows_off_the_target(ran):
    project, truth = ran
    failed = after_check(project, (truth + np.arange(len(truth)) % 2) % 3, 20)
    assert reach_of(failed).reaching(0.95) < reach_of(project).reaching(0.95) / 2


def test_only_a_checked_result_is_told_that_it_can_stop():
    curve = LearningCurve((10, 20), (Interval(0.9, 1, 1),) * 2, Interval(0, 0.0005, 0.001), "label")
    assert "can stop" not in curve.finding
    assert "can stop" in replace(curve, checked=True).finding
