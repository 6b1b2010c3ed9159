"""The kinds of chart. Each draws itself on matplotlib's axes, and gives its numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lollop.analysis.comparison import mean_and_margin
from lollop.analysis.family_tree import FamilyTree
from lollop.numerics.arrays import Bools, Floats, Ints
from lollop.reports.parts import Datum
from lollop.text import abridged, printable, text_width

# Paul Tol's "muted" scheme, which suits colour-blind readers, after a black.
COLORS = (
    "#222222",
    "#CC6677",
    "#332288",
    "#DDAA33",
    "#117733",
    "#66AADD",
    "#882255",
    "#44AA99",
    "#999933",
    "#AA4499",
)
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
    crowded = sum(map(text_width, labels)) > AXIS_CHARACTERS
    tilted = (
        {"rotation": 35 if len(labels) < 7 else 60, "ha": "right", "rotation_mode": "anchor"}
        if crowded
        else {}
    )
    axes.set_xticks(np.arange(len(labels)) + 1, labels, **tilted)


def _value_ticks(axes: Any, values: Sequence[float]) -> None:
    """A tick at each of the sorted values, with labels at both ends and wherever one fits."""
    places = axes.xaxis.get_transform().transform(np.array(values, float))
    places = AXIS_CHARACTERS * places / (np.ptp(places) or 1)
    labels, last = [f"{value:.10g}" for value in values], len(values) - 1

    def apart(left: int, right: int) -> bool:
        return bool(places[right] - places[left] >= len(labels[left] + labels[right]) / 2 + 1)

    labelled = [0]
    for index in range(1, last + 1):
        if index == last or (apart(labelled[-1], index) and apart(index, last)):
            labelled.append(index)
    axes.set_xticks([values[index] for index in labelled], [labels[index] for index in labelled])
    axes.set_xticks(values, [""] * len(values), minor=True)


def _points(group: str, series: str, xs: Any, ys: Any) -> Iterator[Datum]:
    return (
        (group, series, x, y) for x, y in zip(np.asarray(xs).tolist(), ys.tolist(), strict=True)
    )


@dataclass(frozen=True)
class Curves:
    """One group as its runs and their mean, or several as means with their 95% bands."""

    title: str
    groups: dict[str, Floats]  # (runs, generations)
    null: Floats | None = None
    generations: Ints | None = None  # if not all
    zoomed: bool = False  # leave out the climb from identical founders
    colors: Sequence[int] = ()  # if not the first ones

    def _x(self, runs: Floats) -> Ints:
        return np.arange(runs.shape[1]) if self.generations is None else self.generations

    def draw(self, axes: Any) -> dict[str, Any]:
        legend = {}
        colors = self.colors or range(len(self.groups))
        for number, (name, runs) in zip(colors, self.groups.items(), strict=True):
            x, (mean, margin) = self._x(runs), mean_and_margin(runs)
            if len(self.groups) > 1:
                axes.fill_between(
                    x, mean - margin, mean + margin, color=color(number), alpha=0.15, lw=0
                )
            elif len(runs) > 1:
                legend["a run"], name = axes.plot(x, runs.T, color=GREY, lw=0.5)[0], "mean"
            legend[name] = axes.plot(
                x, mean, color=color(number), lw=1.3, marker="o" * (len(x) < 2)
            )[0]
        if self.null is not None and self.null.size:
            expected = mean_and_margin(self.null)[0]
            legend["no selection"] = axes.plot(expected, color=color(1), ls="--", lw=1.2)[0]
        settled = np.hstack([[], *(e[:, e.shape[1] // 25 :].ravel() for e in self.groups.values())])
        if self.zoomed and np.ptp(settled := settled[~np.isnan(settled)]) > 0:
            top = max(settled.max(), np.nanmax(settled if self.null is None else self.null))
            axes.set_ylim(
                settled.min() - 0.1 * (top - settled.min()), top + 0.1 * (top - settled.min())
            )
        axes.set_xlabel("generation")
        axes.xaxis.get_major_locator().set_params(integer=True)
        return legend

    def data(self) -> Iterator[Datum]:
        for name, runs in self.groups.items():
            for series, values in zip(("mean", "margin"), mean_and_margin(runs), strict=True):
                yield from _points(name, series, self._x(runs), values)
            for number, run in enumerate(runs if len(self.groups) == 1 else (), 1):
                yield from _points(name, f"run {number}", self._x(runs), run)
        if self.null is not None:
            yield from _points(
                "no selection", "mean", self._x(self.null), mean_and_margin(self.null)[0]
            )


@dataclass(frozen=True)
class Boxes:
    title: str
    groups: dict[str, Floats]

    def names(self) -> list[str]:
        return [printable(name) for name in abridged(self.groups).values()]

    def draw(self, axes: Any) -> dict[str, Any]:
        samples = [own[~np.isnan(own)] for own in self.groups.values()]
        axes.boxplot(samples, showfliers=False, medianprops={"color": color(0)}, widths=0.55)
        for number, own in enumerate(samples):
            axes.plot(
                number + 1 + 0.15 * np.sin(np.arange(len(own))),
                own,
                ".",
                color=color(number),
                alpha=0.6,
            )
        name_ticks(axes, self.names())
        return {}

    def data(self) -> Iterator[Datum]:
        for name, own in self.groups.items():
            yield from _points(name, "runs", np.arange(len(own)) + 1, own)


@dataclass(frozen=True)
class Sweep:
    title: str
    key: str
    lines: dict[str, dict[float, Floats]]  # by the rest of the condition; then by the swept number
    log: bool

    def _summary(self, line: dict[float, Floats]) -> tuple[list[float], Floats, Floats]:
        means, margins = np.transpose([mean_and_margin(line[x]) for x in sorted(line)])
        return sorted(line), means, margins

    def draw(self, axes: Any) -> dict[str, Any]:
        legend = {}
        for number, (name, line) in enumerate(self.lines.items()):
            legend[name] = axes.errorbar(
                *self._summary(line), color=color(number), marker="o", ms=4, capsize=3
            )
        values = sorted({x for line in self.lines.values() for x in line})
        if self.log and min(values) > 0:
            axes.set_xscale("log")
        elif self.log and any(values):  # a log axis has no room for 0
            axes.set_xscale("symlog", linthresh=min(abs(x) for x in values if x))
        _value_ticks(axes, values)
        axes.set_xlabel(self.key)
        return legend

    def data(self) -> Iterator[Datum]:
        for name, line in self.lines.items():
            xs, means, margins = self._summary(line)
            yield from (*_points(name, "mean", xs, means), *_points(name, "margin", xs, margins))


@dataclass(frozen=True)
class Bars:
    """Counts in equal bins from 0 to 1."""

    title: str
    counts: Ints

    def draw(self, axes: Any) -> dict[str, Any]:
        axes.stairs(
            self.counts / self.counts.sum(),
            np.linspace(0, 1, len(self.counts) + 1),
            fill=True,
            color=color(2),
        )
        axes.set_xlabel("fitness as a share of the best")
        return {}

    def data(self) -> Iterator[Datum]:
        return _points(
            "", "count", (np.arange(len(self.counts)) + 0.5) / len(self.counts), self.counts * 1.0
        )


@dataclass(frozen=True)
class Tree:
    title: str
    tree: FamilyTree
    classes: Ints | None = None  # to colour the nodes by, in place of fitness
    names: Sequence[str] = field(default_factory=tuple)

    def draw(self, axes: Any) -> dict[str, Any]:
        from matplotlib.collections import LineCollection

        tree = self.tree
        spots = np.column_stack([tree.generations, tree.line])
        parents = np.where(tree.parent >= 0, tree.parent, np.arange(len(spots)))
        corners = np.column_stack([spots[parents, 0], spots[:, 1]])
        branches = LineCollection(
            list(np.stack([spots[parents], corners, spots], axis=1)), linewidths=0.7
        )
        axes.add_collection(branches)
        if self.classes is None:
            branches.set_array(tree.fitness)
            axes.figure.colorbar(branches, ax=axes, label="fitness")
        else:
            branches.set_color([GREY if each < 0 else color(each + 1) for each in self.classes])
        axes.autoscale()
        axes.set(xlabel="generation", yticks=[])
        axes.grid(False)
        shown = [] if self.classes is None else np.unique(self.classes).tolist()
        return {
            name: axes.plot([], color=color(n + 1))[0]
            for n, name in enumerate(self.names)
            if n in shown
        }

    def data(self) -> Iterator[Datum]:
        tree = self.tree
        parents = np.where(tree.parent >= 0, tree.ids[tree.parent], np.nan)
        for name, values in (
            ("parent", parents),
            ("generation", tree.generations),
            ("fitness", tree.fitness),
        ):
            yield from _points("", name, tree.ids, values * 1.0)


@dataclass(frozen=True)
class Footfalls:
    title: str
    touching: Bools  # (parts, moments)
    interval: float

    def draw(self, axes: Any) -> dict[str, Any]:
        parts, moments = self.touching.shape
        extent = (0, moments * self.interval, parts + 0.5, 0.5)
        axes.imshow(
            self.touching,
            cmap="Greys",
            vmin=0,
            vmax=1.2,
            aspect="auto",
            interpolation="none",
            extent=extent,
        )
        axes.set(xlabel="seconds from halfway", ylabel="part", yticks=[])
        axes.grid(False)
        return {}

    def data(self) -> Iterator[Datum]:
        for number, row in enumerate(self.touching, 1):
            yield from _points("", f"part {number}", np.arange(len(row)) * self.interval, row * 1.0)
