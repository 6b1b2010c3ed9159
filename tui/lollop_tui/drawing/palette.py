"""Colours, as numbers of the 256-colour palette.

All are mid-tones that read on a light ground and on a dark one. They are also half as long on the
wire as 24-bit colours.
"""

import colorsys
import functools

import numpy as np
from numpy.typing import ArrayLike
from rich.color import Color
from rich.style import Style

from lollop.numerics.arrays import Floats, Ints

PLAIN, FAINT, MUTED = -1, 240, 245
ACCENT, GOLD, GREEN, RED, VIOLET = 38, 172, 35, 203, 135
DISTINCT = (GOLD, ACCENT, GREEN, RED, VIOLET, 142, 33, 169, MUTED)
# From low fitness to high.
RAMP = np.array([61, 62, 26, 32, 38, 37, 36, 35, 70, 106, 142, 178, 172, 208, 202, 197])

_CUBE_LEVELS = np.array([0, 95, 135, 175, 215, 255]) / 255
_HUES_OF_16 = (9, 3, 2, 6, 12, 13)  # red, yellow, green, cyan, blue, magenta


@functools.cache
def style(color: int, sixteen: bool = False, bold: bool = False) -> Style:
    number = _one_of_sixteen(color) if sixteen and color != PLAIN else color
    return Style(
        color=Color.default() if number == PLAIN else Color.from_ansi(number), bold=bold or None
    )


def _one_of_sixteen(color: int) -> int:
    """By hue. The nearest by distance would turn most mid-tones grey."""
    hue, saturation, value = colorsys.rgb_to_hsv(*Color.from_ansi(color).get_truecolor().normalized)
    if saturation < 0.25:
        return 8 if value < 0.6 else PLAIN
    return _HUES_OF_16[round(hue * 6 - 0.1) % 6]  # a sea green is still green


def ramp(values: ArrayLike, low: float, high: float) -> Ints:
    share = (np.asarray(values) - low) / ((high - low) or 1.0)
    colors: Ints = RAMP[np.clip(share * len(RAMP), 0, len(RAMP) - 1).astype(int)]
    return colors


def from_rgb(colors: Floats) -> Ints:
    levels = np.abs(colors[..., None] - _CUBE_LEVELS).argmin(axis=-1)
    numbers: Ints = 16 + levels @ np.array([36, 6, 1])
    return numbers
