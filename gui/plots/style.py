"""How a figure is laid out when it is saved or copied."""

from dataclasses import dataclass, field, replace

from PySide6.QtCore import QSizeF

from .. import preferences

MILLIMETERS_PER_INCH = 25.4
REMEMBERED = ("width_mm", "height_mm", "dpi", "font", "points")


@dataclass(frozen=True)
class Titles:
    """An axis name of None is the one on screen. A paper's caption usually takes the place of the `title`."""

    title: str = ""
    x_name: str | None = None
    y_name: str | None = None


@dataclass(frozen=True)
class PrintStyle:
    """The default is as wide as a journal's page. An empty `font` is the window's."""

    width_mm: int = 170
    height_mm: int = 122
    dpi: int = 300
    font: str = ""
    points: int = 8
    titles: Titles = field(default_factory=Titles)

    def pixels(self, dpi: float) -> QSizeF:
        return QSizeF(self.width_mm, self.height_mm) * (dpi / MILLIMETERS_PER_INCH)

    def as_wide_as(self, width_mm: int) -> "PrintStyle":
        return replace(self, width_mm=width_mm, height_mm=round(self.height_mm * width_mm / self.width_mm))


def remembered_style(titles: Titles) -> PrintStyle:
    """Size and font are shared by all figures, as those of one paper should match."""
    stored, default = preferences.figure_style(), PrintStyle(titles=titles)
    usable = {name: stored[name] for name in REMEMBERED if type(stored.get(name)) is type(getattr(default, name))}
    return replace(default, **{name: value for name, value in usable.items() if value})


def remember(style: PrintStyle) -> None:
    preferences.set_figure_style({name: getattr(style, name) for name in REMEMBERED})
