"""Words and simple shapes as masks, which any painter can lay over a picture."""

import functools
import itertools
from typing import Literal, NamedTuple, TypeAlias

from PIL import Image, ImageDraw, ImageFont

from lollop.fonts import escape_missing, fonts_for
from lollop.text import printable
from lollop_viewer.look import Color

Font: TypeAlias = ImageFont.FreeTypeFont | ImageFont.ImageFont
Icon: TypeAlias = Literal["play", "back", "pause"]

_BUILT_IN_EXTRAS = set("·›…°")  # beyond ASCII, in the font that Pillow carries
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
def _font(path: str | None, size: int) -> Font:
    return ImageFont.truetype(path, size) if path else ImageFont.load_default(size)


def _is_plain(text: str) -> bool:
    return all(char.isascii() or char in _BUILT_IN_EXTRAS for char in text)


def _drawable(text: str) -> str:
    text = printable(text)
    return text if _is_plain(text) else escape_missing(text)


def _pieces(text: str, size: int) -> list[tuple[str, Font]]:
    """The text, split wherever it needs another font."""
    if _is_plain(text):
        return [(text, _font(None, size))]
    paths = {char: font.path for font in fonts_for(text) for char in font.characters}
    return [("".join(run), _font(path, size)) for path, run in itertools.groupby(text, paths.get)]


def _width(text: str, size: int) -> float:
    return sum(font.getlength(piece) for piece, font in _pieces(text, size))


@functools.lru_cache(maxsize=512)
def lettering(text: str, size: int) -> Image.Image:
    text, x = _drawable(text[:300]), 1.0
    mask = Image.new("L", (round(_width(text, size)) + 2, round(size * 1.3)))
    for piece, font in _pieces(text, size):
        ImageDraw.Draw(mask).text((x, size), piece, 255, font, anchor="ls")
        x += font.getlength(piece)
    return mask


@functools.lru_cache(maxsize=32)
def wrapped(text: str, size: int, width: int) -> list[str]:
    lines = [""]
    for word in _drawable(text[:600]).split():
        if lines[-1] and _width(f"{lines[-1]} {word}", size) > width:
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
