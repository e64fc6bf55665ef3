"""One run, from the user's labels to a result, reported round by round."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

import numpy as np

from ..base.arrays import Ints, no_rows, recoded
from ..base.problems import Cancel
from ..base.progress import Progress
from ..dataset import Grouping
from ..methods.contract import Step
from ..model.fitted import FittedModel, Fitting
from ..prepare.prepared import Prepared
from .result import Predictions, Round, RunRequest, RunResult
from .scorers import Accuracies, Scorer, choose_scorer

NEXT_ROWS = 20
# The share of the progress bar for the rounds; the rest is for the review.
ROUNDS_SHARE = 0.85
# Every round of a small table is measured; of a large one, the first few and then ever fewer.
SMALL_TABLE = 3_000
LARGE_TABLE_CHECKPOINTS = frozenset({0, 1, 2, 4, 7, 12, 20, 35, 60, 100})

Report = Callable[[Progress | RunResult], None]


def run(
    prepared: Prepared,
    request: RunRequest,
    truth: Ints | None = None,
    cancel: Cancel | None = None,
    report: Report = lambda event: None,
    grouping: Grouping | None = None,
) -> RunResult:
    """Label every row. After each round, `report` gets the partial result that a stop would keep."""
    given = request.known
    if request.trial:
        given = request.trial.hide(request.known, np.random.default_rng(request.settings.seed))
        truth = request.known
    request = replace(request, grouping=grouping or request.grouping)
    fitting = Fitting(prepared, replace(request.training, given=given), request.settings, cancel)
    scorer, codes = choose_scorer(fitting, truth), fitting.codes
    began = datetime.now().isoformat(timespec="seconds")
    result = RunResult(request, given, prepared.recipe, scorer.measured_on, time=began)
    report(Progress(0, "Learning from your labels"))
    report(result)

    for number, step in enumerate(fitting.steps()):
        wanted = number == 0 or (request.curves and (len(given) <= SMALL_TABLE or number in LARGE_TABLE_CHECKPOINTS))
        result = replace(result, rounds=(*result.rounds, _round(number, step, scorer.score(step, wanted), codes)))
        report(Progress(ROUNDS_SHARE * step.progress, f"Round {number + 1}"))
        report(result)

    report(Progress(ROUNDS_SHARE, "Checking your labels and the result"))
    model = fitting.finish()
    result = _with_final_accuracy(result, scorer.score_final(model.fit))
    return replace(result, predictions=_predictions(model, scorer))


def _round(number: int, step: Step, accuracy: Accuracies, codes: Ints) -> Round:
    labels = recoded(step.labels, codes)
    return Round(number, step.rows, labels, step.relabeled, step.rejected, accuracy, dict(step.weights))


def _with_final_accuracy(result: RunResult, accuracy: Accuracies) -> RunResult:
    """End the curves on the finished fit, which folds may reach some rounds after the real run."""
    if not accuracy:
        return result
    *earlier, last = result.rounds
    if not earlier:
        earlier, last = [last], replace(last, number=1, rows=no_rows(), labels=no_rows())
    return replace(result, rounds=(*earlier, replace(last, accuracy={**last.accuracy, **accuracy})))


def _predictions(model: FittedModel, scorer: Scorer) -> Predictions:
    answers, fit = model.answers, model.fit
    return Predictions(
        labels=answers.labels,
        confidence=answers.proba.max(axis=1),
        votes={name: recoded(labels, model.codes).astype(np.int16) for name, labels in fit.votes.items()},
        cut_edge=fit.cut_edge,
        unfamiliarity=answers.unfamiliarity,
        suspects=model.suspects,
        estimate=scorer.estimate(model),
        next_rows=model.suggest(NEXT_ROWS),
        stop_reason=fit.stop_reason,
        probabilities=answers.proba,
        out_of_fold=model.out_of_fold,
    )
