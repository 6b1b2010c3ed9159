"""All the runs in the saves folder."""

import time
from pathlib import Path
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import Static

from lollop.replay.subject import Subject
from lollop.run.creation import create_run
from lollop.store.history import History
from lollop.store.saves import delete_run, rename_run, saves_folder
from lollop_tui.base_app import lab_of
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.charts import Series, line_chart, sparkline
from lollop_tui.drawing.palette import ACCENT, GOLD, MUTED, RED
from lollop_tui.models.experiment import BEST, ExperimentModel
from lollop_tui.models.index import RunIndex
from lollop_tui.models.listed_run import ListedRun
from lollop_tui.screens.controls import RunControls, start_engine
from lollop_tui.screens.experiment import ExperimentScreen
from lollop_tui.screens.new_run import NewRunForm
from lollop_tui.screens.overlay import COMPARE, compare
from lollop_tui.screens.run import open_run
from lollop_tui.widgets.dialogs import ChoiceDialog, Notice, TextDialog
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.picture import Picture
from lollop_tui.widgets.replay import Replay
from lollop_tui.widgets.rows import Banner, RowList, Span, breadcrumbs, fitted
from lollop_tui.widgets.status import WIDE, progress_bar, state_color

FIRST_PRESET = "quick"
WELCOME = """[bold]There are no runs here yet.[/]

Press [bold #00afd7]enter[/] to evolve some creatures now. It takes a few seconds.
Press [bold #00afd7]n[/] to choose a preset and its settings."""


class FitnessPreview(Picture):
    entry: ExperimentModel | ListedRun | None = None

    def paint(self, canvas: Canvas) -> None:
        if isinstance(self.entry, ExperimentModel):
            if series := self.entry.series(BEST):
                line_chart(canvas, series, max(len(each.values) for each in series), None)
        elif self.entry and self.entry.listing.generations:
            best, mean = self.entry.curve(BEST), self.entry.curve("mean_fitness")
            series = [Series("best", best, GOLD), Series("mean", mean, ACCENT)]
            line_chart(
                canvas, series, max(self.entry.listing.planned_generations or 1, len(best)), None
            )


