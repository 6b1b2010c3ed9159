"""The home screen: a list of the saves folder's runs and experiments, or else the gallery."""

import time
from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal

from lollop.errors import InputError
from lollop.reading import SavedEcosystem
from lollop.reading.listed import ListedRun
from lollop.run.creation import create_run
from lollop.store.saves import delete_run, rename_run, saves_folder
from lollop.worlds import ECOSYSTEMS
from lollop_tui.base_app import POLL_SECONDS, UpdatePace, app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.charts import Series, line_chart, population_chart, sparkline
from lollop_tui.drawing.palette import ACCENT, GOLD, MUTED, RED
from lollop_tui.models.experiment import ExperimentModel
from lollop_tui.models.index import RunIndex
from lollop_tui.screens.base import FullScreen
from lollop_tui.screens.compare import COMPARE_KEY, mark_or_compare
from lollop_tui.screens.controls import RunControls, start_engine
from lollop_tui.screens.experiment import ExperimentScreen
from lollop_tui.screens.new_run import NewRunForm
from lollop_tui.screens.run_base import open_run
from lollop_tui.widgets.dialogs import ChoiceDialog, Notice, TextDialog
from lollop_tui.widgets.gallery import Gallery
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.picture import Picture
from lollop_tui.widgets.replay import Replay
from lollop_tui.widgets.rows import Banner, RowList, Span, breadcrumbs, fitted, heading_row
from lollop_tui.widgets.status import WIDE, progress_bar, result_cell, state_color

COLUMNS = ("name", "world", "state", "progress", "best", "")  # the last is a sparkline


class FitnessPreview(Picture):
    item: ExperimentModel | ListedRun | None = None

    def paint(self, canvas: Canvas) -> None:
        if isinstance(self.item, ExperimentModel):
            if series := self.item.series(self.item.main_measure):
                line_chart(canvas, series)
        elif self.item and self.item.status.living is not None:
            living, food = self.item.curve("living"), self.item.curve("food")
            population_chart(canvas, living, food, self.item.status.planned_generations or 1)
        elif self.item and self.item.status.generations:
            best, mean = self.item.curve("best_fitness"), self.item.curve("mean_fitness")
            series = [Series("best", best, GOLD), Series("mean", mean, ACCENT)]
            line_chart(canvas, series, self.item.status.planned_generations or 1)


