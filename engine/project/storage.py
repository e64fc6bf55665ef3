"""The `.fewlabel` file: a ZIP of JSON, Parquet and plain arrays."""

import io
import json
import zipfile
import zlib
from pathlib import Path

import numpy as np

from ..base.files import replacing
from ..base.problems import Refusal
from ..labeling.status import row_status
from ..runs.result import RunResult
from ..settings import Settings
from ..sources.registry import SOURCES, restore_dataset
from ..validation.budget import Budget
from . import records
from .migration import from_format_1
from .project import Project

VERSION = 2
INDEX = "project.json"
LARGEST_UNPACKED = 8 * 2**30
# What a cut, altered or foreign file can raise on its way through zipfile, json and numpy.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, ValueError, TypeError, AttributeError)


def save_project(project: Project, path: Path) -> None:
    with (
        replacing(path) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):

        def put(array: np.ndarray) -> str:
            name = f"arrays/{len(archive.filelist)}.npy"
            with archive.open(name, "w") as member:
                np.save(member, array, allow_pickle=False)
            return name

        dataset, write = project.dataset, records.converter(put, np.asarray).unstructure
        for name, content in SOURCES[dataset.source].to_files(dataset).items():
            archive.writestr(f"{dataset.source}/{name}", content)
        index = {
            "version": VERSION,
            "source": dataset.source,
            "kind": dataset.kind,
            "settings": write(project.settings),
            "trial": write(project.trial),
            "edits": [records.edit_record(edit) for edit in project.edits],
            "history": [write(result) for result in project.history],
            "shown": project.shown,
        }
        archive.writestr(INDEX, json.dumps(index, ensure_ascii=False))


def load_project(path: Path) -> Project:
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, path.name)
    except Refusal:
        raise
    except OSError as error:
        raise Refusal(f"Could not read {path}: {error.strerror or error}. Check the name and the folder.") from error
    except DAMAGE as error:
        raise Refusal(
            f"{path.name} is damaged, or is not a Fewlabel project. It was left untouched. "
            "Open a backup of it, or the table that it was made from."
        ) from error


def _read(archive: zipfile.ZipFile, name: str) -> Project:
    if sum(member.file_size for member in archive.filelist) > LARGEST_UNPACKED:
        raise Refusal(f"{name} unpacks to over {LARGEST_UNPACKED // 2**30} GB, more than a project can hold.")
    index = json.loads(archive.read(INDEX))
    if index["version"] > VERSION:
        raise Refusal(f"{name} was saved by a newer Fewlabel. Update Fewlabel to open it; it was left untouched.")
    if index["version"] == 1:
        index = from_format_1(index)

    def get(member: str) -> np.ndarray:
        return np.load(io.BytesIO(archive.read(member)), allow_pickle=False)

    read, folder = records.converter(np.asarray, get).structure, f"{index['source']}/"
    files = {name.removeprefix(folder): archive.read(name) for name in archive.namelist() if name.startswith(folder)}
    project = Project(
        dataset=restore_dataset(index["source"], index["kind"], files),
        settings=read(index["settings"], Settings),
        trial=read(index["trial"], Budget) if index["trial"] else None,
        edits=tuple(map(records.read_edit, index["edits"])),
        history=tuple(read(record, RunResult) for record in index["history"]),
        shown=index["shown"],
    )
    # Parts that do not fit each other fail here, and not later in the window.
    labeling = project.labeling()
    for result in project.history:
        row_status(labeling, result)
    return project
