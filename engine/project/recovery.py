"""Autosave: a copy of the project, and beside it the edits alone, which are quick to write again and again."""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ..base.files import replacing, same_file
from ..base.problems import Refusal
from . import records
from .fingerprint import fingerprint
from .project import Project

SNAPSHOT = "snapshot.fewlabel"
JOURNAL = "edits.json"


@dataclass(frozen=True)
class Leftover:
    """Unsaved work in `folder`, on the data `name` from the file or folder `source`, last copied at `time`.

    `home` is the project file that it belongs to, if any, and `base` that file's fingerprint when the work began.
    """

    folder: Path
    name: str
    home: Path | None
    base: str | None
    source: Path | None
    time: datetime

    def belongs_to(self, path: Path) -> bool:
        own = self.home or self.source
        return own is not None and same_file(own, path)

    @property
    def overtaken(self) -> bool:
        """Whether its project file has been saved again, and may hold work that this copy lacks."""
        return self.home is not None and self.base is not None and fingerprint(self.home) not in (self.base, None)


def write_snapshot(folder: Path, project: Project) -> None:
    from .storage import save_project

    save_project(project, folder / SNAPSHOT)


def write_journal(folder: Path, project: Project, home: Path | None, base: str | None) -> None:
    journal = {
        "snapshot": fingerprint(folder / SNAPSHOT),
        "name": project.dataset.name,
        "home": home and str(home.absolute()),
        "base": base,
        "source": project.dataset.path and str(project.dataset.path.absolute()),
        "edits": [records.edit_record(edit) for edit in project.edits],
    }
    with replacing(folder / JOURNAL) as temporary:
        temporary.write_text(json.dumps(journal), encoding="utf-8")


def holds_work(folder: Path) -> bool:
    return (folder / SNAPSHOT).exists()


def find_leftover(folder: Path) -> Leftover | None:
    try:
        journal = json.loads((folder / JOURNAL).read_bytes())
        time = datetime.fromtimestamp(max((folder / name).stat().st_mtime for name in (JOURNAL, SNAPSHOT)))
        home, source = (Path(journal[key]) if journal.get(key) else None for key in ("home", "source"))
        return Leftover(folder, journal["name"], home, journal.get("base"), source, time)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def recover(leftover: Leftover) -> Project:
    from .consistency import check_consistent
    from .storage import DAMAGE, load_project

    project, own = load_project(leftover.folder / SNAPSHOT), fingerprint(leftover.folder / SNAPSHOT)
    try:
        journal = json.loads((leftover.folder / JOURNAL).read_bytes())
        # A journal that names another snapshot is older than this one, and may be about other rows.
        if journal.get("snapshot", own) == own:
            project = replace(project, edits=tuple(map(records.read_edit, journal["edits"])))
            check_consistent(project)
    except (OSError, *DAMAGE) as error:
        raise Refusal(f"The unsaved edits to {leftover.name} are damaged, and cannot be recovered.") from error
    return project
