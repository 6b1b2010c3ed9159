"""Makes docs/worlds.gif from the examples: python -m docs.worlds"""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from lollop.playback.playlist import act_of_file
from lollop_viewer import encoders, look
from lollop_viewer.film import Take
from lollop_viewer.overlay import Overlay
from lollop_viewer.stamps import stamp_onto
from lollop_viewer.studio import artist
from lollop_viewer.track import Track

ROOT = Path(__file__).parent.parent
# The simulated second at which each starts, and its speed.
SHOWN = {
    "thesis": (20, 4),
    "walker": (20, 1),
    "sticks-head": (10, 1),
    "cells-swim": (4, 1),
    "blocks": (3, 1),
    "polyminis-maze": (0, 4),
}
TILE, COLUMNS, SECONDS = (264, 176), 3, 2.0


def frames(preset: str, start: float, speed: float) -> list[Image.Image]:
    track = Track(act_of_file(ROOT / "saves" / "examples" / f"{preset}.creature", None), math.inf)
    take, pictures = Take(track, TILE, start, start + SECONDS * speed, speed, None, print), []
    for lens in take.lenses(take.times()):
        (words := Overlay(lens)).text(preset, 10, 6, 17, look.INK)
        pictures.append(stamp_onto(artist(plain=False)(track.scene(lens), lens), words.stamps))
    return pictures


def sheet(tiles: tuple[Image.Image, ...]) -> Image.Image:
    rows = [np.hstack(tiles[at : at + COLUMNS]) for at in range(0, len(tiles), COLUMNS)]
    return Image.fromarray(np.vstack(rows))


if __name__ == "__main__":
    film = list(map(sheet, zip(*(frames(name, *own) for name, own in SHOWN.items()), strict=False)))
    (ROOT / "docs" / "worlds.gif").write_bytes(b"".join(encoders.gif(film, film[::16])))
