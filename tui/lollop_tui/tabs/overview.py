"""The run at a glance."""

import math
import time
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from lollop_tui.base_app import lab_of
from lollop_tui.tabs.base import RunTab, SelectionChanged
from lollop_tui.tabs.overview_panels import (
    EffectsChart,
    FitnessHistogram,
    MeasureChart,
    MutationKindsTable,
    OverviewPanel,
)
from lollop_tui.widgets.replay import Replay


class OverviewTab(RunTab):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "left", "cursor(-1)", "cursor", key_display="←→", tooltip="Cursor one generation back"
        ),
        Binding("right", "cursor(1)", "Cursor one generation on", show=False),
        Binding("shift+left,pageup", "leap(-1)", "Cursor far back", show=False),
        Binding("shift+right,pagedown", "leap(1)", "Cursor far on", show=False),
        Binding("enter", "open", "Open the population at the cursor", show=False),
        Binding("R", "record", "record", tooltip="Go to the best creature that the run has had"),
        Binding("z", "zoom", "zoom", tooltip="Fill the screen with this panel, or not"),
        Binding("escape", "unzoom", "Show all panels again", show=False),
        Binding("tab", "app.focus_next", "Next panel", show=False),
    ]

    _champion_since = -math.inf
    _champion_fitness = 0.0

    def compose(self) -> ComposeResult:
        yield MeasureChart(self.run, MeasureChart.FITNESS)
        yield MeasureChart(self.run, "genotype_richness")
        yield Replay()
        yield FitnessHistogram(self.run, "Fitness distribution")
        yield EffectsChart(self.run, "Offspring against parents")
        yield MutationKindsTable(self.run, "Mutations: good, same or bad")

    def update(self) -> None:
        for panel in self.query(OverviewPanel):
            panel.repaint()
        run, held = self.run, time.monotonic() - self._champion_since
        fitness, turn = run.ancestry.fitness[run.champion], lab_of(self).seconds_a_champion
        outdone = fitness > 1.5 * self._champion_fitness and held > turn / 6
        if run.cursor is not None or run.state != "running" or outdone or held > turn:
            self._champion_since, self._champion_fitness = time.monotonic(), fitness
            if run.cursor is not None and run.chosen == self._record() != run.champion:
                self.play(run.selected, "Best ever: ")
            else:
                self.play(run.champion, f"Champion of {run.generation}: ")

    def _record(self) -> int:
        return self.run.history.find(f"best-ever@{self.run.generations - 1}")[0]

    def action_cursor(self, generations: int) -> None:
        self.run.go_to(self.run.generation + generations)
        self.post_message(SelectionChanged())

    def action_leap(self, direction: int) -> None:
        self.action_cursor(direction * max(self.run.planned // 20, 2))

    def action_record(self) -> None:
        individual, generation = self.run.history.find(f"best-ever@{self.run.generations - 1}")
        self.run.go_to(generation)
        self.run.choose(individual)
        self.post_message(SelectionChanged())

    def action_open(self) -> None:
        self.post_message(SelectionChanged("population"))

    def action_zoom(self) -> None:
        self.toggle_class("-zoomed")
        for panel in self.children:
            panel.display = panel.has_focus or not self.has_class("-zoomed")

    def action_unzoom(self) -> None:
        self.action_zoom()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "unzoom" or self.has_class("-zoomed")
