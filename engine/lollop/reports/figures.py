"""Drawing a report's figure as PNG, SVG or PDF, with fonts that can show the user's names."""

import contextlib
import functools
import io
import math
import warnings
from collections.abc import Iterator
from typing import Any

from lollop.fonts import escape_missing, fonts_for, missing_characters
from lollop.reports.panels import Boxes, Tree, name_ticks
from lollop.reports.parts import Figure
from lollop.text import printable, text_width

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a name stays text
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


def drawn(figure: Figure, kind: str) -> bytes:
    """`kind` is png, svg or pdf."""
    with _sheet(figure) as sheet:
        return _saved(figure, sheet, kind)


def drawn_for_page(figure: Figure) -> tuple[bytes, str]:
    """The picture and its media type: PNG, or SVG if the browser must supply a font."""
    with _sheet(figure) as sheet:
        if any(missing_characters(text.get_text()) for text in _non_ascii_texts(sheet)):
            return _saved(figure, sheet, "svg"), "image/svg+xml"
        return _saved(figure, sheet, "png"), "image/png"


@contextlib.contextmanager
def _sheet(figure: Figure) -> Iterator[Any]:
    """matplotlib's figure. The style holds only inside the context."""
    import matplotlib
    from matplotlib.figure import Figure as Sheet

    count, trees = len(figure.panels), isinstance(figure.panels[0], Tree)
    columns = min(count, 4 if count in (4, 7, 8) else 3)
    rows = math.ceil(count / columns)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        size = (min(11, 5.5 * columns), 4.6 if trees else 2.5 * rows + 0.5)
        sheet, legend = Sheet(figsize=size, layout="constrained"), dict[str, Any]()
        for number, panel in enumerate(figure.panels, 1):
            axes = sheet.add_subplot(rows, columns, number)
            axes.set_title(printable(panel.title)[:48])
            legend |= panel.draw(axes)
        if len(legend) > 1:
            _add_legend(sheet, list(legend.values()), [printable(name) for name in legend])
        yield sheet


def _add_legend(sheet: Any, handles: list[Any], names: list[str]) -> None:
    # matplotlib would leave out a name that starts with an underscore.
    names = ["\u200b" * name.startswith("_") + name[:60] for name in names]
    room = 13 * round(sheet.get_figwidth())
    across = max(min(len(names), room // (max(map(text_width, names)) + 8)), 1)
    sheet.legend(handles, names, loc="outside lower center", ncols=across, frameon=False)


def _non_ascii_texts(sheet: Any) -> list[Any]:
    from matplotlib.text import Text

    return [text for text in sheet.findobj(Text) if not text.get_text().isascii()]


def _saved(figure: Figure, sheet: Any, kind: str) -> bytes:
    import matplotlib

    if any(missing_characters(text.get_text()) for text in _non_ascii_texts(sheet)):
        if kind == "svg":  # keep text as text, for the fonts of whoever opens the file
            matplotlib.rcParams["svg.fonttype"] = "none"
        else:
            _escape_missing_characters(figure, sheet)
    for text in _non_ascii_texts(sheet):
        fallbacks = [_registered(font.path, font.family) for font in fonts_for(text.get_text())[1:]]
        text.set_fontfamily([*text.get_fontfamily(), *fallbacks])
    sheet.savefig(file := io.BytesIO(), format=kind, dpi=130)
    return file.getvalue()


def _escape_missing_characters(figure: Figure, sheet: Any) -> None:
    """Escapes are longer than characters, so the legend and the ticks are laid out again."""
    for legend in list(sheet.legends):
        legend.remove()
        names = [escape_missing(text.get_text()) for text in legend.get_texts()]
        _add_legend(sheet, legend.legend_handles, names)
    for panel, axes in zip(figure.panels, sheet.axes, strict=False):
        if isinstance(panel, Boxes):
            name_ticks(axes, [escape_missing(name) for name in panel.names()])
    for text in _non_ascii_texts(sheet):
        text.set_text(escape_missing(text.get_text()))


@functools.cache
def _registered(path: str, family: str) -> str:
    from matplotlib.font_manager import fontManager

    fontManager.addfont(path)
    return family
