"""Draw charts for the report and for papers, with no display."""

import io
from collections.abc import Iterable, Sequence
from textwrap import fill

from matplotlib import colormaps, font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .charts import GRAY
from .findings import ACCURACY_AXIS, Chart, Dots, HeatMap, Lines, Ranks

SIZE_INCHES = (5.6, 3.9)
DPI = 200
TITLE_LETTERS = 68
# For table names in scripts that matplotlib's own font lacks.
FALLBACK_FONTS = ("Microsoft YaHei", "PingFang SC", "Noto Sans CJK SC", "Noto Sans CJK JP")


def pictures(chart: Chart, formats: Iterable[str]) -> dict[str, bytes]:
    """The chart in each of the formats "png", "svg" and "pdf"."""
    installed = font_manager.get_font_names()
    style = {
        "text.parse_math": False,
        "text.usetex": False,
        "font.size": 9,
        "legend.fontsize": 8,
        "legend.handlelength": 3.2,  # long enough to tell dashed from solid
        "font.family": ["DejaVu Sans", *(name for name in FALLBACK_FONTS if name in installed)],
        "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    }
    with rc_context(style):  # type: ignore[arg-type]
        figure = Figure(SIZE_INCHES, dpi=DPI, layout="constrained")
        _draw(figure.add_subplot(), chart)
        figure.suptitle(fill(chart.title, TITLE_LETTERS), fontsize="medium", fontweight="bold")
        if isinstance(chart, Lines):
            figure.legend(loc="outside lower center", ncols=min(4, len(chart.series)), frameon=False)
        # Lay out once, not again for each format.
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        return {kind: _saved(figure, kind) for kind in formats}


def _saved(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind)
    return buffer.getvalue()


def _draw(axes: Axes, chart: Chart) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    match chart:
        case Lines():
            _lines(axes, chart)
        case Dots():
            _dots(axes, chart)
        case HeatMap():
            _heat_map(axes, chart)
        case Ranks():
            _ranks(axes, chart)


def _lines(axes: Axes, chart: Lines) -> None:
    for series in chart.series:
        style = "--" if series.dashed else "-"
        axes.plot(series.x, series.y, style, color=series.color, marker=series.marker, ms=4, lw=1.4, label=series.name)
    axes.set_xticks(chart.ticks, [f"{tick:g}" for tick in chart.ticks])
    axes.set(xlabel=chart.x_title, ylabel=ACCURACY_AXIS)
    axes.grid(axis="y", alpha=0.3)


def _dots(axes: Axes, chart: Dots) -> None:
    for place, dot in enumerate(chart.dots):
        axes.errorbar(dot.mean, place, xerr=dot.sd, fmt="o", color=dot.color, capsize=3)
        axes.annotate(f"{dot.mean:.1f}", (dot.mean, place), (0, 6), textcoords="offset points", ha="center")
    if chart.baseline is not None:
        axes.axvline(chart.baseline, linestyle="--", color=GRAY, lw=1, zorder=0)
    _name_rows(axes, [dot.name for dot in chart.dots])
    axes.set_xlabel(ACCURACY_AXIS)


def _heat_map(axes: Axes, chart: HeatMap) -> None:
    for (column, row), value in chart.values.items():
        shade = chart.shade(value)
        axes.bar(column, 1, width=1, bottom=row - 0.5, color=colormaps["viridis"](shade), ec="white")
        axes.text(column, row, f"{value:.1f}", ha="center", va="center", color="black" if shade > 0.55 else "white")
    axes.set_xticks(range(len(chart.x)), [f"{x:g}" for x in chart.x])
    axes.set_yticks(range(len(chart.y)), [f"{y:g}" for y in chart.y])
    axes.set(
        xlabel=chart.x_title, ylabel=chart.y_title, xlim=(-0.5, len(chart.x) - 0.5), ylim=(-0.5, len(chart.y) - 0.5)
    )


def _ranks(axes: Axes, chart: Ranks) -> None:
    """Each method drops a line from its rank to the bars below, which join those that cannot be told apart."""
    count, ties = len(chart.names), chart.ties
    floor = count + len(ties) / 2
    for place, rank in enumerate(chart.ranks):
        axes.plot([rank, rank], [place, floor], color=GRAY, lw=0.8, marker="o", markevery=[0], mfc="black", mec="black")
        axes.annotate(f"{rank:.2f}", (rank, place), (6, 0), textcoords="offset points", va="center")
    for place, span in enumerate(ties):
        axes.plot(span, [count + place / 2] * 2, color="black", lw=3, solid_capstyle="round")
    _name_rows(axes, chart.names)
    axes.set(xlim=(0.8, count + 0.4), ylim=(floor, -0.7))
    axes.set_xlabel(f"{chart.x_title}\nA bar joins methods that cannot be told apart")


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.7)
    axes.grid(axis="y", alpha=0.2)
