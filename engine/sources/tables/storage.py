"""A dataset as the members of a project file. The decisions are stored, so no guess is ever made twice."""

import io
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...base.arrays import UNLABELED, Ints
from ...base.problems import Notice, Refusal
from ...base.progress import Meter
from ...data.dataset import Column
from ...import_options import ImportOptions, Role
from .dataset import Feature, TableDataset, table_dataset
from .infer.assemble import with_role
from .infer.features import build_matrix, build_positions
from .infer.grouping import grouping_of
from .infer.profile import profiles_of, read_ahead
from .infer.reasons import code_of, reason_of
from .limits import check_shape
from .reading import table_of
from .table import FORMATS_KEPT_WHOLE, InputFile, OtherRows, Table, TableOrigin
from .text.cells import texts

DECISIONS, CELLS, ROWS, SOURCE = "dataset.json", "cells.parquet", "rows.parquet", "source.bin"
INPUT = "input-{}.bin"
_NOT_JSON = ("content", "sheet_rows")


def dataset_to_files(dataset: TableDataset) -> dict[str, bytes]:
    table, origin, other = dataset.table, dataset.table.origin, dataset.table.other_rows
    decisions = {
        "name": table.name,
        "path": table.path and str(table.path),
        "headers": table.headers,
        "origin": _origin_record(origin),
        "inputs": [
            vars(one) | {"path": one.path and str(one.path), "origin": _origin_record(one.origin)}
            for one in table.inputs
        ],
        "options": asdict(dataset.options) | {"roles": list(dataset.options.roles.items())},
        "columns": [asdict(column) | {"reason": code_of(column.reason)} for column in dataset.columns],
        "features": list(map(asdict, dataset.record.features)),
        "classes": dataset.classes,
        "notices": list(map(asdict, dataset.notices)),
        "other_rows": other and {"before": other.before.tolist(), "cells": [one.to_pylist() for one in other.columns]},
    }
    rows = {
        "given": dataset.given,
        "truth": dataset.truth,
        "accepted": dataset.accepted,
        "sheet_row": np.concatenate([_lines(one) for one in table.inputs]) if table.inputs else origin.sheet_rows,
        "key": dataset.keys,
    }
    files = {
        DECISIONS: json.dumps(decisions).encode(),
        # One long column, since Parquet is slow with thousands of short ones.
        CELLS: _parquet({"cell": pa.chunked_array(table.columns)}),
        ROWS: _parquet({name: values for name, values in rows.items() if values is not None}),
    }
    contents = {SOURCE: origin.content} | {INPUT.format(i): one.origin.content for i, one in enumerate(table.inputs)}
    return files | {name: content for name, content in contents.items() if content is not None}


def _origin_record(origin: TableOrigin) -> dict[str, Any]:
    facts = {field.name: getattr(origin, field.name) for field in fields(origin) if field.name not in _NOT_JSON}
    return facts | {"declared": list(origin.declared.items()), "notices": list(map(asdict, origin.notices))}


def _lines(one: InputFile) -> Ints:
    return np.arange(one.n_rows) if one.origin.sheet_rows is None else one.origin.sheet_rows


def dataset_from_files(files: Mapping[str, bytes]) -> TableDataset:
    try:
        return _dataset(json.loads(files[DECISIONS]), files)
    except (LookupError, TypeError, ValueError, AttributeError, OSError, pa.ArrowException) as error:
        raise Refusal("The table in this project is damaged. Open a backup of it, or the original table.") from error


def _parquet(columns: Mapping[str, Any]) -> bytes:
    # Unlike Arrow's own buffer, this gives its bytes without a copy, during which the window would wait.
    sink = io.BytesIO()
    pq.write_table(pa.table(columns), sink, compression="zstd", write_page_checksum=True)
    return sink.getvalue()


def _read_parquet(content: bytes) -> pa.Table:
    file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
    check_shape(1, 1, cells=file.metadata.num_rows)
    return file.read(use_threads=False)


