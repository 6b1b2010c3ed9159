"""The living on a grid of two traits, as a heat map. Under MAP-Elites it is the archive."""

from collections import Counter
from typing import ClassVar

import numpy as np
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from lollop.numerics.arrays import Floats, Ints
from lollop.selection.interface import Candidates
from lollop.selection.map_elites import Axis, elites
from lollop.text import printable
from lollop.worlds.gaits.descriptors import LABEL, Gait, gait_name
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.charts import GUTTER, brief
from lollop_tui.drawing.palette import FAINT, MUTED, PLAIN, RAMP, ramp
from lollop_tui.models.run import RunModel
from lollop_tui.tabs.base import RunTab, SelectionChanged
from lollop_tui.widgets.dialogs import SearchDialog
from lollop_tui.widgets.picture import Picture

CELLS = 12  # along an axis that the run does not set
SHADES = "░▒▓█"  # from low fitness to high, for want of colour


class HeatMap(Picture, can_focus=True):
    def __init__(self, zoo: "ZooTab") -> None:
        super().__init__(classes="panel")
        self._zoo = zoo
        self._spots: Floats = np.zeros((0, 2))

    def paint(self, canvas: Canvas) -> None:
        zoo, left = self._zoo, GUTTER + 1
        if not len(zoo.ids):
            canvas.paragraph("Nobody is sound yet.", MUTED)
            return
        (across, up), room = zoo.axes[:2], np.array([canvas.columns - left, canvas.rows - 3])
        counts = np.array([across.cells, up.cells])
        size = np.where(room >= counts, room // counts, room / counts)
        width, height = np.maximum(size, 1).astype(int)

        def corner(cell: Ints) -> tuple[int, int]:
            return left + int(cell[0] * size[0]), 1 + int((up.cells - 1 - cell[1]) * size[1])

        for cell in np.ndindex(*np.minimum(counts, 60)):
            x, y = corner(np.array(cell))
            canvas.text(x + (width - 1) // 2, y + (height - 1) // 2, "·", FAINT)
        low, high = zoo.fitness.min(), zoo.fitness.max()
        shades = np.minimum(
            (zoo.fitness - low) / ((high - low) or 1) * len(SHADES), len(SHADES) - 1
        )
        colors, layer = ramp(zoo.fitness, low, high), zoo.cells[zoo.cursor, 2:]
        self._spots = np.full((len(zoo.ids), 2), np.inf)
        shown = np.flatnonzero((zoo.cells[:, 2:] == layer).all(axis=1))
        for row in sorted(shown.tolist(), key=lambda row: (row == zoo.cursor, zoo.fitness[row])):
            x, y = corner(zoo.cells[row])
            self._spots[row], body = (x + width / 2, y + height / 2), max(width - (width > 2), 1)
            for line in range(height - (height > 2)):
                canvas.text(x, y + line, SHADES[int(shades[row])] * body, int(colors[row]))
            if row == zoo.cursor:
                canvas.text(x, y + (height - 1) // 2, "●".center(body), PLAIN)
        self._label(canvas, corner(np.array([across.cells, -1])), low, high)

    def _label(self, canvas: Canvas, end: tuple[int, int], low: float, high: float) -> None:
        (across, up, *deep), (right, bottom), left = self._zoo.axes, end, GUTTER + 1
        canvas.text(0, 1, brief(up.highest).rjust(GUTTER), MUTED)
        canvas.text(0, bottom - 1, brief(up.lowest).rjust(GUTTER), MUTED)
        if across.trait == LABEL.name:
            _name_the_gaits(canvas, across, left, right, bottom)
        else:
            highest, name = brief(across.highest), f"{printable(across.trait)} →"
            canvas.text(left, bottom, brief(across.lowest), MUTED)
            canvas.text(right - 1 - len(highest), bottom, highest, MUTED)
            canvas.text((left + right - len(across.trait)) // 2, bottom, name)
        column = canvas.text(1, 0, f"↑ {printable(up.trait)}   ")
        for axis in deep:
            layer = self._zoo.cells[self._zoo.cursor, 2]
            canvas.text(
                column, 0, f"{printable(axis.trait)}: layer {layer + 1} of {axis.cells}", MUTED
            )
        column = canvas.text(1, canvas.rows - 1, f"fitness {brief(low)} ", MUTED)
        column = canvas.text(column, canvas.rows - 1, "■" * len(RAMP[1::2]), RAMP[1::2])
        canvas.text(column + 1, canvas.rows - 1, f"{brief(high)}   {self._zoo.census}", MUTED)

    def on_click(self, event: events.Click) -> None:
        if (place := event.get_content_offset(self)) and len(self._spots):
            gaps = np.abs(self._spots - (place.x + 0.5, place.y + 0.5)) @ (1, 2)
            self._zoo.choose(int(self._zoo.ids[gaps.argmin()]))


def _name_the_gaits(canvas: Canvas, axis: Axis, left: int, right: int, row: int) -> None:
    gaits = [gait for gait in Gait if axis.lowest <= gait <= axis.highest]
    cells, width = axis.cell(np.array(gaits, float)), (right - left) / axis.cells
    # Of those that share a cell, the first is written last.
    for gait, cell in reversed(list(zip(gaits, cells.tolist(), strict=True))):
        room = max(int(width) - 1, 1)
        canvas.text(left + int(cell * width), row, gait.label[:room].center(room))


class ZooTab(RunTab):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "left,h", "move(0, -1)", "cell", key_display="←→↑↓", tooltip="The next cell to the left"
        ),
        Binding("right,l", "move(0, 1)", "The next cell to the right", show=False),
        Binding("up,k", "move(1, 1)", "The next cell above", show=False),
        Binding("down,j", "move(1, -1)", "The next cell below", show=False),
        Binding("comma", "move(2, -1)", "layer", key_display=",.", tooltip="The layer before"),
        Binding("full_stop", "move(2, 1)", "The layer after", show=False),
        Binding("a", "axis", "axis", tooltip="Put another trait across, and this one up"),
        Binding("enter", "open", "Open this individual", show=False),
    ]

    def __init__(self, watch: RunModel) -> None:
        super().__init__(watch)
        self.axes: list[Axis] = []
        self.ids: Ints = np.zeros(0, np.int64)  # a row for each filled cell, the best first
        self.cells: Ints = np.zeros((0, 2), np.int64)
        self.fitness: Floats = np.zeros(0)
        self.cursor, self.census = 0, ""
        self._chosen_traits: list[str] = []
        self._made_for: object = None

    def compose(self) -> ComposeResult:
        yield HeatMap(self)
        yield from self.side()

    def update(self) -> None:
        run, heat = self.run, self.query_one(HeatMap)
        if self._made_for != (wanted := (run.generation, *self._chosen_traits)):
            self._made_for = wanted
            self._fill()
            heat.border_title = f"Generation {run.generation}: {len(self.ids)} cells filled"
            self.refresh_bindings()
        if len(self.ids):
            self.cursor = int((self.ids == run.selected).argmax())
            if run.selected not in self.ids:
                run.choose(int(self.ids[0]))
        heat.repaint()
        super().update()

    def _fill(self) -> None:
        run = self.run
        generation = run.history.generation(run.generation)
        settings = run.reader.settings_at(run.generation)
        results = run.history.results(generation.living)[0]
        traits = dict(zip(run.reader.header.traits, results.traits.T, strict=True))
        fitness = run.history.living_fitness(run.generation)
        self.axes = list(map(Axis.read, settings.get("selection.axes", ())))
        if (
            self._chosen_traits
            or not self.axes
            or any(axis.trait not in traits for axis in self.axes)
        ):
            names = self._chosen_traits or _most_varied(traits)
            self.axes = [_spanning(name, traits[name][results.ok]) for name in names]
        else:  # the archive was filled with what selection saw
            results = run.history.results(generation.living)[1]
            traits = dict(zip(traits, results.traits.T, strict=True))
        rows = elites(self.axes, Candidates(generation.living, fitness, results.ok, traits))
        rows = rows[np.argsort(-fitness[rows], kind="stable")]
        self.ids, self.fitness = generation.living[rows], fitness[rows]
        self.cells = np.column_stack([axis.cell(traits[axis.trait][rows]) for axis in self.axes])
        gaits = Counter(
            traits[LABEL.name][rows].tolist() if LABEL.name in traits else ()
        ).most_common()
        self.census = ", ".join(f"{gait_name(gait)} {count}" for gait, count in gaits)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "move" or parameters[0] != 2 or len(self.axes) > 2

    def action_move(self, axis: int, direction: int) -> None:
        if not len(self.ids):
            return
        steps = self.cells - self.cells[self.cursor]
        ahead = steps[:, axis] * direction > 0
        if axis < 2:
            ahead &= ~steps[:, 2:].any(axis=1)
        costs = np.abs(steps) @ np.where(
            np.arange(len(self.axes)) == axis, 1 if axis < 2 else 1000, 3
        )
        if ahead.any():
            self.choose(int(self.ids[ahead][costs[ahead].argmin()]))

    def action_axis(self) -> None:
        def picked(index: int | None) -> None:
            if index is not None:
                self._chosen_traits = [names[index], self.axes[0].trait]
                self.post_message(SelectionChanged())

        names = list(self.run.reader.header.traits)
        self.app.push_screen(SearchDialog("A trait to put across", names), picked)

    def action_open(self) -> None:
        self.post_message(SelectionChanged("individual"))


def _most_varied(traits: dict[str, Floats]) -> list[str]:
    """The one with most values, and the one that has least to do with it."""
    first = max(traits, key=lambda name: len(np.unique(traits[name])))
    across = _spanning(first, traits[first]).cell(traits[first]) * CELLS
    filled = {
        name: len(np.unique(across + _spanning(name, own).cell(own)))
        for name, own in traits.items()
    }
    return [first, max(traits, key=lambda name: (name != first, filled[name]))]


def _spanning(name: str, values: Floats) -> Axis:
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    return Axis(name, low, high if high > low else low + 1, CELLS)
