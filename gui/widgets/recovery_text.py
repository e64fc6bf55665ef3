"""How unsaved work is offered, in the empty window and when its file is opened."""

from datetime import datetime

from ...engine.project.recovery import Leftover


def spelled_time(time: datetime) -> str:
    return f"{time.day} {time:%B %Y} at {time:%H:%M}"


def describe_leftover(leftover: Leftover) -> str:
    name = leftover.home.name if leftover.home else leftover.name
    text = f"Fewlabel ended with unsaved work on {name}, from {spelled_time(leftover.time)}."
    return f"{text} The project has been saved again since, so this copy may be older." if leftover.overtaken else text
