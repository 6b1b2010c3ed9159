"""The charts and the table on the overview tab."""

import textwrap

import numpy as np
from textual import events

from lollop.analysis.mutation_effects import EFFECTS
from lollop.numerics.arrays import Floats
from lollop_tui.drawing import charts
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.charts import Series, TimeAxis
from lollop_tui.drawing.palette import ACCENT, GOLD, GREEN, MUTED, RED, VIOLET
from lollop_tui.explaining.measures import DIVERSITY, measure_meaning
from lollop_tui.explaining.rewards import reward_sentence
from lollop_tui.models.run import RunModel
from lollop_tui.tabs.base import SelectionChanged
from lollop_tui.widgets.measure_charts import MeasureChooser
from lollop_tui.widgets.picture import Picture
from lollop_tui.widgets.rows import fitted

FITNESS = "fitness"  # not a recorded measure, but a chart of several
MAX_FORMULA = 200  # characters, in the help
SHORT_EFFECTS = ("better", "same", "worse")
EFFECT_COLORS = (GREEN, MUTED, RED)


class OverviewPanel(Picture, can_focus=True):
    def __init__(self, run: RunModel, title: str = "") -> None:
        super().__init__(classes="panel")
        self.run, self.border_title = run, title


class TimeChart(OverviewPanel):
    """A chart over generations. A click moves the cursor there."""

    def on_click(self, event: events.Click) -> None:
        if place := event.get_content_offset(self):
            axis = TimeAxis(self.size.width, 0, self.run.chart_span - 1)
            self.run.go_to(axis.generation_at(place.x))
            self.post_message(SelectionChanged())


class RunMeasureChart(TimeChart, MeasureChooser):
    """Any recorded measure, beside the value expected without selection if that is recorded."""

    def __init__(self, run: RunModel, measure: str) -> None:
        super().__init__(run)
        self.measure_names = lambda: [FITNESS, *run.saved.measure_names()]
        self.set_measure(measure)

    @property
    def help_text(self) -> str:
        run, meaning = self.run, measure_meaning(self.measure)
        if self.measure == DIVERSITY:
            return (
                f"{meaning} It falls as the best family takes over, and new mutations raise it. "
                "Near zero all are alike, and evolution has little to choose from."
            )
        if self.measure != FITNESS:
            has_null = f"null_{self.measure}" in self.measure_names()
            null = " The grey line is what to expect if parents were chosen by chance." * has_null
            return f"{meaning} Generations run from left to right.{null}"
        values = run.saved.setting_values(run.generation)
        formula = textwrap.shorten(values["fitness"], MAX_FORMULA, placeholder=" …")
        rewards = reward_sentence(values, list(run.saved.info.traits), named=True)
        rewards = rewards.replace("; ", ", and ")
        return (
            "Fitness is a creature's score, and the fitter ones have more children. The chart "
            "shows the best and the mean of each generation. "
            f"This run {rewards[0].lower()}{rewards[1:]}\n\nfitness = {formula}"
        )

    def series(self) -> list[Series]:
        run, column = self.run, self.run.saved.measure
        if self.measure == DIVERSITY:
            return [Series("genomes differ by", 100 * column(DIVERSITY), GREEN, unit="%")]
        if self.measure != FITNESS:
            series = [Series("this run", column(self.measure), GREEN)]
            if (null_model := f"null_{self.measure}") in self.measure_names():
                series.append(Series("by chance", column(null_model), MUTED))
            return series
        ancestors = run.ancestry.fitness_along(run.champion, run.generation + 1)
        return [
            Series("best", column("best_fitness"), GOLD),
            Series("mean", column("mean_fitness"), ACCENT),
            Series("champion's ancestors", ancestors, VIOLET),
        ]

    def paint(self, canvas: Canvas) -> None:
        series = self.series()[: 2 if canvas.columns < 50 else None]  # so that the legend fits
        charts.line_chart(canvas, series, self.run.chart_span, self.run.cursor)


class EffectsChart(TimeChart):
    """The shares of offspring that are better than, equal to and worse than their parents."""

    help_text = (
        "A child is a copy of its parent with a few random changes, called mutations. For each "
        "generation the chart shows the share of children that are fitter than their parent "
        "(green), as fit (blank) and less fit (red). Most are worse, and a thin green band is "
        "enough for progress."
    )

    def paint(self, canvas: Canvas) -> None:
        shares = [np.nan_to_num(self.run.saved.measure(effect)) for effect in EFFECTS]
        if self.run.is_recording and not np.any(shares):
            canvas.text(1, 0, "No parents were recorded.", MUTED)
            return
        series = list(map(Series, SHORT_EFFECTS, shares, EFFECT_COLORS))
        charts.share_chart(canvas, series, self.run.chart_span, self.run.cursor)


class MutationKindsTable(OverviewPanel):
    """What each kind of mutation has led to, up to the generation on show."""

    help_text = (
        "Each row is a kind of random change to a genome, with the commonest first. The columns "
        "say how often a child with such a change was fitter than its parent, as fit, or less fit. "
        "They count every child up to the generation on show."
    )

    def paint(self, canvas: Canvas) -> None:
        run, kinds = self.run, self.run.saved.info.mutation_kinds
        if run.is_recording:
            canvas.paragraph("An outside optimiser lists no mutations.", MUTED)
            return
        totals = {kind: counts for kind in kinds if (counts := self._totals(kind)).any()}
        if not totals:
            canvas.paragraph("There have been none yet.", MUTED)
            return
        rows = [[*SHORT_EFFECTS, "count"]]
        for row, kind in enumerate(sorted(totals, key=lambda kind: -totals[kind].sum()), 1):
            count = totals[kind].sum()
            rows.append([*map("{:.0%}".format, totals[kind] / count), charts.short_number(count)])
            canvas.text(1, row, fitted(kind, canvas.columns - 17))
        left = min(max(map(len, totals)) + 2, canvas.columns - 16)
        for row, cells in enumerate(rows):
            end = left - 3
            for cell, width, color in zip(
                cells, (7, 6, 6, 8), (*EFFECT_COLORS, MUTED), strict=True
            ):
                if (end := end + width) <= canvas.columns:
                    canvas.text(end - len(cell), row, cell, color)

    def _totals(self, kind: str) -> Floats:
        counts = np.array([self.run.saved.measure(f"{kind}_{effect}") for effect in EFFECTS])
        totals: Floats = np.nansum(counts[:, : self.run.generation + 1], axis=1)
        return totals


class FitnessHistogram(OverviewPanel):
    help_text = (
        "The creatures of the generation on show, grouped by fitness from low on the left to high "
        "on the right. The taller a bar, the more creatures have that fitness. A pile on the left "
        "is usually children that a mutation has broken."
    )

    def paint(self, canvas: Canvas) -> None:
        charts.histogram(canvas, self.run.saved.living(self.run.generation).fitness)
