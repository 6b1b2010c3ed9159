"""Draws a report's figure as PNG, SVG or PDF, with fonts that can show the user's names."""

import contextlib
import functools
import io
import math
import warnings
from collections.abc import Iterator
from typing import Any

from lollop.fonts import escape_missing, fonts_for, missing_characters
from lollop.reports.panels import BoxPlot, TreePlot, name_ticks
from lollop.reports.parts import Figure
from lollop.text import printable, text_width

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # so that a $ in a name is not read as a formula
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,  # it would be shown unparsed
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#ECEEF1",
    "svg.hashsalt": "lollop",
}


def draw_figure(figure: Figure, kind: str) -> bytes:
    """Returns the figure as the bytes of a file. `kind` is png, svg or pdf."""
    with _plotted(figure) as plot:
        return _save(figure, plot, kind)


def draw_figure_for_page(figure: Figure) -> tuple[bytes, str]:
    """Returns a picture and its media type: PNG, or SVG if the browser must supply a font."""
    with _plotted(figure) as plot:
        if _lacks_a_font(plot):
            return _save(figure, plot, "svg"), "image/svg+xml"
        return _save(figure, plot, "png"), "image/png"


@contextlib.contextmanager
def _plotted(figure: Figure) -> Iterator[Any]:
    """Yields the matplotlib figure. Our style applies only inside the context."""
    import matplotlib
    from matplotlib.figure import Figure as MatplotlibFigure

    count, trees = len(figure.panels), isinstance(figure.panels[0], TreePlot)
    columns = min(count, 4 if count in (4, 7, 8) else 3)
    rows = math.ceil(count / columns)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        size = (min(11, 5.5 * columns), 4.6 if trees else 2.5 * rows + 0.5)
        plot, legend = MatplotlibFigure(figsize=size, layout="constrained"), dict[str, Any]()
        for number, panel in enumerate(figure.panels, 1):
            axes = plot.add_subplot(rows, columns, number)
            axes.set_title(printable(panel.title)[:48])
            legend |= panel.draw(axes)
        if len(legend) > 1:
            _add_legend(plot, list(legend.values()), [printable(name) for name in legend])
        yield plot


def _add_legend(plot: Any, handles: list[Any], names: list[str]) -> None:
    # matplotlib would leave out a name that starts with an underscore.
    names = [("\u200b" if name.startswith("_") else "") + name[:60] for name in names]
    width = 13 * round(plot.get_figwidth())
    columns = max(min(len(names), width // (max(map(text_width, names)) + 8)), 1)
    plot.legend(handles, names, loc="outside lower center", ncols=columns, frameon=False)


def _non_ascii_texts(plot: Any) -> list[Any]:
    from matplotlib.text import Text

    return [text for text in plot.findobj(Text) if not text.get_text().isascii()]


def _lacks_a_font(plot: Any) -> bool:
    return any(missing_characters(text.get_text()) for text in _non_ascii_texts(plot))


def _save(figure: Figure, plot: Any, kind: str) -> bytes:
    import matplotlib

    if _lacks_a_font(plot):
        if kind == "svg":  # keep text as text, for the fonts of whoever opens the file
            matplotlib.rcParams["svg.fonttype"] = "none"
        else:
            _escape_missing_characters(figure, plot)
    for text in _non_ascii_texts(plot):
        fonts = fonts_for(text.get_text())[1:]
        text.set_fontfamily([*text.get_fontfamily(), *(_register(f.path, f.family) for f in fonts)])
    plot.savefig(file := io.BytesIO(), format=kind, dpi=130)
    return file.getvalue()


def _escape_missing_characters(figure: Figure, plot: Any) -> None:
    """Escapes are longer than characters, so the legend and the ticks are laid out again."""
    for legend in list(plot.legends):
        legend.remove()
        names = [escape_missing(text.get_text()) for text in legend.get_texts()]
        _add_legend(plot, legend.legend_handles, names)
    for panel, axes in zip(figure.panels, plot.axes, strict=False):
        if isinstance(panel, BoxPlot):
            name_ticks(axes, [escape_missing(name) for name in panel.names()])
    for text in _non_ascii_texts(plot):
        text.set_text(escape_missing(text.get_text()))


@functools.cache
def _register(path: str, family: str) -> str:
    from matplotlib.font_manager import fontManager

    fontManager.addfont(path)
    return family
