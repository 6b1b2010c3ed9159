"""Charts of a pond's history. Each has a cursor at the epoch on show."""

from lollop.analysis.species import SpeciesHistory
from lollop_tui.base_app import app_of
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.charts import Series, line_chart, population_chart
from lollop_tui.drawing.muller import muller_plot
from lollop_tui.drawing.palette import GOLD
from lollop_tui.models.pond import PondModel
from lollop_tui.widgets.measure_charts import MeasureChooser
from lollop_tui.widgets.picture import Picture


class PopulationChart(Picture):
    def __init__(self, run: PondModel) -> None:
        super().__init__(classes="panel")
        self.run, self.border_title = run, "Population and food, by epoch"

    def paint(self, canvas: Canvas) -> None:
        living, food = map(self.run.saved.measure, ("living", "food"))
        population_chart(canvas, living, food, self.run.chart_span, self.run.epoch)


class SpeciesChart(Picture):
    def __init__(self, run: PondModel) -> None:
        super().__init__(classes="panel")
        self.run, self.border_title = run, "Species' shares, by epoch"
        self.border_subtitle = "each colour is a species"
        self._history: SpeciesHistory | None = None

    def paint(self, canvas: Canvas) -> None:
        run, app = self.run, app_of(self)
        if not self._history or len(self._history.counts) < run.generations:
            self._history = run.saved.species()
        textured = app.glyphs == "ascii" or not app.has_many_colors
        muller_plot(canvas, self._history, run.chart_span, run.epoch, textured)


class TraitChart(MeasureChooser):
    """The mean of a heritable trait among the living, or any other measure."""

    def __init__(self, run: PondModel) -> None:
        super().__init__(classes="panel")
        self.run, self.measure_names = run, run.saved.measure_names
        self._traits = {f"mean_{t.name}": t for t in run.saved.world().heritable_traits}
        self.set_measure(next(iter(self._traits)))

    def set_measure(self, measure: str) -> None:
        super().set_measure(measure)
        if trait := self._traits.get(measure):
            self.border_title = f"Inherited trait: {trait.name.replace('_', ' ')}"
        self.border_subtitle = trait.meaning if trait else ""

    def next_trait(self, change: int) -> None:
        names = list(self._traits)
        index = names.index(self.measure) + change if self.measure in names else 0
        self.set_measure(names[index % len(names)])
        self.repaint()

    def paint(self, canvas: Canvas) -> None:
        run, trait = self.run, self._traits.get(self.measure)
        name = "mean" if trait else self.measure
        unit = " units" if self.measure.startswith("energy_") else ""
        unit = f" {trait.unit}".rstrip() if trait else unit
        series = [Series(name, run.saved.measure(self.measure), GOLD, unit=unit)]
        line_chart(canvas, series, run.chart_span, run.epoch)
