"""Breeding by eye: a handful of creatures move, the user picks, and their children follow."""

import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid
from textual.message import Message
from textual.screen import Screen

from lollop.errors import LollopError
from lollop.replay.subject import Subject
from lollop.run.engine import Engine
from lollop.store.history import History
from lollop.store.reader import RunReader
from lollop_tui.base_app import lab_of
from lollop_tui.drawing.palette import MUTED
from lollop_tui.models.run import RunModel
from lollop_tui.screens.run import RunScreen
from lollop_tui.widgets.dialogs import Notice
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.replay import Replay
from lollop_tui.widgets.rows import Banner, Span, breadcrumbs, fitted

MOST_SHOWN = 9


class CandidateReplay(Replay, can_focus=False):
    rests = False

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        self.post_message(BreedingScreen.Clicked(self))


class BreedingScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1", "pick(0)", "pick", key_display="1-9", tooltip="Pick or unpick a parent"),
        *(Binding(str(n + 1), f"pick({n})", show=False, system=True) for n in range(1, MOST_SHOWN)),
        Binding("enter", "breed", "breed", tooltip="Breed the picked"),
        Binding("n", "afresh", "new", tooltip="Replace all with random ones"),
        Binding("o", "open", "open run", tooltip="Open the run, with its lineage"),
    ]

    @dataclass
    class Clicked(Message):
        pen: CandidateReplay

    @dataclass
    class Bred(Message):
        problem: str | None

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path, self._busy = path, False
        self._reader = RunReader(path)
        self.ids: list[int] = []
        self.picked: set[int] = set()

    def compose(self) -> ComposeResult:
        yield Banner()
        yield Notice()
        with Grid():
            yield from (
                CandidateReplay()
                for _ in range(min(self._reader.settings["population"], MOST_SHOWN))
            )
        yield KeyBar()

    def on_mount(self) -> None:
        if self._reader.generations:
            self.on_breeding_screen_bred(self.Bred(None))
        else:
            self._breed("")

    def _breed(self, picks: str) -> None:
        def work() -> None:
            try:
                with Engine.resume(self._path, changes) as engine:
                    engine.step()
                self.post_message(self.Bred(None))
            except LollopError as error:
                self.post_message(self.Bred(str(error)))

        if not self._busy:
            self._busy = True
            changes = {
                "selection.scheme": "by-eye",
                "selection.picks": picks,
                "generations": self._reader.generations + 1,
            }
            self._show()
            threading.Thread(target=work, daemon=True).start()

    def on_breeding_screen_bred(self, bred: Bred) -> None:
        self._busy, self.picked = False, set()
        self.query_one(Notice).show(bred.problem)
        self._reader.refresh()
        if self._reader.generations:
            history = History(self._reader)
            self.ids = (
                history.generation(self._reader.generations - 1).living[-MOST_SHOWN:].tolist()
            )
            for number, (pen, individual) in enumerate(
                zip(self.query(CandidateReplay), self.ids, strict=False), 1
            ):
                load = partial(Subject.from_creature, history.creature(individual), self._path)
                pen.play(individual, load, str(number))
        self._show()

    def _show(self) -> None:
        state = "breeding…" if self._busy else f"generation {self._reader.generations - 1}"
        self.query_one(Banner).show(
            [*breadcrumbs(fitted(self._path.stem, 30).rstrip()), Span(f"  {state}", MUTED)]
        )
        for pen, individual in zip(self.query(CandidateReplay), self.ids, strict=False):
            pen.set_class(individual in self.picked, "-picked")
            pen.border_subtitle = "★ picked" if individual in self.picked else f"#{individual}"

    def action_pick(self, number: int) -> None:
        self.picked ^= set(self.ids[number : number + 1])
        self._show()

    def on_breeding_screen_clicked(self, clicked: Clicked) -> None:
        self.action_pick(list(self.query(CandidateReplay)).index(clicked.pen))

    def action_breed(self) -> None:
        if self.picked:
            self._breed(" ".join(map(str, sorted(self.picked))))
        else:
            lab_of(self).say("First pick one or more, by number or with a click.")

    def action_afresh(self) -> None:
        self._breed("none")

    def action_open(self) -> None:
        self.app.push_screen(RunScreen(RunModel(self._path)))
