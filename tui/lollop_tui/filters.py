"""Filters on all output: they apply the dark or light background, and convert to ASCII."""

import functools
from typing import Literal, TypeAlias

from rich.color import Color as RichColor
from rich.color import ColorSystem
from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter

from lollop_tui.drawing.glyphs import TO_ASCII
from lollop_tui.drawing.palette import FAINT

Background: TypeAlias = Literal["dark", "light", "terminal"]
BACKGROUNDS: tuple[Background, ...] = ("dark", "light", "terminal")


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(segment.text.translate(TO_ASCII), segment.style) for segment in segments]


class BackgroundFilter(LineFilter):
    """Replaces the terminal's default colours, and reduces the others to the 256-colour palette."""

    def __init__(self, text: int, background: int, faint: int = FAINT) -> None:
        super().__init__()
        self._faint = RichColor.from_ansi(faint)  # for what should recede, such as the ground
        self._text, self._background = RichColor.from_ansi(text), RichColor.from_ansi(background)
        self._restyled = functools.lru_cache(1024)(self._restyle)

    def _restyle(self, style: Style | None) -> Style:
        style = style or Style()
        if all(color and not color.is_default for color in (style.color, style.bgcolor)):
            return style  # a filled picture's shading may need 24 bits
        text, background = (
            default if color is None or color.is_default else color.downgrade(ColorSystem.EIGHT_BIT)
            for color, default in ((style.color, self._text), (style.bgcolor, self._background))
        )
        return style + Style(
            color=self._faint if text.number == FAINT else text, bgcolor=background
        )

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(segment.text, self._restyled(segment.style)) for segment in segments]


ASCII_FILTER = AsciiFilter()
BACKGROUND_FILTERS = {
    "dark": BackgroundFilter(252, 233),
    "light": BackgroundFilter(235, 231, faint=250),
}
HIGHLIGHTS = {"dark": Style(bgcolor="color(237)"), "light": Style(bgcolor="color(254)")}
