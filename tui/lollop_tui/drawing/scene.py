"""Draws a stage in the terminal's dots, in perspective over a ground grid; and race labels."""

import itertools
import math

import numpy as np

from lollop.numerics.arrays import Floats
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.palette import FAINT, GREEN, VIOLET, from_rgb
from lollop_tui.drawing.solids import draw_dithered
from lollop_viewer.camera import CameraView
from lollop_viewer.stage import Stage
from lollop_viewer.style import actor_color

GRID_REACH, GRID_RADIUS = 7, 2.6  # lines on each side of the camera's target; view sizes shown
_GROUND, _TRAIL = -2e9, -1e9  # the canvas's ranks for these, which put them behind everything

_CORNERS = itertools.product(range(-GRID_REACH, GRID_REACH), repeat=2)
_GRID_SIDES = np.array([[(x, 0, z), (x + n, 0, z + 1 - n)] for x, z in _CORNERS for n in (0, 1)])
_DISC = np.array([(x, y) for x in range(-8, 9) for y in range(-8, 9)])


def draw_scene(
    canvas: Canvas, stage: Stage, view: CameraView, grid_gap: int = 2, light: bool = False
) -> None:
    """Draws the ground, trails and creatures. `grid_gap` is the spacing of the ground's dots."""

    def pixels_of(points: Floats) -> Floats:
        local = view.to_camera(points)
        return view.to_pixels(local[local[:, 2] > view.near])

    def draw_lines(ends: Floats, color: int, rank: float, every: int) -> None:
        pixels = view.to_pixels(view.clipped(ends)[0])
        canvas.lines(pixels[:, 0], pixels[:, 1], color, rank, every)

    has_corridors = len(lines := stage.corridor_lines(view).ends) > 0
    patches = stage.patches(view)
    for grid in (
        patch.grid() for patch in patches
    ):  # its sides, which show the profile; and across
        draw_lines(
            np.stack([grid[:-1], grid[1:]], 2)[:, [0, -1]].reshape(-1, 2, 3), FAINT, _GROUND, 1
        )
        draw_lines(grid[:, [0, -1]], FAINT, _GROUND, grid_gap + 1)
    if not patches:
        if has_corridors:
            draw_lines(lines, FAINT, _GROUND, grid_gap + 2)
        gap = grid_gap + (2 if has_corridors else 0)
        draw_lines(_grid(view, has_corridors), FAINT, _GROUND, gap)
    for actor in stage.actors:
        color = _actor_code(actor.number) if stage.is_race else VIOLET
        canvas.dots(pixels_of(actor.on_ground(actor.trail())), color, _TRAIL)

    solids = stage.solids()
    pixels = view.to_pixels(view.to_camera(solids.tiles.corners)).reshape(-1, 4, 2)
    codes = from_rgb(solids.tiles.colors[:, :3]).repeat(4)
    canvas.lines(pixels, np.roll(pixels, 1, axis=1), codes, _TRAIL)
    if len(solids.faces.corners):
        draw_dithered(canvas, solids, view)
    rods = solids.rods
    if stage.is_race:  # or the racers' thin lines would be one tangle
        counts = [len(actor.solids.rods.radii) for actor in stage.actors]
        actor_colors = [actor_color(actor.number)[:3] for actor in stage.actors]
        rods = rods._replace(colors=np.repeat(actor_colors, counts, axis=0))
    pixels, depths, radii, colors = view.project_rods(rods)
    depth, is_sphere = depths.mean(axis=1), (pixels[:, 0] == pixels[:, 1]).all(axis=1)
    nearness = np.clip((view.distance - depth) / view.size, -1, 1)
    # Nearer parts stand out more: brighter on a dark background, and darker on a light one.
    brightness = 0.55 - 0.12 * nearness if light else 0.74 + 0.2 * nearness
    codes = from_rgb(colors * brightness[:, None])
    canvas.lines(pixels[:, 0], pixels[:, 1], codes, -depth)
    sphere, dot = np.nonzero(np.hypot(*_DISC.T) <= np.clip(radii[is_sphere, :1], 0.8, 8))
    sphere = np.flatnonzero(is_sphere)[sphere]
    canvas.dots(pixels[sphere, 0] + _DISC[dot], codes[sphere], view.size / 2 - depth[sphere])
    for actor in stage.actors:
        canvas.dots(pixels_of(actor.to_stage(actor.player.frame.contacts)), GREEN, math.inf)


def draw_labels(canvas: Canvas, stage: Stage, view: CameraView) -> None:
    """Labels each racer. A row has room for one label, and the leader gets it."""
    taken = {0, canvas.rows - 1}
    for actor in stage.ranking():
        local = view.to_camera(actor.on_ground(np.array([actor.front, 0, actor.center[2]])))
        column, row = (view.to_pixels(local) // (2, 4)).astype(int).tolist()
        if local[2] > view.near and 0 <= column < canvas.columns and row not in taken:
            taken.add(row)
            text = f" {actor.name} {actor.distance_text}"
            column = min(column + 2, canvas.columns - len(text) - 1)
            canvas.text(canvas.text(column, row, "■", _actor_code(actor.number)), row, text)


def _actor_code(number: int) -> int:
    return int(from_rgb(np.array(actor_color(number)[:3])))


def _grid(view: CameraView, across_only: bool) -> Floats:
    """Returns (n, 2, 3) sides of squares. They are fixed to the ground, so that motion shows."""
    under = view.target * (1, 0, 1) / view.grid_step
    sides = _GRID_SIDES[:: 2 if across_only else 1] + np.round(under)
    away = np.linalg.norm(sides.mean(axis=1) - under, axis=1) * view.grid_step
    shown: Floats = sides[away < GRID_RADIUS * view.size] * view.grid_step
    return shown
