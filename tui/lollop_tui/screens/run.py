"""One run: its state, its tabs, and the keys that steer it."""

import time
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import ContentSwitcher, Static

from lollop.run import control, exports
from lollop.run.control import Request
from lollop.store.disk import write_file
from lollop_tui.cli.output import clock
from lollop_tui.drawing.charts import brief
from lollop_tui.drawing.palette import ACCENT, FAINT, GOLD, GREEN, MUTED, PLAIN, RED
from lollop_tui.lab import Lab, lab_of
from lollop_tui.screens.controls import Controls
from lollop_tui.screens.dialogs import Ask, Choice, Notice, Pick
from lollop_tui.screens.replay import ReplayScreen
from lollop_tui.views.descent import Descent
from lollop_tui.views.individual import IndividualView
from lollop_tui.views.lineage import Lineage
from lollop_tui.views.overview import Overview
from lollop_tui.views.population import Population
from lollop_tui.views.view import Looked, View, subject_of
from lollop_tui.watch import Watch
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.rows import Banner, Span, breadcrumbs, fitted

TABS: dict[str, type[View]] = {
    "overview": Overview,
    "lineage": Lineage,
    "descent": Descent,
    "population": Population,
    "individual": IndividualView,
}
STATE_COLORS = {
    "running": GREEN,
    "starting": GREEN,
    "paused": GOLD,
    "finished": ACCENT,
    "stopped": MUTED,
}
POLL_SECONDS = 0.25
EXPORTS: dict[str, tuple[exports.Format, str, str]] = {
    "g": ("genome", "This individual's genome, as text", "{run}-{id}.genome"),
    "c": ("creature", "This individual, as a file that replays on its own", "{run}-{id}.creature"),
    "s": ("stats", "The run's measures, as CSV", "{run}-stats.csv"),
    "t": ("config", "The run's settings, as TOML", "{run}.toml"),
}


