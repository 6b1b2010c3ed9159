"""The colours and the light that every kind of picture shares."""

import functools
import itertools
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.playback.playlist import MAX_RACERS

Color: TypeAlias = tuple[float, float, float, float]  # red, green, blue and opacity, 0 to 1

BACKDROP = (0.055, 0.067, 0.098)
FLOOR = (0.255, 0.30, 0.385)
GRID = (0.47, 0.54, 0.66)
FADE = 4.2  # the floor is lit for this many view sizes around the camera's target

LIGHT = np.array([-0.33, 0.87, 0.37]) / np.linalg.norm([-0.33, 0.87, 0.37])  # towards the light
SHADOW: Color = (0.08, 0.095, 0.145, 0.7)  # not black, since many may pile up
CONTACT: Color = (0.35, 0.95, 0.65, 0.55)

INK: Color = (0.95, 0.96, 0.98, 1.0)
MUTED: Color = (0.66, 0.71, 0.80, 1.0)
FAINT: Color = (0.66, 0.71, 0.80, 0.3)
PANEL: Color = (0.04, 0.05, 0.075, 0.86)
ACCENT: Color = (0.25, 0.78, 0.93, 1.0)
GOOD: Color = (0.45, 0.90, 0.62, 1.0)
WARNING: Color = (1.00, 0.74, 0.35, 1.0)
TUG: Color = (1.00, 0.45, 0.80, 1.0)

_FIRST_COLORS = ("40c7ed", "ffa94d", "69db7c", "f783ac", "b197fc", "ffe066", "63e6be", "ff8787")


@functools.cache
def _actor_colors() -> Floats:
    """Extends `_FIRST_COLORS`, each time by the bright terminal colour least like the rest."""
    colors: Floats = np.array([list(bytes.fromhex(code)) for code in _FIRST_COLORS]) / 255
    cube = np.array(list(itertools.product((0, 95, 135, 175, 215, 255), repeat=3))) / 255
    bright = cube[(cube @ (0.3, 0.6, 0.1) > 0.45) & (np.ptp(cube, axis=1) > 0.3)]
    while len(colors) < MAX_RACERS:
        gaps = np.linalg.norm(bright[:, None] - colors, axis=2).min(axis=1)
        colors = np.vstack([colors, bright[gaps.argmax()]])
    return colors


def to_bytes(color: Sequence[float]) -> tuple[int, ...]:
    return tuple(round(255 * channel) for channel in color[:3])


def actor_color(number: int) -> Color:
    red, green, blue = _actor_colors()[number % MAX_RACERS].tolist()
    return red, green, blue, 1.0
