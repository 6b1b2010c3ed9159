"""A family tree, with time from left to right and fitness as colour."""

import numpy as np

from lollop.analysis.family_tree import FamilyTree
from lollop.numerics.arrays import Floats, Ints
from lollop.worlds.gaits.descriptors import gait_name
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.charts import TimeAxis, brief
from lollop_tui.drawing.palette import (
    ACCENT,
    FAINT,
    GOLD,
    GREEN,
    MUTED,
    PLAIN,
    RAMP,
    RED,
    VIOLET,
    ramp,
)

MOST_DOTS_A_LINE = 8
GAIT_COLORS = np.array([FAINT, MUTED, 142, GOLD, GREEN, RED, VIOLET, ACCENT])


def tree_positions(canvas: Canvas, tree: FamilyTree, selected: int, zoom: int) -> Floats:
    """(nodes, 2) in dots. Zoomed in, the view turns a page when the selected node leaves it."""
    room = max(canvas.height - 9, 1)
    spacing = min(room / max(tree.lines - 1, 1) * zoom, MOST_DOTS_A_LINE)
    heights = tree.line * spacing
    spare = room - heights.max()
    page = heights[selected] // (room / 2) * (room / 2) - room / 4
    top = -spare / 2 if spare >= 0 else min(max(page, 0), -spare)
    return np.column_stack(
        [_axis(canvas, tree).x(tree.generations.astype(float)), 4.5 + heights - top]
    )


def draw_tree(
    canvas: Canvas,
    tree: FamilyTree,
    spots: Floats,
    selected: int,
    mate: int | None,
    gaits: Ints | None,
) -> None:
    """`selected` and `mate`, its second parent, are nodes. `gaits` colour them, if given."""
    # A few failures would take up the whole range of colours.
    low, high = float(np.quantile(tree.fitness, 0.1)), tree.fitness.max()
    colors, ranks = ramp(tree.fitness, low, high), tree.fitness.copy()
    lineage = tree.lineage(selected)
    colors[lineage], ranks[lineage] = PLAIN, np.inf
    if gaits is not None:
        colors = GAIT_COLORS[gaits]
    child = np.flatnonzero(tree.parent >= 0)
    parent = tree.parent[child]
    corners = np.column_stack([spots[parent, 0], spots[child, 1]])
    canvas.lines(spots[parent], corners, colors[child], ranks[child])
    canvas.lines(corners, spots[child], colors[child], ranks[child])
    canvas.dots(spots, colors, ranks)
    if mate is not None:
        canvas.lines(spots[mate], spots[selected], VIOLET, np.inf, every=2)

    marks = [(node, "◆", int(colors[node])) for node in np.flatnonzero(tree.newcomer).tolist()]
    marks += [] if mate is None else [(mate, "○", VIOLET)]
    for node, mark, color in [*marks, (selected, "●", PLAIN)]:
        canvas.text(int(spots[node, 0]) // 2, int(spots[node, 1] // 4), mark, color)
    for row in (0, canvas.rows - 1):
        canvas.text(0, row, " " * canvas.columns)
    _axis(canvas, tree).label(canvas, int(tree.generations[selected]))
    if gaits is not None:
        column = 1
        for gait in np.unique(gaits).tolist():
            column = canvas.text(column, 0, f"■ {gait_name(gait)}  ", GAIT_COLORS[gait])
        return
    column = canvas.text(1, 0, f"fitness {brief(low)} ", MUTED)
    column = canvas.text(column, 0, "■" * len(RAMP[1::2]), RAMP[1::2])
    canvas.text(column + 1, 0, f"{brief(high)}   {tree.lines} lines", MUTED)


def _axis(canvas: Canvas, tree: FamilyTree) -> TimeAxis:
    return TimeAxis(canvas.columns - 1, int(tree.generations.min()), int(tree.generations.max()), 1)