def _dataset(decisions: Mapping[str, Any], files: Mapping[str, bytes]) -> TableDataset:
    stored = _read_parquet(files[ROWS])
    rows = {name: stored[name].cast(pa.int64()).to_numpy().astype(np.intp) for name in stored.column_names}
    table = _table(decisions, files, rows)
    classes = _texts(decisions["classes"])
    columns = tuple(
        Column(str(one["name"]), Role(one["role"]), reason_of(str(one["reason"]))) for one in decisions["columns"]
    )
    features = tuple(map(_feature, decisions["features"]))
    if len(columns) != len(table.headers) or not (features or Role.PICTURE in (one.role for one in columns)):
        raise ValueError("the columns do not fit the table")
    for codes in (rows["given"], rows.get("truth", rows["given"])):
        if codes.min() < UNLABELED or codes.max() >= len(classes):
            raise ValueError("a class code names no class")
    options = decisions["options"] | {"roles": {column: Role(role) for column, role in decisions["options"]["roles"]}}
    profiles = profiles_of(table)
    read_ahead([profiles[feature.column] for feature in features if not feature.levels], Meter())
    return table_dataset(
        table=table,
        options=ImportOptions(**options),
        columns=columns,
        features=features,
        X=build_matrix(features, profiles, Meter()),
        given=rows["given"],
        classes=classes,
        truth=rows.get("truth"),
        accepted=rows["accepted"].astype(bool) if "accepted" in rows else None,
        grouping=grouping_of(profiles, columns),
        positions=build_positions(with_role(Role.POSITION, profiles, columns)),
        notices=_notices(decisions["notices"]),
        doubtful=False,
    )


def _feature(stored: Mapping[str, Any]) -> Feature:
    ceiling = stored.get("ceiling")
    return Feature(
        int(stored["column"]),
        str(stored["name"]),
        _texts(stored["levels"]),
        float(stored["floor"]),
        None if ceiling is None else float(ceiling),
        str(stored.get("unit", "")),
    )


def _table(decisions: Mapping[str, Any], files: Mapping[str, bytes], rows: Mapping[str, np.ndarray]) -> Table:
    headers, height = _texts(decisions["headers"]), len(rows["given"])
    cells = _read_parquet(files[CELLS])["cell"]
    if len(cells) != height * len(headers) or cells.type != pa.string() or cells.null_count:
        raise ValueError("the cells do not fill the table")
    columns = tuple(pa.concat_arrays(cells.slice(start, height).chunks) for start in range(0, len(cells), height))
    lines, inputs, start = rows.get("sheet_row"), [], 0
    for index, one in enumerate(decisions.get("inputs", [])):
        count = int(one["n_rows"])
        origin = _origin(one["origin"], files, INPUT.format(index), rows["sheet_row"][start : (start := start + count)])
        inputs.append(
            InputFile(str(one["name"]), one["path"] and Path(one["path"]), count, _texts(one["headers"]), origin)
        )
    if inputs and start != height:
        raise ValueError("the inputs do not fill the table")
    origin = _origin(decisions["origin"], files, SOURCE, None if inputs else lines)
    other = decisions.get("other_rows") and _other_rows(decisions["other_rows"], height, len(headers))
    name, path = str(decisions["name"]), decisions["path"] and Path(decisions["path"])
    keys = rows["key"] if "key" in rows else _keys_read_anew(name, origin, height)
    return Table(name, path, headers, columns, origin, other, keys, tuple(inputs))


def _origin(facts: Mapping[str, Any], files: Mapping[str, bytes], member: str, lines: Ints | None) -> TableOrigin:
    return TableOrigin(
        **{
            **facts,
            "sheets": _texts(facts["sheets"]),
            "parts": _texts(facts.get("parts", [])),
            "declared": {int(column): Role(role) for column, role in facts["declared"]},
            "notices": _notices(facts["notices"]),
            "content": files[member] if facts["format"] in FORMATS_KEPT_WHOLE else files.get(member),
            "sheet_rows": lines,
        }
    )


def _keys_read_anew(name: str, origin: TableOrigin, height: int) -> Ints | None:
    """Projects before version 3 stored no keys."""
    with suppress(Refusal):
        table = table_of(origin.content or b"", name, None, origin.as_options(ImportOptions()), Meter())
        return table.keys if table.n_rows == height else None
    return None


def _other_rows(stored: Mapping[str, Any], height: int, width: int) -> OtherRows:
    before, columns = np.array(stored["before"], dtype=np.intp), tuple(texts(_texts(one)) for one in stored["cells"])
    if [len(one) for one in columns] != [len(before)] * width or (np.diff([0, *before, height]) < 0).any():
        raise ValueError("the other rows do not fit the table")
    return OtherRows(before, columns)


def _texts(values: Any) -> tuple[str, ...]:
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise TypeError("a list of texts is expected")
    return tuple(values)


def _notices(stored: Any) -> tuple[Notice, ...]:
    return tuple(Notice(str(one["code"]), str(one["text"]), bool(one["warning"])) for one in stored)
