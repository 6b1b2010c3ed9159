"""What the screens of all kinds of run share: a state line, tabs, and keys for the engine."""

import contextlib
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.message import Message
from textual.widget import MountError
from textual.widgets import ContentSwitcher, Static

from lollop.errors import LollopError
from lollop.run import control
from lollop.store.lock_status import live_holder
from lollop_tui.base_app import POLL_SECONDS, BaseApp, UpdatePace, app_of
from lollop_tui.formatting import step_name
from lollop_tui.models.run import FollowedRun
from lollop_tui.screens.base import FullScreen
from lollop_tui.screens.controls import RunControls
from lollop_tui.tabs.base import SelectionChanged, Tab
from lollop_tui.widgets import status
from lollop_tui.widgets.dialogs import Notice
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.rows import Banner, Span

Model = TypeVar("Model", bound=FollowedRun[Any])

WAITING = """
 Waiting for the first {}.
 The first run on a machine compiles the physics, which takes about twenty seconds."""


def open_paths(app: BaseApp) -> list[Path]:
    """The runs whose screens are open."""
    return [screen.run.path for screen in app.screen_stack if isinstance(screen, BaseRunScreen)]


def open_run(app: BaseApp, path: Path) -> None:
    """Show a run, closing every other screen except the dashboard's first."""
    if path in open_paths(app):
        return
    with app.explaining_errors():
        screen = app.run_screen(path)
        while len(app.screen_stack) > 2:
            app.pop_screen()
        if isinstance(app.screen, BaseRunScreen):
            app.pop_screen()
        app.push_screen(screen)


class BaseRunScreen(FullScreen, Generic[Model]):
    help_text = (
        "The engine is making the first creatures, and this screen fills as soon as it has. "
        "The engine is a process of its own, so you can quit and come back later."
    )
    TABS: ClassVar[Mapping[str, type[Tab[Any]]]]  # the first is shown at the start

    @dataclass
    class NoWindow(Message, namespace="run_screen"):
        cause: str

    def __init__(self, run: Model) -> None:
        super().__init__()
        self.run = run
        self.tab = self._first_tab = next(iter(self.TABS))
        app = app_of(self)
        self.controls = RunControls(app, run.saved, lambda path: open_run(app, path))
        self._tabs: dict[str, Tab[Any]] = {}
        self._shown_at, self._stale = 0.0, False
        self._pace = UpdatePace(app)

    @property
    def unlisted_actions(self) -> tuple[str, ...]:
        """The actions that the key bar leaves out for now. Their keys still say why they fail."""
        return ("pause",) if self.run.state in ("finished", "stopped", "died") else ()

    def state_hint(self) -> list[Span]:
        """What takes the place of the progress bar, if anything."""
        return []

    def tab_hint(self) -> list[Span]:
        """What stands to the right of the tabs' names."""
        return []

    def warnings(self) -> list[str]:
        return []

    def compose(self) -> ComposeResult:
        yield Banner(id="state")
        yield Banner(id="tabs")
        yield Notice()
        with ContentSwitcher(initial="waiting"):
            yield Static(WAITING.format(step_name(self.run.saved.is_ecosystem)), id="waiting")
        yield KeyBar()

    async def on_mount(self) -> None:
        await self.show()
        # Through the message queue, so that a poll never runs in the middle of a key's work.
        # Never while covered: after each message to it, Textual would send the whole screen again.
        self.set_interval(POLL_SECONDS, lambda: self.is_active and self.call_later(self.poll))

    async def on_screen_resume(self) -> None:
        if self._stale:
            await self.show()

    def on_resize(self) -> None:
        self._show_banners()

    async def poll(self) -> None:
        """Show a change of state at once, and new generations at the dashboard's update rate."""
        app, state = app_of(self), self.run.state
        if self.is_current and self.run.saved.replaced():
            with contextlib.suppress(LollopError):  # the new file may not be a run
                app.switch_screen(app.run_screen(self.run.path))
                app.show_message("The file was replaced or cut short. It is shown as it is now.")
                return
        if self._tabs and (unmounted := [tab for tab in self._offered() if tab not in self._tabs]):
            tab = await self._mounted_tab(unmounted[0])  # in advance, so that it opens quickly
            with contextlib.suppress(LollopError):  # the tab reports that when it is opened
                if tab.is_attached:
                    tab.prepare()
        if state == "running" and self.run.generations:
            too_soon = not self._pace.is_due
            if too_soon and (engine := live_holder(self.run.path)) and engine.activity == state:
                return
        if self.run.poll():
            self._pace.note_update()
            app.note_activity()
            if self.run.state != state:
                self.refresh_bindings()
            self._stale = True
            if self.is_current:
                await self.show()

    async def show(self) -> None:
        self._shown_at, self._stale = time.monotonic(), False
        self._show_banners()
        if not self.run.generations:
            return
        switcher, tab = self.query_one(ContentSwitcher), await self._mounted_tab(self.tab)
        if (panel := tab.first_panel()) is None or not panel.is_attached:
            return  # the screen was closed meanwhile
        with self.app.batch_update(), app_of(self).explaining_errors():
            if switcher.current != self.tab:
                switcher.current = self.tab
                self.set_focus(panel, scroll_visible=False)
            tab.update()

    async def _mounted_tab(self, tab: str) -> Tab[Any]:
        if tab not in self._tabs:
            self._tabs[tab] = self.TABS[tab](self.run)
            with contextlib.suppress(MountError):  # the dashboard is quitting
                await self.query_one(ContentSwitcher).add_content(self._tabs[tab], id=tab)
        return self._tabs[tab]

    def _offered(self) -> list[str]:
        return [name for name, tab in self.TABS.items() if tab.is_offered(self.run)]

    def _show_banners(self) -> None:
        wide = self.app.size.width >= status.WIDE
        left, right = status.state_line(self.run, wide)
        self.query_one("#state", Banner).show(left, self.state_hint() or right)
        self.query_one("#tabs", Banner).show(
            status.tabs_line(self._offered(), self.tab), self.tab_hint()
        )
        self.query_one(Notice).show(status.problem_line(self.run) or " ".join(self.warnings()))

    async def on_selection_changed(self, change: SelectionChanged) -> None:
        self.tab = change.tab or self.tab
        await self.show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "tab":
            return parameters[0] in self._offered()
        return action != "resume" or self.run.state not in ("running", "starting")

    async def action_tab(self, tab: str) -> None:
        await self.on_selection_changed(SelectionChanged(tab))

    async def action_back(self) -> None:
        if self.tab == self._first_tab:
            app_of(self).leave_screen(self.run.path)
        else:
            await self.action_tab(self._first_tab)

    def action_pause(self) -> None:
        self.controls.pause_or_continue()

    def action_send(self, command: control.Command) -> None:
        self.controls.send(command)

    def action_resume(self) -> None:
        self.controls.resume()

    def action_extend(self) -> None:
        self.controls.extend()

    def action_settings(self) -> None:
        self.controls.change_settings()
