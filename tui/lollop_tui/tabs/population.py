"""The population tab: a sortable table of the individuals alive in one generation."""

import numpy as np
from textual.app import ComposeResult

from lollop.numerics.arrays import Floats, Ints
from lollop.worlds.gaits.descriptors import LABEL, gait_name
from lollop.worlds.status import Status
from lollop_tui.bindings import bind
from lollop_tui.drawing.palette import ACCENT, MUTED, PLAIN, RED, ramp
from lollop_tui.models.run import RunModel
from lollop_tui.tabs.base import RunTab
from lollop_tui.widgets.rows import RowList, Span

MIN_VALUE_WIDTH = 8
ID, FITNESS, JITTERED = range(3)  # the first columns


class PopulationTab(RunTab):
    help_text = (
        "Each row is a creature that is alive in this generation, and the columns are what was "
        "measured of it. 'jittered' is its fitness in a trial with small random changes, such as "
        "another start. Selection sees that figure, which keeps a creature from relying on one "
        "exact start."
    )
    BINDINGS = [
        bind("left,h", "sort_by(-1)", "Sort by the column to the left", "sort", "←→"),
        bind("right,l", "sort_by(1)", "Sort by the column to the right"),
        bind("o", "sort_by(0)", "Reverse the order", "order"),
    ]

    def __init__(self, run: RunModel) -> None:
        super().__init__(run)
        self._traits = sorted(run.saved.info.traits, key=lambda name: name != LABEL.name)
        self.names = ["id", "fitness", "jittered", *self._traits, "parent"]
        self.sort_column, self.descending = FITNESS, True
        self.ids: Ints = np.zeros(0, np.int64)
        self._values: Floats = np.zeros((0, len(self.names)))
        self._status: Ints = np.zeros(0, np.int64)
        self._colors: Ints = np.zeros(0, np.int64)
        self._columns: list[int] = []
        self._built_for: object = None

    def compose(self) -> ComposeResult:
        rows = RowList(classes="panel")
        rows.on_new_width = self._show_rows
        yield rows
        yield from self.sidebar(classes="wide-only")

    def _show_rows(self, cursor: int | None = None) -> None:
        rows = self.query_one(RowList)
        self._choose_columns(rows.width)
        rows.show(len(self.ids), self._row, self._heading(), cursor)

    def prepare(self) -> None:
        run = self.run
        if self._built_for != (wanted := (run.generation, self.sort_column, self.descending)):
            self._sort()
            title = f"Generation {run.generation}: {len(self.ids)} alive"
            self.query_one(RowList).border_title = title
            self._show_rows(int((self.ids == run.selected).argmax()))  # 0 if that one is not alive
            self._built_for = wanted

    def update(self) -> None:
        rows, run = self.query_one(RowList), self.run
        self.prepare()
        if run.selected not in self.ids:
            run.choose(int(self.ids[rows.cursor]))
        rows.move_to(int(np.flatnonzero(self.ids == run.selected)[0]))
        super().update()

    def _sort(self) -> None:
        living = self.run.saved.living(self.run.generation)
        ids, fitness, clean = living.ids, living.fitness, living.clean
        traits = [clean.traits[name] for name in self._traits]
        parents = self.run.ancestry.parents[ids, 0]
        values = np.column_stack([ids, fitness, living.jittered_fitness, *traits, parents])
        keys = values[:, self.sort_column]
        if self.sort_column in (FITNESS, JITTERED):
            outcomes = clean if self.sort_column == FITNESS else living.jittered
            keys = np.where(outcomes.ok, keys, -np.inf)  # or a failure would tie with the worst
        order = np.argsort(-keys if self.descending else keys, kind="stable")
        self.ids, self._values, self._status = ids[order], values[order], clean.status[order]
        self._colors = ramp(fitness[order], fitness.min(), fitness.max())

    def _width(self, column: int) -> int:
        return max(len(self.names[column]) + 2, MIN_VALUE_WIDTH + 1)

    def _choose_columns(self, width: int) -> None:
        """Always show id and fitness. Scroll the other columns to keep the sorted one in view."""
        rest = list(range(JITTERED, len(self.names)))
        while rest[0] < self.sort_column and width < sum(
            self._width(column) for column in [ID, FITNESS, *rest] if column <= self.sort_column
        ):
            rest.pop(0)
        ends = np.cumsum([self._width(column) for column in [ID, FITNESS, *rest]])
        self._columns = [ID, FITNESS, *rest][: max(int((ends <= width).sum()), 2)]

    def _heading(self) -> list[Span]:
        spans, arrow = [Span(" ")], "▼" if self.descending else "▲"
        for column in self._columns:
            is_key = column == self.sort_column
            name = arrow + self.names[column] if is_key else self.names[column]
            spans.append(Span(name.rjust(self._width(column)), ACCENT if is_key else MUTED, is_key))
        return spans

    def _row(self, index: int) -> list[Span]:
        spans = []
        for column in self._columns:
            value, color = self._values[index, column], MUTED if column == ID else PLAIN
            text = f"{value:.0f}" if value.is_integer() and abs(value) < 1e8 else f"{value:.3f}"
            text = text if len(text) <= MIN_VALUE_WIDTH else f"{value:.1e}"
            text = gait_name(value) if self.names[column] == LABEL.name else text
            if column == FITNESS:
                color = int(self._colors[index])
                if self._status[index] != Status.OK:
                    text, color = Status(self._status[index]).label.rpartition("of-")[2][:9], RED
            spans.append(Span(text.rjust(self._width(column)), color))
        return spans

    def action_sort_by(self, shift: int) -> None:
        self.sort_column = (self.sort_column + shift) % len(self.names)
        self.descending = bool(shift) or not self.descending
        self._built_for = None
        self._sort()
        self.choose(int(self.ids[0]))

    def on_row_list_heading_clicked(self, click: RowList.HeadingClicked) -> None:
        ends = np.cumsum([self._width(column) for column in self._columns])
        column = self._columns[min(int(ends.searchsorted(click.x)), len(ends) - 1)]
        self.action_sort_by(column - self.sort_column)

    def on_row_list_moved(self, moved: RowList.Moved) -> None:
        self.choose(int(self.ids[moved.rows.cursor]))

    def on_row_list_picked(self, picked: RowList.Picked) -> None:
        self.run.choose(int(self.ids[picked.rows.cursor]))
        self.action_open()
