"""Draws a pond, and portraits of its swimmers, in the terminal's dots."""

import numpy as np
from numpy.typing import ArrayLike

from lollop.numerics.arrays import Floats, Ints
from lollop.playback.pond_player import MARK_SECONDS, PondPlayer
from lollop.worlds.ecosystem import Goal, Rods
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.palette import FAINT, MUTED, PLAIN, from_rgb
from lollop_viewer.pond.camera import LONGEST_ROD, PondCamera

FOOD, BIRTH, DEATH = "•", "♥", "×"
BIRTH_COLOR, PINK_FOOD = 205, 175
CLOSE_UP = 1.5  # dots a metre. Below this, bodies are too small to draw, and each is one dot
_WALL, _GOAL, _FOOD, _BODY, _FOLLOWED = range(5)  # the canvas's ranks


def terminal_colors(colors: Floats, light: bool) -> Ints:
    """The pond's colours are made for dark water, so a light background needs darker ones."""
    return from_rgb(colors * (0.72 if light else 1.0))


def draw_pond(
    canvas: Canvas, player: PondPlayer, camera: PondCamera, light: bool, one_color: bool
) -> None:
    """With `one_color`, only the followed swimmer stands out, which takes far fewer bytes."""
    now, scale, row = player.snapshot, canvas.height / camera.span, player.row_of(player.selected)

    def pixels(places: Floats) -> Floats:
        return camera.to_pixels(places, canvas.height)

    def colors(values: Floats) -> Ints:
        return np.full(len(values), MUTED) if one_color else terminal_colors(values, light)

    def mark(places: Floats, symbol: str, color: ArrayLike) -> None:
        cells = (pixels(places) // (2, 4)).astype(int).tolist()
        for (x, y), code in zip(cells, np.broadcast_to(color, len(cells)), strict=True):
            if x >= 0:
                canvas.text(x, y, symbol, MUTED if one_color else code)

    walls = pixels(camera.walls(now.barriers))
    canvas.lines(walls[:, 0], walls[:, 1], MUTED, _WALL)
    food = camera.sees(now.food, 0.0)
    if scale < CLOSE_UP:
        canvas.dots(pixels(now.food[food]), MUTED if one_color else FAINT, _FOOD)
        canvas.dots(pixels(now.centers), colors(now.colors), _BODY)
    else:
        shown = camera.sees(now.rods.ends[:, 0], LONGEST_ROD)
        followed, radii = now.rods.owners[shown] == row, now.rods.radii[shown] * scale
        codes = np.where(followed, PLAIN, colors(now.rods.colors[shown]))
        ranks = np.where(followed, _FOLLOWED, _BODY) + radii / 100  # a head's colour shows most
        _draw_rods(canvas, pixels(now.rods.ends[shown]), radii, codes, ranks)
        mark(now.food[food], FOOD, colors(now.food_colors[food]))
        for seconds, births, deaths in player.marks:
            if player.seconds - seconds < MARK_SECONDS and len(births) + len(deaths):
                mark(births[camera.sees(births, 0.0)], BIRTH, BIRTH_COLOR)
                mark(deaths[camera.sees(deaths, 0.0)], DEATH, MUTED)
    if row is not None and camera.sees(now.centers[[row]], 0.0)[0]:
        if now.goals[row] != Goal.NOTHING and scale >= CLOSE_UP:
            mouth = now.rods.ends[now.rods.owners.searchsorted(row), 0]
            canvas.lines(pixels(mouth), pixels(now.goal_places[row]), MUTED, _GOAL, gap=4)
        x, y = (pixels(now.centers[row]) // (2, 4)).astype(int).tolist()
        reach = max(round(1.2 * scale), 1)
        canvas.text(x - reach, y, "[")
        canvas.text(x + reach, y, "]")
    if not camera.following:
        canvas.text(canvas.columns // 2, canvas.rows // 2, "+")


def draw_portrait(canvas: Canvas, rods: Rods, center: ArrayLike, scale: float, light: bool) -> None:
    """Draws a body around a position in dots, at `scale` dots a metre."""
    points = rods.ends.reshape(-1, 2)
    ends = (rods.ends - (points.min(axis=0) + points.max(axis=0)) / 2) * scale + center
    _draw_rods(canvas, ends, rods.radii * scale, terminal_colors(rods.colors, light), rods.radii)


def _draw_rods(canvas: Canvas, ends: Floats, radii: Floats, colors: Ints, ranks: Floats) -> None:
    """Draws each rod as parallel lines, as many as its thickness in dots needs."""
    along = ends[:, 1] - ends[:, 0]
    across = along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    counts = np.clip(np.round(2.6 * radii - 0.6), 1, 12).astype(int)
    rod = np.arange(len(counts)).repeat(counts)
    offsets = np.arange(len(rod)) - (counts.cumsum() - counts)[rod] - (counts[rod] - 1) / 2
    shift = 0.7 * offsets[:, None] * across[rod]
    canvas.lines(ends[rod, 0] + shift, ends[rod, 1] + shift, colors[rod], ranks[rod])
