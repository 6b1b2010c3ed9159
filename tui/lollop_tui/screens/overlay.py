"""Two runs on the same charts."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid
from textual.screen import Screen

from lollop.text import printable
from lollop_tui.base_app import BaseApp, lab_of
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.charts import Series, line_chart
from lollop_tui.drawing.palette import ACCENT, GOLD, MUTED
from lollop_tui.models.listed_run import ListedRun
from lollop_tui.widgets.dialogs import SearchDialog
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.picture import Picture
from lollop_tui.widgets.rows import Banner, breadcrumbs

MEASURES = ("best_fitness", "mean_fitness", "genotype_richness", "dissimilarity")
COMPARE = Binding(
    "c", "compare", "compare", tooltip="Mark this run, or overlay it on the marked one"
)


class ComparisonChart(Picture, can_focus=True):
    """One measure, of several runs or conditions."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m", "measure", "measure", tooltip="Chart another measure")
    ]

    def __init__(
        self,
        measure: str,
        series: Callable[[str], Sequence[Series]],
        names: Callable[[], list[str]],
    ) -> None:
        super().__init__(classes="panel")
        self._series, self._names = series, names
        self._chart(measure)

    def _chart(self, measure: str) -> None:
        self.measure = measure
        self.border_title = printable(measure).replace("_", " ").replace("[", "(").capitalize()

    def action_measure(self) -> None:
        def picked(index: int | None) -> None:
            if index is not None:
                self._chart(names[index])
                self.repaint()

        names = self._names()
        self.app.push_screen(SearchDialog("Chart a measure", names), picked)

    def paint(self, canvas: Canvas) -> None:
        if series := self._series(self.measure):
            line_chart(canvas, series, max(len(each.values) for each in series), None)
        else:
            canvas.paragraph("Waiting for the first generation.", MUTED)


class OverlayScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "app.focus_next", "panel", tooltip="Next panel"),
        Binding("escape", "dismiss", "back", tooltip="Go back"),
    ]

    def __init__(self, first: Path, second: Path) -> None:
        super().__init__()
        self._entries = ListedRun(first), ListedRun(second)
        paths = first, second
        alike = first.stem == second.stem
        self._names = [f"{path.parent.name}/" * alike + path.stem for path in paths]

    def compose(self) -> ComposeResult:
        yield Banner()
        with Grid():
            yield from (
                ComparisonChart(name, self._series, self._entries[0].measure_names)
                for name in MEASURES
            )
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(Banner).show(breadcrumbs(" and ".join(self._names)))
        self.set_interval(lab_of(self).seconds_between_updates, self._poll)

    def _series(self, measure: str) -> list[Series]:
        sides = zip(self._names, self._entries, (GOLD, ACCENT), strict=True)
        return [Series(name, entry.curve(measure), color) for name, entry, color in sides]

    def _poll(self) -> None:
        if [entry for entry in self._entries if entry.refresh()]:
            for chart in self.query(ComparisonChart):
                chart.repaint()


def compare(lab: BaseApp, path: Path) -> None:
    """The first call marks a run, on any screen, and the second overlays another on it."""
    marked, lab.marked = lab.marked, None
    if marked is None:
        lab.marked = path
        lab.say(f"Marked {path.stem}. Press c on another run to overlay the two.")
    elif marked == path:
        lab.say("The mark is gone.")
    else:
        lab.push_screen(OverlayScreen(marked, path))