class HomeScreen(FullScreen):
    help_text = (
        "Each row is a run or an experiment in your saves folder, with its progress and its best "
        "fitness. Below it are the selected run's fitness over the generations, and its best "
        "creature. A run keeps going when you close the dashboard, and one that has stopped can be "
        "resumed."
    )
    AUTO_FOCUS = ""
    BINDINGS = [
        bind("enter,o", "open", "Open this run", "open", "⏎"),
        bind("s", "start", "Start a run of this world", "start", "⏎"),
        bind("n", "new", "Start a new run, choosing its preset and settings", "new run"),
        bind("w", "gallery(True)", "Show the gallery of worlds", "worlds"),
        bind("escape", "gallery(False)", "Go back to the runs", "back"),
        bind("r", "resume", "Resume this run", "resume"),
        bind("f", "fork", "Fork this run from its last generation", "fork"),
        COMPARE_KEY,
        bind("m", "rename", "Rename this run", "rename"),
        bind("d,delete", "delete", "Delete this run", "delete"),
    ]

    def __init__(self, selected: Path | None = None) -> None:
        super().__init__()
        self._index, self._initial_selection = RunIndex(), selected
        self._pace, self._champion_since = UpdatePace(app_of(self)), 0.0
        self._wants_gallery = False

    def compose(self) -> ComposeResult:
        yield Banner()
        yield RowList(id="runs", classes="panel")
        yield Notice()
        with Horizontal(id="preview"):
            yield FitnessPreview(classes="panel")
            yield Replay()
        yield Gallery()
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(Banner).show(breadcrumbs(), [Span(f"{saves_folder()} ", MUTED)])
        self.query_one(RowList).border_title = "Runs"
        self.set_interval(POLL_SECONDS, self._poll)

    def on_screen_resume(self) -> None:
        self.reload()

    def on_resize(self) -> None:
        self.reload()

    def _poll(self) -> None:
        if self.is_active and self._pace.is_due:
            self.reload(only_if_changed=True)

    @property
    def item(self) -> ExperimentModel | ListedRun | None:
        """The selected run or experiment."""
        return self._index.items[self.query_one(RowList).cursor] if self._index.items else None

    @property
    def _in_gallery(self) -> bool:
        return self._wants_gallery or not self._index.items

    def reload(self, only_if_changed: bool = False, select: Path | None = None) -> None:
        self._pace.note_update()
        select = select or (self.item.path if self.item else self._initial_selection)
        if not self._index.refresh() and only_if_changed:
            return
        items, rows = self._index.items, self.query_one(RowList)
        gallery = self.query_one(Gallery)
        if self.focused is None or gallery.display != self._in_gallery:
            for part in self.query("#runs, #preview, Gallery"):
                part.display = self._in_gallery == (part is gallery)
            self.set_focus(gallery.query_one(RowList) if self._in_gallery else rows)
        paths = [item.path for item in items]
        heading = heading_row(COLUMNS, self._widths())
        rows.show(len(paths), self._row, heading, paths.index(select) if select in paths else None)
        self._show_selected()
        self.refresh_bindings()

    def _widths(self) -> tuple[int, ...]:
        width = self.app.size.width
        name, progress = (34, 34) if width >= WIDE else (21, 16)
        return name, 9, 13, progress, 8, max(min(width - name - progress - 35, 40), 1)

    def _row(self, index: int) -> list[Span]:
        item, (name, world, state, progress, best, spark) = self._index.items[index], self._widths()
        run, color = item.status, state_color(item.status.state)
        spans = [
            Span(fitted(run.name, name - 1) + " ", bold=True),
            Span(fitted(run.world or "", world), MUTED),
            Span(fitted(f"{'!' if color == RED else '●'} {run.state}", state), color),
        ]
        if planned := run.planned_generations:
            spans += progress_bar(run.generations, planned, progress - 12, run.state)
            spans.append(Span(fitted(f"{run.generations}/{planned}", 11)))
            spans.append(result := result_cell(run, best))
            spark = max(spark + best - len(result.text), 1)
            if isinstance(item, ListedRun):
                spans.append(Span(sparkline(item.samples(spark)), GOLD))
        return spans

    def _show_selected(self, moved: bool = False) -> None:
        item, chart, replay = self.item, self.query_one(FitnessPreview), self.query_one(Replay)
        self.query_one(Notice).show(item.status.problem if item and not self._in_gallery else None)
        is_pond = item is not None and item.status.world in ECOSYSTEMS
        chart.item, chart.border_title = item, "Population" if is_pond else "Fitness"
        chart.repaint()
        is_due = time.monotonic() - self._champion_since > app_of(self).seconds_per_champion
        if isinstance(item, ExperimentModel):
            replay.clear("Press enter for its runs")
        elif item is None or item.run is None or not item.status.generations:
            replay.clear("Nobody to show")
        elif isinstance(item.run, SavedEcosystem):
            replay.clear("Press enter to watch the pond")
        elif moved or is_due or item.status.state != "running":
            self._champion_since = time.monotonic()
            run, last = item.run, item.status.generations - 1
            key = item.path, last, run.info.created, item.status.best_fitness
            replay.play(key, lambda: run.subject(f"best@{last}"), f"Champion of generation {last}")

    def on_row_list_moved(self) -> None:
        self._show_selected(moved=True)
        self.refresh_bindings()

    def on_row_list_picked(self) -> None:
        if self._in_gallery:
            self.action_start()
        else:
            self.action_open()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "gallery":
            return bool(self._index.items) and parameters[0] != self._wants_gallery
        if action in ("open", "start"):
            return self._in_gallery == (action == "start")
        for_runs = ("resume", "fork", "compare", "rename", "delete")
        return action not in for_runs or (isinstance(self.item, ListedRun) and not self._in_gallery)

    def _controls(self) -> RunControls:
        app, item = app_of(self), self.item
        if not (isinstance(item, ListedRun) and item.run):
            raise InputError(item.status.problem or "" if item else "")
        return RunControls(app, item.run, lambda path: self.call_later(open_run, app, path))

    def _start(self, preset: str, changes: dict[str, Any]) -> None:
        path, self._wants_gallery = create_run(preset, changes), False
        start_engine(app_of(self), path)
        open_run(app_of(self), path)

    def action_open(self) -> None:
        if isinstance(self.item, ExperimentModel):
            self.app.push_screen(ExperimentScreen(self.item))
        elif self.item:
            open_run(app_of(self), self.item.path)

    def action_start(self) -> None:
        with app_of(self).explaining_errors():
            self._start(self.query_one(Gallery).exhibit.preset, {})

    def action_gallery(self, wanted: bool) -> None:
        self._wants_gallery = wanted
        self.reload()

    def action_compare(self) -> None:
        if self.item:
            mark_or_compare(app_of(self), self.item.path)

    def action_new(self) -> None:
        preset = self.query_one(Gallery).exhibit.preset if self._in_gallery else None
        self.app.push_screen(NewRunForm(self._start, preset))

    def action_resume(self) -> None:
        self._controls().resume()

    def action_fork(self) -> None:
        if self.item:
            self._controls().fork(max(self.item.status.generations - 1, 0))

    def action_rename(self) -> None:
        def rename(name: str) -> None:
            self.reload(select=rename_run(path, name))

        if self.item:
            path, name = self.item.path, self.item.status.name
            self.app.push_screen(TextDialog("Rename", f"A new name for {name}:", name, rename))

    def action_delete(self) -> None:
        def delete_if_confirmed(answer: str) -> None:
            if answer == "y" and item:
                delete_run(item.path)
                self.reload()

        if item := self.item:
            question = f"Delete {item.status.name}? It cannot be brought back."
            options = {"n": "Keep it", "y": "Delete it"}
            ChoiceDialog("Delete", question, options).ask(delete_if_confirmed)
