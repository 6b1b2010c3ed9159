"""A run's screen: its tabs, and the keys that choose a generation and an individual."""

import functools

from lollop.errors import InputError
from lollop.playback.playlist import Clip, Playlist, PlaylistSource, ViewOptions
from lollop_tui.base_app import app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.palette import GOLD
from lollop_tui.models.run import RunModel
from lollop_tui.screens import run_dialogs
from lollop_tui.screens.replay import ReplayScreen
from lollop_tui.screens.run_base import BaseRunScreen
from lollop_tui.tabs.base import RunTab, SelectionChanged
from lollop_tui.tabs.descent import DescentTab
from lollop_tui.tabs.front import FrontTab
from lollop_tui.tabs.individual import IndividualTab
from lollop_tui.tabs.lineage import LineageTab
from lollop_tui.tabs.overview import OverviewTab
from lollop_tui.tabs.population import PopulationTab
from lollop_tui.tabs.progress import ProgressTab
from lollop_tui.tabs.zoo import ZooTab
from lollop_tui.widgets.dialogs import ChoiceDialog, TextDialog
from lollop_tui.widgets.rows import Span
from lollop_tui.windows import NO_DISPLAY, WindowProcess, remote_view_advice
from lollop_viewer.display import has_display

TABS: dict[str, type[RunTab]] = {
    "overview": OverviewTab,
    "lineage": LineageTab,
    "descent": DescentTab,
    "population": PopulationTab,
    "individual": IndividualTab,
    "zoo": ZooTab,
    "front": FrontTab,
    "progress": ProgressTab,
}
NEED_A_GENERATION = ("replay", "window", "fork", "bookmark", "export", "find", "generation")


