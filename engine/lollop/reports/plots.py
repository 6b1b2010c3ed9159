"""Chooses the chart that shows one measure of a study against time, conditions or a setting."""

from collections.abc import Mapping, Sequence

import numpy as np

from lollop.analysis.comparison import stack_runs
from lollop.errors import InputError
from lollop.experiments import held_out
from lollop.experiments.question import find_condition
from lollop.numerics.arrays import Floats
from lollop.reports.data_warnings import data_warnings
from lollop.reports.panels import BoxPlot, Curve, CurvePlot, SweepPlot
from lollop.reports.parts import Figure, Subplot
from lollop.reports.study import Group, Study
from lollop.text import abridged, choose, normal_name, quoted

MAX_CURVES = 10  # in one panel, since there are no more colours that can be told apart
MAX_BOXES = 50
_TIMES = ("generation", "generations", "epoch", "epochs")


class Chart:
    """Makes panels of some of a study's conditions. `renamed` has labels by condition."""

    def __init__(
        self, study: Study, groups: Sequence[Group], renamed: Mapping[str, str] | None = None
    ) -> None:
        self._study, self._groups, self._renamed = study, groups, renamed or {}
        # A grid's keys are written once, as a heading, and its values label the conditions.
        short = abridged([group.name for group in groups], max_width=0)
        self._labels = [self._renamed.get(name, label) for name, label in short.items()]
        if len(set(self._labels)) < len(groups):
            raise InputError("Two conditions have the same label. Give each its own.")
        keys_are_left_out = all(short[name] != name for name in short)
        all_renamed = short.keys() <= self._renamed.keys()
        self.heading = ", ".join(groups[0].swept) if keys_are_left_out and not all_renamed else ""
        if self.heading and not groups[0].name.startswith(f"{next(iter(groups[0].swept))}="):
            self.heading = f"condition, {self.heading}"
        # A condition keeps its colour whichever others are shown, if there are enough colours.
        colored = study.conditions if len(study.conditions) <= MAX_CURVES else list(short)
        self._colors = [colored.index(group.name) for group in groups]

    def boxes(self, measure: str) -> BoxPlot:
        values = {group.name: group.final(measure, self._study.budget) for group in self._groups}
        return BoxPlot(self._study.label(measure), values, self.heading, self._colors, self._labels)

    def curves(self, measure: str, by_evaluations: bool = False) -> CurvePlot:
        curve_of = _curve_by_evaluations if by_evaluations else _curve_by_generations
        curves = {group.name: curve_of(group, measure) for group in self._groups}
        x_label = "evaluations" if by_evaluations else self._study.time_unit
        return CurvePlot(self._study.label(measure), curves, x_label, self._colors, self._labels)

    def sweep(self, measure: str, key: str, log: bool) -> SweepPlot:
        """Returns a plot with a line for each combination of everything but `key`.

        A label for any one of a line's conditions names the whole line.
        """
        lines: dict[str, dict[float, Floats]] = {}
        labels: dict[str, str] = {}
        for group in self._groups:
            name = ", ".join(p for p in group.name.split(", ") if not p.startswith(f"{key}="))
            lines.setdefault(name, {})[group.swept[key]] = group.final(measure, self._study.budget)
            if group.name in self._renamed:
                labels[name] = self._renamed[group.name]
        labelled = {labels.get(name, name): line for name, line in lines.items()}
        if len(labelled) < len(lines):
            raise InputError("Two lines have the same label. Give each its own.")
        return SweepPlot(self._study.label(measure), key, labelled, log)


def _curve_by_generations(group: Group, measure: str) -> Curve:
    runs = group.series(measure)
    return Curve(np.arange(runs.shape[1]), runs)


def _curve_by_evaluations(group: Group, measure: str) -> Curve:
    """At each point, a run has the value of its last generation that had ended by then."""
    longest = max((run.evaluations for run in group.runs), key=lambda counts: counts[-1])
    x = longest[longest >= max(run.evaluations[0] for run in group.runs)]
    rows = [
        values[run.evaluations.searchsorted(x, "right") - 1]
        for run in group.runs
        if len(values := run.series(measure))
    ]
    return Curve(x, stack_runs(rows or [np.full(len(x), np.nan)]))


