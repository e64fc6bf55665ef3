"""Edits and results as JSON. Every name here is part of the file format: see docs/project-format.md."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from ..budget import Budget
from ..edits import Edit, Kind
from ..events import Interval, Round
from ..result import Findings, Request, Result
from ..settings import Settings
from ..trust import Estimate, Helped, Suspects

Record = dict[str, Any]
# Arrays are stored beside the JSON, which holds their member names.
Put = Callable[[np.ndarray], str]
Get = Callable[[str], np.ndarray]


def edit_record(edit: Edit) -> Record:
    plain = {name: getattr(edit, name) for name in ("kind", "code", "name", "into", "run", "time")}
    return plain | {"rows": edit.rows.tolist()}


def read_edit(record: Record) -> Edit:
    changed: Record = {"kind": Kind(record["kind"]), "rows": np.array(record["rows"], dtype=np.intp)}
    return Edit(**record | changed)


def trial_record(trial: Budget | None) -> str | None:
    return str(trial) if trial else None


def read_trial(record: str | None) -> Budget | None:
    return Budget.parse(record) if record else None


def result_record(result: Result, put: Put) -> Record:
    request = result.request
    return {
        "number": result.number,
        "time": result.time,
        "settings": asdict(request.settings),
        "trial": trial_record(request.trial),
        "classes": request.classes,
        "features": request.features,
        "known": put(request.known),
        "given": put(result.given),
        "measured_on": result.measured_on,
        "rounds": [_round_record(one, put) for one in result.rounds],
        "findings": _findings_record(result.findings, put) if result.findings else None,
    }


def read_result(record: Record, get: Get) -> Result:
    request = Request(
        settings=Settings(**record["settings"]),
        classes=tuple(record["classes"]),
        known=get(record["known"]),
        features=tuple(record["features"]),
        trial=read_trial(record["trial"]),
    )
    rounds = tuple(_read_round(one, get) for one in record["rounds"])
    findings = _read_findings(record["findings"], get) if record["findings"] else None
    given = get(record["given"])
    return Result(request, given, record["measured_on"], rounds, findings, record["number"], record["time"])


_ROUND_ARRAYS = ("rows", "labels", "relabeled", "rejected")
_FINDINGS_ARRAYS = ("labels", "confidence", "unfamiliarity", "next_rows")
_SUSPECTS_ARRAYS = ("score", "suggestion", "flagged")
_ESTIMATE_ARRAYS = ("rows", "actual", "predicted")


def _put_all(holder: object, names: tuple[str, ...], put: Put) -> Record:
    return {name: put(getattr(holder, name)) for name in names}


def _get_all(record: Record, names: tuple[str, ...], get: Get) -> Record:
    return {name: get(record[name]) for name in names}


def _round_record(one: Round, put: Put) -> Record:
    weights = {name: float(weight) for name, weight in one.weights.items()}
    accuracy = {name: [float(bound) for bound in interval] for name, interval in one.accuracy.items()}
    return {"number": one.number, "accuracy": accuracy, "weights": weights} | _put_all(one, _ROUND_ARRAYS, put)


def _read_round(record: Record, get: Get) -> Round:
    accuracy = {name: Interval(*bounds) for name, bounds in record["accuracy"].items()}
    arrays = _get_all(record, _ROUND_ARRAYS, get)
    return Round(record["number"], accuracy=accuracy, weights=record["weights"], **arrays)


def _findings_record(found: Findings, put: Put) -> Record:
    return _put_all(found, _FINDINGS_ARRAYS, put) | {
        "votes": {name: put(labels) for name, labels in found.votes.items()},
        "cut_edge": None if found.cut_edge is None else put(found.cut_edge),
        "suspects": _put_all(found.suspects, _SUSPECTS_ARRAYS, put),
        "estimate": _estimate_record(found.estimate, put) if found.estimate else None,
        "ended": found.ended,
    }


def _read_findings(record: Record, get: Get) -> Findings:
    return Findings(
        votes={name: get(member) for name, member in record["votes"].items()},
        cut_edge=get(record["cut_edge"]) if record["cut_edge"] else None,
        suspects=Suspects(**_get_all(record["suspects"], _SUSPECTS_ARRAYS, get)),
        estimate=_read_estimate(record["estimate"], get) if record["estimate"] else None,
        ended=record["ended"],
        **_get_all(record, _FINDINGS_ARRAYS, get),
    )


def _estimate_record(estimate: Estimate, put: Put) -> Record:
    return _put_all(estimate, _ESTIMATE_ARRAYS, put) | {
        "accuracy": [float(bound) for bound in estimate.accuracy],
        "baseline": float(estimate.baseline),
        "helped": estimate.helped,
    }


def _read_estimate(record: Record, get: Get) -> Estimate:
    arrays = _get_all(record, _ESTIMATE_ARRAYS, get)
    return Estimate(Interval(*record["accuracy"]), record["baseline"], Helped(record["helped"]), **arrays)
