"""The living of one generation, as a table to sort."""

from typing import ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from lollop.numerics.arrays import Floats, Ints
from lollop.numerics.ranks import failures_last
from lollop.worlds.gaits.descriptors import LABEL, gait_name
from lollop.worlds.status import Status
from lollop_tui.drawing.palette import ACCENT, MUTED, PLAIN, RED, ramp
from lollop_tui.models.run import RunModel
from lollop_tui.tabs.base import RunTab, SelectionChanged
from lollop_tui.widgets.rows import RowList, Span

LEAST_WIDTH = 8


class PopulationTab(RunTab):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "left,h",
            "sort_by(-1)",
            "sort",
            key_display="←→",
            tooltip="Sort by the column to the left",
        ),
        Binding("right,l", "sort_by(1)", "Sort by the column to the right", show=False),
        Binding("o", "sort_by(0)", "order", tooltip="Reverse the order"),
    ]

    def __init__(self, watch: RunModel) -> None:
        super().__init__(watch)
        traits = list(watch.reader.header.traits)
        self._order = sorted(range(len(traits)), key=lambda column: traits[column] != LABEL.name)
        self.names = ["id", "fitness", "jittered", *(traits[e] for e in self._order), "parent"]
        self.sort_column, self.descending = 1, True
        self.ids: Ints = np.zeros(0, np.int64)
        self._values: Floats = np.zeros((0, len(self.names)))
        self._status: Ints = np.zeros(0, np.int64)
        self._colors: Ints = np.zeros(0, np.int64)
        self._columns: list[int] = []
        self._made_for: object = None

    def compose(self) -> ComposeResult:
        yield RowList(classes="panel")
        yield from self.side(classes="wide-only")

    def on_resize(self) -> None:
        self.call_after_refresh(self.post_message, SelectionChanged())

    def update(self) -> None:
        rows, run = self.query_one(RowList), self.run
        wanted = run.generation, self.sort_column, self.descending, rows.size.width
        if wanted != self._made_for:
            self._made_for = wanted
            self._sort()
            self._choose_columns(rows.size.width - 2)
            rows.border_title = f"Generation {run.generation}: {len(self.ids)} alive"
            place = np.flatnonzero(self.ids == run.selected)
            rows.show(len(self.ids), self._row, self._heading(), int(place[0]) if len(place) else 0)
        if run.selected not in self.ids:
            run.choose(int(self.ids[rows.cursor]))
        rows.move_to(int(np.flatnonzero(self.ids == run.selected)[0]))
        super().update()

    def _sort(self) -> None:
        generation = self.run.history.generation(self.run.generation)
        ids, members = generation.living, generation.members
        results, jittered = self.run.history.results(ids)
        fitness = failures_last(members.fitness[members.alive], results.ok)
        parents = self.run.ancestry.parents[ids, 0]
        values = np.column_stack(
            [
                ids,
                fitness,
                failures_last(members.jittered_fitness[members.alive], jittered.ok),
                results.traits[:, self._order],
                parents,
            ]
        )
        keys = values[:, self.sort_column]
        if self.sort_column in (1, 2):  # a failure ties with the worst creature, and goes below it
            keys = np.where((results, jittered)[self.sort_column - 1].ok, keys, -np.inf)
        order = np.argsort(-keys if self.descending else keys, kind="stable")
        self.ids, self._values, self._status = ids[order], values[order], results.status[order]
        self._colors = ramp(fitness[order], fitness.min(), fitness.max())

    def _width(self, column: int) -> int:
        return max(len(self.names[column]) + 2, LEAST_WIDTH + 1)

    def _choose_columns(self, room: int) -> None:
        """The id and the fitness stay. The rest slide, so that the sorted one is in view."""
        rest = list(range(2, len(self.names)))
        while rest[0] < self.sort_column and room < sum(
            self._width(column) for column in [0, 1, *rest] if column <= self.sort_column
        ):
            rest.pop(0)
        ends = np.cumsum([self._width(column) for column in [0, 1, *rest]])
        self._columns = [0, 1, *rest][: max(int((ends <= room).sum()), 2)]

    def _heading(self) -> list[Span]:
        spans = [Span(" ")]
        for column in self._columns:
            sorts = column == self.sort_column
            name = ("▼" if self.descending else "▲") * sorts + self.names[column]
            spans.append(Span(name.rjust(self._width(column)), ACCENT if sorts else MUTED, sorts))
        return spans

    def _row(self, index: int) -> list[Span]:
        spans = []
        for column in self._columns:
            value, color = self._values[index, column], MUTED if column == 0 else PLAIN
            text = f"{value:.0f}" if value.is_integer() and abs(value) < 1e8 else f"{value:.3f}"
            text = text if len(text) <= LEAST_WIDTH else f"{value:.1e}"
            text = gait_name(value) if self.names[column] == LABEL.name else text
            if column == 1:
                color = int(self._colors[index])
                if self._status[index] != Status.OK:
                    text, color = Status(self._status[index]).label.rpartition("of-")[2][:9], RED
            spans.append(Span(text.rjust(self._width(column)), color))
        return spans

    def action_sort_by(self, shift: int) -> None:
        self.sort_column = (self.sort_column + shift) % len(self.names)
        self.descending = bool(shift) or not self.descending
        self._made_for = None
        self._sort()
        self.choose(int(self.ids[0]))

    def on_row_list_heading_clicked(self, click: RowList.HeadingClicked) -> None:
        ends = np.cumsum([self._width(column) for column in self._columns])
        self.action_sort_by(
            self._columns[min(int(ends.searchsorted(click.x)), len(ends) - 1)] - self.sort_column
        )

    def on_row_list_moved(self, moved: RowList.Moved) -> None:
        self.choose(int(self.ids[moved.rows.cursor]))

    def on_row_list_picked(self, picked: RowList.Picked) -> None:
        self.run.choose(int(self.ids[picked.rows.cursor]))
        self.post_message(SelectionChanged("individual"))
