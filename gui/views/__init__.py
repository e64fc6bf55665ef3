"""The large view, and the inspector of one row, that suit a dataset. Each is imported when it is first needed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from ...engine.base.arrays import Ints
from ...engine.data.blocks import Fields, Genes, Markers, Spectrum
from ...engine.data.dataset import Dataset
from ...engine.labeling.explain import portrait_of
from ..session import Opened, Session
from ..widgets.layout import column
from .contract import DataView
from .inspector import Inspector


@dataclass(frozen=True)
class ViewEntry:
    """`target` and `inspector` are "module:class" in this package. A view that `leads` is shown before the map.

    `prompt` tells a new user how to give the first labels. Rows that are `clustered` are reviewed in clusters.
    `ahead` is a "module:function" of the project and its preparation, which the worker that opens them calls.
    """

    title: str
    target: str
    suits: Callable[[Dataset], object]
    leads: Callable[[Dataset], object] = lambda dataset: True
    inspector: str = "inspector:Inspector"
    prompt: str = ""
    clustered: bool = False
    ahead: str = ""

    def load(self) -> type[DataView]:
        return _loaded(self.target)


_GATES = ViewEntry(
    "Gates",
    "cytometry.view:GatesView",
    lambda dataset: dataset.block(Genes),
    prompt="Draw around each population",
    clustered=True,
    ahead="cytometry.placing:placed_ahead",
)
VIEWS = (
    ViewEntry(
        "Spectra",
        "spectra.view:SpectraView",
        lambda dataset: dataset.block(Spectrum),
        prompt="Name a few spectra of each class",
    ),
    replace(_GATES, suits=lambda dataset: dataset.block(Markers), inspector="cytometry.inspector:EventInspector"),
    _GATES,
    ViewEntry(
        "Scene",
        "scene.view:SceneView",
        lambda dataset: dataset.layout,
        inspector="scene.close_up:CloseUp",
        prompt="Paint a patch of each class",
    ),
    ViewEntry(
        "Field",
        "field.view:FieldView",
        lambda dataset: dataset.block(Fields),
        prompt="Click a few objects of each class, and name them",
    ),
    ViewEntry(
        "Gallery",
        "gallery.view:Gallery",
        lambda dataset: dataset.images or portrait_of(dataset).pixels is not None,
        lambda dataset: dataset.images and not dataset.block(Fields),
        prompt="Name a few pictures of each class",
    ),
)


def entry_for(dataset: Dataset) -> ViewEntry | None:
    """The first view that suits the data. A plain table has none."""
    return next((entry for entry in VIEWS if entry.suits(dataset)), None)


def worked_ahead(opened: Opened) -> Opened:
    """For the worker that opens the data, which so also imports its view."""
    if (entry := entry_for(opened.project.dataset)) is None:
        return opened
    entry.load()
    return replace(opened, for_view=_loaded(entry.ahead)(opened.project, opened.prepared)) if entry.ahead else opened


def inspector_for(session: Session, *, large: bool = False) -> Inspector:
    """For the dataset that is open now."""
    entry = entry_for(session.dataset)
    return (_loaded(entry.inspector) if entry else Inspector)(session, large=large)


class InspectorSlot(QWidget):
    """Holds the inspector of whichever dataset is open. It hides when that closes, until the next `show_row`."""

    def __init__(self, session: Session, *, large: bool = False) -> None:
        super().__init__()
        self._session, self._large = session, large
        self.current: Inspector | None = None
        self._layout = column()
        self.setLayout(self._layout)
        session.closing.connect(self._empty)

    def show_row(
        self, row: int, peers: Ints | None = None, color: QColor | None = None, concealed: frozenset[int] = frozenset()
    ) -> None:
        if self.current is None:
            self.current = inspector_for(self._session, large=self._large)
            self._layout.addWidget(self.current)
        self.current.concealed = concealed
        self.current.show_row(row, peers, color)
        self.show()

    def _empty(self) -> None:
        if self.current:
            self.current.hide()
            self.current.deleteLater()
        self.current = None
        self.hide()


def _loaded(target: str) -> Any:
    module, _, name = target.partition(":")
    return getattr(import_module(f".{module}", __package__), name)
