"""One run, from the user's labels to a result, reported round by round."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

import numpy as np

from .arrays import UNLABELED, Ints, no_rows
from .events import Progress, Round
from .geometry import Geometry
from .limits import check_job
from .methods.contract import Fit, Step, Task, start
from .problems import Cancel, Refusal
from .result import Findings, Request, Result, recoded
from .review import Review
from .scoring import Accuracies, Scorer, choose_scorer

NEXT_ROWS = 20
# The share of the progress bar for the rounds; the rest is for the review.
ROUNDS_SHARE = 0.85
# Every round of a small table is measured; of a large one, the first few and then ever fewer.
SMALL_TABLE = 3_000
LARGE_TABLE_CHECKPOINTS = frozenset({0, 1, 2, 4, 7, 12, 20, 35, 60, 100})

Report = Callable[[Progress | Result], None]


def run(
    geometry: Geometry,
    request: Request,
    truth: Ints | None = None,
    cancel: Cancel | None = None,
    report: Report = lambda event: None,
) -> Result:
    """Label every row. After each round, `report` gets the partial result that a stop would keep."""
    given = request.known
    if request.trial:
        given = request.trial.hide(request.known, np.random.default_rng(request.settings.seed))
        truth = request.known
    task, codes = make_task(geometry, request, given, cancel or Cancel())
    scorer = choose_scorer(task, None if truth is None else recoded(truth, np.argsort(codes)))
    result = Result(request, given, scorer.measured_on, time=datetime.now().isoformat(timespec="seconds"))
    report(Progress(0, "Learning from your labels"))
    report(result)

    steps = start(task)
    while True:
        task.cancel.check()
        try:
            step = next(steps)
        except StopIteration as end:
            fit: Fit = end.value
            break
        number = len(result.rounds)
        wanted = number == 0 or (request.curves and (len(given) <= SMALL_TABLE or number in LARGE_TABLE_CHECKPOINTS))
        result = replace(result, rounds=(*result.rounds, _round(number, step, scorer.score(step, wanted), codes)))
        report(Progress(ROUNDS_SHARE * step.progress, f"Round {number + 1}"))
        report(result)

    report(Progress(ROUNDS_SHARE, "Checking your labels and the result"))
    result = _with_final_accuracy(result, scorer.score_final(fit))
    return replace(result, findings=_findings(task, fit, scorer, codes))


def make_task(geometry: Geometry, request: Request, given: Ints, cancel: Cancel) -> tuple[Task, Ints]:
    """A task numbers only the classes that have a label. Also returns the request's code for each of its own."""
    counts = np.bincount(given[given != UNLABELED], minlength=len(request.classes))
    present = np.flatnonzero(counts)
    if not len(present):
        raise Refusal("No row has a label yet. Give at least one row of each class its label, then run again.")
    if len(present) == 1:
        raise Refusal(
            f"Only one class, “{request.classes[present[0]]}”, has labels. "
            "Label at least one row of a second class, then run again."
        )
    n_rows, n_columns = geometry.points.shape
    check_job(n_rows, n_columns, len(present), request.settings)
    codes = np.concatenate([present, np.flatnonzero(counts == 0)])
    return Task(geometry, recoded(given, np.argsort(codes)), len(present), request.settings, cancel), codes


def _round(number: int, step: Step, accuracy: Accuracies, codes: Ints) -> Round:
    labels = recoded(step.labels, codes)
    return Round(number, step.rows, labels, step.relabeled, step.rejected, accuracy, dict(step.weights))


def _with_final_accuracy(result: Result, accuracy: Accuracies) -> Result:
    """End the curves on the finished fit, which folds may reach some rounds after the real run."""
    if not accuracy:
        return result
    *earlier, last = result.rounds
    if not earlier:
        earlier, last = [last], replace(last, number=1, rows=no_rows(), labels=no_rows())
    return replace(result, rounds=(*earlier, replace(last, accuracy={**last.accuracy, **accuracy})))


def _findings(task: Task, fit: Fit, scorer: Scorer, codes: Ints) -> Findings:
    review = Review(task, fit, lambda: scorer.held_out(fit))
    estimate = scorer.estimate(fit, review)
    if estimate:
        estimate = replace(estimate, actual=codes[estimate.actual], predicted=codes[estimate.predicted])
    return Findings(
        labels=recoded(fit.labels, codes),
        confidence=review.proba.max(axis=1).astype(np.float32),
        votes={name: recoded(labels, codes).astype(np.int16) for name, labels in fit.votes.items()},
        cut_edge=fit.cut_edge,
        unfamiliarity=review.unfamiliarity,
        suspects=replace(review.suspects, suggestion=recoded(review.suspects.suggestion, codes)),
        estimate=estimate,
        next_rows=review.suggest(NEXT_ROWS),
        ended=fit.ended,
    )
