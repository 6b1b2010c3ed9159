"""Solid shapes in the terminal, from the rasteriser that films use."""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Ints
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.palette import from_rgb, nearest
from lollop_viewer.camera import Lens
from lollop_viewer.look import Color, lane_color
from lollop_viewer.scene import Quads, Rods, Scene, Solids, Strokes, joined, strokes
from lollop_viewer.track import Track


class Greys(NamedTuple):
    """From 0 to 255. The palette's ramp of greys is fine enough to fade smoothly."""

    backdrop: int
    square: int
    other_square: int
    shadow: int
    trail: int


DARK, LIGHT = Greys(18, 58, 78, 18, 118), Greys(255, 238, 218, 138, 178)

# Characters, and which of a cell's 4 × 2 dots each covers, row by row.
_BLOCKS = {
    "▄": "00001111",
    "▂": "00000011",
    "▆": "00111111",
    "▌": "10101010",
    "▘": "10100000",
    "▝": "01010000",
    "▖": "00001010",
    "▗": "00000101",
    "▞": "01011010",
}
_CHARS = np.array([ord(char) for char in _BLOCKS])
_COVERED = np.array([[int(dot) for dot in dots] for dots in _BLOCKS.values()], np.float32)
_DITHER = (np.array([(0, 4), (6, 2), (1, 5), (7, 3)]) + 0.5) / 8  # for a character's 4 × 2 dots


def draw_filled(
    canvas: Canvas, track: Track, lens: Lens, greys: Greys, true_color: bool = False
) -> None:
    """Everything in blocks of colour, over a checkered ground with shadows."""
    from lollop_viewer.sketcher import sketch  # it imports numba, which start-up does without

    dot, marks = 2 * lens.size / lens.height, []
    for lane in track.lanes:
        trail = lane.trail()
        color = lane_color(lane.number) if track.is_race else _grey(greys.trail)
        marks.append(strokes(np.stack([trail[:-1], trail[1:]], axis=1), dot, color))
    scene = Scene.of(track.solids(), joined(marks), _grey(greys.shadow))
    # The palette has few dark colours, so shaded faces are brightened, keeping their hue.
    colors = scene.faces.colors[:, :3]
    colors /= np.maximum(colors.max(axis=1, keepdims=True), 0.01) ** 0.4
    image = sketch(scene, lens, np.outer(greys[:3], np.ones(3)) / 255).image
    canvas.fill(*block_cells(image, true_color))


def _grey(level: int) -> Color:
    return level / 255, level / 255, level / 255, 1.0


def block_cells(image: np.ndarray, true_color: bool = False) -> tuple[Ints, Ints, Ints]:
    """For each 4 × 2 pixels, the block character and the two colours that fit them best."""
    rows, columns = len(image) // 4, image.shape[1] // 2
    cells = image.view("<u4").reshape(rows, 4, columns, 2).transpose(1, 3, 0, 2).reshape(8, -1)
    mixed = np.flatnonzero((cells != cells[0]).any(axis=0))
    packed = np.ascontiguousarray(cells[:, mixed].T)
    dots = packed.view(np.uint8).reshape(-1, 8, 4).astype(np.float32)
    dots -= dots.mean(axis=1, keepdims=True)
    # The split with the most variance between its two parts leaves the least error within them.
    counts, sums = _COVERED.sum(axis=1), _COVERED @ dots
    best = (np.einsum("nkc,nkc->nk", sums, sums) / (counts * (8 - counts))).argmax(axis=1)
    each, colors = np.arange(len(mixed)), np.tile(cells[0], (2, 1))
    covered, total, count = _COVERED[best] > 0, sums[each, best], counts[best, None]
    for own, part, mean in zip(
        colors, (covered, ~covered), (total / count, total / (count - 8)), strict=True
    ):
        # A part takes its most typical pixel's colour. A mixture would fringe every edge.
        off = dots - mean[:, None]
        gaps = np.where(part, np.einsum("ndc,ndc->nd", off, off), np.inf)
        own[mixed] = packed[each, gaps.argmin(axis=1)]
    distinct, places = np.unique(colors.ravel(), return_inverse=True)
    numbers = nearest(distinct.view(np.uint8).reshape(-1, 4)[:, :3] / 255, true_color)
    inks, papers = numbers[places].reshape(2, -1)
    chars = np.full(rows * columns, ord(" "))
    chars[mixed] = np.where(inks[mixed] == papers[mixed], ord(" "), _CHARS[best])
    return chars.reshape(rows, -1), inks.reshape(rows, -1), papers.reshape(rows, -1)


def draw_dithered(canvas: Canvas, solids: Solids, lens: Lens) -> None:
    """Only the faces, in dots. Brighter faces have more dots, so they tell without colour."""
    from lollop_viewer.sketcher import sketch

    faces = Scene.of(solids, Strokes()).faces
    image, depths = sketch(Scene(Quads(), Strokes(), faces, Rods()), lens, np.zeros((3, 3)))
    canvas.erase(np.pad(depths > 0, ((0, canvas.height - lens.height), (0, 0))))
    y, x = np.nonzero(depths)
    colors = image[y, x, :3] / 255
    lit = np.maximum(colors.max(axis=1), 0.2) > _DITHER[y % 4, x % 2]
    spots = np.column_stack([x, y]).astype(float)
    canvas.dots(spots[lit], from_rgb(colors[lit] ** 0.7), -1 / depths[y, x][lit])
