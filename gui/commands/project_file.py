"""Save the project, and never over work that someone else has saved since it was read."""

from datetime import datetime
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ...engine.base.files import same_file
from ...engine.project.fingerprint import fingerprint
from ...engine.project.project import EXTENSION
from .. import preferences
from ..background.activity import Activity
from ..background.autosave import Autosave
from ..session import Session
from ..widgets.file_dialogs import ask_save_path, beside_source
from ..widgets.questions import Button, ask
from ..widgets.recovery_text import spelled_time


class ProjectFile:
    """Each method returns whether a save was started."""

    def __init__(self, window: QWidget, session: Session, activity: Activity, autosave: Autosave) -> None:
        self._window, self._session, self._activity, self._autosave = window, session, activity, autosave

    def save(self) -> bool:
        return self._save_to(self._session.home) if self._session.home else self.save_as()

    def save_as(self, suggested: Path | None = None) -> bool:
        suggested = suggested or self._session.home or beside_source(self._session.dataset, EXTENSION)
        path = ask_save_path(self._window, "Save project", suggested, f"Fewlabel project (*{EXTENSION})")
        return path is not None and self._save_to(path)

    def _save_to(self, path: Path) -> bool:
        self._activity.finish_writing()
        home, found = self._session.home, fingerprint(path)
        if home and found and same_file(path, home) and found != self._autosave.base:
            answer = self._ask_about_change(path)
            if answer != Button.Yes:
                return answer == Button.Save and self.save_as(path.with_stem(f"{path.stem} copy"))
        self._write(path, found)
        return True

    def _ask_about_change(self, path: Path) -> Button:
        when = spelled_time(datetime.fromtimestamp(path.stat().st_mtime))
        question = (
            f"{path.name} was saved on {when}, and may hold work that this window does not have. "
            "Replacing it would lose that work."
        )
        titles = {Button.Save: "Save as a copy…", Button.Yes: "Replace it"}
        return ask(self._window, question, Button.Save | Button.Yes | Button.Cancel, Button.Save, titles)

    def _write(self, path: Path, expected: str | None) -> None:
        session = self._session
        self._activity.settle()
        project = session.project

        def work(*_: object) -> str | None:
            from ...engine.project.storage import save_project

            return save_project(project, path, expected=expected)

        def done(written: str | None) -> None:
            self._autosave.base = written
            session.mark_saved(project, path)
            self._autosave.write()
            preferences.add_recent(path)
            session.tell(f"Saved {path.name}. It contains your data, so share it only as you would the data itself.")

        self._activity.start(f"Saving {path.name}", work, done, writing=True)
