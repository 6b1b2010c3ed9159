"""An experiment as the dashboard sees it, kept up to date at the cost of a stat a run."""

import contextlib
from pathlib import Path

import numpy as np

from lollop.analysis.comparison import mean_and_margin, stacked
from lollop.errors import LollopError
from lollop.experiments.folder import RunStatus, overall_state, read_plan, status_of
from lollop.experiments.plan import Plan
from lollop.numerics.arrays import Floats
from lollop.store.saves import MANIFEST, Listing
from lollop.text import abridged
from lollop_tui.drawing.charts import Series
from lollop_tui.drawing.palette import DISTINCT
from lollop_tui.models.listed_run import ListedRun, file_signature

BEST = "best_fitness"


class ExperimentModel:
    reader = None  # unlike a run's entry

    def __init__(self, folder: Path) -> None:
        self.path = folder
        self.plan: Plan | None = None
        self.statuses: list[RunStatus] = []
        self.labels: dict[str, str] = {}  # by the conditions' names
        self.listing = Listing(folder.name, str(folder), "unreadable")
        self._manifest: object = None
        self._entries: dict[str, ListedRun] = {}
        self.refresh()

    def let_go(self) -> None:
        for entry in self._entries.values():
            entry.let_go()

    def refresh(self) -> bool:
        """Gives whether anything changed."""
        if renewed := self._manifest != (signature := file_signature(self.path / MANIFEST)):
            self._manifest, self.plan, self.statuses = signature, None, []
            try:
                self.plan = read_plan(self.path)
                self.labels = abridged(each.name for each in self.plan.conditions)
            except LollopError as error:
                self.listing = Listing(
                    self.path.name, str(self.path), "damaged", problem=str(error)
                )
        if self.plan is None:
            return renewed
        changed, present = renewed, {path.name for path in self.path.glob("*.msgpack")}
        for row, slot in enumerate(self.plan.slots()):
            name = slot.file_name
            stirred = (name in present) != (name in self._entries)
            if name not in present:
                self._entries.pop(name, None)
            else:
                entry = self._entries[name] = self._entries.get(name) or ListedRun(self.path / name)
                stirred |= entry.refresh()
                entry.let_go()
            if renewed or stirred:
                self.statuses[row : row + 1], changed = [status_of(slot, self.path)], True
        done = sum(e.finished for e in self.statuses)
        self.listing = Listing(
            name=f"{self.path.name}/",
            path=str(self.path),
            state=overall_state(self.statuses),
            world=str(self.plan.conditions[0].settings.get("world")),
            generations=done,
            planned_generations=len(self.statuses),
        )
        return changed

    def entry_of(self, standing: RunStatus) -> ListedRun | None:
        return self._entries.get(standing.slot.file_name)

    def samples(self, most: int) -> list[float]:
        return []

    def measure_names(self) -> list[str]:
        return next(
            (names for entry in self._entries.values() if (names := entry.measure_names())), [BEST]
        )

    def series(self, measure: str) -> list[Series]:
        """For each condition, the mean and its 95% band: of its finished runs, or else of all."""
        runs: dict[str, list[RunStatus]] = {}
        for standing in self.statuses:
            if standing.listing.generations and standing.listing.state != "changed":
                runs.setdefault(standing.slot.condition.name, []).append(standing)
        series = []
        for (name, own), color in zip(runs.items(), DISTINCT, strict=False):
            curves: list[Floats] = []
            for entry in filter(None, map(self.entry_of, [e for e in own if e.finished] or own)):
                with contextlib.suppress(LollopError):
                    curves.append(entry.curve(measure))
                entry.let_go()
            mean, margin = mean_and_margin(stacked(curves or [np.full(1, np.nan)]))
            series.append(Series(self.labels[name], mean, color, margin))
        return series
