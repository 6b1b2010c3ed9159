"""One experiment: its runs' progress, and its conditions side by side."""

from pathlib import Path
from typing import ClassVar

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.screen import Screen

from lollop.experiments.folder import withdraw_permits
from lollop.text import printable
from lollop_tui.base_app import lab_of
from lollop_tui.drawing.palette import DISTINCT, MUTED
from lollop_tui.models.experiment import BEST, ExperimentModel
from lollop_tui.models.run import RunModel
from lollop_tui.screens.overlay import COMPARE, ComparisonChart, compare
from lollop_tui.screens.run import RunScreen
from lollop_tui.widgets.dialogs import Notice
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.rows import Banner, RowList, Span, breadcrumbs, fitted
from lollop_tui.widgets.status import progress_bar, state_color

WIDTHS = (5, 11, 13, 8)  # of the replicate, the state, the progress and the best


class ExperimentScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,o", "open", "open", tooltip="Open this run"),
        Binding("m", "measure", "measure", tooltip="Compare the conditions by another measure"),
        COMPARE,
        Binding("s", "stop", "stop", tooltip="Stop all its runs"),
        Binding("escape", "back", "back", tooltip="Go back to all runs"),
    ]

    def __init__(self, board: ExperimentModel) -> None:
        super().__init__()
        self.board = board

    def compose(self) -> ComposeResult:
        yield Banner()
        yield Notice()
        with Container(id="parts"):
            yield RowList(classes="panel")
            yield ComparisonChart(BEST, self.board.series, self.board.measure_names)
        yield KeyBar()

    def on_mount(self) -> None:
        swept = self.board.plan.conditions[0].swept if self.board.plan else {}
        title = f"Runs by {', '.join(swept)}" if swept else "Runs"
        self.query_one(RowList).border_title = printable(title).replace("[", "(")
        many = self.board.plan and len(self.board.plan.conditions) > len(DISTINCT)
        which = f" of the first {len(DISTINCT)}" if many else ""
        self.query_one(ComparisonChart).border_subtitle = f"means{which}, with 95% bands"
        self._show()
        self.set_interval(2 * lab_of(self).seconds_between_updates, self._poll)

    def _poll(self) -> None:
        if self.is_active and self.board.refresh():
            self._show()

    def _show(self) -> None:
        listing, total = self.board.listing, len(self.board.statuses)
        state = Span(f"  ● {listing.state} ", state_color(listing.state))
        left = [
            *breadcrumbs(fitted(listing.name, 30).rstrip()),
            state,
            Span(f"{listing.generations}/{total} runs"),
        ]
        self.query_one(Banner).show(
            left, progress_bar(listing.generations, max(total, 1), 20, listing.state)
        )
        longest = max(map(cell_len, self.board.labels.values()), default=0)
        self._name_width = min(max(longest, 9), 32) + 1
        names = zip(
            ("condition", "run", "state", "progress", "best"),
            (self._name_width, *WIDTHS),
            strict=True,
        )
        self.query_one(RowList).show(
            total, self._row, [Span(" "), *(Span(fitted(*e), MUTED) for e in names)]
        )
        self.query_one(ComparisonChart).repaint()
        self.on_row_list_moved()

    def _row(self, index: int) -> list[Span]:
        (slot, run), (replicate, state, progress, best) = self.board.statuses[index], WIDTHS
        return [
            Span(
                fitted(self.board.labels[slot.condition.name], self._name_width - 1) + " ",
                bold=True,
            ),
            Span(fitted(str(slot.replicate), replicate)),
            Span(fitted(run.state, state), state_color(run.state)),
            *progress_bar(run.generations, run.planned_generations or 1, progress - 1, run.state),
            Span(fitted("" if run.best_fitness is None else f"{run.best_fitness:.4g}", best)),
        ]

    def on_row_list_moved(self) -> None:
        here = self.board.statuses[self.query_one(RowList).cursor :][:1]
        self.query_one(Notice).show(here[0].listing.problem if here else self.board.listing.problem)

    def _selected(self) -> Path | None:
        here = self.board.statuses[self.query_one(RowList).cursor :][:1]
        if here and (entry := self.board.entry_of(here[0])):
            return entry.path
        lab_of(self).say("That run has not started yet.")
        return None

    def on_row_list_picked(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        with lab_of(self).explaining_errors():
            if path := self._selected():
                self.app.push_screen(RunScreen(RunModel(path)))

    def action_compare(self) -> None:
        if path := self._selected():
            compare(lab_of(self), path)

    def action_measure(self) -> None:
        self.query_one(ComparisonChart).action_measure()

    def action_stop(self) -> None:
        stopping = "Its runs are stopping. The command that started it goes on from there."
        lab_of(self).say(
            stopping if withdraw_permits(self.board.path) else "Nothing is working on it."
        )

    def action_back(self) -> None:
        lab_of(self).leave_screen(self.board.path)
