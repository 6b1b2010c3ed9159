"""Words and simple shapes as masks, which any painter can lay over a picture."""

import contextlib
import functools
from typing import Literal, NamedTuple, TypeAlias

from PIL import Image, ImageDraw, ImageFont

from lollop.text import printable
from lollop_viewer.look import Color

Font: TypeAlias = ImageFont.FreeTypeFont | ImageFont.ImageFont
Icon: TypeAlias = Literal["play", "back", "pause"]

_BUILT_IN_EXTRAS = set("·›…°")  # beyond ASCII, in the font that Pillow carries
_WIDER_FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf", "NotoSans-Regular.ttf")
_FINE = 3  # shapes are drawn this much larger, then reduced, for smooth edges
_OUTLINES: dict[Icon, list[list[tuple[float, float]]]] = {
    "play": [[(0.1, 0), (1, 0.5), (0.1, 1)]],
    "back": [[(0.9, 0), (0, 0.5), (0.9, 1)]],
    "pause": [[(x, 0), (x + 0.3, 0), (x + 0.3, 1), (x, 1)] for x in (0.08, 0.62)],
}


class Stamp(NamedTuple):
    mask: Image.Image
    x: int  # of its top left corner
    y: int
    color: Color


@functools.lru_cache(maxsize=64)
def _font(size: int, plain: bool) -> Font:
    for name in () if plain else _WIDER_FONTS:
        with contextlib.suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)


def _font_for(text: str, size: int) -> Font:
    return _font(size, all(char.isascii() or char in _BUILT_IN_EXTRAS for char in text))


@functools.lru_cache(maxsize=512)
def lettering(text: str, size: int) -> Image.Image:
    text = printable(text[:300])
    font = _font_for(text, size)
    mask = Image.new("L", (round(font.getlength(text)) + 2, round(size * 1.3)))
    ImageDraw.Draw(mask).text((1, size), text, 255, font, anchor="ls")
    return mask


@functools.lru_cache(maxsize=32)
def wrapped(text: str, size: int, width: int) -> list[str]:
    font, lines = _font_for(text, size), [""]
    for word in printable(text[:600]).split():
        if lines[-1] and font.getlength(f"{lines[-1]} {word}") > width:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".strip()
    return lines


@functools.lru_cache(maxsize=128)
def panel(width: int, height: int, radius: int) -> Image.Image:
    width, height = max(width, 1), max(height, 1)
    radius = min(radius, width // 2, height // 2)
    mask = Image.new("L", (width, height), 255)
    if radius:
        disc = Image.new("L", (2 * radius * _FINE,) * 2)
        ImageDraw.Draw(disc).ellipse((0, 0, disc.width - 1, disc.height - 1), 255)
        corner = disc.reduce(_FINE).crop((0, 0, radius, radius))
        right, bottom = width - radius, height - radius
        for turns, place in enumerate([(0, 0), (0, bottom), (right, bottom), (right, 0)]):
            mask.paste(corner.rotate(90 * turns), place)
    return mask


@functools.lru_cache(maxsize=16)
def icon(name: Icon, size: int) -> Image.Image:
    mask = Image.new("L", (size * _FINE,) * 2)
    for outline in _OUTLINES[name]:
        ImageDraw.Draw(mask).polygon([(x * mask.width, y * mask.height) for x, y in outline], 255)
    return mask.reduce(_FINE)


def stamp_onto(picture: Image.Image, stamps: list[Stamp]) -> Image.Image:
    for mask, x, y, (*color, opacity) in stamps:
        faded = mask if opacity == 1 else mask.point([round(n * opacity) for n in range(256)])
        picture.paste(tuple(round(255 * channel) for channel in color), (x, y), faded)
    return picture
