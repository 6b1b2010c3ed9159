"""The screen for breeding by eye: the user watches a few creatures and picks the parents."""

import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid
from textual.message import Message

from lollop.errors import LollopError
from lollop.reading import SavedRun
from lollop.run.engine import Engine
from lollop_tui.base_app import app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.palette import MUTED
from lollop_tui.models.run import RunModel
from lollop_tui.screens.base import FullScreen
from lollop_tui.screens.run import RunScreen
from lollop_tui.widgets.dialogs import Notice
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.replay import Replay
from lollop_tui.widgets.rows import Banner, Span, breadcrumbs, fitted

MAX_CANDIDATES = 9


class CandidateReplay(Replay, can_focus=False):
    """A replay that never stands still. A click picks its creature as a parent."""

    pauses_when_idle = False

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        self.post_message(BreedingScreen.Clicked(self))


class BreedingScreen(FullScreen):
    help_text = (
        "Here you do the selecting. Pick the creatures that you like, and press enter to replace "
        "the others with their children. Each child differs a little from its parent, so after "
        "some rounds they drift towards your taste."
    )
    BINDINGS = [
        bind("1", "pick(0)", "Pick or unpick a parent", "pick", "1-9"),
        *(Binding(str(n + 1), f"pick({n})", show=False, system=True) for n in range(1, 9)),
        bind("enter", "breed", "Breed from the picked creatures", "breed"),
        bind("n", "randomise", "Replace all with random ones", "new"),
        bind("o", "open", "Open the run, with its lineage", "open run"),
    ]

    @dataclass
    class Clicked(Message):
        replay: CandidateReplay

    @dataclass
    class GenerationDone(Message):
        problem: str | None

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path, self._breeding = path, False
        self._run = SavedRun(path)
        self.ids: list[int] = []
        self.picked: set[int] = set()

    def compose(self) -> ComposeResult:
        yield Banner()
        yield Notice()
        with Grid():
            for _ in range(min(self._run.setting_values()["population"], MAX_CANDIDATES)):
                yield CandidateReplay()
        yield KeyBar()

    def on_mount(self) -> None:
        if self._run.generations:
            self.on_breeding_screen_generation_done(self.GenerationDone(None))
        else:
            self._breed("")

    def _breed(self, picks: str) -> None:
        """Run one generation on a thread. `picks` is the value of the setting `selection.picks`."""

        def work() -> None:
            try:
                with Engine.resume(self._path, changes) as engine:
                    engine.step()
                self.post_message(self.GenerationDone(None))
            except LollopError as error:
                self.post_message(self.GenerationDone(str(error)))

        if not self._breeding:
            self._breeding = True
            selection = {"selection.scheme": "by-eye", "selection.picks": picks}
            changes = {**selection, "generations": self._run.generations + 1}
            self._show()
            threading.Thread(target=work, daemon=True).start()

    def on_breeding_screen_generation_done(self, done: GenerationDone) -> None:
        self._breeding, self.picked = False, set()
        self.query_one(Notice).show(done.problem)
        self._run.refresh()
        if self._run.generations:
            self.ids = self._run.living().ids[-MAX_CANDIDATES:].tolist()
            candidates = zip(self.query(CandidateReplay), self.ids, strict=False)
            for number, (replay, individual) in enumerate(candidates, 1):
                replay.play(individual, partial(self._run.subject, individual), str(number))
        self._show()

    def _show(self) -> None:
        state = "breeding…" if self._breeding else f"generation {self._run.generations - 1}"
        title = breadcrumbs(fitted(self._path.stem, 30).rstrip())
        self.query_one(Banner).show([*title, Span(f"  {state}", MUTED)])
        for replay, individual in zip(self.query(CandidateReplay), self.ids, strict=False):
            replay.set_class(individual in self.picked, "-picked")
            replay.border_subtitle = "★ picked" if individual in self.picked else f"#{individual}"

    def action_pick(self, number: int) -> None:
        self.picked ^= set(self.ids[number : number + 1])
        self._show()

    def on_breeding_screen_clicked(self, clicked: Clicked) -> None:
        self.action_pick(list(self.query(CandidateReplay)).index(clicked.replay))

    def action_breed(self) -> None:
        if self.picked:
            self._breed(" ".join(map(str, sorted(self.picked))))
        else:
            app_of(self).show_message("First pick one or more, by number or with a click.")

    def action_randomise(self) -> None:
        self._breed("none")

    def action_open(self) -> None:
        self.app.push_screen(RunScreen(RunModel(self._path)))
