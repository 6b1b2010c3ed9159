"""What every part of the dashboard shares: how to draw, and when to be quiet."""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast

from rich.style import Style
from textual.app import App
from textual.dom import DOMNode
from textual.screen import Screen

from lollop.errors import LollopError
from lollop.playback.playlist import SECONDS_A_CHAMPION
from lollop.text import printable
from lollop_tui.drawing import palette
from lollop_tui.drawing.glyphs import Glyphs
from lollop_tui.filters import HIGHLIGHTS, Background
from lollop_tui.windows import WindowProcess

REST_AFTER_SECONDS = 10.0


class BaseApp(App[None]):
    glyphs: Glyphs = "braille"
    ground: Background = "dark"
    low_bandwidth = False
    window: WindowProcess | None = None
    marked: Path | None = None  # a run to overlay another on
    _last_stirred, _last_said = 0.0, ""

    def __init__(self, home_screen: Callable[[Path], Screen[None]]) -> None:
        super().__init__(ansi_color=True)
        self._home_screen = home_screen

    def leave_screen(self, shown: Path) -> None:
        """Go back one screen. From the first screen, go to the list of runs and select `shown`."""
        if len(self.screen_stack) > 2:  # Textual keeps an empty screen at the bottom
            self.screen.dismiss()
        else:
            self.switch_screen(self._home_screen(shown))

    @property
    def seconds_between_updates(self) -> float:
        return 10.0 if self.low_bandwidth else 1.0

    @property
    def seconds_a_champion(self) -> float:
        """A live run has a new champion every moment; each gets this long on show."""
        return 60.0 if self.low_bandwidth else SECONDS_A_CHAMPION

    def stir(self) -> None:
        """Something has happened: a key, a click or a generation."""
        self._last_stirred = time.monotonic()

    @property
    def resting(self) -> bool:
        """Replays that nobody asked for stand still, and cost nothing."""
        return self.low_bandwidth or time.monotonic() - self._last_stirred > REST_AFTER_SECONDS

    @property
    def own_ground(self) -> Background:
        """With few colours there is only the terminal's."""
        return "terminal" if self.no_color or self._sixteen_colors else self.ground

    @property
    def _sixteen_colors(self) -> bool:
        return self.console.color_system == "standard"

    def ink(self, color: int, bold: bool = False, highlighted: bool = False) -> Style:
        if highlighted and self.own_ground not in HIGHLIGHTS:
            return Style(reverse=True, bold=bold or None)
        style = palette.style(color, self._sixteen_colors, bold)
        return style + HIGHLIGHTS[self.own_ground] if highlighted else style

    def say(self, message: str, problem: bool = False) -> None:
        if message == self._last_said:  # a held key must not pile them up
            self.clear_notifications()
        self._last_said = message
        self.notify(
            printable(message), severity="error" if problem else "information", markup=False
        )

    @contextlib.contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except LollopError as error:
            self.say(str(error), problem=True)


def lab_of(node: DOMNode) -> BaseApp:
    return cast(BaseApp, node.app)
