"""An experiment's screen: the progress of its runs, and a chart comparing its conditions."""

from pathlib import Path

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import Container

from lollop.experiments.folder import revoke_leases
from lollop.text import printable
from lollop_tui.base_app import POLL_SECONDS, UpdatePace, app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.palette import DISTINCT
from lollop_tui.formatting import EXPERIMENT_STOPPING
from lollop_tui.models.experiment import ExperimentModel
from lollop_tui.screens.base import FullScreen
from lollop_tui.screens.compare import COMPARE_KEY, mark_or_compare
from lollop_tui.widgets.dialogs import Notice
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.measure_charts import ComparisonChart
from lollop_tui.widgets.rows import Banner, RowList, Span, breadcrumbs, fitted, heading_row
from lollop_tui.widgets.status import progress_bar, result_cell, state_color

COLUMNS = ("condition", "run", "state", "progress", "best")
WIDTHS = (5, 11, 13, 8)  # of all columns but the first


class ExperimentScreen(FullScreen):
    help_text = (
        "An experiment repeats a run with several seeds under each condition, which is one choice "
        "of settings. The list shows how far each run has got. The chart has a line for the median "
        "run of each condition, and dots around the middle half of its runs."
    )
    BINDINGS = [
        bind("enter,o", "open", "Open this run", "open", "⏎"),
        bind("m", "measure", "Compare the conditions by another measure", "measure"),
        COMPARE_KEY,
        bind("s", "stop", "Stop all its runs", "stop"),
        bind("escape", "back", "Go back to all runs", "back"),
    ]

    def __init__(self, experiment: ExperimentModel) -> None:
        super().__init__()
        self.experiment, self._pace = experiment, UpdatePace(app_of(self), slower=2)

    def compose(self) -> ComposeResult:
        model = self.experiment
        yield Banner()
        yield Notice()
        with Container(id="parts"):
            yield RowList(classes="panel")
            yield ComparisonChart(model.main_measure, model.series, model.measure_names)
        yield KeyBar()

    def on_mount(self) -> None:
        conditions = self.experiment.plan.conditions if self.experiment.plan else ()
        swept = conditions[0].swept if conditions else {}
        title = f"Runs by {', '.join(swept)}" if swept else "Runs"
        self.query_one(RowList).border_title = printable(title).replace("[", "(")
        which = f" of the first {len(DISTINCT)}" if len(conditions) > len(DISTINCT) else ""
        self.query_one(ComparisonChart).border_subtitle = f"medians and quartiles{which}"
        self._show()
        self._pace.note_update()
        self.set_interval(POLL_SECONDS, self._poll)

    def on_resize(self) -> None:
        self.call_after_refresh(self._show)

    def _poll(self) -> None:
        if self.is_active and self._pace.is_due:
            self._pace.note_update()
            if self.experiment.refresh():
                self._show()

    def _show(self) -> None:
        status, total = self.experiment.status, len(self.experiment.rows)
        title = breadcrumbs(fitted(status.name, 30).rstrip())
        title.append(Span(f"  ● {status.state} ", state_color(status.state)))
        title.append(Span(f"{status.generations}/{total} runs"))
        bar = progress_bar(status.generations, max(total, 1), 20, status.state)
        self.query_one(Banner).show(title, bar)
        longest = max(map(cell_len, self.experiment.labels.values()), default=0)
        room = self.query_one(RowList).size.width - sum(WIDTHS) - 2  # a cut result would mislead
        self._name_width = max(min(longest, room, 32), 9)
        heading = heading_row(COLUMNS, (self._name_width + 1, *WIDTHS))
        self.query_one(RowList).show(total, self._row, heading)
        self.query_one(ComparisonChart).repaint()
        self.on_row_list_moved()

    def _row(self, index: int) -> list[Span]:
        (planned, run), (replicate, state, progress, best) = self.experiment.rows[index], WIDTHS
        label = self.experiment.labels[planned.condition.name]
        return [
            Span(fitted(label, self._name_width) + " ", bold=True),
            Span(fitted(str(planned.replicate), replicate)),
            Span(fitted(run.state, state), state_color(run.state)),
            *progress_bar(run.generations, run.planned_generations or 1, progress - 1, run.state),
            result_cell(run, best),
        ]

    def on_row_list_moved(self) -> None:
        rows, cursor = self.experiment.rows, self.query_one(RowList).cursor
        status = rows[cursor].status if rows else self.experiment.status
        self.query_one(Notice).show(status.problem)

    def _selected_path(self) -> Path | None:
        rows, cursor = self.experiment.rows, self.query_one(RowList).cursor
        if rows and (run := self.experiment.run_of(rows[cursor])):
            return run.path
        app_of(self).show_message("That run has not started yet.")
        return None

    def on_row_list_picked(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        with app_of(self).explaining_errors():
            if path := self._selected_path():
                self.app.push_screen(app_of(self).run_screen(path))

    def action_compare(self) -> None:
        if path := self._selected_path():
            mark_or_compare(app_of(self), path)

    def action_measure(self) -> None:
        self.query_one(ComparisonChart).action_measure()

    def action_stop(self) -> None:
        was_working = revoke_leases(self.experiment.path)
        app_of(self).show_message(
            EXPERIMENT_STOPPING if was_working else "Nothing is working on it."
        )

    def action_back(self) -> None:
        app_of(self).leave_screen(self.experiment.path)
