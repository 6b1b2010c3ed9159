"""Makes docs/worlds.gif from the examples: python -m docs.worlds"""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from lollop.playback.playlist import clip_of_file
from lollop_viewer import encoders, style
from lollop_viewer.animation import Animation
from lollop_viewer.offscreen import image_renderer
from lollop_viewer.overlay import Overlay
from lollop_viewer.sprites import paste_sprites
from lollop_viewer.stage import Stage

ROOT = Path(__file__).parent.parent
# The simulated second at which each starts, and its speed.
SHOWN = {
    "thesis": (20, 4),
    "walker": (20, 1),
    "sticks-run": (10, 1),
    "cells-sprint": (4, 0.5),
    "blocks-run": (3, 1),
    "polyminis-maze": (0, 4),
}
TILE, COLUMNS, SECONDS = (264, 176), 3, 2.0


def frames(preset: str, start: float, speed: float) -> list[Image.Image]:
    stage = Stage(clip_of_file(ROOT / "saves" / "examples" / f"{preset}.creature", None), math.inf)
    take, pictures = Animation(stage, TILE, start, start + SECONDS * speed, speed, None), []
    for view in take.views(take.times()):
        (overlay := Overlay(view)).text(preset, 10, 6, 17, style.INK)
        pictures.append(
            paste_sprites(image_renderer(plain=False)(stage.scene(view), view), overlay.sprites)
        )
    return pictures


def sheet(tiles: tuple[Image.Image, ...]) -> Image.Image:
    rows = [np.hstack(tiles[at : at + COLUMNS]) for at in range(0, len(tiles), COLUMNS)]
    return Image.fromarray(np.vstack(rows))


if __name__ == "__main__":
    film = list(
        map(sheet, zip(*(frames(name, *timing) for name, timing in SHOWN.items()), strict=False))
    )
    (ROOT / "docs" / "worlds.gif").write_bytes(b"".join(encoders.gif(film, film[::16])))