class RunScreen(BaseRunScreen[RunModel]):
    TABS = TABS
    BINDINGS = [
        bind("0", "follow", "Go to the latest generation, and keep up with the run", "to latest"),
        bind("p", "pause", "Pause or continue the run", "pause"),
        bind("r", "resume", "Resume the run", "resume"),
        bind("v", "replay", "Replay the selection on the whole screen", "view"),
        bind("w", "window", "Open or close a 3D window that shows the selection", "3D"),
        bind("S", "species", "Show the other species of a contest", "species"),
        bind("n", "send('step')", "Run one generation, then pause"),
        bind("s", "send('stop')", "Stop the run"),
        bind("e", "extend", "Extend the run"),
        bind("c", "settings", "Change settings"),
        bind("f", "fork", "Fork: start another run from here", "fork"),
        bind("b", "bookmark", "Bookmark the selected individual, with a note", "bookmark"),
        bind("B", "bookmarks", "Go to a bookmark"),
        bind("x", "export", "Export", "export"),
        bind("slash", "find", "Go to an id, best-ever, best@GENERATION or mrca", "find"),
        bind("left_square_bracket", "generation(-1)", "Previous generation"),
        bind("right_square_bracket", "generation(1)", "Next generation"),
        *(bind(str(n), f"tab('{tab}')", f"Show the {tab}") for n, tab in enumerate(TABS, 1)),
        bind("7", "tab('progress')", "Show the progress, in a contest without a front"),
        bind("escape", "back", "Back to the overview, then to all runs"),
    ]

    def __init__(self, run: RunModel, tab: str = "overview") -> None:
        super().__init__(run)
        self.tab = tab
        self._in_window: object = None  # what the 3D window shows
        self._following = True  # as the key bar was last told

    def state_hint(self) -> list[Span]:
        cursor = self.run.cursor
        return [] if cursor is None else [Span(f"showing generation {cursor} ", GOLD)]

    def warnings(self) -> list[str]:
        return self.run.saved.warnings() if self.tab == "overview" else []

    async def show(self) -> None:
        if self._following != (self.run.cursor is None):
            self._following = not self._following
            self.refresh_bindings()
        await super().show()
        if self.run.generations:
            with app_of(self).explaining_errors():
                self._update_window()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "follow":
            return self.run.cursor is not None
        if action == "species":
            return len(self.run.saved.species) > 1
        offered = super().check_action(action, parameters)
        return offered and (self.run.generations > 0 or action not in NEED_A_GENERATION)

    async def action_generation(self, change: int) -> None:
        self.run.go_to(self.run.generation + change)
        await self.show()

    async def action_follow(self) -> None:
        self.run.go_to(None)
        await self.show()

    def action_species(self) -> None:
        other = RunModel(self.run.path, 1 - self.run.saved.side)
        other.go_to(self.run.cursor)
        self.app.switch_screen(RunScreen(other, self.tab))

    def action_fork(self) -> None:
        generation, individual = self.run.generation, self.run.selected
        born = self.run.saved.birth_generation(individual)

        def fork(answer: str) -> None:
            founder = self.run.saved.name_of(individual) if answer == "i" else None
            self.controls.fork(born if answer == "b" else generation, founder)

        how = "as founders" if self.run.is_recording else "with its history"
        options = {
            "g": f"Generation {generation}, {how}",
            "i": f"Individual #{individual}, as the founder of a new run",
        }
        if born < generation and self.run.chosen is not None:
            options = {"b": f"Generation {born}, in which #{individual} was born, {how}"} | options
        ChoiceDialog("Fork", "Start another run from:", options).ask(fork)

    def _playlist(self) -> Playlist:
        run = self.run
        following = run.cursor is None and run.state == "running" and self._in_window is not None
        tab = self._tabs.get(self.tab)
        subject = tab.subject() if isinstance(tab, RunTab) else run.saved.subject(run.selected)
        return Playlist([Clip(run.name, [subject])], not following)

    def action_replay(self, notice: str | None = None) -> None:
        self.app.push_screen(ReplayScreen(PlaylistSource(self._playlist()), notice))

    def action_window(self) -> None:
        app = app_of(self)
        if app.window and app.window.is_open:
            app.window.close()
        elif has_display():
            self._in_window = None
            app.window = WindowProcess(lambda cause: self.post_message(self.NoWindow(cause)))
            self._update_window()
            app.show_message("Opening a window. It follows the selection.")
        else:
            self.post_message(self.NoWindow(NO_DISPLAY))

    def _update_window(self) -> None:
        window, tab = app_of(self).window, self._tabs.get(self.tab)
        wanted = tab.pairing if isinstance(tab, ProgressTab) else self.run.selected
        if window and window.is_open and self._in_window != wanted:
            window.show(self._playlist())
            self._in_window = wanted

    def on_run_screen_no_window(self, failure: BaseRunScreen.NoWindow) -> None:
        options = ViewOptions([self.run.saved.name_of(self.run.selected)])
        command = remote_view_advice(str(self.run.path), options)
        with app_of(self).explaining_errors():
            self.action_replay(f"{failure.cause} {command}")

    def _go_to(self, who: int | str) -> None:
        saved, who = self.run.saved.resolve(who)
        if saved is not self.run.saved:
            raise InputError("That is of the other species. Press S first.")
        individual, generation = saved.find(who)
        if self.tab != "lineage" or generation > self.run.generation:
            self.run.go_to(generation)
        self.run.choose(individual)
        self.post_message(SelectionChanged("individual" if self.tab == "overview" else None))

    def action_find(self) -> None:
        best_ever = "" if self.run.saved.species else " best-ever,"
        prompt = f"An id, best,{best_ever} best@GENERATION or mrca (common ancestor):"
        self.app.push_screen(TextDialog("Find", prompt, "", self._go_to))

    def action_bookmark(self) -> None:
        redraw = functools.partial(self.post_message, SelectionChanged())
        run_dialogs.edit_bookmark(app_of(self), self.run, redraw)

    def action_bookmarks(self) -> None:
        run_dialogs.pick_bookmark(app_of(self), self.run, self._go_to)

    def action_export(self) -> None:
        run_dialogs.offer_exports(app_of(self), self.run)