def swept_numbers(study: Study) -> list[str]:
    """Returns the keys of the grid whose values are numbers."""
    return [key for key, value in study.groups[0].swept.items() if type(value) in (int, float)]


def _has_series(study: Study, measure: str) -> bool:
    return any(len(group.runs[0].series(measure)) for group in study.groups)


def answer_figure(study: Study, measure: str) -> Figure:
    assert study.plan
    compared = {name for pair in study.plan.pairs for name in pair}
    groups = [group for group in study.groups if group.name in compared] or study.groups
    chart = Chart(study, groups[:MAX_CURVES])
    panels: list[Subplot] = [chart.boxes(measure)]
    caption = f"A dot for each run {study.when}, on a box that shows the median and quartiles."
    # Only one champion of each run is tested, so the curve is of the champions' recorded results.
    if _has_series(study, over_time := measure.replace(held_out.PREFIX, "best_")):
        panels.append(chart.curves(over_time, by_evaluations=study.has_fitness))
        caption += " The curves are medians, with bands between the quartiles."
    if len(groups) > MAX_CURVES:
        caption += f" Only the first {MAX_CURVES} conditions are shown."
    return Figure("answer", caption, panels, chart.heading)


def measure_figure(
    study: Study,
    measure: str | None,
    against: str | None,
    only: Sequence[object] = (),
    labels: Mapping[object, str] | None = None,
) -> Figure:
    """Returns a figure of one panel. The arguments are as a user gives them to `lollop plot`."""
    by_name = {group.name: group for group in study.groups}
    names = study.conditions
    chosen = dict.fromkeys(find_condition(name, names) for name in only) or by_name
    for name in chosen:
        if name not in by_name:
            raise InputError(f"The condition {quoted(name)} has no finished run yet.")
    renamed = {find_condition(name, names): str(text) for name, text in (labels or {}).items()}
    chart = Chart(study, [by_name[name] for name in chosen], renamed)
    # The default measure has only one value in a run, which makes no figure.
    of_one_run = measure is None and study.plan is None and study.has_fitness
    measure = study.find_measure("best_fitness" if of_one_run else measure)
    panel = _panel(study, chart, measure, against)
    if all(np.isnan(y) for *_, y in panel.data()):
        raise InputError(f"No run has a value of {measure} to draw.")
    count = len(panel.lines if isinstance(panel, SweepPlot) else chosen)
    if count > (limit := MAX_BOXES if isinstance(panel, BoxPlot) else MAX_CURVES):
        raise InputError(f"This figure has room for {limit} conditions. Choose some with --only.")
    when = study.when if study.budget and not isinstance(panel, CurvePlot) else ""
    return Figure(measure, when, [panel], "" if isinstance(panel, SweepPlot) else chart.heading)


def figure_warnings(study: Study, figure: Figure, only: Sequence[object] = ()) -> list[str]:
    """Returns the warnings that go with a figure from `measure_figure`."""
    shown = [find_condition(name, study.conditions) for name in only] or study.conditions
    return data_warnings(study, figure.name, shown)


def _panel(study: Study, chart: Chart, measure: str, against: str | None) -> Subplot:
    has_series = _has_series(study, measure)
    if against is None or normal_name(against) in _TIMES:
        against = study.time_unit if against or has_series else "condition"
    evaluations = ["evaluations"] if study.has_fitness else []
    axes = [study.time_unit, *evaluations, "condition", *swept_numbers(study)]
    against = choose("condition" if against == "conditions" else against, axes, "axis")
    if against == "condition":
        return chart.boxes(measure)
    if against in swept_numbers(study):
        return chart.sweep(measure, against, log=False)
    if not has_series:
        raise InputError(
            f"A run has only one value of {measure}. Plot it against condition, or plot a measure "
            "of every generation, such as best_fitness."
        )
    return chart.curves(measure, by_evaluations=against == "evaluations")
