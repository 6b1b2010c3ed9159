"""Records the gallery's films from the examples: python -m docs.gallery [WORLD ...]"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from rich.color import Color

from lollop.playback.playlist import clip_of_file
from lollop.playback.pond_player import open_pond
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.film import GREYS
from lollop_tui.drawing.glyphs import DOT_BITS
from lollop_tui.drawing.map_view import MapView
from lollop_tui.drawing.palette import MUTED, PLAIN
from lollop_tui.drawing.pond import FOOD, draw_pond
from lollop_tui.drawing.scene import draw_scene
from lollop_tui.drawing.solids import filled_image
from lollop_tui.gallery import EXHIBITS, FRAME_RATE, Exhibit
from lollop_tui.widgets.replay import GRID_SCALE, MARGIN
from lollop_viewer.animation import LEAD_IN
from lollop_viewer.pond.camera import PondCamera
from lollop_viewer.stage import Stage

EXAMPLES = Path(__file__).parent.parent / "saves" / "examples"
COLUMNS, ROWS, FRAMES = 120, 34, 75
POND_SPAN = 13.0  # m from the top of the picture to its bottom
# The simulated second at which each film starts, and its speed.
TIMING = {
    "voxels": (1, 0.6),
    "springs": (10, 2),
    "pond": (20, 1),
    "blocks": (3, 0.8),
    "sticks": (10, 0.6),
    "walkers": (20, 1),
    "cells": (4, 0.5),
    "polyminis": (0, 2),
}


def dots_image(canvas: Canvas) -> np.ndarray:
    """The canvas's dots in their colours, on black. Of its text, only food is kept."""
    chars, colors = canvas.cells("braille")
    patterns = np.where(chars >> 8 == 0x28, chars, np.where(chars == ord(FOOD), 0x36, 0))
    lit = (patterns[:, None, :, None] & DOT_BITS[:, None]) > 0
    palette = np.array([Color.from_ansi(number).get_truecolor() for number in range(256)], np.uint8)
    cells = palette[np.where(colors == PLAIN, MUTED, colors)][:, None, :, None]
    image: np.ndarray = (lit[..., None] * cells).reshape(canvas.height, canvas.width, 3)
    return image


def creature_frames(exhibit: Exhibit, start: float, step: float) -> Iterator[np.ndarray]:
    stage = Stage(clip_of_file(EXAMPLES / f"{exhibit.preset}.creature", None), math.inf)
    camera, map_view, previous = stage.camera(), MapView(), -math.inf
    camera.margin, camera.grid_scale = MARGIN, GRID_SCALE
    for number in range(-int(min(LEAD_IN, start) / step), FRAMES):
        canvas = Canvas(COLUMNS, ROWS)
        stage.seek(start + number * step)
        stage.aim(camera, canvas.width / canvas.height, stage.time - previous)
        view, previous = camera.view(canvas.width, canvas.height), stage.time
        if number < 0:
            continue
        if exhibit.is_solid:
            yield filled_image(stage, view, GREYS)[..., :3]
            continue
        if stage.flat == "map":
            map_view.draw(canvas, stage.first.frame, stage.first.trail(), 1.0)
        else:
            draw_scene(canvas, stage, view, grid_gap=5)
        yield dots_image(canvas)


def pond_frames(start: float, step: float) -> Iterator[np.ndarray]:
    player = open_pond(EXAMPLES / "pond.msgpack", None, start)
    camera = PondCamera(player.size, POND_SPAN, COLUMNS / 2 / ROWS)
    camera.track(player.place, math.inf)
    player.select(None)  # or that swimmer would be drawn without its colours
    for _ in range(FRAMES):
        draw_pond(canvas := Canvas(COLUMNS, ROWS), player, camera, False, False)
        yield dots_image(canvas)
        player.advance(step)


def record(exhibit: Exhibit) -> None:
    start, speed = TIMING[exhibit.world]
    timing = start, speed / FRAME_RATE
    frames = pond_frames(*timing) if exhibit.world == "pond" else creature_frames(exhibit, *timing)
    first, *rest = map(Image.fromarray, frames)
    first.save(exhibit.film, save_all=True, append_images=rest, duration=1000 / FRAME_RATE, loop=0)


if __name__ == "__main__":
    for exhibit in EXHIBITS:
        if exhibit.world in sys.argv[1:] or not sys.argv[1:]:
            record(exhibit)
