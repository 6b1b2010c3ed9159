"""The report's section on whether body plans are fixed early, as the thesis's chapter 6 asks."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lollop.analysis.body_plans import SAME_PLAN, distances_to, new_plans, shape_distance
from lollop.analysis.comparison import stack_runs
from lollop.numerics.arrays import Floats, Ints
from lollop.reading.body_plans import LineageShapes
from lollop.reports.measured_run import BODY_PLAN_AGE, MeasuredRun
from lollop.reports.panels import Curve, CurvePlot
from lollop.reports.parts import DataPoint, Figure, ReportPart, ReportTable
from lollop.reports.plots import MAX_CURVES
from lollop.reports.study import Group, Study

MAX_MAPS, MAX_UNRELATED = 12, 20  # runs that get a map; champions that are compared in pairs
STRIDE = 5  # change is measured between ancestors this many samples apart


@dataclass(frozen=True)
class ShapeMap:
    """The distance between every two ancestors of one champion."""

    title: str
    generations: Ints
    distances: Floats

    def draw(self, axes: Any) -> dict[str, Any]:
        places, top = self.generations, 2.5 * SAME_PLAN
        mesh = axes.pcolormesh(places, places, self.distances, cmap="magma", vmin=0, vmax=top)
        mesh.set_rasterized(True)
        axes.figure.colorbar(mesh, label="shape distance", ticks=[0, SAME_PLAN, top], shrink=0.6)
        axes.set(xlabel="generation", ylabel="generation", box_aspect=1)
        axes.grid(False)
        return {}

    def data(self) -> Iterator[DataPoint]:
        for (row, column), distance in np.ndenumerate(self.distances):
            series = f"generation {self.generations[row]}"
            yield self.title, series, int(self.generations[column]), float(distance)


def body_plans(study: Study) -> Iterator[ReportPart]:
    yield (
        "This section follows the ancestors of each run's last champion. The shape distance of two "
        "bodies is how far a point of one lies from the nearest point of the other, on average, "
        "once both have the same centre, size and heading. The unit is a body's radius. Bodies "
        f"within {SAME_PLAN:g} of each other have the same plan."
    )
    groups = study.groups[:MAX_CURVES]
    to_champion = {group.name: _curve(group, _to_champion) for group in groups}
    change = {group.name: _curve(group, _change) for group in groups}
    plots = [
        CurvePlot("shape distance to the last champion", to_champion),
        CurvePlot("shape distance to a recent ancestor", change),
    ]
    caption = (
        "Medians of the runs, with bands between the quartiles. The recent ancestor lived "
        f"{STRIDE}% of the run earlier, or {STRIDE} generations in a short run."
    )
    yield Figure("body-plans", caption, plots)
    runs = [run for group in groups for run in group.runs[: max(MAX_MAPS // len(groups), 1)]]
    caption = (
        "Every two ancestors of a champion. A dark square is a plan that lasted, and a thin dark "
        "diagonal is a shape that kept changing."
    )
    yield Figure("body-plan-maps", caption, [_map(run) for run in runs])
    caption = "The plans in each champion's line, and its median distance to other runs' champions."
    rows = [row for group in study.groups for row in _rows(group)]
    yield ReportTable.of_records("body-plan-ages", caption, rows)


def _to_champion(lineage: LineageShapes) -> Floats:
    return distances_to(lineage.shapes[-1], lineage.shapes)


def _change(lineage: LineageShapes) -> Floats:
    steps = list(map(shape_distance, lineage.shapes, lineage.shapes[STRIDE:]))
    return np.array([np.nan] * (len(lineage.shapes) - len(steps)) + steps)


def _curve(group: Group, measure: Callable[[LineageShapes], Floats]) -> Curve:
    """A run that ended early is sampled at other generations, so its values are interpolated."""
    x = max(group.runs, key=lambda run: run.last).lineage_shapes.generations
    lineages = (run.lineage_shapes for run in group.runs)
    return Curve(x, stack_runs([np.interp(x, own.generations, measure(own)) for own in lineages]))


def _map(run: MeasuredRun) -> ShapeMap:
    generations, shapes, _ = (column[::-2][::-1] for column in run.lineage_shapes)
    distances = np.zeros((len(shapes), len(shapes)))
    for row, column in itertools.combinations(range(len(shapes)), 2):
        distances[row, column] = shape_distance(shapes[row], shapes[column])
    return ShapeMap(run.path.stem, np.asarray(generations), distances + distances.T)


def _rows(group: Group) -> Iterator[dict[str, Any]]:
    for run in group.runs:
        generations, shapes, fitness = run.lineage_shapes
        others = [other.lineage_shapes.shapes[-1] for other in group.runs if other is not run]
        unrelated = distances_to(shapes[-1], others[:MAX_UNRELATED])
        fixed = run.last - int(run.final(BODY_PLAN_AGE))
        early = generations[new_plans(shapes)] < run.last / 10
        yield {
            "run": run.path.stem,
            "new plans in the first tenth": int(early.sum()),
            "new plans later": int((~early).sum()),
            "last plan fixed in generation": fixed,
            "fitness then": fitness[generations.searchsorted(fixed)],
            "fitness at the end": fitness[-1],
            "distance to other champions": np.median(unrelated) if others else np.nan,
        }
