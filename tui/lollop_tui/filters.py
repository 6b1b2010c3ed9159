"""The last step before the terminal: the theme's ground colours, and ASCII only."""

import functools
from typing import Literal, TypeAlias

from rich.color import Color as RichColor
from rich.color import ColorSystem
from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter

from lollop_tui.drawing.glyphs import TO_ASCII

Background: TypeAlias = Literal["dark", "light", "terminal"]
BACKGROUNDS: tuple[Background, ...] = ("dark", "light", "terminal")


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(each.text.translate(TO_ASCII), each.style) for each in segments]


class BackgroundFilter(LineFilter):
    """Gives colours to whatever has the terminal's own, and keeps all to the palette of 256."""

    def __init__(self, text: int, ground: int) -> None:
        super().__init__()
        self._text, self._ground = RichColor.from_ansi(text), RichColor.from_ansi(ground)
        self._restyled = functools.lru_cache(1024)(self._restyle)

    def _restyle(self, style: Style | None) -> Style:
        style = style or Style()
        if all(own and not own.is_default for own in (style.color, style.bgcolor)):
            return style  # a filled picture's shading may need 24 bits
        text, ground = (
            default if own is None or own.is_default else own.downgrade(ColorSystem.EIGHT_BIT)
            for own, default in ((style.color, self._text), (style.bgcolor, self._ground))
        )
        return style + Style(color=text, bgcolor=ground)

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(each.text, self._restyled(each.style)) for each in segments]


ASCII_FILTER = AsciiFilter()
BACKGROUND_FILTERS = {"dark": BackgroundFilter(252, 233), "light": BackgroundFilter(235, 231)}
HIGHLIGHTS = {"dark": Style(bgcolor="color(237)"), "light": Style(bgcolor="color(254)")}
