"""Lays out and draws figures as PNG, SVG or PDF, with fonts that can show the user's names."""

import contextlib
import functools
import io
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from lollop.errors import InputError
from lollop.fonts import escape_missing, fonts_for, missing_characters
from lollop.reports.labels import name_ticks, use_log_scale, wrapped
from lollop.reports.panels import BoxPlot, SweepPlot, TreePlot
from lollop.reports.parts import Figure
from lollop.text import printable, text_width

MM_PER_INCH, POINTS_PER_INCH = 25.4, 72
PAGE_DPI, PRINT_DPI = 130, 600
MAX_DEFAULT_HEIGHT = 80  # mm, before the legend and the rows of a box plot add theirs
MIN_AXES_LINES = 5  # the least width and height of a single plot's axes, in lines of text
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # so that a $ in a name is not read as a formula
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,  # it would be shown unparsed
    "axes.formatter.useoffset": False,
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#ECEEF1",
    "figure.constrained_layout.hspace": 0.06,
    "svg.hashsalt": "lollop",
    "pdf.fonttype": 42,  # many journals refuse the default, Type 3
    "savefig.bbox": "standard",  # so that the size is the one asked for
}
_NO_DATE = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}  # equal data gives equal files


@dataclass(frozen=True)
class PlotStyle:
    """A user's choices for a single plot. None leaves a choice to lollop."""

    width: float = 85  # mm
    height: float | None = None  # mm
    font_size: float = 8  # points
    title: str | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    log_x: bool = False
    log_y: bool = False


def draw_figure(figure: Figure, kind: str) -> bytes:
    """Returns a report's figure as the bytes of a file. `kind` is png, svg or pdf."""
    with laid_out(figure, kind) as plot:
        return _save(plot, kind, PAGE_DPI)


def draw_figure_for_page(figure: Figure) -> tuple[bytes, str]:
    """Returns a picture and its media type: PNG, or SVG if the browser must supply a font."""
    with laid_out(figure, "svg") as plot:
        if _lacks_a_font(plot):
            return _save(plot, "svg", PAGE_DPI), "image/svg+xml"
        plot.set_layout_engine(None)  # the layout is slow, and was done for this resolution
        return _save(plot, "png", PAGE_DPI), "image/png"


def draw_plot(figure: Figure, kind: str, style: PlotStyle) -> bytes:
    """Returns a figure of one panel as the bytes of a file, for print."""
    with laid_out(figure, kind, style) as plot:
        return _save(plot, kind, PRINT_DPI)


def draw_on(axes: Any, figure: Figure) -> None:
    """Draws a figure of one panel on the user's own axes, in the user's own style."""
    handles = _draw_single(axes, figure, PlotStyle())
    if len(handles) > 1:
        names = [_legend_name(name, 40) for name in handles]
        axes.legend(handles.values(), names, title=figure.legend_title or None, frameon=False)
    for text in _texts(axes):
        if "$" in text.get_text():
            text.set_parse_math(False)
    _add_fonts(axes)


@contextlib.contextmanager
def laid_out(figure: Figure, kind: str, style: PlotStyle | None = None) -> Iterator[Any]:
    """Yields the matplotlib figure: a single plot in `style`, or else a report's grid of panels."""
    import matplotlib
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure as MatplotlibFigure

    font_size = style.font_size if style else 9
    rc: dict[Any, Any] = _STYLE | {"font.size": font_size}
    with matplotlib.rc_context(rc), warnings.catch_warnings(action="ignore"):
        plot = MatplotlibFigure(layout="constrained", dpi=PAGE_DPI)
        FigureCanvasAgg(plot)
        if style:
            height = min(0.66 * style.width, MAX_DEFAULT_HEIGHT)
            plot.set_size_inches(style.width / MM_PER_INCH, height / MM_PER_INCH)
            handles = _draw_single(plot.add_subplot(), figure, style)
        else:
            handles = _draw_grid(plot, figure)
        names, title = [printable(name) for name in handles], figure.legend_title
        if kind != "svg":  # which can leave the fonts to whoever opens the file
            _escape_missing_characters(plot, figure)
            names, title = [escape_missing(name) for name in names], escape_missing(title)
        _add_fonts(plot)
        _make_room_for_rows(plot, figure, font_size)
        if len(handles) > 1:
            _add_legend(plot, list(handles.values()), names, title)
        if style and style.height:
            plot.set_figheight(style.height / MM_PER_INCH)
        _fit_labels(plot)
        if style:
            _check_room(plot, figure, font_size)
        yield plot


def _draw_grid(plot: Any, figure: Figure) -> dict[str, Any]:
    count, trees = len(figure.panels), isinstance(figure.panels[0], TreePlot)
    columns = min(count, 4 if count in (4, 7, 8) else 3)
    rows = math.ceil(count / columns)
    plot.set_size_inches(min(11, 5.5 * columns), 4.6 if trees else 2.5 * rows + 0.5)
    handles: dict[str, Any] = {}
    for index, panel in enumerate(figure.panels):
        axes = plot.add_subplot(rows, columns, index + 1)
        axes.set_title(printable(panel.title))
        handles |= panel.draw(axes)
        left = figure.panels[index - 1] if index % columns else None
        if (
            isinstance(panel, BoxPlot)
            and isinstance(left, BoxPlot)
            and left.names() == panel.names()
        ):
            axes.tick_params(labelleft=False)
            axes.set_ylabel("")
    return handles


