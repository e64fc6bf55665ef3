"""The `.fewlabel` file: a ZIP of JSON, Parquet and plain arrays."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path

import numpy as np

from ..files import replacing
from ..problems import Refusal
from ..settings import Settings
from ..standing import outcome_of
from ..tables.storage import dataset_from_files, dataset_to_files
from . import records
from .model import Project

VERSION = 1
INDEX = "project.json"
TABLE_FOLDER = "table/"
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

        for name, content in dataset_to_files(project.dataset).items():
            archive.writestr(TABLE_FOLDER + name, content)
        index = {
            "version": VERSION,
            "settings": asdict(project.settings),
            "trial": records.trial_record(project.trial),
            "edits": [records.edit_record(edit) for edit in project.edits],
            "history": [records.result_record(result, put) for result in project.history],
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

    def get(member: str) -> np.ndarray:
        return np.load(io.BytesIO(archive.read(member)), allow_pickle=False)

    members = [member for member in archive.namelist() if member.startswith(TABLE_FOLDER)]
    project = Project(
        dataset=dataset_from_files({member.removeprefix(TABLE_FOLDER): archive.read(member) for member in members}),
        settings=Settings(**index["settings"]),
        trial=records.read_trial(index["trial"]),
        edits=tuple(map(records.read_edit, index["edits"])),
        history=tuple(records.read_result(record, get) for record in index["history"]),
        shown=index["shown"],
    )
    # Parts that do not fit each other fail here, and not later in the window.
    labeling = project.labeling()
    for result in project.history:
        outcome_of(labeling, result)
    return project
