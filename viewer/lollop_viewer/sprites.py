"""Text and simple shapes as coloured masks, which either renderer can lay over a picture."""

import functools
import itertools
from typing import Literal, NamedTuple, TypeAlias

from PIL import Image, ImageDraw, ImageFont

from lollop.fonts import escape_missing, fonts_for
from lollop.text import printable
from lollop_viewer.style import Color, to_bytes

PillowFont: TypeAlias = ImageFont.FreeTypeFont | ImageFont.ImageFont
Icon: TypeAlias = Literal["play", "back", "pause"]

_BUILT_IN_EXTRAS = set("·›…°")  # beyond ASCII, in the font that Pillow carries
_OVERSAMPLING = 3  # shapes are drawn this much larger, then reduced, for smooth edges
_ICONS: dict[Icon, list[list[tuple[float, float]]]] = {
    "play": [[(0.1, 0), (1, 0.5), (0.1, 1)]],
    "back": [[(0.9, 0), (0, 0.5), (0.9, 1)]],
    "pause": [[(x, 0), (x + 0.3, 0), (x + 0.3, 1), (x, 1)] for x in (0.08, 0.62)],
}


class Sprite(NamedTuple):
    mask: Image.Image
    x: int  # of its top left corner
    y: int
    color: Color


@functools.lru_cache(maxsize=64)
def _font(path: str | None, size: int) -> PillowFont:
    return ImageFont.truetype(path, size) if path else ImageFont.load_default(size)


def _fits_default_font(text: str) -> bool:
    return all(char.isascii() or char in _BUILT_IN_EXTRAS for char in text)


def _drawable(text: str) -> str:
    text = printable(text)
    return text if _fits_default_font(text) else escape_missing(text)


def _font_runs(text: str, size: int) -> list[tuple[str, PillowFont]]:
    """Splits the text wherever it needs another font."""
    if _fits_default_font(text):
        return [(text, _font(None, size))]
    paths = {char: font.path for font in fonts_for(text) for char in font.characters}
    return [("".join(run), _font(path, size)) for path, run in itertools.groupby(text, paths.get)]


def _width(text: str, size: int) -> float:
    return sum(font.getlength(piece) for piece, font in _font_runs(text, size))


@functools.lru_cache(maxsize=512)
def text_mask(text: str, size: int) -> Image.Image:
    text, x = _drawable(text[:300]), 1.0
    mask = Image.new("L", (round(_width(text, size)) + 2, round(size * 1.3)))
    for piece, font in _font_runs(text, size):
        ImageDraw.Draw(mask).text((x, size), piece, 255, font, anchor="ls")
        x += font.getlength(piece)
    return mask


@functools.lru_cache(maxsize=32)
def wrap_text(text: str, size: int, width: int) -> list[str]:
    lines = [""]
    for word in _drawable(text[:600]).split():
        if lines[-1] and _width(f"{lines[-1]} {word}", size) > width:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".strip()
    return lines


@functools.lru_cache(maxsize=128)
def rounded_box_mask(width: int, height: int, radius: int) -> Image.Image:
    width, height = max(width, 1), max(height, 1)
    radius = min(radius, width // 2, height // 2)
    mask = Image.new("L", (width, height), 255)
    if radius:
        disc = Image.new("L", (2 * radius * _OVERSAMPLING,) * 2)
        ImageDraw.Draw(disc).ellipse((0, 0, disc.width - 1, disc.height - 1), 255)
        corner = disc.reduce(_OVERSAMPLING).crop((0, 0, radius, radius))
        right, bottom = width - radius, height - radius
        for turns, position in enumerate([(0, 0), (0, bottom), (right, bottom), (right, 0)]):
            mask.paste(corner.rotate(90 * turns), position)
    return mask


@functools.lru_cache(maxsize=16)
def icon_mask(name: Icon, size: int) -> Image.Image:
    mask = Image.new("L", (size * _OVERSAMPLING,) * 2)
    for outline in _ICONS[name]:
        ImageDraw.Draw(mask).polygon([(x * mask.width, y * mask.height) for x, y in outline], 255)
    return mask.reduce(_OVERSAMPLING)


def paste_sprites(picture: Image.Image, sprites: list[Sprite]) -> Image.Image:
    for mask, x, y, color in sprites:
        faded = mask if color[3] == 1 else mask.point([round(n * color[3]) for n in range(256)])
        picture.paste(to_bytes(color), (x, y), faded)
    return picture