def _draw_single(axes: Any, figure: Figure, style: PlotStyle) -> dict[str, Any]:
    (panel,) = figure.panels
    if isinstance(panel, SweepPlot):
        panel = replace(panel, log=style.log_x)
    handles = panel.draw(axes)
    label = f"{panel.title}\n{figure.caption}".strip()
    (axes.set_xlabel if isinstance(panel, BoxPlot) else axes.set_ylabel)(label)
    if style.log_x and not isinstance(panel, SweepPlot):
        use_log_scale(axes, "x")
    if style.log_y and isinstance(panel, BoxPlot):
        raise InputError("In this figure the measure is on the x axis. Use --xscale log.")
    if style.log_y:
        use_log_scale(axes, "y")
    texts = {"title": style.title, "xlabel": style.xlabel, "ylabel": style.ylabel}
    axes.set(**{key: printable(text) for key, text in texts.items() if text is not None})
    return handles


def _lines_for_rows(axes: Any) -> float:
    """Returns the height, in lines of text, that a box plot needs for its rows' names."""
    names = [label.get_text() for label in axes.get_yticklabels()]
    return len(names) * (1.2 * max((name.count("\n") + 1 for name in names), default=0) + 0.2)


def _make_room_for_rows(plot: Any, figure: Figure, font_size: float) -> None:
    for panel, axes in zip(figure.panels, plot.axes, strict=False):
        if isinstance(panel, BoxPlot):
            lines = (1.15 * _lines_for_rows(axes) + 7) * axes.get_gridspec().nrows
            plot.set_figheight(max(plot.get_figheight(), lines * font_size / POINTS_PER_INCH))


def _legend_name(name: str, width: int) -> str:
    # matplotlib would leave out a name that starts with an underscore.
    return ("\u200b" if name.startswith("_") else "") + wrapped(name, width)


def _add_legend(plot: Any, handles: list[Any], names: list[str], title: str) -> None:
    """Adds a legend with as few rows as fit across the figure, and makes the figure taller."""
    import matplotlib

    # A wide character takes about 0.7 of the font's size, and a handle as much as six of them.
    across = int(plot.get_figwidth() * POINTS_PER_INCH / (0.7 * matplotlib.rcParams["font.size"]))
    names = [_legend_name(name, min(across - 6, 60)) for name in names]
    for columns in dict.fromkeys(math.ceil(len(names) / n) for n in range(1, len(names) + 1)):
        for too_wide in list(plot.legends):
            too_wide.remove()
        legend = plot.legend(
            handles,
            names,
            title=wrapped(title, across) or None,
            loc="outside lower center",
            ncols=columns,
            frameon=bool(title),  # or the title could be taken for an axis label
            edgecolor="#D5D8DE",
            fancybox=False,
            columnspacing=1.2,
            handletextpad=0.5,
        )
        _add_fonts(legend)
        if (extent := legend.get_window_extent()).width < 0.94 * plot.bbox.width:
            break
    plot.set_figheight(plot.get_figheight() + extent.height / plot.dpi)


def _fit_labels(plot: Any) -> None:
    """Wraps each title and axis label that is longer than its axes."""
    plot.get_layout_engine().execute(plot)
    rewrapped = False
    for axes in plot.axes:
        sides = (axes.title, "width"), (axes.xaxis.label, "width"), (axes.yaxis.label, "height")
        for text, side in sides:
            room, whole = getattr(axes.bbox, side), text.get_text()
            for width in range(min(text_width(whole), 200), 4, -2):
                if getattr(text.get_window_extent(), side) <= room:
                    break
                text.set_text("\n".join(wrapped(line, width) for line in whole.split("\n")))
                rewrapped = True
    if rewrapped:
        plot.get_layout_engine().execute(plot)


def _check_room(plot: Any, figure: Figure, font_size: float) -> None:
    (axes,), line = plot.axes, font_size * plot.dpi / POINTS_PER_INCH
    rows = _lines_for_rows(axes) if isinstance(figure.panels[0], BoxPlot) else 0
    whole = axes.get_tightbbox()
    fits = plot.bbox.padded(1).contains(*whole.min) and plot.bbox.padded(1).contains(*whole.max)
    fits &= not any(whole.overlaps(legend.get_window_extent()) for legend in plot.legends)
    if not fits or min(axes.bbox.size) < MIN_AXES_LINES * line or axes.bbox.height < rows * line:
        raise InputError("The figure is too small for its text. Enlarge it, or shorten the labels.")


def _save(plot: Any, kind: str, dpi: int) -> bytes:
    import matplotlib

    if kind == "svg" and _lacks_a_font(plot):  # keep text as text
        matplotlib.rcParams["svg.fonttype"] = "none"
    plot.savefig(file := io.BytesIO(), format=kind, dpi=dpi, metadata=_NO_DATE.get(kind))
    return file.getvalue()


def _texts(artist: Any) -> list[Any]:
    from matplotlib.text import Text

    return list(artist.findobj(Text))


def _non_ascii_texts(artist: Any) -> list[Any]:
    return [text for text in _texts(artist) if not text.get_text().isascii()]


def _lacks_a_font(plot: Any) -> bool:
    return any(missing_characters(text.get_text()) for text in _non_ascii_texts(plot))


def _escape_missing_characters(plot: Any, figure: Figure) -> None:
    for panel, axes in zip(figure.panels, plot.axes, strict=False):
        if isinstance(panel, BoxPlot):
            name_ticks(axes, [escape_missing(name) for name in panel.names()])
    for text in _non_ascii_texts(plot):
        text.set_text(escape_missing(text.get_text()))


def _add_fonts(artist: Any) -> None:
    for text in _non_ascii_texts(artist):
        fonts = fonts_for(text.get_text())[1:]
        text.set_fontfamily([*text.get_fontfamily(), *(_register(f.path, f.family) for f in fonts)])


@functools.cache
def _register(path: str, family: str) -> str:
    from matplotlib.font_manager import fontManager

    fontManager.addfont(path)
    return family
