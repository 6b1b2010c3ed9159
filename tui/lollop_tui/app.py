"""The dashboard's application: its theme, its global keys, and its start and end."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from textual import events
from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.screen import Screen
from textual.theme import BUILTIN_THEMES
from textual.widget import Widget

from lollop.run import control
from lollop.store.lock import live_holder
from lollop.store.saves import run_files
from lollop_tui.base_app import BaseApp
from lollop_tui.drawing.glyphs import GLYPH_SETS
from lollop_tui.filters import ASCII_FILTER, BACKGROUND_FILTERS, BACKGROUNDS
from lollop_tui.preferences import remember, remembered
from lollop_tui.screens.controls import quit_question
from lollop_tui.screens.home import HomeScreen
from lollop_tui.screens.run import RunScreen
from lollop_tui.signals import exit_now
from lollop_tui.widgets.dialogs import ChoiceDialog, HelpDialog, described_bindings
from lollop_tui.widgets.status import WIDE

_BASE = BUILTIN_THEMES["ansi-dark"]
THEME = replace(
    _BASE,
    name="lollop",
    variables=_BASE.variables
    | dict.fromkeys(("border", "footer-key-foreground", "scrollbar-active"), "#00afd7")
    | dict.fromkeys(("border-blurred", "scrollbar", "scrollbar-hover"), "#6c6c6c")
    | dict.fromkeys(("scrollbar-background", "scrollbar-background-hover"), "ansi_default")
    | {"scrollbar-background-active": "ansi_default", "ansi-background": "ansi_default"}
    | {"ansi-foreground": "ansi_default"},
)


class Dashboard(BaseApp):
    TITLE = "lollop"
    CSS_PATH = "dashboard.tcss"
    ALLOW_SELECT = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark", "help", "help", tooltip="Show the keys"),
        Binding("q", "quit", "quit", tooltip="Quit"),
        Binding("ctrl+c,ctrl+q", "quit", show=False, priority=True, system=True),
        Binding("g", "next_glyphs", "Draw in braille, blocks or ASCII", show=False),
        Binding("t", "next_ground", "Dark, light or the terminal's own background", show=False),
        Binding("L", "low_bandwidth", "Low-bandwidth mode on or off", show=False),
        Binding("ctrl+p,colon", "command_palette", "Open the command palette", show=False),
    ]

    def __init__(
        self, first_screen: Callable[[], Screen[None]], low_bandwidth: bool = False
    ) -> None:
        super().__init__(HomeScreen)
        self._first_screen = first_screen
        self._quit_question: ChoiceDialog | None = None
        self.low_bandwidth = low_bandwidth
        unicode = (sys.stdout.encoding or "").lower().startswith("utf")
        self.glyphs = remembered("glyphs", GLYPH_SETS, "braille" if unicode else "ascii")
        light = os.environ.get("COLORFGBG", "").endswith((";7", ";15"))
        self.ground = remembered("ground", BACKGROUNDS, "light" if light else "dark")
        self.animation_level = "none"
        self.register_theme(THEME)
        self.theme = THEME.name
        self.stir()

    def on_mount(self) -> None:
        self.push_screen(self._first_screen())
        if not self.is_headless:
            loop = asyncio.get_running_loop()
            loop.add_signal_handler(signal.SIGTERM, self.exit, None, 128 + signal.SIGTERM)
            loop.add_signal_handler(signal.SIGINT, self.exit, None, 128 + signal.SIGINT)
            loop.add_signal_handler(signal.SIGHUP, self._hang_up)

    def _hang_up(self) -> None:
        if not os.isatty(0):  # there is no terminal left to restore, and writing to it would block
            exit_now(128 + signal.SIGHUP)
        self.exit(None, 128 + signal.SIGHUP)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown):
            self.stir()
        await super().on_event(event)

    async def run_action(self, *arguments: Any, **named: Any) -> bool:
        """Whatever a key or a click runs into is said, and the dashboard stays up."""
        with self.explaining_errors():
            return await super().run_action(*arguments, **named)
        return True

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = list(super().get_line_filters())
        if self.own_ground in BACKGROUND_FILTERS:
            filters.append(BACKGROUND_FILTERS[self.own_ground])
        return [*filters, ASCII_FILTER] if self.glyphs == "ascii" else filters

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for keys, text, run in described_bindings(screen):
            yield SystemCommand(text, keys, run)

    def action_help(self) -> None:
        self.push_screen(HelpDialog(described_bindings(self.screen)))

    async def action_quit(self) -> None:
        """Asks about the run on show, or on the list about all that are going."""
        runs = [screen.run.path for screen in self.screen_stack if isinstance(screen, RunScreen)]
        if not runs and any(isinstance(screen, HomeScreen) for screen in self.screen_stack):
            runs = run_files()
        going = [run for run in runs if not control.obstacle(live_holder(run))]

        def decided(answer: str | None) -> None:
            for run in going if answer == "s" else ():
                with self.explaining_errors():
                    control.send(run, control.Request("stop"))
            if answer:
                self.exit()

        if going and self._quit_question not in self.screen_stack:
            self._quit_question = quit_question(going)
            self.push_screen(self._quit_question, decided)
        else:
            self.exit()

    def action_next_glyphs(self) -> None:
        self.glyphs = GLYPH_SETS[GLYPH_SETS.index(self.glyphs) - len(GLYPH_SETS) + 1]
        self._adopt("glyphs", self.glyphs)

    def action_next_ground(self) -> None:
        self.ground = BACKGROUNDS[BACKGROUNDS.index(self.ground) - len(BACKGROUNDS) + 1]
        self._adopt("ground", self.ground)

    def _adopt(self, preference: str, choice: str) -> None:
        for screen in self.screen_stack:
            for widget in screen.walk_children(Widget, with_self=True):
                widget.notify_style_update()
                widget.refresh()
        with self.explaining_errors():
            remember(preference, choice)

    def action_low_bandwidth(self) -> None:
        self.low_bandwidth = not self.low_bandwidth
        self.say(f"Low-bandwidth mode is {'on' if self.low_bandwidth else 'off'}.")