def open_run(lab: Lab, path: Path) -> None:
    """Show a run, in place of all but the first screen."""
    if any(
        isinstance(screen, RunScreen) and screen.run.path == path for screen in lab.screen_stack
    ):
        return
    with lab.explaining_errors():
        screen = RunScreen(Watch(path))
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
        Binding("n", "send('step')", "Run one generation, then pause", show=False),
        Binding("s", "send('stop')", "Stop the run", show=False),
        Binding("e", "extend", "Extend the run", show=False),
        Binding("c", "settings", "Change settings", show=False),
        Binding("f", "fork", "fork", tooltip="Fork from here"),
        Binding("b", "bookmark", "mark", tooltip="Bookmark the selected individual, with a note"),
        Binding("B", "bookmarks", "Go to a bookmark", show=False),
        Binding("x", "export", "export", tooltip="Export"),
        Binding("slash", "find", "find", tooltip="Go to an id, best@GENERATION or mrca"),
        Binding("left_square_bracket", "generation(-1)", "Previous generation", show=False),
        Binding("right_square_bracket", "generation(1)", "Next generation", show=False),
        Binding("0", "follow", "Follow the latest generation and its best", show=False),
        *(
            Binding(str(n), f"tab('{tab}')", f"Show the {tab}", show=False)
            for n, tab in enumerate(TABS, 1)
        ),
        Binding("escape", "back", "Back to the overview, then to all runs", show=False),
    ]

    def __init__(self, watch: Watch) -> None:
        super().__init__()
        self.run, self.tab = watch, "overview"
        self.controls = Controls(
            lab_of(self), watch.reader, lambda path: open_run(lab_of(self), path)
        )
        self._views: dict[str, View] = {}
        self._shown_at, self._stale = 0.0, False

    def compose(self) -> ComposeResult:
        yield Banner(id="state")
        yield Banner(id="tabs")
        yield Notice()
        with ContentSwitcher(initial="waiting"):
            yield Static("\n Waiting for the first generation.", id="waiting")
        yield KeyBar()

    async def on_mount(self) -> None:
        await self.show()
        self.set_interval(POLL_SECONDS, self.poll)

    async def on_screen_resume(self) -> None:
        if self._stale:
            await self.show()

    def on_resize(self) -> None:
        self._show_banners()

    async def poll(self) -> None:
        """A change of state shows at once. New generations are paced by the clock."""
        lab, state = lab_of(self), self.run.state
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
        switcher = self.query_one(ContentSwitcher)
        if self.tab not in self._views:
            self._views[self.tab] = TABS[self.tab](self.run)
            await switcher.add_content(self._views[self.tab], id=self.tab)
        view = self._views[self.tab]
        if switcher.current != self.tab:
            switcher.current = self.tab
            next(each for each in view.query(".panel") if each.display).focus()
        with lab_of(self).explaining_errors():
            view.update()

    def _show_banners(self) -> None:
        run, wide = self.run, self.app.size.width >= 110
        name = fitted(run.name, 40 if wide else 22).rstrip()
        color, bar = STATE_COLORS.get(run.state, RED), 30 if wide else 10
        done = bar * run.generations // run.planned
        left = breadcrumbs(name)
        left += [Span(f"  ● {run.state} ", color), Span(f"{run.generations}/{run.planned}")]
        right = [Span("━" * done, color), Span("─" * (bar - done) + " ", FAINT)]
        if run.state == "running" and run.generations:
            seconds, rate = run.pace()
            right += [Span(f"{brief(rate)}{' individuals' * wide}/s ", MUTED)]
            right += [Span(f"{clock(seconds * (run.planned - run.generations))} left ")]
        self.query_one("#state", Banner).show(left, right)

        tabs = []
        for number, tab in enumerate(TABS, 1):
            current, action = tab == self.tab, f"screen.tab('{tab}')"
            label = f" {tab.upper() if current else tab} "
            tabs += [
                Span(f" {number}", MUTED, action=action),
                Span(label, ACCENT if current else PLAIN, current, action),
            ]
        held = [
            Span("0 follows ", MUTED, action="screen.follow"),
            Span(f"@{run.cursor} ", GOLD, action="screen.follow"),
        ]
        self.query_one("#tabs", Banner).show(tabs, held if run.cursor is not None else [])

        remote = run.holder and run.holder.activity != "starting" and control.obstacle(run.holder)
        advice = "Press r to resume." if run.state == "died" else ""
        self.query_one(Notice).show(
            f"{run.problem} {advice}"
            if run.problem
            else f"Watching only. {remote}"
            if remote
            else None
        )

    async def on_looked(self, looked: Looked) -> None:
        self.tab = looked.tab or self.tab
        await self.show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        needs_a_generation = ("replay", "fork", "bookmark", "export", "find", "generation")
        if action == "resume":
            return self.run.state not in ("running", "starting")
        return self.run.generations > 0 or action not in needs_a_generation

    async def action_tab(self, tab: str) -> None:
        await self.on_looked(Looked(tab))

    async def action_generation(self, change: int) -> None:
        self.run.go_to(self.run.generation + change)
        await self.show()

    async def action_follow(self) -> None:
        self.run.go_to(None)
        await self.show()

    async def action_back(self) -> None:
        if self.tab == "overview":
            self.action_home()
        else:
            await self.action_tab("overview")

    def action_home(self) -> None:
        from lollop_tui.screens.home import Home  # which imports this module

        if len(self.app.screen_stack) > 2:
            self.dismiss()
        else:
            self.app.switch_screen(Home())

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
        self.app.push_screen(Choice("Fork", "Start another run from:", options), chosen)

    def action_replay(self) -> None:
        run, individual = self.run, self.run.selected
        self.app.push_screen(
            ReplayScreen(f"{run.name} › #{individual}", lambda: subject_of(run, individual))
        )

    def _go_to(self, who: int | str) -> None:
        individual, generation = self.run.history.find(who)
        if individual >= self.run.ancestry.count:
            raise self.run.reader.damage_at(self.run.generations, "what follows is not shown")
        if self.tab != "lineage" or generation > self.run.generation:
            self.run.go_to(generation)
        self.run.choose(individual)
        self.post_message(Looked("individual" if self.tab == "overview" else None))

    def action_find(self) -> None:
        self.app.push_screen(Ask("Find", "An id, best, best@GENERATION or mrca:", "", self._go_to))

    def action_bookmark(self) -> None:
        bookmarks, individual = self.run.bookmarks, self.run.selected

        def note(text: str) -> None:
            bookmarks.set(individual, None if text == "-" else text)
            self.post_message(Looked())

        with lab_of(self).explaining_errors():
            question = f"A note for #{individual}. A lone - removes the bookmark."
            self.app.push_screen(
                Ask("Bookmark", question, bookmarks.read().get(individual, ""), note)
            )

    def action_bookmarks(self) -> None:
        def picked(index: int | None) -> None:
            if index is not None:
                with lab_of(self).explaining_errors():
                    self._go_to(list(notes)[index])

        with lab_of(self).explaining_errors():
            if notes := self.run.bookmarks.read():
                self.app.push_screen(
                    Pick("Bookmarks", [f"#{each}  {note}" for each, note in notes.items()]), picked
                )
            else:
                lab_of(self).say("There are no bookmarks yet. Press b to add one.")

    def action_export(self) -> None:
        run, individual = self.run, self.run.selected

        def chosen(answer: str | None) -> None:
            if answer is None:
                return
            form, _, pattern = EXPORTS[answer]

            def write(name: str) -> None:
                who = str(individual) if "{id}" in pattern else None
                write_file(
                    Path(name).expanduser(), exports.export(run.reader, form, who), overwrite=False
                )
                lab_of(self).say(f"Wrote {name}")

            self.app.push_screen(
                Ask("Export", "To the file:", pattern.format(run=run.name, id=individual), write)
            )

        options = {key: text for key, (_, text, _) in EXPORTS.items()}
        self.app.push_screen(Choice("Export", f"#{individual} is selected.", options), chosen)
