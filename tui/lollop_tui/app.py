"""The dashboard application: its theme, its global keys, and how it starts and quits."""

import asyncio
import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from textual import events
from textual.binding import Binding
from textual.filter import LineFilter
from textual.screen import Screen
from textual.theme import BUILTIN_THEMES
from textual.widget import Widget

from lollop.reading import is_ecosystem, run_files
from lollop.run import control, daemon
from lollop.store.lock_status import live_holder
from lollop_tui.base_app import BaseApp
from lollop_tui.bindings import active_keys, bind, focused_help
from lollop_tui.drawing.glyphs import GLYPH_SETS
from lollop_tui.filters import ASCII_FILTER, BACKGROUND_FILTERS, BACKGROUNDS, Background
from lollop_tui.models.pond import PondModel
from lollop_tui.models.run import RunModel
from lollop_tui.preferences import load_preference, save_preference
from lollop_tui.screens.home import HomeScreen
from lollop_tui.screens.pond import PondScreen
from lollop_tui.screens.run import RunScreen
from lollop_tui.screens.run_base import BaseRunScreen, open_paths
from lollop_tui.signals import exit_now
from lollop_tui.widgets.dialogs import ChoiceDialog, HelpDialog, SearchDialog
from lollop_tui.widgets.status import WIDE

COLLECT_AFTER_SECONDS = 3.0  # without a key. A full garbage collection takes up to 20 ms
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


def run_screen(path: Path) -> BaseRunScreen[Any]:
    return PondScreen(PondModel(path)) if is_ecosystem(path) else RunScreen(RunModel(path))


class Dashboard(BaseApp):
    TITLE = "lollop"
    CSS_PATH = "dashboard.tcss"
    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False  # Textual's takes 90 ms to open
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]
    BINDINGS = [
        bind("question_mark", "help", "Explain this panel, and list the keys", "help"),
        bind("q", "quit", "Quit", "quit"),
        Binding("ctrl+c,ctrl+q", "quit", show=False, priority=True, system=True),
        bind("g", "next_glyphs", "Draw in braille, blocks or ASCII"),
        bind("t", "next_background", "Dark, light or the terminal's own background"),
        bind("L", "low_bandwidth", "Low-bandwidth mode on or off"),
        bind("ctrl+p,colon", "search_keys", "Search the keys, and run one"),
    ]

    def __init__(
        self, first_screen: Callable[[], Screen[None]], low_bandwidth: bool = False
    ) -> None:
        super().__init__(HomeScreen, run_screen)
        self._first_screen, self._key_at = first_screen, 0.0
        self._quit_dialog: ChoiceDialog | None = None
        self.low_bandwidth = low_bandwidth
        has_unicode = (sys.stdout.encoding or "").lower().startswith("utf")
        self.glyphs = load_preference("glyphs", GLYPH_SETS, "braille" if has_unicode else "ascii")
        is_light = os.environ.get("COLORFGBG", "").endswith((";7", ";15"))
        default: Background = "light" if is_light else "dark"
        self.background_mode = load_preference("ground", BACKGROUNDS, default)
        self.animation_level = "none"
        self.register_theme(THEME)
        self.theme = THEME.name

    def on_mount(self) -> None:
        self.push_screen(self._first_screen())
        if not self.is_headless:
            self._put_keys_first()
            loop = asyncio.get_running_loop()
            for number in (signal.SIGTERM, signal.SIGINT):
                loop.add_signal_handler(number, self.exit, None, 128 + number)
            loop.add_signal_handler(signal.SIGHUP, self._hang_up)

    def _put_keys_first(self) -> None:
        """Keep Python's housekeeping, and work on other threads, from delaying a key."""
        sys.setswitchinterval(0.001)
        gc.freeze()  # or each full collection would go through all the modules
        young, middle, old = gc.get_threshold()
        gc.set_threshold(young, middle, 100 * old)

        def collect_if_idle() -> None:
            if gc.get_count()[2] > old and time.monotonic() - self._key_at > COLLECT_AFTER_SECONDS:
                gc.collect()

        self.set_interval(COLLECT_AFTER_SECONDS, collect_if_idle)

    def _hang_up(self) -> None:
        if not os.isatty(0):  # the terminal is gone, and writing to it would block
            exit_now(128 + signal.SIGHUP)
        self.exit(None, 128 + signal.SIGHUP)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown):
            self.note_activity()
            self._key_at = time.monotonic()
        await super().on_event(event)

    async def run_action(self, *arguments: Any, **named: Any) -> bool:
        """Show the error if a key's or a click's action fails, instead of crashing."""
        with self.explaining_errors():
            return await super().run_action(*arguments, **named)
        return True

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = list(super().get_line_filters())
        if self.effective_background in BACKGROUND_FILTERS:
            filters.append(BACKGROUND_FILTERS[self.effective_background])
        return [*filters, ASCII_FILTER] if self.glyphs == "ascii" else filters

    def action_search_keys(self) -> None:
        keys = active_keys(self.screen)
        dialog = SearchDialog("Keys", [f"{key.keys:13} {key.text}" for key in keys])
        dialog.ask(lambda index: self.call_later(keys[index].run))

    def action_help(self) -> None:
        self.push_screen(HelpDialog(focused_help(self.screen), active_keys(self.screen)))

    async def action_quit(self) -> None:
        """Offer to stop the open run's engine, or every engine if the list of runs is open."""
        runs = open_paths(self)
        if not runs and any(isinstance(screen, HomeScreen) for screen in self.screen_stack):
            runs = run_files()
        live_runs = [run for run in runs if not control.why_uncontrollable(live_holder(run))]
        if not live_runs or self._quit_dialog in self.screen_stack:
            self.exit()
            return

        def quit_now(answer: str) -> None:
            if answer == "s":
                for run in live_runs:
                    with self.explaining_errors():
                        control.send(run, control.Request("stop"))
            self.exit()

        names = ", ".join(run.stem for run in live_runs)
        question = f"Still going: {names}. {daemon.logout_warning() or ''}"
        them = "it" if len(live_runs) == 1 else "them"
        options = {"l": f"Leave {them} going", "s": f"Stop {them}, to resume later"}
        self._quit_dialog = ChoiceDialog("Quit", question, options)
        self._quit_dialog.ask(quit_now)

    def action_next_glyphs(self) -> None:
        self.glyphs = GLYPH_SETS[(GLYPH_SETS.index(self.glyphs) + 1) % len(GLYPH_SETS)]
        self._apply_preference("glyphs", self.glyphs)

    def action_next_background(self) -> None:
        following = (BACKGROUNDS.index(self.background_mode) + 1) % len(BACKGROUNDS)
        self.background_mode = BACKGROUNDS[following]
        self._apply_preference("ground", self.background_mode)

    def _apply_preference(self, preference: str, choice: str) -> None:
        for screen in self.screen_stack:
            for widget in screen.walk_children(Widget, with_self=True):
                widget.notify_style_update()
                widget.refresh()
        with self.explaining_errors():
            save_preference(preference, choice)

    def action_low_bandwidth(self) -> None:
        self.low_bandwidth = not self.low_bandwidth
        self.show_message(f"Low-bandwidth mode is {'on' if self.low_bandwidth else 'off'}.")
