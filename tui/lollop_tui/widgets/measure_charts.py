"""Charts of one per-generation measure, which the user can swap for another."""

from collections.abc import Callable

from lollop_tui.bindings import bind
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.charts import Series, line_chart
from lollop_tui.drawing.palette import MUTED
from lollop_tui.explaining.measures import measure_meaning, measure_phrase, measure_title
from lollop_tui.widgets.dialogs import SearchDialog
from lollop_tui.widgets.picture import Picture


class MeasureChooser(Picture, can_focus=True):
    """Base of the charts whose `m` key picks a measure."""

    BINDINGS = [bind("m", "measure", "Chart another measure", "measure")]
    measure_names: Callable[[], list[str]]

    def set_measure(self, measure: str) -> None:
        self.measure = measure
        self.border_title = measure_title(measure)

    def action_measure(self) -> None:
        def chart(index: int) -> None:
            self.set_measure(names[index])
            self.repaint()

        names = self.measure_names()
        SearchDialog("Chart a measure", names, measure_phrase).ask(chart)


class ComparisonChart(MeasureChooser):
    """One measure of several runs, or of an experiment's conditions."""

    def __init__(
        self, measure: str, series: Callable[[str], list[Series]], names: Callable[[], list[str]]
    ) -> None:
        super().__init__(classes="panel")
        self._series, self.measure_names = series, names
        self.set_measure(measure)

    @property
    def help_text(self) -> str:
        lines = "Each colour is one run, or the median run of one condition of an experiment."
        return f"{measure_meaning(self.measure)} {lines} Time runs from left to right."

    def paint(self, canvas: Canvas) -> None:
        if series := self._series(self.measure):
            line_chart(canvas, series)
        else:
            canvas.paragraph("Waiting for the first generation.", MUTED)
