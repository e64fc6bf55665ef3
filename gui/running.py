"""Start a run, and feed its rounds to the session."""

from typing import Any

from ..engine.geometry import Geometry
from ..engine.problems import Cancel
from ..engine.result import Result
from .activity import Activity
from .jobs import Report
from .state import Session


def start_run(session: Session, activity: Activity, curves: bool) -> None:
    dataset, geometry = session.dataset, session.source.geometry
    request = session.project.request(session.labeling, curves)

    def work(cancel: Cancel, report: Report) -> Result:
        from . import tasks

        return tasks.label(dataset, geometry, request, cancel, report)

    def show(events: list[Any]) -> None:
        latest = {type(event): event for event in events}
        if Geometry in latest:
            session.set_geometry(latest[Geometry])
        if Result in latest:
            session.show_live(latest[Result])

    def finish(result: Result) -> None:
        session.keep(result)
        session.start_review()

    def keep_partial() -> None:
        if session.live and session.live.rounds:
            session.keep(session.live)
        else:
            session.show_live(None)
            session.tell("Stopped before the first round was finished.")

    job = activity.start("Starting", work, finish)
    job.reported.connect(show)
    job.stopped.connect(keep_partial)
    job.failed.connect(lambda _: session.show_live(None))
