"""Drawing a scene without OpenGL: flat colours, from far to near."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image, ImageDraw

from lollop.numerics.arrays import Floats
from lollop_viewer import look
from lollop_viewer.camera import Lens
from lollop_viewer.scene import Quads, Scene

_FAR_OFF = 20_000  # pixels; Pillow overflows on shapes far outside the picture


def sketch(scene: Scene, lens: Lens) -> Image.Image:
    picture = Image.new("RGB", (lens.width, lens.height), _ink(look.FLOOR))
    pen = ImageDraw.Draw(picture, "RGBA")
    _grid(pen, lens)
    picture.paste(_ink(look.BACKDROP), mask=_darkness(lens))
    for _, corners, color in _polygons(scene.decals, lens):
        pen.polygon(corners, _ink(color))
    seen, kept = lens.clipped(scene.strokes.ends)
    widths = scene.strokes.radii[kept] * lens.focal / seen[..., 2].mean(axis=1)
    for spots, width, color in zip(
        lens.pixels(seen), widths, scene.strokes.colors[kept], strict=True
    ):
        _rod(pen, spots, width, _ink(color), squat=max(-lens.axes[2, 1], 0.2))

    faces = sorted(_polygons(lens.facing(scene.faces), lens), key=lambda face: face[0])
    for spots, depths, radii, color in zip(*lens.rods(scene.rods), strict=True):
        while faces and faces[-1][0] > depths.mean():
            _face(pen, *faces.pop()[1:])
        radius = radii.mean()
        _rod(pen, spots, radius, _ink(color * 0.6))
        _rod(pen, spots - 0.2 * radius, 0.66 * radius, _ink(color * 0.95))
    for _, corners, color in reversed(faces):
        _face(pen, corners, color)
    return picture


def _ink(color: Sequence[float] | Floats) -> tuple[int, ...]:
    return tuple(min(round(255 * channel), 255) for channel in color)


def _grid(pen: ImageDraw.ImageDraw, lens: Lens) -> None:
    reach, step = look.FADE * lens.size, lens.grid_step
    for axis in (0, 2):
        first = math.ceil((lens.target[axis] - reach) / step)
        numbers = np.arange(first, first + 2 * reach / step)
        ends = np.tile(lens.target * (1, 0, 1), (len(numbers), 2, 1))
        ends[:, :, axis] = step * numbers[:, None]
        ends[:, :, 2 - axis] += (-reach, reach)
        seen, kept = lens.clipped(ends)
        for spots, number in zip(lens.pixels(seen), numbers[kept], strict=True):
            color = _ink((*look.GRID, 0.22 if number % 5 else 0.55))
            pen.line(spots.ravel().tolist(), color, max(round(lens.height / 500), 1))


def _darkness(lens: Lens) -> Image.Image:
    """How far the floor has faded into the backdrop. It is smooth, so a coarse one will do."""
    right = np.linspace(-0.5, 0.5, 160)[None, :, None] * lens.width * lens.axes[0]
    up = np.linspace(0.5, -0.5, 90)[:, None, None] * lens.height * lens.axes[1]
    rays = (right + up) / lens.focal + lens.axes[2]
    places = lens.eye + rays * lens.eye[1] / np.maximum(-rays[..., 1:2], 1e-5)
    away = np.linalg.norm((places - lens.target)[..., ::2], axis=2) / (look.FADE * lens.size)
    dark = 255 * (1 - np.maximum(1 - away**2, 0) ** 2)
    coarse = Image.fromarray(dark.astype(np.uint8))
    return coarse.resize((lens.width, lens.height), Image.Resampling.BILINEAR)


def _polygons(quads: Quads, lens: Lens) -> Iterator[tuple[float, list[float], Floats]]:
    seen = lens.view(quads.corners)
    spots = lens.pixels(seen)
    whole = (seen[..., 2] > lens.near).all(axis=1) & (np.abs(spots) < _FAR_OFF).all(axis=(1, 2))
    depths = seen[whole, :, 2].mean(axis=1).tolist()
    return zip(depths, spots[whole].reshape(-1, 8).tolist(), quads.colors[whole], strict=True)


def _face(pen: ImageDraw.ImageDraw, corners: list[float], color: Floats) -> None:
    pen.polygon(corners, _ink(color), _ink(color[:3] * 0.55))


def _rod(
    pen: ImageDraw.ImageDraw, spots: Floats, radius: float, color: tuple[int, ...], squat: float = 1
) -> None:
    if not (np.abs(spots).max() < _FAR_OFF and radius < _FAR_OFF):
        return
    apart = (spots[0] != spots[1]).any()
    if apart:
        pen.line(spots.ravel().tolist(), color, max(round(2 * radius * squat**0.5), 1))
    if radius > 2.5 or not apart:
        for x, y in spots[: 1 + apart]:
            pen.ellipse((x - radius, y - radius * squat, x + radius, y + radius * squat), color)
