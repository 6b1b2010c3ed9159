"""The descent tab: a list of the selected individual's ancestors, from its founder on."""

import functools

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from lollop.analysis.relatives import relative_fitness
from lollop.numerics.arrays import Floats, Ints
from lollop.selection.interface import NOBODY
from lollop.text import printable
from lollop_tui.base_app import app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.palette import MUTED, VIOLET, ramp
from lollop_tui.formatting import ordinal
from lollop_tui.models.run import RunModel
from lollop_tui.tabs.base import RunTab
from lollop_tui.widgets.individual_panel import fitness_change, mutations_text
from lollop_tui.widgets.rows import RowList, Span, fitted

BAR_WIDTH = 6
HEADING = f" {'generation':>10} {'id':>8} {'fitness':>8} {'':{BAR_WIDTH}} {'change':>9}  mutations"


class DescentTab(RunTab):
    help_text = (
        "Each row is the parent of the row below it, from the first ancestor down to the selected "
        "creature. A row shows the mutations that made it differ from its parent, and how its "
        "fitness changed. Press m for the one that mattered most: the largest gain over the best "
        "of all its own ancestors."
    )
    BINDINGS = [
        bind(
            "m", "largest_gain", "Go to the largest gain, then to the next largest", "largest gain"
        ),
        bind("comma", "change(-1)", "Previous change of fitness"),
        bind("full_stop", "change(1)", "Next change of fitness"),
    ]

    def __init__(self, run: RunModel) -> None:
        super().__init__(run)
        self.line: Ints = np.zeros(0, np.int64)
        self._scaled_fitness: Floats = np.zeros(0)
        self._gains: Floats = np.zeros(0)  # of each row, over the best before it
        self._last_gain = NOBODY
        self._mutations = functools.lru_cache(4096)(functools.partial(mutations_text, run))

    def compose(self) -> ComposeResult:
        with Vertical(id="text"):
            yield RowList(classes="panel")
            yield Static(markup=False, id="details")
        yield from self.sidebar(with_traits=True, classes="wide-only")

    def prepare(self) -> None:
        line = self.run.ancestry.line_of_descent(self.run.selected)
        for individual in line[-self.app.size.height :].tolist():
            self._mutations(individual)

    def update(self) -> None:
        super().update()
        rows, selected = self.query_one(RowList), self.run.selected
        if selected in self.line and self.run.chosen is not None:
            rows.move_to(int(self.line.searchsorted(selected)))
        else:
            self.line = self.run.ancestry.line_of_descent(selected)
            fitness = self.run.ancestry.fitness_of_line(self.line)
            self._scaled_fitness = relative_fitness(fitness)
            self._gains = np.diff(np.maximum.accumulate(fitness), prepend=fitness[0])
            rows.border_title = f"Ancestors of #{selected}, oldest first"
            rows.show(len(self.line), self._row, [Span(HEADING, MUTED)], cursor=len(self.line) - 1)
        details = self.query_one("#details", Static)
        if (text := printable(self._details(rows.cursor))) != details.content:
            details.update(text, layout=False)

    def _largest_gains(self) -> list[int]:
        """The rows that beat all before them, the largest gain first. A contest has none."""
        order = np.argsort(-self._gains, kind="stable")
        return [] if self.run.saved.species else order[self._gains[order] > 0].tolist()

    def _details(self, index: int) -> str:
        """All of a row's mutations, for which its column may be too narrow."""
        individual = int(self.line[index])
        parent, mate = self.run.ancestry.parents[individual]
        if parent == NOBODY:
            return f"#{individual} has no parent."
        mutations = self._mutations(individual)
        sentences = [f"Mutations: {mutations}." if mutations else "It has no mutation."]
        if mate != NOBODY:
            second = f"Its second parent is #{mate}."
            sentences.append(f"Both its parents are #{mate}." if mate == parent else second)
        if index in (largest := self._largest_gains()):
            place = largest.index(index) + 1
            which = "The largest" if place == 1 else f"The {ordinal(place)} largest"
            best = self.line[self._scaled_fitness[:index].argmax()]
            gain = f"{self._gains[index]:+.3g} over #{best}"
            sentences.insert(0, f"{which} gain over the best ancestor so far: {gain}.")
        return " ".join(sentences)

    def _row(self, index: int) -> list[Span]:
        individual, ancestry = int(self.line[index]), self.run.ancestry
        fitness, parent = ancestry.fitness[individual], ancestry.parents[individual, 0]
        bar = "━" * round(BAR_WIDTH * self._scaled_fitness[index])
        room = max(self.query_one(RowList).width - HEADING.index("mutations") + 1, 1)
        return [
            Span(f"{ancestry.generation[individual]:10} {individual:8} ", MUTED),
            Span(f"{fitness:8.4g} " if ancestry.ok[individual, 0] else "  failed "),
            Span(bar.ljust(BAR_WIDTH + 1), int(ramp(self._scaled_fitness[index], 0, 1))),
            fitness_change(self.run, individual, 9),
            Span("  ◆ no parent" * bool(parent == NOBODY), VIOLET),
            Span(f"  {fitted(self._mutations(individual), room)}"),
        ]

    def on_row_list_moved(self, moved: RowList.Moved) -> None:
        self.choose(int(self.line[moved.rows.cursor]))

    def on_row_list_picked(self) -> None:
        self.action_open()

    def action_largest_gain(self) -> None:
        rows, largest = self.query_one(RowList), self._largest_gains()
        if not largest:
            in_contest = "Scores against different opponents cannot be compared."
            nothing = "None of these is fitter than the first."
            app_of(self).show_message(in_contest if self.run.saved.species else nothing)
            return
        # Only this key's last stop leads on to the next, so that it first goes to the largest.
        goes_on = self.run.selected == self._last_gain and rows.cursor in largest
        rows.move_to(largest[(largest.index(rows.cursor) + 1) % len(largest) if goes_on else 0])
        self._last_gain = int(self.line[rows.cursor])

    def action_change(self, direction: int) -> None:
        rows = self.query_one(RowList)
        stops = self.line.searchsorted(self.run.ancestry.changes_of_fitness(self.line))
        if len(ahead := stops[(stops - rows.cursor) * direction > 0]):
            rows.move_to(int(ahead[0 if direction > 0 else -1]))
