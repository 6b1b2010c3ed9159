"""Boxes as solid, shaded shapes. Brighter faces have more dots, so they tell without colour."""

import itertools
from collections.abc import Callable

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.worlds.frame import Boxes
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.palette import from_rgb

LIGHT = np.array([-0.35, 0.85, 0.4])
_SQUARE = np.array([(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0)])
# (6, 3, 3): of each face of a cube, a corner and its two neighbours; and (6, 3), its normal.
_FACES = np.array(
    [
        np.roll(np.column_stack([np.full(3, side), _SQUARE]), axis, axis=1)
        for axis, side in itertools.product(range(3), (1.0, -1.0))
    ]
)
_NORMALS = _FACES[:, 1:].mean(axis=1)
_DITHER = (np.array([(0, 4), (6, 2), (1, 5), (7, 3)]) + 0.5) / 8  # for a character's 4 × 2 dots


def draw_boxes(
    canvas: Canvas, boxes: Boxes, eye: Floats, project: Callable[[Floats], tuple[Floats, Floats]]
) -> None:
    """`project` gives the dots and depths of points."""
    turn = boxes.rotations.transpose(0, 2, 1)[:, None]
    corners = (_FACES * boxes.half_sizes[:, None, None]) @ turn + boxes.centers[:, None, None]
    normals = _NORMALS @ turn[:, 0]
    box, face = np.nonzero((normals * (eye - corners[:, :, 0])).sum(axis=2) > 0)
    if not len(box):
        return
    first, a, b = corners[box, face].transpose(1, 0, 2)
    spots, depths = project(np.stack([first, a, a + b - first, b], axis=1))
    nearest = np.zeros((canvas.height, canvas.width))
    owner = np.full((canvas.height, canvas.width), -1)
    for number in np.flatnonzero(depths.min(axis=1) > 0).tolist():
        _cover(spots[number], 1 / depths[number], number, nearest, owner)
    y, x = np.nonzero(owner >= 0)
    brightness = 0.66 + 0.36 * normals[box, face] @ LIGHT
    canvas.erase(owner >= 0)
    lit = brightness[owner[y, x]] > _DITHER[y % 4, x % 2]
    y, x = y[lit], x[lit]
    colors = from_rgb(boxes.colors[box] * np.minimum(0.35 + 0.65 * brightness, 1)[:, None])
    canvas.dots(np.column_stack([x, y]).astype(float), colors[owner[y, x]], -1 / nearest[y, x])


def _cover(
    spots: Floats, nearness: Floats, number: int, nearest: Floats, owner: np.ndarray
) -> None:
    """Claim a face's dots, where it is the nearest. Across it, 1 / depth is linear."""
    size = owner.shape[::-1]
    low = np.clip(np.floor(spots.min(axis=0)), 0, size).astype(int)
    high = np.clip(np.ceil(spots.max(axis=0)), 0, size).astype(int)
    edges = np.roll(spots, -1, axis=0) - spots
    area = edges[0, 0] * edges[1, 1] - edges[0, 1] * edges[1, 0]
    if abs(area) < 1e-6:
        return
    y, x = np.ogrid[low[1] : high[1], low[0] : high[0]]
    sides = [
        (dx * (y + 0.5 - top) - dy * (x + 0.5 - left)) / area
        for (left, top), (dx, dy) in zip(spots, edges, strict=True)
    ]
    here = (
        nearness[1]
        + sides[0] * (nearness[2] - nearness[1])
        + sides[1] * (nearness[0] - nearness[1])
    )
    window = np.s_[low[1] : high[1], low[0] : high[0]]
    wins = (np.min(sides, axis=0) >= 0) & (here > nearest[window])
    nearest[window][wins], owner[window][wins] = here[wins], number