class HomeScreen(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,o", "open", "open", tooltip="Open this run, or start the first"),
        Binding("n", "new", "new", tooltip="Start a new run"),
        Binding("r", "resume", "resume", tooltip="Resume this run"),
        Binding("f", "fork", "fork", tooltip="Fork this run from its last generation"),
        COMPARE,
        Binding("m", "rename", "rename", tooltip="Rename this run"),
        Binding("d,delete", "delete", "delete", tooltip="Delete this run"),
    ]

    def __init__(self, first_choice: Path | None = None) -> None:
        super().__init__()
        self._shelf, self._first_choice = RunIndex(), first_choice
        self.entries: list[ExperimentModel | ListedRun] = []
        self._polled_at = self._champion_since = 0.0

    def compose(self) -> ComposeResult:
        yield Banner()
        yield RowList(id="runs", classes="panel")
        yield Notice()
        with Horizontal(id="glance"):
            yield FitnessPreview(classes="panel")
            yield Replay()
        yield Static(WELCOME, id="welcome")
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(Banner).show(breadcrumbs(), [Span(f"{saves_folder()} ", MUTED)])
        self.query_one(RowList).border_title = "Runs"
        self.query_one(FitnessPreview).border_title = "Fitness"
        self.set_interval(1.0, self._poll)

    def on_screen_resume(self) -> None:
        self.reload()

    def on_resize(self) -> None:
        self.reload()

    def _poll(self) -> None:
        if (
            self.is_active
            and time.monotonic() - self._polled_at > lab_of(self).seconds_between_updates - 0.5
        ):
            self.reload(only_if_changed=True)

    @property
    def entry(self) -> ExperimentModel | ListedRun | None:
        return self.entries[self.query_one(RowList).cursor] if self.entries else None

    def reload(self, only_if_changed: bool = False, select: Path | None = None) -> None:
        self._polled_at = time.monotonic()
        select = select or (self.entry.path if self.entry else self._first_choice)
        if not self._shelf.refresh() and only_if_changed:
            return
        self.entries, rows = self._shelf.entries(), self.query_one(RowList)
        for part in self.query("#runs, #glance, #welcome"):
            part.display = bool(self.entries) != (part.id == "welcome")
        if not self.entries or self.focused is None:
            self.set_focus(rows if self.entries else None)
        paths = [entry.path for entry in self.entries]
        names = ("name", "world", "state", "progress", "best", "")
        heading = [
            Span(" "),
            *(
                Span(fitted(name, width), MUTED)
                for name, width in zip(names, self._widths(), strict=True)
            ),
        ]
        rows.show(len(paths), self._row, heading, paths.index(select) if select in paths else None)
        self._show_selected()
        self.refresh_bindings()

    def _widths(self) -> tuple[int, ...]:
        width = self.app.size.width
        name, progress = (34, 34) if width >= WIDE else (21, 16)
        return name, 9, 13, progress, 8, max(min(width - name - progress - 35, 40), 1)

    def _row(self, index: int) -> list[Span]:
        entry, (name, world, state, progress, best, spark) = self.entries[index], self._widths()
        run, color = entry.listing, state_color(entry.listing.state)
        spans = [
            Span(fitted(run.name, name - 1) + " ", bold=True),
            Span(fitted(run.world or "", world), MUTED),
        ]
        spans.append(Span(fitted(f"{'!' if color == RED else '●'} {run.state}", state), color))
        if not run.planned_generations:
            return spans
        return [
            *spans,
            *progress_bar(run.generations, run.planned_generations, progress - 12, run.state),
            Span(fitted(f"{run.generations}/{run.planned_generations}", 11)),
            Span(fitted("" if run.best_fitness is None else f"{run.best_fitness:.4g}", best)),
            Span(sparkline(entry.samples(spark)), GOLD),
        ]

    def _show_selected(self, moved: bool = False) -> None:
        entry, glance, replay = self.entry, self.query_one(FitnessPreview), self.query_one(Replay)
        self.query_one(Notice).show(entry.listing.problem if entry else None)
        glance.entry = entry
        glance.repaint()
        if entry is None or entry.reader is None or not entry.listing.generations:
            replay.clear(
                "Press enter for its runs"
                if isinstance(entry, ExperimentModel)
                else "Nobody to show"
            )
        elif (
            moved
            or entry.listing.state != "running"
            or time.monotonic() - self._champion_since > lab_of(self).seconds_a_champion
        ):
            self._champion_since = time.monotonic()
            reader = entry.reader
            last = entry.listing.generations - 1
            replay.play(
                (entry.path, last, reader.header.created, entry.listing.best_fitness),
                lambda: Subject.from_creature(
                    History(reader).creature(f"best@{last}"), reader.path
                ),
                f"Champion of {last}",
            )

    def on_row_list_moved(self) -> None:
        self._show_selected(moved=True)
        self.refresh_bindings()

    def on_row_list_picked(self) -> None:
        self.action_open()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        for_runs = ("resume", "fork", "compare", "rename", "delete")
        return action not in for_runs or isinstance(self.entry, ListedRun)

    def _controls(self) -> RunControls | None:
        lab, entry = lab_of(self), self.entry
        if entry and entry.reader:
            return RunControls(lab, entry.reader, lambda path: self.call_later(open_run, lab, path))
        lab.say(entry.listing.problem or "" if entry else "", problem=True)
        return None

    def _start(self, preset: str, changes: dict[str, Any]) -> None:
        path = create_run(preset, changes)
        start_engine(lab_of(self), path)
        open_run(lab_of(self), path)

    def action_open(self) -> None:
        if isinstance(self.entry, ExperimentModel):
            self.app.push_screen(ExperimentScreen(self.entry))
        elif self.entry:
            open_run(lab_of(self), self.entry.path)
        else:
            self._start(FIRST_PRESET, {})

    def action_compare(self) -> None:
        if self.entry:
            compare(lab_of(self), self.entry.path)

    def action_new(self) -> None:
        self.app.push_screen(NewRunForm(self._start))

    def action_resume(self) -> None:
        if controls := self._controls():
            controls.resume()

    def action_fork(self) -> None:
        if (controls := self._controls()) and self.entry:
            controls.fork(max(self.entry.listing.generations - 1, 0))

    def action_rename(self) -> None:
        if entry := self.entry:
            question = f"A new name for {entry.listing.name}:"
            self.app.push_screen(
                TextDialog(
                    "Rename",
                    question,
                    entry.listing.name,
                    lambda name: self.reload(select=rename_run(entry.path, name)),
                )
            )

    def action_delete(self) -> None:
        def decided(answer: str | None) -> None:
            if answer == "y" and entry:
                with lab_of(self).explaining_errors():
                    delete_run(entry.path)
                self.reload()

        if entry := self.entry:
            question = f"Delete {entry.listing.name}? It cannot be brought back."
            self.app.push_screen(
                ChoiceDialog("Delete", question, {"n": "Keep it", "y": "Delete it"}), decided
            )
