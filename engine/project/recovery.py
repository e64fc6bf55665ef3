"""Autosave: a copy of the project, and beside it the edits alone, which are quick to write again and again."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.files import replacing
from ..base.problems import Refusal
from . import records
from .project import Project

SNAPSHOT = "snapshot.fewlabel"
JOURNAL = "edits.json"


@dataclass(frozen=True)
class Leftover:
    """Unsaved work in `folder`, on the table `name`; `home` is the project file that it belongs to, if any."""

    folder: Path
    name: str
    home: Path | None


def write_recovery(folder: Path, project: Project, home: Path | None, with_snapshot: bool) -> None:
    from .storage import save_project

    journal = {
        "name": project.dataset.name,
        "home": str(home) if home else None,
        "edits": [records.edit_record(edit) for edit in project.edits],
    }
    with replacing(folder / JOURNAL) as temporary:
        temporary.write_text(json.dumps(journal), encoding="utf-8")
    if with_snapshot:
        save_project(project, folder / SNAPSHOT)


def find_leftover(folder: Path) -> Leftover | None:
    try:
        journal = json.loads((folder / JOURNAL).read_bytes())
        leftover = Leftover(folder, journal["name"], Path(journal["home"]) if journal["home"] else None)
    except (OSError, ValueError, KeyError):
        return None
    return leftover if (folder / SNAPSHOT).exists() else None


def recover(leftover: Leftover) -> Project:
    from .storage import DAMAGE, load_project

    project = load_project(leftover.folder / SNAPSHOT)
    try:
        journal = json.loads((leftover.folder / JOURNAL).read_bytes())
        return replace(project, edits=tuple(map(records.read_edit, journal["edits"])))
    except DAMAGE as error:
        raise Refusal(f"The unsaved edits to {leftover.name} are damaged, and cannot be recovered.") from error
