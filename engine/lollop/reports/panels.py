"""The kinds of chart. Each draws itself with matplotlib, and lists its numbers for CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lollop.analysis.comparison import mean_and_margin
from lollop.analysis.family_tree import FamilyTree
from lollop.numerics.arrays import Bools, Floats, Ints
from lollop.reports.parts import DataPoint
from lollop.text import abridged, printable, text_width

# Black, then Paul Tol's "muted" scheme, which suits colour-blind readers.
COLORS = ["#222222", "#CC6677", "#332288", "#DDAA33", "#117733"]
COLORS += ["#66AADD", "#882255", "#44AA99", "#999933", "#AA4499"]
GREY = "#B8BCC4"
AXIS_CHARACTERS = 30  # about how many fit side by side under the narrowest panel


def color(number: int) -> str:
    return COLORS[number % len(COLORS)]


def name_ticks(axes: Any, names: Sequence[str]) -> None:
    """Labels the positions 1, 2, 3… Long names lose their middles, and crowded ones are tilted."""
    labels = []
    for name in names:
        label, kept = name, 11
        while text_width(label) > 24:
            label, kept = f"{name[: kept + 1]}…{name[-kept:]}", kept - 1
        labels.append(label)
    tilt = {"rotation": 35 if len(labels) < 7 else 60, "ha": "right", "rotation_mode": "anchor"}
    crowded = sum(map(text_width, labels)) > AXIS_CHARACTERS
    axes.set_xticks(np.arange(len(labels)) + 1, labels, **(tilt if crowded else {}))


def _value_ticks(axes: Any, values: Sequence[float]) -> None:
    """Puts a tick at each of the sorted values, and labels both ends and all others that fit."""
    positions = axes.xaxis.get_transform().transform(np.array(values, float))
    positions = AXIS_CHARACTERS * positions / (np.ptp(positions) or 1)
    labels, last = [f"{value:.10g}" for value in values], len(values) - 1

    def apart(left: int, right: int) -> bool:
        return bool(positions[right] - positions[left] >= len(labels[left] + labels[right]) / 2 + 1)

    labelled = [0]
    for index in range(1, last + 1):
        if index == last or (apart(labelled[-1], index) and apart(index, last)):
            labelled.append(index)
    axes.set_xticks([values[index] for index in labelled], [labels[index] for index in labelled])
    axes.set_xticks(values, [""] * len(values), minor=True)


def _points(group: str, series: str, xs: Any, ys: Any) -> Iterator[DataPoint]:
    for x, y in zip(np.asarray(xs).tolist(), ys.tolist(), strict=True):
        yield group, series, x, y


@dataclass(frozen=True)
class LinePlot:
    """A measure over generations: one group's runs and mean, or several means with 95% bands."""

    title: str
    groups: dict[str, Floats]  # (runs, generations)
    null: Floats | None = None  # the same measure in a null model without selection
    generations: Ints | None = None  # if only some were measured
    zoomed: bool = False  # whether to crop the initial climb from identical founders
    colors: Sequence[int] = ()  # indices into COLORS; by default 0, 1, 2…

    def _x(self, runs: Floats) -> Ints:
        return np.arange(runs.shape[1]) if self.generations is None else self.generations

    def draw(self, axes: Any) -> dict[str, Any]:
        legend = {}
        colors = self.colors or range(len(self.groups))
        for number, (name, runs) in zip(colors, self.groups.items(), strict=True):
            x, (mean, margin), hue = self._x(runs), mean_and_margin(runs), color(number)
            if len(self.groups) > 1:
                axes.fill_between(x, mean - margin, mean + margin, color=hue, alpha=0.15, lw=0)
            elif len(runs) > 1:
                legend["a run"], name = axes.plot(x, runs.T, color=GREY, lw=0.5)[0], "mean"
            marker = "o" if len(x) < 2 else ""
            legend[name] = axes.plot(x, mean, color=hue, lw=1.3, marker=marker)[0]
        if self.null is not None and self.null.size:
            expected = mean_and_margin(self.null)[0]
            legend["no selection"] = axes.plot(expected, color=color(1), ls="--", lw=1.2)[0]
        after_climb = (runs[:, runs.shape[1] // 25 :].ravel() for runs in self.groups.values())
        settled = np.hstack([[], *after_climb])
        if self.zoomed and np.ptp(settled := settled[~np.isnan(settled)]) > 0:
            low = settled.min()
            high = max(settled.max(), np.nanmax(settled if self.null is None else self.null))
            axes.set_ylim(low - 0.1 * (high - low), high + 0.1 * (high - low))
        axes.set_xlabel("generation")
        axes.xaxis.get_major_locator().set_params(integer=True)
        return legend

    def data(self) -> Iterator[DataPoint]:
        for name, runs in self.groups.items():
            for series, values in zip(("mean", "margin"), mean_and_margin(runs), strict=True):
                yield from _points(name, series, self._x(runs), values)
            for number, run in enumerate(runs if len(self.groups) == 1 else (), 1):
                yield from _points(name, f"run {number}", self._x(runs), run)
        if self.null is not None:
            expected = mean_and_margin(self.null)[0]
            yield from _points("no selection", "mean", self._x(self.null), expected)


@dataclass(frozen=True)
class BoxPlot:
    """A box for each group, and a dot for each run."""

    title: str
    groups: dict[str, Floats]

    def names(self) -> list[str]:
        return [printable(name) for name in abridged(self.groups).values()]

    def draw(self, axes: Any) -> dict[str, Any]:
        samples = [values[~np.isnan(values)] for values in self.groups.values()]
        axes.boxplot(samples, showfliers=False, medianprops={"color": color(0)}, widths=0.55)
        for number, values in enumerate(samples):
            scattered = number + 1 + 0.15 * np.sin(np.arange(len(values)))
            axes.plot(scattered, values, ".", color=color(number), alpha=0.6)
        name_ticks(axes, self.names())
        return {}

    def data(self) -> Iterator[DataPoint]:
        for name, values in self.groups.items():
            yield from _points(name, "runs", np.arange(len(values)) + 1, values)


@dataclass(frozen=True)
class SweepPlot:
    """A measure against the setting `key`, which an experiment's grid varies."""

    title: str
    key: str
    lines: dict[str, dict[float, Floats]]  # by the condition's other settings, then by `key`
    log: bool

    def _summary(self, line: dict[float, Floats]) -> tuple[list[float], Floats, Floats]:
        means, margins = np.transpose([mean_and_margin(line[x]) for x in sorted(line)])
        return sorted(line), means, margins

    def draw(self, axes: Any) -> dict[str, Any]:
        legend = {}
        for number, (name, line) in enumerate(self.lines.items()):
            summary = self._summary(line)
            legend[name] = axes.errorbar(*summary, color=color(number), marker="o", ms=4, capsize=3)
        values = sorted({x for line in self.lines.values() for x in line})
        if self.log and min(values) > 0:
            axes.set_xscale("log")
        elif self.log and any(values):  # a log axis has no room for 0
            axes.set_xscale("symlog", linthresh=min(abs(x) for x in values if x))
        _value_ticks(axes, values)
        axes.set_xlabel(self.key)
        return legend

    def data(self) -> Iterator[DataPoint]:
        for name, line in self.lines.items():
            xs, means, margins = self._summary(line)
            yield from (*_points(name, "mean", xs, means), *_points(name, "margin", xs, margins))


@dataclass(frozen=True)
class Histogram:
    """Counts in equal bins from 0 to 1."""

    title: str
    counts: Ints

    def draw(self, axes: Any) -> dict[str, Any]:
        edges = np.linspace(0, 1, len(self.counts) + 1)
        axes.stairs(self.counts / self.counts.sum(), edges, fill=True, color=color(2))
        axes.set_xlabel("fitness as a share of the best")
        return {}

    def data(self) -> Iterator[DataPoint]:
        centers = (np.arange(len(self.counts)) + 0.5) / len(self.counts)
        return _points("", "count", centers, self.counts.astype(float))


@dataclass(frozen=True)
class TreePlot:
    title: str
    tree: FamilyTree
    classes: Ints | None = None  # to colour the branches by, in place of fitness
    names: Sequence[str] = ()  # of the classes

    def draw(self, axes: Any) -> dict[str, Any]:
        from matplotlib.collections import LineCollection

        tree = self.tree
        nodes = np.column_stack([tree.generations, tree.line])
        parents = np.where(tree.parent >= 0, tree.parent, np.arange(len(nodes)))
        corners = np.column_stack([nodes[parents, 0], nodes[:, 1]])
        elbows = np.stack([nodes[parents], corners, nodes], axis=1)
        branches = LineCollection(list(elbows), linewidths=0.7)
        axes.add_collection(branches)
        if self.classes is None:
            branches.set_array(tree.fitness)
            axes.figure.colorbar(branches, ax=axes, label="fitness")
        else:
            branches.set_color([GREY if n < 0 else color(n + 1) for n in self.classes])
        axes.autoscale()
        axes.set(xlabel="generation", yticks=[])
        axes.grid(False)
        shown = [] if self.classes is None else np.unique(self.classes).tolist()
        named = [(n, name) for n, name in enumerate(self.names) if n in shown]
        return {name: axes.plot([], color=color(n + 1))[0] for n, name in named}

    def data(self) -> Iterator[DataPoint]:
        tree = self.tree
        parents = np.where(tree.parent >= 0, tree.ids[tree.parent], np.nan)
        yield from _points("", "parent", tree.ids, parents)
        yield from _points("", "generation", tree.ids, tree.generations.astype(float))
        yield from _points("", "fitness", tree.ids, tree.fitness)


@dataclass(frozen=True)
class FootfallPlot:
    """When each part of a body touches the ground."""

    title: str
    touching: Bools  # (parts, moments)
    interval: float

    def draw(self, axes: Any) -> dict[str, Any]:
        parts, moments = self.touching.shape
        extent = (0, moments * self.interval, parts + 0.5, 0.5)
        shading = {"cmap": "Greys", "vmin": 0, "vmax": 1.2, "interpolation": "none"}
        axes.imshow(self.touching, aspect="auto", extent=extent, **shading)
        axes.set(xlabel="seconds from halfway", ylabel="part", yticks=[])
        axes.grid(False)
        return {}

    def data(self) -> Iterator[DataPoint]:
        for number, row in enumerate(self.touching, 1):
            yield from _points("", f"part {number}", np.arange(len(row)) * self.interval, row * 1.0)
