"""The zoo tab: a heat map of the best individual in each cell of a grid over two traits.

Under MAP-Elites the grid is the run's archive.
"""

from collections import Counter

import numpy as np
from textual import events
from textual.app import ComposeResult

from lollop.numerics.arrays import Floats, Ints
from lollop.selection.interface import Candidates
from lollop.selection.map_elites import Axis, elites
from lollop.text import printable
from lollop.worlds.gaits.descriptors import LABEL, Gait, gait_name
from lollop_tui.bindings import bind
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.charts import Y_LABEL_WIDTH, fitness_legend, short_number
from lollop_tui.drawing.palette import FAINT, MUTED, PLAIN, ramp
from lollop_tui.models.run import RunModel
from lollop_tui.tabs.base import RunTab, SelectionChanged
from lollop_tui.widgets.dialogs import SearchDialog
from lollop_tui.widgets.picture import Picture

DEFAULT_CELLS = 12  # along an axis that the run's settings do not define
SHADES = "░▒▓█"  # from low fitness to high, readable without colour


class HeatMap(Picture, can_focus=True):
    """Draws the tab's grid. With a third axis, it shows the layer that holds the cursor."""

    def __init__(self, zoo: "ZooTab") -> None:
        super().__init__(classes="panel")
        self._zoo = zoo
        self._centres: Floats = np.zeros((0, 2))

    def paint(self, canvas: Canvas) -> None:
        zoo, left = self._zoo, Y_LABEL_WIDTH + 1
        if not len(zoo.ids):
            canvas.paragraph("Every creature has failed so far.", MUTED)
            return
        (x_axis, y_axis), space = zoo.axes[:2], np.array([canvas.columns - left, canvas.rows - 3])
        counts = np.array([x_axis.cells, y_axis.cells])
        size = np.where(space >= counts, space // counts, space / counts)
        width, height = np.maximum(size, 1).astype(int)

        def corner(cell: Ints) -> tuple[int, int]:
            """The column and row of a grid cell's top left character."""
            return left + int(cell[0] * size[0]), 1 + int((y_axis.cells - 1 - cell[1]) * size[1])

        for cell in np.ndindex(*np.minimum(counts, 60)):
            x, y = corner(np.array(cell))
            canvas.text(x + (width - 1) // 2, y + (height - 1) // 2, "·", FAINT)
        low, high = zoo.fitness.min(), zoo.fitness.max()
        shares = (zoo.fitness - low) / ((high - low) or 1)
        shades = np.minimum(shares * len(SHADES), len(SHADES) - 1)
        colors, layer = ramp(zoo.fitness, low, high), zoo.cells[zoo.cursor, 2:]
        self._centres = np.full((len(zoo.ids), 2), np.inf)
        shown = np.flatnonzero((zoo.cells[:, 2:] == layer).all(axis=1))
        for row in sorted(shown.tolist(), key=lambda row: (row == zoo.cursor, zoo.fitness[row])):
            x, y = corner(zoo.cells[row])
            self._centres[row] = x + width / 2, y + height / 2
            filled_width = max(width - (width > 2), 1)
            for line in range(height - (height > 2)):
                canvas.text(x, y + line, SHADES[int(shades[row])] * filled_width, int(colors[row]))
            if row == zoo.cursor:
                canvas.text(x, y + (height - 1) // 2, "●".center(filled_width), PLAIN)
        self._label(canvas, corner(np.array([x_axis.cells, -1])), low, high)

    def _label(self, canvas: Canvas, end: tuple[int, int], low: float, high: float) -> None:
        x_axis, y_axis, *layer_axes = self._zoo.axes
        (right, bottom), left = end, Y_LABEL_WIDTH + 1
        canvas.text(0, 1, short_number(y_axis.highest).rjust(Y_LABEL_WIDTH), MUTED)
        canvas.text(0, bottom - 1, short_number(y_axis.lowest).rjust(Y_LABEL_WIDTH), MUTED)
        if x_axis.trait == LABEL.name:
            _label_gaits(canvas, x_axis, left, right, bottom)
        else:
            highest, name = short_number(x_axis.highest), f"{printable(x_axis.trait)} →"
            canvas.text(left, bottom, short_number(x_axis.lowest), MUTED)
            canvas.text(right - 1 - len(highest), bottom, highest, MUTED)
            canvas.text((left + right - len(x_axis.trait)) // 2, bottom, name)
        column = canvas.text(1, 0, f"↑ {printable(y_axis.trait)}   ")
        for axis in layer_axes:
            layer = self._zoo.cells[self._zoo.cursor, 2]
            title = f"{printable(axis.trait)}: layer {layer + 1} of {axis.cells}"
            canvas.text(column, 0, title, MUTED)
        fitness_legend(canvas, canvas.rows - 1, low, high, self._zoo.gait_counts)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and len(self._centres):
            distances = np.abs(self._centres - (offset.x + 0.5, offset.y + 0.5)) @ (1, 2)
            self._zoo.choose(int(self._zoo.ids[distances.argmin()]))


def _label_gaits(canvas: Canvas, axis: Axis, left: int, right: int, row: int) -> None:
    gaits = [gait for gait in Gait if axis.lowest <= gait <= axis.highest]
    cells, width = axis.cell(np.array(gaits, float)), (right - left) / axis.cells
    # In reverse, so that the first of several gaits in one cell ends up on top.
    for gait, cell in reversed(list(zip(gaits, cells.tolist(), strict=True))):
        length = max(int(width) - 1, 1)
        canvas.text(left + int(cell * width), row, gait.label[:length].center(length))


class ZooTab(RunTab):
    help_text = (
        "The living are sorted into a grid by two of their traits, and each cell shows the fitness "
        "of its best creature. So you can find good creatures that differ from the champion. Move "
        "to a cell to watch its creature."
    )
    BINDINGS = [
        bind("left,h", "move(0, -1)", "The next cell to the left", "cell", "←→↑↓"),
        bind("right,l", "move(0, 1)", "The next cell to the right"),
        bind("up,k", "move(1, 1)", "The next cell above"),
        bind("down,j", "move(1, -1)", "The next cell below"),
        bind("comma", "move(2, -1)", "The layer before", "layer", ",."),
        bind("full_stop", "move(2, 1)", "The layer after"),
        bind("a", "axis", "Pick a new x axis; the old one becomes y", "axis"),
        bind("enter", "open", "Open this individual"),
    ]

    def __init__(self, run: RunModel) -> None:
        super().__init__(run)
        self.axes: list[Axis] = []
        self.ids: Ints = np.zeros(0, np.int64)  # a row for each filled cell, the best first
        self.cells: Ints = np.zeros((0, 2), np.int64)
        self.fitness: Floats = np.zeros(0)
        self.cursor, self.gait_counts = 0, ""
        self._chosen_traits: list[str] = []
        self._built_for: object = None

    def compose(self) -> ComposeResult:
        yield HeatMap(self)
        yield from self.sidebar()

    def prepare(self) -> None:
        run, heat_map = self.run, self.query_one(HeatMap)
        if self._built_for != (wanted := (run.generation, *self._chosen_traits)):
            self._built_for = wanted
            self._fill_grid()
            heat_map.border_title = f"Generation {run.generation}: {len(self.ids)} cells filled"
            self.refresh_bindings()

    def update(self) -> None:
        run, heat_map = self.run, self.query_one(HeatMap)
        self.prepare()
        if len(self.ids):
            self.cursor = int((self.ids == run.selected).argmax())
            if run.selected not in self.ids:
                run.choose(int(self.ids[0]))
        heat_map.repaint()
        super().update()

    def _fill_grid(self) -> None:
        living = self.run.saved.living(self.run.generation)
        settings = self.run.saved.setting_values(self.run.generation)
        self.axes = list(map(Axis.read, settings.get("selection.axes", ())))
        has_archive = self.axes and all(axis.trait in living.clean.traits for axis in self.axes)
        if has_archive and not self._chosen_traits:
            _, ok, traits = living.jittered  # selection filled the archive from these outcomes
        else:
            _, ok, traits = living.clean
            names = self._chosen_traits or _most_varied(traits)
            self.axes = [_axis_over(name, traits[name][ok]) for name in names]
        rows = elites(self.axes, Candidates(living.ids, living.fitness, ok, traits))
        rows = rows[np.argsort(-living.fitness[rows], kind="stable")]
        self.ids, self.fitness = living.ids[rows], living.fitness[rows]
        self.cells = np.column_stack([axis.cell(traits[axis.trait][rows]) for axis in self.axes])
        gaits = Counter(traits[LABEL.name][rows].tolist() if LABEL.name in traits else ())
        self.gait_counts = ", ".join(f"{gait_name(gait)} {n}" for gait, n in gaits.most_common())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "move" or parameters[0] != 2 or len(self.axes) > 2

    def action_move(self, axis: int, direction: int) -> None:
        if not len(self.ids):
            return
        steps = self.cells - self.cells[self.cursor]
        ahead = steps[:, axis] * direction > 0
        if axis < 2:
            ahead &= ~steps[:, 2:].any(axis=1)
        # Go to the nearest filled cell ahead. A step off the axis counts as 3, a layer as 1000.
        weights = np.where(np.arange(len(self.axes)) == axis, 1 if axis < 2 else 1000, 3)
        costs = np.abs(steps) @ weights
        if ahead.any():
            self.choose(int(self.ids[ahead][costs[ahead].argmin()]))

    def action_axis(self) -> None:
        def set_axis(index: int) -> None:
            self._chosen_traits = [names[index], self.axes[0].trait]
            self.post_message(SelectionChanged())

        units = self.run.saved.info.traits
        names = list(units)
        SearchDialog("A trait for the x axis", names, units.__getitem__).ask(set_axis)


def _most_varied(traits: dict[str, Floats]) -> list[str]:
    """The trait with the most distinct values, and the trait that fills most cells with it."""
    first = max(traits, key=lambda name: len(np.unique(traits[name])))
    cells = {name: _axis_over(name, values).cell(values) for name, values in traits.items()}
    filled = {name: len(np.unique(cells[first] * DEFAULT_CELLS + cells[name])) for name in traits}
    return [first, max(traits, key=lambda name: (name != first, filled[name]))]


def _axis_over(name: str, values: Floats) -> Axis:
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    return Axis(name, low, high if high > low else low + 1, DEFAULT_CELLS)
