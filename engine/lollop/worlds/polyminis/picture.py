"""Draws a Polymini and its arena. A square is one metre, and the map's y is a frame's z."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lollop.numerics.arrays import Bools, Floats, Records
from lollop.worlds.frame import Boxes, Links, Shapes, Spheres, Tiles
from lollop.worlds.polyminis import translation
from lollop.worlds.polyminis.arena import Arena
from lollop.worlds.polyminis.maps import GOAL, TILES, WALL

CELL_HEIGHT, WALL_HEIGHT = 0.8, 0.6
WALL_COLOR, GOAL_COLOR, SHAPE_COLOR = (0.53, 0.58, 0.70), (0.20, 0.62, 0.42), (0.42, 0.47, 0.58)
TILE_DIMMING = 0.6  # so that a creature of a tile's colour stays visible
ROOT_COLOR, THRUSTER_COLOR = (1.0, 1.0, 1.0), (1.0, 0.42, 0.18)
BEADS = {  # the colour of the bead that marks a function, and its corner of the cell
    translation.SPEED: ((1.0, 0.87, 0.2), (1, 0, -1)),
    translation.COLOR_SENSOR: ((0.3, 0.9, 1.0), (-1, 0, -1)),
    translation.TOUCH_SENSOR: ((0.5, 1.0, 0.5), (-1, 0, 1)),
    translation.COLOR_ACTUATOR: ((1.0, 0.4, 0.9), (1, 0, 1)),
}
# A cell shows the 2 × 2 texels at its coordinates, as lighter and darker quarters.
TEXTURE = np.fromfunction(
    lambda u, v: ((u ^ v) * (u + v + 1) // 2 % 3 - 1) * 0.07, (17, 17), dtype=int
)
_QUARTERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])

_Rectangle: TypeAlias = tuple[float, float, float, float]  # left, top, right and bottom


def _rotation(quarters: int) -> Floats:
    turn = np.array([(0.0, 0, -1), (0, 1, 0), (1, 0, 0)])
    return np.linalg.matrix_power(turn, int(quarters))


def cell_tops(cells: Records, quarters: int) -> Floats:
    """Returns the centre of each cell's top, relative to the root, after some quarter turns."""
    offsets = np.column_stack([cells["x"], np.full(len(cells), CELL_HEIGHT), cells["y"]])
    turned: Floats = offsets @ _rotation(quarters).T
    return turned


def _boxes(centers: Floats, half_sizes: ArrayLike, colors: ArrayLike) -> Boxes:
    sizes, colors = (np.broadcast_to(values, centers.shape) for values in (half_sizes, colors))
    return Boxes(centers, sizes, np.broadcast_to(np.eye(3), (len(centers), 3, 3)), colors)


def body_shapes(cells: Records, colors: Floats, tops: Floats, quarters: int) -> dict[str, Shapes]:
    turn, lift = _rotation(quarters).T, np.array([0.0, 0.06, 0.0])
    texels = TEXTURE[cells["u"][:, None] + _QUARTERS[:, 0], cells["v"][:, None] + _QUARTERS[:, 1]]
    corners = np.insert((_QUARTERS - 0.5) * 0.4, 1, 0.0, axis=1) @ turn
    bars, beads, bead_colors = [], [tops[:1] + 2 * lift], [np.tile(ROOT_COLOR, (len(tops[:1]), 1))]
    for function, direction in ((translation.VERTICAL, turn[2]), (translation.HORIZONTAL, turn[0])):
        marked = tops[cells["functions"] & function > 0] + lift
        bars.append(np.stack([marked - 0.3 * direction, marked + 0.3 * direction], axis=1))
    for function, (color, corner) in BEADS.items():
        beads.append(tops[cells["functions"] & function > 0] + lift + 0.24 * (corner @ turn))
        bead_colors.append(np.tile(color, (len(beads[-1]), 1)))
    ends, centers = np.concatenate(bars), np.concatenate(beads)
    return {
        "cells": _boxes(tops * (1, 0.5, 1), (0.49, CELL_HEIGHT / 2, 0.49), colors.copy()),
        "texture": _boxes(
            (tops[:, None] + corners).reshape(-1, 3),
            (0.2, 0.02, 0.2),
            np.clip(colors[:, None] + texels[..., None], 0, 1).reshape(-1, 3),
        ),
        "actuators": Links(ends, np.full(len(ends), 0.07), np.tile(THRUSTER_COLOR, (len(ends), 1))),
        "marks": Spheres(
            centers, np.where(np.arange(len(centers)), 0.13, 0.2), np.concatenate(bead_colors)
        ),
    }


def scenery_of(arena: Arena) -> dict[str, Shapes]:
    colors, squares = arena.tile_colors() * TILE_DIMMING, arena.squares
    colors[squares == GOAL] = GOAL_COLOR
    shown = np.isin(squares, [*TILES, GOAL])
    places = np.concatenate([np.argwhere(shown)[:, ::-1], arena.target_shape + arena.start])
    painted = np.concatenate([colors[shown], np.tile(SHAPE_COLOR, (len(arena.target_shape), 1))])
    tiles = Tiles(np.insert(places + 0.5, 1, 0.0, axis=1), np.ones(len(places)), painted)

    # The floor's edge stops a creature too. Where no wall shows that, a kerb does.
    walls = squares == WALL
    blocks = [(*block, WALL_HEIGHT) for block in _rectangles(walls)]
    height, width = squares.shape
    edges = (walls[0], walls[-1], walls[:, 0], walls[:, -1])
    kerbs: list[_Rectangle] = [(0, -0.2, width, 0), (0, height, width, height + 0.2)]
    kerbs += [(-0.2, 0, 0, height), (width, 0, width + 0.2, height)]
    blocks += [(*kerb, 0.2) for kerb, edge in zip(kerbs, edges, strict=True) if not edge.all()]
    left, top, right, bottom, block_height = np.array(blocks).T
    centers = np.column_stack([left + right, block_height, top + bottom]) / 2
    halves = np.column_stack([right - left, block_height, bottom - top]) / 2
    return {"tiles": tiles, "walls": _boxes(centers, halves, WALL_COLOR)}


def _rectangles(filled: Bools) -> list[_Rectangle]:
    """Returns a few rectangles that together cover the filled squares."""
    uncovered, rectangles = np.pad(filled, (0, 1)), list[_Rectangle]()
    for y, x in np.argwhere(filled).tolist():
        if uncovered[y, x]:
            right = x + int(uncovered[y, x:].argmin())
            bottom = y + int(uncovered[y:, x:right].all(axis=1).argmin())
            uncovered[y:bottom, x:right] = False
            rectangles.append((x, y, right, bottom))
    return rectangles
