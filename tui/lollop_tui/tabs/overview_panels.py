"""The overview's panels."""

from typing import ClassVar

import numpy as np
from textual import events
from textual.binding import Binding, BindingType

from lollop.analysis.mutation_effects import EFFECTS
from lollop.numerics.ranks import failures_last
from lollop.text import printable
from lollop_tui.drawing import charts
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.charts import Series, TimeAxis
from lollop_tui.drawing.palette import ACCENT, FAINT, GOLD, GREEN, MUTED, RED, VIOLET
from lollop_tui.models.run import RunModel
from lollop_tui.tabs.base import SelectionChanged
from lollop_tui.widgets.dialogs import SearchDialog
from lollop_tui.widgets.picture import Picture

SHORT_EFFECTS = ("good", "same", "bad")
EFFECT_COLORS = (GREEN, MUTED, RED)


class OverviewPanel(Picture, can_focus=True):
    def __init__(self, watch: RunModel, title: str = "") -> None:
        super().__init__(classes="panel")
        self.run, self.border_title = watch, title


class TimeChart(OverviewPanel):
    def on_click(self, event: events.Click) -> None:
        if place := event.get_content_offset(self):
            axis = TimeAxis(self.size.width, 0, self.run.span - 1)
            self.run.go_to(axis.generation_at(place.x))
            self.post_message(SelectionChanged())


class MeasureChart(TimeChart):
    """Any recorded measure, with its null model if it has one."""

    FITNESS = "fitness"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m", "measure", "measure", tooltip="Chart another measure")
    ]

    def __init__(self, watch: RunModel, measure: str) -> None:
        super().__init__(watch)
        self._chart(measure)

    def _chart(self, measure: str) -> None:
        self.measure = measure
        self.border_title = printable(measure).replace("_", " ").replace("[", "(").capitalize()

    def action_measure(self) -> None:
        names = [self.FITNESS, *self.run.measure_names]

        def picked(index: int | None) -> None:
            if index is not None:
                self._chart(names[index])
                self.repaint()

        self.app.push_screen(SearchDialog("Chart a measure", names), picked)

    def series(self) -> list[Series]:
        run, null = self.run, f"null_{self.measure}"
        if self.measure == self.FITNESS:
            lineage = run.ancestry.fitness_along(run.champion, run.generation + 1)
            best, jittered = run.measure("best_fitness"), run.measure("best_jittered_fitness")
            return [
                Series("best", best, GOLD),
                Series("mean", run.measure("mean_fitness"), ACCENT),
                *[Series("jittered", jittered, GREEN)] * (not np.array_equal(best, jittered)),
                Series("lineage", lineage, VIOLET),
            ]
        own = [Series("this run", run.measure(self.measure), GREEN)]
        return own + [Series("no selection", run.measure(null), MUTED)] * (
            null in run.measure_names
        )

    def paint(self, canvas: Canvas) -> None:
        series = self.series()[: 3 if canvas.columns < 54 else None]  # or the legend would not fit
        charts.line_chart(canvas, series, self.run.span, self.run.cursor)

    def repaint(self) -> None:
        record = self.run.history.best_ever(self.run.generations - 1)
        subtitle = ""
        if record and self.measure == self.FITNESS:
            subtitle = f"record {record.fitness:.4g} in gen {record.generation}"
        if subtitle != (self.border_subtitle or ""):
            self.border_subtitle = subtitle
        super().repaint()


class EffectsChart(TimeChart):
    def paint(self, canvas: Canvas) -> None:
        shares = [np.nan_to_num(self.run.measure(effect)) for effect in EFFECTS]
        series = list(
            map(Series, EFFECTS if canvas.columns > 47 else SHORT_EFFECTS, shares, EFFECT_COLORS)
        )
        charts.share_chart(canvas, series, self.run.span, self.run.cursor)


class MutationKindsTable(OverviewPanel):
    """What each kind of mutation has led to, up to the generation on show."""

    def paint(self, canvas: Canvas) -> None:
        run, kinds = self.run, self.run.reader.header.mutation_kinds
        spacing = max(1, min((canvas.rows - 1) // max(len(kinds), 1), 3))
        top = int(canvas.rows > len(kinds))
        if top:
            canvas.text(13, 0, "count", MUTED)
            for index, label in enumerate(SHORT_EFFECTS):
                canvas.text(19 + 6 * index, 0, label.rjust(5), EFFECT_COLORS[index])
        for index, kind in enumerate(kinds):
            row = top + index * spacing + (spacing == 3)
            counts = [run.measure(f"{kind}_{effect}")[: run.generation + 1] for effect in EFFECTS]
            totals = np.nansum(counts, axis=1)
            shares = totals / max(totals.sum(), 1)
            canvas.text(1, row, printable(kind)[:11])
            canvas.text(13, row, charts.brief(totals.sum()).rjust(5), MUTED)
            for effect, share in enumerate(shares):
                canvas.text(19 + 6 * effect, row, f"{share:5.1%}"[:5], EFFECT_COLORS[effect])
            left, bar_row = (1, row + 1) if spacing > 1 else (38, row)
            room = max(canvas.columns - left - 1, 0) * bool(totals.sum())
            effects = np.minimum(
                shares.cumsum().searchsorted((np.arange(room) + 0.5) / max(room, 1)), 2
            )
            bar = "".join("━─━"[effect] for effect in effects)
            canvas.text(left, bar_row, bar, np.array([GREEN, FAINT, RED])[effects])


class FitnessHistogram(OverviewPanel):
    def paint(self, canvas: Canvas) -> None:
        generation = self.run.history.generation(self.run.generation)
        fitness = generation.members.fitness[generation.members.alive]
        charts.histogram(canvas, failures_last(fitness, self.run.ancestry.ok[generation.living, 0]))
