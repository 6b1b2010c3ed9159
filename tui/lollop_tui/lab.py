"""What every part of the dashboard shares: how to draw, and when to be quiet."""

import contextlib
import time
from collections.abc import Iterator
from typing import cast

from rich.style import Style
from textual.app import App
from textual.dom import DOMNode

from lollop.errors import LollopError
from lollop.text import printable
from lollop_tui.drawing import palette
from lollop_tui.drawing.glyphs import Glyphs

REST_AFTER_SECONDS = 10.0


class Lab(App[None]):
    glyphs: Glyphs = "braille"
    low_bandwidth = False
    _last_stirred = 0.0

    @property
    def seconds_between_updates(self) -> float:
        return 5.0 if self.low_bandwidth else 1.0

    def stir(self) -> None:
        """Something has happened: a key, a click or a generation."""
        self._last_stirred = time.monotonic()

    @property
    def resting(self) -> bool:
        """Replays that nobody asked for stand still, and cost nothing."""
        return self.low_bandwidth or time.monotonic() - self._last_stirred > REST_AFTER_SECONDS

    def ink(self, color: int, bold: bool = False, reverse: bool = False) -> Style:
        return palette.style(color, self.console.color_system == "standard", bold, reverse)

    def say(self, message: str, problem: bool = False) -> None:
        self.notify(
            printable(message), severity="error" if problem else "information", markup=False
        )

    @contextlib.contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except LollopError as error:
            self.say(str(error), problem=True)


def lab_of(node: DOMNode) -> Lab:
    return cast(Lab, node.app)
