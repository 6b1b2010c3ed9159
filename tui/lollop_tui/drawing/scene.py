"""A track in perspective, in dots over a ground grid; and the labels of a race."""

import itertools
import math

import numpy as np

from lollop.numerics.arrays import Floats
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.palette import FAINT, GREEN, VIOLET, from_rgb
from lollop_tui.drawing.solids import draw_dithered
from lollop_viewer.camera import Lens
from lollop_viewer.look import lane_color
from lollop_viewer.track import Track

GRID_REACH, GRID_RADIUS = 7, 2.6  # lines on each side of the camera's target; view sizes shown
_GROUND, _TRAIL = -2e9, -1e9  # ranks below any depth

_GRID_SIDES = np.array(
    [
        [(x, 0, z), (x + dx, 0, z + 1 - dx)]
        for x, z in itertools.product(range(-GRID_REACH, GRID_REACH), repeat=2)
        for dx in (0, 1)
    ]
)
_DISC = np.array([(x, y) for x in range(-8, 9) for y in range(-8, 9)])


def draw_scene(canvas: Canvas, track: Track, lens: Lens, grid_gap: int = 2) -> None:
    """`grid_gap` is the distance between the ground's dots."""

    def spots_of(points: Floats) -> Floats:
        seen = lens.view(points)
        return lens.pixels(seen[seen[:, 2] > lens.near])

    def draw_lines(ends: Floats, color: int, rank: float, every: int) -> None:
        spots = lens.pixels(lens.clipped(ends)[0])
        canvas.lines(spots[:, 0], spots[:, 1], color, rank, every)

    if len(lines := track.lane_lines(lens).ends):
        draw_lines(lines, FAINT, _GROUND, grid_gap + 2)
    draw_lines(_grid(lens, across_only=bool(len(lines))), FAINT, _GROUND, grid_gap + len(lines[:2]))
    for lane in track.lanes:
        color = _color_of(lane.number) if track.is_race else VIOLET
        canvas.dots(spots_of(lane.trail() * (1, 0, 1)), color, _TRAIL)

    solids = track.solids()
    spots = lens.pixels(lens.view(solids.tiles.corners)).reshape(-1, 4, 2)
    inks = from_rgb(solids.tiles.colors[:, :3]).repeat(4)
    canvas.lines(spots, np.roll(spots, 1, axis=1), inks, _TRAIL)
    if len(solids.faces.corners):
        draw_dithered(canvas, solids, lens)
    rods = solids.rods
    if track.is_race:  # or the racers' thin lines would be one tangle
        counts = [len(lane.solids.rods.radii) for lane in track.lanes]
        own = [lane_color(lane.number)[:3] for lane in track.lanes]
        rods = rods._replace(colors=np.repeat(own, counts, axis=0))
    spots, depths, radii, colors = lens.rods(rods)
    depth, round_ = depths.mean(axis=1), (spots[:, 0] == spots[:, 1]).all(axis=1)
    nearness = np.clip((lens.distance - depth) / lens.size, -1, 1)
    inks = from_rgb(colors * (0.74 + 0.2 * nearness)[:, None])
    canvas.lines(spots[:, 0], spots[:, 1], inks, -depth)
    sphere, dot = np.nonzero(np.hypot(*_DISC.T) <= np.clip(radii[round_, :1], 0.8, 8))
    sphere = np.flatnonzero(round_)[sphere]
    canvas.dots(spots[sphere, 0] + _DISC[dot], inks[sphere], lens.size / 2 - depth[sphere])
    for lane in track.lanes:
        canvas.dots(spots_of(lane.place(lane.playback.frame.contacts)), GREEN, math.inf)


def draw_labels(canvas: Canvas, track: Track, lens: Lens) -> None:
    """Ahead of each racer. A row has room for one label, and the racer farther on gets it."""
    taken = {0, canvas.rows - 1}
    for lane in sorted(track.lanes, key=lambda lane: (lane is not track.followed, -lane.merit)):
        seen = lens.view(np.array([lane.front, 0, lane.center[2]]))
        column, row = (lens.pixels(seen) // (2, 4)).astype(int).tolist()
        if seen[2] > lens.near and 0 <= column < canvas.columns and row not in taken:
            taken.add(row)
            words = f" {lane.name} {lane.travel}"
            column = min(column + 2, canvas.columns - len(words) - 1)
            canvas.text(canvas.text(column, row, "■", _color_of(lane.number)), row, words)


def _color_of(lane: int) -> int:
    return int(from_rgb(np.array(lane_color(lane)[:3])))


def _grid(lens: Lens, across_only: bool) -> Floats:
    """(n, 2, 3): the sides of squares that are fixed to the ground, so that travel shows."""
    under = lens.target * (1, 0, 1) / lens.grid_step
    sides = _GRID_SIDES[:: 1 + across_only] + np.round(under)
    away = np.linalg.norm(sides.mean(axis=1) - under, axis=1) * lens.grid_step
    shown: Floats = sides[away < GRID_RADIUS * lens.size] * lens.grid_step
    return shown
