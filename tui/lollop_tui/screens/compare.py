"""The overlay screen, which compares two runs on the same charts."""

from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Grid

from lollop.reading.listed import ListedRun
from lollop_tui.base_app import POLL_SECONDS, BaseApp, UpdatePace, app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.charts import Series
from lollop_tui.drawing.palette import ACCENT, GOLD
from lollop_tui.screens.base import FullScreen
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.measure_charts import ComparisonChart
from lollop_tui.widgets.rows import Banner, breadcrumbs

MEASURES = ("best_fitness", "mean_fitness", "dissimilarity", "beneficial")
POND_MEASURES = ("living", "food", "species", "mean_depth")
COMPARE_KEY = bind("c", "compare", "Mark this run, or overlay it on the marked one", "compare")


class CompareRunsScreen(FullScreen):
    BINDINGS = [
        bind("tab", "app.focus_next", "Next panel", "panel"),
        bind("escape", "dismiss", "Go back", "back"),
    ]

    def __init__(self, first: Path, second: Path) -> None:
        super().__init__()
        self._runs, self._names = [ListedRun(first), ListedRun(second)], [first.stem, second.stem]
        self._pace = UpdatePace(app_of(self))
        if first.stem == second.stem:
            self._names = [f"{path.parent.name}/{path.stem}" for path in (first, second)]

    def compose(self) -> ComposeResult:
        yield Banner()
        with Grid():
            for measure in MEASURES if self._runs[0].status.living is None else POND_MEASURES:
                yield ComparisonChart(measure, self._series, self._runs[0].measure_names)
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(Banner).show(breadcrumbs(" and ".join(self._names)))
        self._pace.note_update()
        self.set_interval(POLL_SECONDS, self._poll)

    def _series(self, measure: str) -> list[Series]:
        sides = zip(self._names, self._runs, (GOLD, ACCENT), strict=True)
        return [Series(name, run.curve(measure), color) for name, run, color in sides]

    def _poll(self) -> None:
        if not (self.is_active and self._pace.is_due):
            return
        self._pace.note_update()
        if [run for run in self._runs if run.refresh()]:  # a list, so that both are refreshed
            for chart in self.query(ComparisonChart):
                chart.repaint()


def mark_or_compare(app: BaseApp, path: Path) -> None:
    """The first call marks a run, on any screen, and the second overlays another on it."""
    marked_run, app.marked_run = app.marked_run, None
    if marked_run is None:
        app.marked_run = path
        app.show_message(f"Marked {path.stem}. Press c on another run to overlay the two.")
    elif marked_run == path:
        app.show_message("The mark is gone.")
    else:
        app.clear_notifications()  # the advice to mark a second run
        app.push_screen(CompareRunsScreen(marked_run, path))
