"""The state and services that every screen and widget gets from the application.

They are apart from `app.Dashboard`, which imports the screens, so that there is no import cycle.
"""

import contextlib
import math
import signal
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast

from rich.style import Style
from textual.app import App
from textual.dom import DOMNode
from textual.driver import Driver
from textual.screen import Screen

from lollop.errors import LollopError
from lollop.playback.playlist import SECONDS_PER_CHAMPION
from lollop.text import printable
from lollop_tui.drawing import palette
from lollop_tui.drawing.glyphs import Glyphs
from lollop_tui.filters import HIGHLIGHTS, Background
from lollop_tui.keyboard import read_events
from lollop_tui.signals import CLEANUP_SECONDS, exit_now
from lollop_tui.windows import WindowProcess

IDLE_AFTER_SECONDS = 30.0
POLL_SECONDS = 0.25  # how often a live screen asks whether an update is due
LOW_BYTES_PER_SECOND, LONGEST_WAIT_SECONDS = 2000, 60.0


class BaseApp(App[None]):
    glyphs: Glyphs = "braille"
    background_mode: Background = "dark"
    low_bandwidth = False
    bytes_sent = 0  # to the terminal, since the start
    window: WindowProcess | None = None
    marked_run: Path | None = None  # the first of two runs to compare

    def __init__(
        self,
        home_screen: Callable[[Path], Screen[None]],
        run_screen: Callable[[Path], Screen[None]],
    ) -> None:
        super().__init__(ansi_color=True)
        self._home_screen, self.run_screen = home_screen, run_screen
        self._last_activity, self._last_message = time.monotonic(), ""

    def get_driver_class(self) -> type[Driver]:
        class TerminalDriver(super().get_driver_class()):  # type: ignore[misc]
            def write(_, data: str) -> None:
                self.bytes_sent += len(data.encode(errors="replace"))
                super().write(data)

            def run_input_thread(driver) -> None:
                for event in read_events(driver.fileno, driver.exit_event):
                    driver.process_message(event)
                # The terminal has gone. If no signal said so, Textual would hang on its next write.
                if not driver.exit_event.wait(CLEANUP_SECONDS):
                    exit_now(128 + signal.SIGHUP)

        return TerminalDriver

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
    def seconds_per_champion(self) -> float:
        """How long a live run's champion is replayed before a newer champion replaces it."""
        return 60.0 if self.low_bandwidth else SECONDS_PER_CHAMPION

    def note_activity(self) -> None:
        """Record that there was a key press, a click or a new generation."""
        self._last_activity = time.monotonic()

    @property
    def previews_paused(self) -> bool:
        """Whether previews should stand still, to save CPU time and bandwidth."""
        return self.low_bandwidth or time.monotonic() - self._last_activity > IDLE_AFTER_SECONDS

    @property
    def effective_background(self) -> Background:
        """The chosen background, or the terminal's own if it has too few colours."""
        return self.background_mode if self.has_many_colors else "terminal"

    @property
    def _sixteen_colors(self) -> bool:
        return self.console.color_system == "standard"

    @property
    def has_many_colors(self) -> bool:
        return not (self.no_color or self._sixteen_colors)

    def style_for(self, color: int, bold: bool = False, highlighted: bool = False) -> Style:
        if highlighted and self.effective_background not in HIGHLIGHTS:
            return Style(reverse=True, bold=bold or None)
        style = palette.style(color, self._sixteen_colors, bold)
        return style + HIGHLIGHTS[self.effective_background] if highlighted else style

    def show_message(self, message: str, problem: bool = False) -> None:
        if message == self._last_message:  # holding a key must not pile up copies
            self.clear_notifications()
        self._last_message = message
        self.notify(
            printable(message), severity="error" if problem else "information", markup=False
        )

    @contextlib.contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Show a LollopError as a message, and carry on after the block."""
        try:
            yield
        except LollopError as error:
            self.show_message(str(error), problem=True)


class UpdatePace:
    """Spaces a live screen's updates. On a slow link, a large update is followed by a long wait."""

    def __init__(self, app: BaseApp, slower: float = 1) -> None:
        self._app, self._slower = app, slower
        self._updated_at, self._sent_before = -math.inf, 0

    def note_update(self) -> None:
        self._updated_at, self._sent_before = time.monotonic(), self._app.bytes_sent

    @property
    def is_due(self) -> bool:
        app = self._app
        sending = (app.bytes_sent - self._sent_before) / LOW_BYTES_PER_SECOND * app.low_bandwidth
        wait = max(self._slower * app.seconds_between_updates, min(sending, LONGEST_WAIT_SECONDS))
        return time.monotonic() - self._updated_at >= wait


def app_of(node: DOMNode) -> BaseApp:
    return cast(BaseApp, node.app)
