"""One run, from the user's labels to a result, reported round by round."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial, reduce
from operator import call

import numpy as np

from ..base.arrays import UNLABELED, Ints, no_rows, recoded
from ..base.problems import Cancel, Refusal
from ..base.progress import Progress
from ..base.threads import in_parallel
from ..methods.contract import RoundOutcome
from ..model.cross_validation import Fold
from ..model.dataset_model import DatasetFitting, DatasetModel
from ..model.fitted import Fitting
from ..prepare.prepared import Prepared
from ..validation.budget import Budget
from ..validation.folds import held_out_units
from ..validation.strokes import strokes_in
from .none_of_these import with_none_of_these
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
) -> RunResult:
    """Label every row. After each round, `report` gets the partial result that a stop would keep."""
    given = request.known
    if request.trial:
        truth = request.training.own
        given = _trial_labels(request, request.trial, truth, strokes_in(prepared.measurements, truth))
    whole = DatasetFitting(prepared, replace(request.training, given=given), request.settings, cancel)
    fitting, rows = whole.fitting, whole.sample.rows
    scorer = choose_scorer(fitting, None if truth is None else whole.sample.truth(truth))
    began = datetime.now().isoformat(timespec="seconds")
    result = RunResult(request, given, prepared.recipe, scorer.measured_on, time=began)
    report(Progress(0, "Learning from your labels"))
    report(result)

    for number, step in enumerate(_in_step(fitting, scorer.folds)):
        wanted = request.curves and (len(rows) <= SMALL_TABLE or number in LARGE_TABLE_CHECKPOINTS)
        unmeasured = step if request.curves and not wanted else None
        result = replace(result, rounds=(*result.rounds, _round(number, step, scorer.score(step, wanted), whole)))
        report(Progress(ROUNDS_SHARE * step.progress, f"Round {number + 1}"))
        report(result)

    report(Progress(ROUNDS_SHARE, "Checking your labels and the result"))
    model = whole.finish()
    result = _with_final_accuracy(result, scorer.score_final(model.fitted, unmeasured))
    return with_none_of_these(replace(result, predictions=_predictions(model, scorer)), request.classes)


def _in_step(fitting: Fitting, folds: Sequence[Fold]) -> Iterator[RoundOutcome]:
    """The fit's steps. The other cores meanwhile take each fold through the same round."""
    steps = fitting.steps()
    jobs: list[Callable[[], RoundOutcome | None]] = [partial(next, steps, None), *(fold.advance for fold in folds)]
    while step := in_parallel(call, jobs)[0] if folds else next(steps, None):
        yield step


def _trial_labels(request: RunRequest, budget: Budget, known: Ints, strokes: Ints | None) -> Ints:
    """Whole groups are kept if that leaves some to score; otherwise whole specimens, or a scene's `strokes`."""
    specimens = request.grouping.specimens if strokes is None else strokes
    for units in (held_out_units(known, request.grouping), specimens):
        given = budget.hide(known, np.random.default_rng(request.settings.seed), units)
        if units is None or (given != known).any():
            return given
    whole = "specimens" if strokes is None else "strokes"
    raise Refusal(f"A trial hides whole {whole}, and no class has labels on two. Label more, or run without a trial.")


def _round(number: int, step: RoundOutcome, accuracy: Accuracies, whole: DatasetFitting) -> Round:
    """The rounds treat some labeled rows, such as accepted ones, as unlabeled, but cannot add them."""
    places, free = whole.sample.rows, whole.to_label
    rows, relabeled, rejected = (places[some[free[some]]] for some in (step.rows, step.relabeled, step.rejected))
    labels = recoded(step.labels[free[step.rows]], whole.fitting.codes)
    return Round(number, rows, labels, relabeled, rejected, accuracy, dict(step.weights))


def _with_final_accuracy(result: RunResult, accuracy: Accuracies) -> RunResult:
    """End the curves on the finished fit, which folds may reach some rounds after the real run."""
    if not accuracy:
        return result
    *earlier, last = result.rounds
    if not earlier:
        earlier, last = [last], replace(last, number=1, rows=no_rows(), labels=no_rows())
    return replace(result, rounds=(*earlier, replace(last, accuracy={**last.accuracy, **accuracy})))


def _predictions(model: DatasetModel, scorer: Scorer) -> Predictions:
    answers, fit, sample = model.answers, model.fitted.fit, model.sample
    votes = {name: recoded(labels, model.fitted.codes).astype(np.int16) for name, labels in fit.votes.items()}
    return Predictions(
        labels=answers.labels,
        confidence=reduce(np.maximum, answers.proba.T),
        votes={name: sample.spread(labels, UNLABELED) for name, labels in votes.items()},
        cut_edge=None if fit.cut_edge is None else sample.spread(fit.cut_edge, np.nan),
        unfamiliarity=answers.unfamiliarity,
        suspects=model.suspects,
        estimate=sample.renumbered(scorer.estimate(model.fitted)),
        next_rows=model.suggest(NEXT_ROWS),
        stop_reason=fit.stop_reason,
        probabilities=answers.proba,
        out_of_fold=model.out_of_fold,
        unseen=model.unseen,
        dissent=answers.dissent,
        set_aside=model.set_aside if model.set_aside.any() else None,
        drift=model.drift,
    )
