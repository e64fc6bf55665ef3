"""Start a check of a project's result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import UNLABELED, Ints
from ..base.problems import Refusal
from ..checking.check import FEWEST_ANSWERS
from ..checking.design import declared_draw, draw_rows
from ..data.dataset import Dataset
from ..import_options import Role
from ..labeling.checks import draw_edit
from ..labeling.edits import Edit
from ..labeling.trust import blind_of
from ..project.project import Project
from ..runs.result import RunResult
from ..samples.design import Design
from ..samples.samples import samples_of
from .design_columns import design_columns
from .evidence import labeled_rows
from .factors import count_units, factor_named, is_design_name, sample_factors

# Nobody answers more by hand, and the history would only grow.
MOST_DRAWN = 100_000
# A draw of each sample is the default up to this many samples. More would take thousands of answers.
MOST_SAMPLES_BY_DEFAULT = 24


@dataclass(frozen=True)
class SampleChoice:
    """A way to draw: of each of the `samples` that the `columns` make. `title` continues "20 rows ..."."""

    title: str
    columns: tuple[str, ...] = ()
    samples: int = 1


def sample_choices(project: Project) -> list[SampleChoice]:
    """The likeliest first: of each unit, if there are treatments to compare, and otherwise of all rows."""
    dataset, labeling = project.dataset, project.labeling()
    design = design_columns(dataset, samples_of(dataset, labeling), labeling.latest(Design) or Design())
    choices = [SampleChoice("in all")]
    if unit := design.unit:
        names = [one.name for one in design.conditions if not unit.lies_within(one)]
        title = f"of each {unit.name}" + (f" in each {' and '.join(names)}" if names else "")
        units = SampleChoice(title, (*names, unit.name), count_units(*design.factors))
        choices.insert(int(units.samples > MOST_SAMPLES_BY_DEFAULT), units)
    for factor in dict.fromkeys([*sample_factors(list(design.offered.values())), *design.factors]):
        if (factor.name,) not in [choice.columns for choice in choices]:
            choices.append(SampleChoice(f"of each {factor.name}", (factor.name,), len(factor.levels)))
    return choices


def telltale_features(dataset: Dataset) -> frozenset[int]:
    """The features that name a treatment or a sample, which a blind check must not show."""
    roles = [dataset.columns[column].role for column in dataset.feature_columns]
    names = [dataset.table.names[column] for column in dataset.feature_columns]
    suspects = [place for place, name in enumerate(names) if is_design_name(name)]
    levels = {place: len(np.unique(dataset.X[:1000, place])) for place in suspects}
    return frozenset(
        place for place in suspects if roles[place] is Role.CATEGORY or levels[place] <= MOST_SAMPLES_BY_DEFAULT
    )


def draw_check(project: Project, count: int, by: Sequence[str] = ()) -> Edit:
    """The edit that records a draw of `count` rows, of each value of the columns `by` if there are any.

    The draw follows from the seed and the earlier draws, so undoing it and drawing again gives the same rows.
    """
    result, status = _finished_run(project), project.status()
    facts = samples_of(project.dataset, project.labeling())
    factors = [factor_named(project.dataset, facts, name) for name in by]
    samples = None
    if factors:
        combined = np.ravel_multi_index([one.codes for one in factors], [len(one.levels) for one in factors])
        samples = np.unique(combined, return_inverse=True)[1]
    rows = labeled_rows(project)
    predicted = np.where(rows.known, UNLABELED, rows.labels)
    uncounted = facts.excluded | (rows.weights is not None and rows.weights == 0)
    if count < 1:
        raise Refusal("Draw at least one row to check.")
    if min(count * (1 if samples is None else samples.max() + 1), (predicted != UNLABELED).sum()) > MOST_DRAWN:
        raise Refusal(f"That would draw over {MOST_DRAWN:,} rows. Draw fewer, or by a column with fewer values.")
    confidence = rows.probabilities[np.arange(len(predicted)), predicted]
    rng = np.random.default_rng([result.request.settings.seed, len(status.check.draws)])
    draw = draw_rows(count, predicted, confidence, rng, samples, rows.specimens, status.accepted, uncounted)
    return draw_edit(draw, count, tuple(factor.name for factor in factors))


def declare_random(project: Project) -> Edit:
    """The edit by which a user says that their labels were a simple random draw of the rows."""
    result, status = _finished_run(project), project.status()
    labeled = status.check.known != UNLABELED
    if status.check.draws:
        raise Refusal("Some labels are answers to a check already, so they were not all picked with the same chance.")
    if labeled.all():
        raise Refusal("Every row has a label of yours, so there is nothing left to check.")
    blind = blind_of(result, status)
    # A label that was never hidden has no prediction of its own.
    draw = declared_draw(labeled, np.where(blind == UNLABELED, _commonest(status.label), blind), status.specimens)
    if draw.size < FEWEST_ANSWERS:
        raise Refusal(f"A check takes at least {FEWEST_ANSWERS} labels, and you have {draw.size}.")
    return draw_edit(draw, draw.size, declared=True)


def _finished_run(project: Project) -> RunResult:
    result = project.result
    if result is None or result.predictions is None:
        raise Refusal("There is no result to check yet. Label a few rows of each class, and run.")
    if result.request.trial:
        raise Refusal("A trial is scored on the labels that it hides. To check a result, run without a trial.")
    return result


def _commonest(labels: Ints) -> int:
    return int(np.bincount(labels[labels != UNLABELED]).argmax())
