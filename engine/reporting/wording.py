"""The sentences for the codes that a run stores."""

from ..base.problems import counted
from ..methods.contract import StopReason
from ..runs.result import Basis, RunResult

_STOP_REASONS = {
    StopReason.ALL_LABELED: "Every row has a label.",
    StopReason.ROUNDS_DONE: "More rounds of self-training would change little.",
    StopReason.ROUND_LIMIT: "Rows were still being added after {rounds} rounds, which is the limit.",
    StopReason.NOT_SUPPORTED: "No rows were added, because learning from them made your own labels harder to predict.",
    StopReason.FEW_UNLABELED: "No rows were added, because nearly every row already has a label.",
    StopReason.SUPERVISED: "The classifiers learned from the given labels alone.",
    StopReason.SPREAD_ON_GRAPH: "The labels spread along the neighbor graph.",
    StopReason.NO_AGREEMENT: "The classifiers agreed on no further neighbor.",
    StopReason.NONE_PASSED: "Too few of the remaining rows passed both the vote and the neighbor test.",
    StopReason.LINKS_ENDED: "The density links led to no further row that passes the neighbor test.",
    StopReason.NOT_CONFIDENT: "The classifier was confident of too few of the remaining rows.",
    StopReason.NOTHING_TO_TEACH: "The three classifiers had nothing more to teach each other.",
    StopReason.NEIGHBORS_TRIED: "Every label's nearest rows (K = {k}) were tried.",
}


def why_it_stopped(result: RunResult) -> str:
    if result.predictions is None:
        return ""
    sentence = _STOP_REASONS[result.predictions.stop_reason]
    return sentence.format(k=result.request.settings.k, rounds=len(result.rounds) - 1)


def measured_on(result: RunResult) -> str:
    rows = result.measured_on.rows
    return {
        Basis.TOO_FEW: "Too few labels to measure accuracy",
        Basis.TRUE_CLASSES: f"Measured on {counted(rows, 'row')} with a hidden true class",
        Basis.HIDDEN_LABELS: f"Cross-validated on {counted(rows, 'given label')}",
    }[result.measured_on.basis]
