"""One run: its state, its tabs, and the keys that steer it."""

import contextlib
import time
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.widgets import ContentSwitcher, Static

from lollop.errors import LollopError
from lollop.playback.playlist import Playlist, PlaylistSource, ViewOptions, clip_of
from lollop.run import control
from lollop.run.control import Request
from lollop_tui.base_app import BaseApp, lab_of
from lollop_tui.models.run import RunModel
from lollop_tui.screens import run_dialogs
from lollop_tui.screens.controls import RunControls
from lollop_tui.screens.replay import ReplayScreen
from lollop_tui.tabs.base import RunTab, SelectionChanged
from lollop_tui.tabs.descent import DescentTab
from lollop_tui.tabs.individual import IndividualTab
from lollop_tui.tabs.lineage import LineageTab
from lollop_tui.tabs.overview import OverviewTab
from lollop_tui.tabs.population import PopulationTab
from lollop_tui.tabs.zoo import ZooTab
from lollop_tui.widgets import status
from lollop_tui.widgets.dialogs import ChoiceDialog, Notice, TextDialog
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.rows import Banner
from lollop_tui.windows import NO_DISPLAY, WindowProcess, elsewhere
from lollop_viewer.display import has_display

TABS: dict[str, type[RunTab]] = {
    "overview": OverviewTab,
    "lineage": LineageTab,
    "descent": DescentTab,
    "population": PopulationTab,
    "individual": IndividualTab,
    "zoo": ZooTab,
}
POLL_SECONDS = 0.25
WAITING = """
 Waiting for the first generation.
 The first run on a machine compiles the physics, which takes about twenty seconds."""


def open_run(lab: BaseApp, path: Path) -> None:
    """Show a run, in place of all but the first screen."""
    if any(
        isinstance(screen, RunScreen) and screen.run.path == path for screen in lab.screen_stack
    ):
        return
    with lab.explaining_errors():
        screen = RunScreen(RunModel(path))
        while len(lab.screen_stack) > 2:
            lab.pop_screen()
        if isinstance(lab.screen, RunScreen):
            lab.pop_screen()
        lab.push_screen(screen)


class RunScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("p", "pause", "pause", tooltip="Pause or continue the run"),
        Binding("r", "resume", "resume", tooltip="Resume the run"),
        Binding("v", "replay", "view", tooltip="Replay the selection on the whole screen"),
        Binding("w", "window", "3D", tooltip="Open or close a 3D window that shows the selection"),
        Binding("n", "send('step')", "Run one generation, then pause", show=False),
        Binding("s", "send('stop')", "Stop the run", show=False),
        Binding("e", "extend", "Extend the run", show=False),
        Binding("c", "settings", "Change settings", show=False),
        Binding("f", "fork", "fork", tooltip="Fork from here"),
        Binding("b", "bookmark", "mark", tooltip="Bookmark the selected individual, with a note"),
        Binding("B", "bookmarks", "Go to a bookmark", show=False),
        Binding("x", "export", "export", tooltip="Export"),
        Binding("slash", "find", "find", tooltip="Go to an id, best-ever, best@GENERATION or mrca"),
        Binding("left_square_bracket", "generation(-1)", "Previous generation", show=False),
        Binding("right_square_bracket", "generation(1)", "Next generation", show=False),
        Binding("0", "follow", "Follow the latest generation and its best", show=False),
        *(
            Binding(str(n), f"tab('{tab}')", f"Show the {tab}", show=False)
            for n, tab in enumerate(TABS, 1)
        ),
        Binding("escape", "back", "Back to the overview, then to all runs", show=False),
    ]

    @dataclass
    class NoWindow(Message):
        cause: str

    def __init__(self, watch: RunModel) -> None:
        super().__init__()
        self.run, self.tab = watch, "overview"
        self.controls = RunControls(
            lab_of(self), watch.reader, lambda path: open_run(lab_of(self), path)
        )
        self._views: dict[str, RunTab] = {}
        self._shown_at, self._stale = 0.0, False
        self._in_window: int | None = None

    def compose(self) -> ComposeResult:
        yield Banner(id="state")
        yield Banner(id="tabs")
        yield Notice()
        with ContentSwitcher(initial="waiting"):
            yield Static(WAITING, id="waiting")
        yield KeyBar()

    async def on_mount(self) -> None:
        await self.show()
        # Through the message queue, so that a poll never runs in the middle of a key's work.
        self.set_interval(POLL_SECONDS, lambda: self.call_later(self.poll))

    async def on_screen_resume(self) -> None:
        if self._stale:
            await self.show()

    def on_resize(self) -> None:
        self._show_banners()

    async def poll(self) -> None:
        """A change of state shows at once. New generations are paced by the clock."""
        lab, state = lab_of(self), self.run.state
        if self.is_current and self.run.reader.replaced():
            with contextlib.suppress(LollopError):  # by something that is no run
                lab.switch_screen(RunScreen(RunModel(self.run.path)))
                lab.say("The file was replaced or cut short. It is shown as it is now.")
                return
        if self._views and (unmade := [tab for tab in TABS if tab not in self._views]):
            await self._view(unmade[0])  # ahead of its key, and after the first picture
        paced = state == "running" and self.run.generations > 0
        if (
            paced
            and time.monotonic() - self._shown_at < lab.seconds_between_updates
            and self.run.activity() == state
        ):
            return
        if self.run.poll():
            lab.stir()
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
        switcher, view = self.query_one(ContentSwitcher), await self._view(self.tab)
        if not (panels := [each for each in view.query(".panel") if each.display]):
            return  # the screen was closed meanwhile
        with self.app.batch_update(), lab_of(self).explaining_errors():
            if switcher.current != self.tab:
                switcher.current = self.tab
                self.set_focus(panels[0], scroll_visible=False)
            view.update()
            self._update_window()

    async def _view(self, tab: str) -> RunTab:
        if tab not in self._views:
            self._views[tab] = TABS[tab](self.run)
            await self.query_one(ContentSwitcher).add_content(self._views[tab], id=tab)
        return self._views[tab]

    def _show_banners(self) -> None:
        wide = self.app.size.width >= status.WIDE
        self.query_one("#state", Banner).show(*status.state_line(self.run, wide))
        self.query_one("#tabs", Banner).show(*status.tabs_line(self.run, TABS, self.tab))
        self.query_one(Notice).show(status.trouble(self.run))

    async def on_selection_changed(self, looked: SelectionChanged) -> None:
        self.tab = looked.tab or self.tab
        await self.show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        needs_a_generation = (
            "replay",
            "window",
            "fork",
            "bookmark",
            "export",
            "find",
            "generation",
        )
        if action == "resume":
            return self.run.state not in ("running", "starting")
        return self.run.generations > 0 or action not in needs_a_generation

    async def action_tab(self, tab: str) -> None:
        await self.on_selection_changed(SelectionChanged(tab))

    async def action_generation(self, change: int) -> None:
        self.run.go_to(self.run.generation + change)
        await self.show()

    async def action_follow(self) -> None:
        self.run.go_to(None)
        await self.show()

    async def action_back(self) -> None:
        if self.tab == "overview":
            lab_of(self).leave_screen(self.run.path)
        else:
            await self.action_tab("overview")

    def action_pause(self) -> None:
        self.controls.pause_or_continue()

    def action_send(self, command: control.Command) -> None:
        self.controls.send(Request(command))

    def action_resume(self) -> None:
        self.controls.resume()

    def action_extend(self) -> None:
        self.controls.extend()

    def action_settings(self) -> None:
        self.controls.change_settings()

    def action_fork(self) -> None:
        generation, individual = self.run.generation, self.run.selected

        def chosen(answer: str | None) -> None:
            if answer:
                self.controls.fork(generation, individual if answer == "i" else None)

        options = {
            "g": f"Generation {generation}, with its history",
            "i": f"Individual #{individual}, as the founder of a new run",
        }
        self.app.push_screen(ChoiceDialog("Fork", "Start another run from:", options), chosen)

    def _bill(self) -> Playlist:
        run = self.run
        following = run.cursor is None and run.state == "running" and self._in_window is not None
        return Playlist([clip_of(run.history, [run.selected])], not following)

    def action_replay(self, notice: str | None = None) -> None:
        self.app.push_screen(ReplayScreen(PlaylistSource(self._bill()), notice))

    def action_window(self) -> None:
        lab = lab_of(self)
        if lab.window and lab.window.is_open:
            lab.window.close()
        elif has_display():
            self._in_window = None
            lab.window = WindowProcess(lambda cause: self.post_message(self.NoWindow(cause)))
            self._update_window()
            lab.say("Opening a window. It follows the selection.")
        else:
            self.post_message(self.NoWindow(NO_DISPLAY))

    def _update_window(self) -> None:
        window = lab_of(self).window
        if window and window.is_open and self._in_window != self.run.selected:
            window.show(self._bill())
            self._in_window = self.run.selected

    def on_run_screen_no_window(self, failure: NoWindow) -> None:
        command = elsewhere(str(self.run.path), ViewOptions([str(self.run.selected)]))
        with lab_of(self).explaining_errors():
            self.action_replay(f"{failure.cause} {command}")

    def _go_to(self, who: int | str) -> None:
        individual, generation = self.run.history.find(who)
        if individual >= self.run.ancestry.count:
            raise self.run.reader.damage_at(self.run.generations, "what follows is not shown")
        if self.tab != "lineage" or generation > self.run.generation:
            self.run.go_to(generation)
        self.run.choose(individual)
        self.post_message(SelectionChanged("individual" if self.tab == "overview" else None))

    def action_find(self) -> None:
        prompt = "An id, best, best-ever, best@GENERATION or mrca:"
        self.app.push_screen(TextDialog("Find", prompt, "", self._go_to))

    def action_bookmark(self) -> None:
        run_dialogs.edit_bookmark(
            lab_of(self), self.run, lambda: self.post_message(SelectionChanged())
        )

    def action_bookmarks(self) -> None:
        run_dialogs.pick_bookmark(lab_of(self), self.run, self._go_to)

    def action_export(self) -> None:
        run_dialogs.offer_exports(lab_of(self), self.run)
