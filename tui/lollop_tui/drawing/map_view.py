"""Draws a flat world from straight above, with a whole number of dots to the metre."""

from dataclasses import dataclass, field

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.worlds.frame import Boxes, Frame, Links, Mesh, Shapes, Spheres, Terrain
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.palette import VIOLET, from_rgb

SCALES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)  # dots to the metre
SMALLEST_DETAIL = 3  # dots; a part that is smaller would only discolour its character
_TRAIL, _CREATURE = 50.0, 100.0  # ranks above any scenery's height
_DARKEST = 0.42  # a darker colour would be lost on a dark ground


@dataclass
class MapView:
    """Shows all the scenery if it fits, and otherwise jumps when the creature nears an edge."""

    scale: int = 2
    _middle: Floats = field(default_factory=lambda: np.full(2, np.inf))

    def draw(self, canvas: Canvas, frame: Frame, trail: Floats, zoom: float) -> None:
        scenery = [_rectangles(shapes) for shapes in frame.scenery.values()]
        corners = np.vstack([frame.center[::2], *(bounds.reshape(-1, 2) for bounds, *_ in scenery)])
        low, high = corners.min(axis=0), corners.max(axis=0)
        size = np.array([canvas.width, canvas.height - 4])  # the last row is the timeline's
        wanted = max((size / np.maximum(high - low, 1)).min(), 2) * zoom
        self.scale = max(scale for scale in SCALES if scale <= max(wanted, 1))
        reach, position = size / self.scale / 2, frame.center[::2]
        near_edge = np.abs(position - self._middle) > 0.75 * reach
        self._middle = np.where(near_edge, position, self._middle)
        middle = np.clip(self._middle, low + reach, high - reach)
        middle = np.where(high - low <= 2 * reach, (low + high) / 2, middle)
        # Align with a character's corner, so that squares and characters share their edges.
        shift = np.floor((size / 2 - middle * self.scale) / (2, 4) + 0.5) * (2, 4)

        for bounds, heights, colors in scenery:
            self._fill(canvas, bounds * self.scale + shift, heights, colors, sparse=True)
        pixels = trail[:, ::2] * self.scale + shift - 0.01
        canvas.lines(pixels[:-1], pixels[1:], VIOLET, _TRAIL)
        for number, shapes in enumerate(frame.layers.values()):
            bounds, heights, colors = _rectangles(shapes)
            sides = (bounds[:, 1] - bounds[:, 0]).max(axis=1, initial=0) * self.scale
            shown = (sides >= SMALLEST_DETAIL) | (number == 0)
            lit = colors + np.maximum(_DARKEST - colors.max(axis=1, keepdims=True, initial=0), 0)
            dots = bounds[shown] * self.scale + shift
            self._fill(canvas, dots, _CREATURE + heights[shown], lit[shown], sparse=False)

    def _fill(
        self, canvas: Canvas, bounds: Floats, ranks: Floats, colors: Floats, sparse: bool
    ) -> None:
        """Fills rectangles. `sparse` omits dots, so that scenery differs without colour."""
        first, last = np.round(bounds).astype(int).transpose(1, 0, 2)
        last = np.clip(np.maximum(last, first + 1), 0, (canvas.width, canvas.height))
        first = np.clip(first, 0, last)
        widths, heights = (last - first).T
        counts = widths * heights
        shape = np.arange(len(counts)).repeat(counts)
        index_in_shape = np.arange(len(shape)) - (counts.cumsum() - counts)[shape]
        down, across = divmod(index_in_shape, widths[shape])
        x, y = first[shape, 0] + across, first[shape, 1] + down
        kept = np.ones(len(x), bool)
        if sparse:
            thin = np.minimum(widths, heights)[shape] < 2
            checkered, dotted = (x + y) % 2 == 0, (x % 2 == 0) & (y % 2 == 0)
            kept = np.where(ranks[shape] > 0, thin | checkered, dotted)
        pixels = np.column_stack([x, y]).astype(float)
        canvas.dots(pixels[kept], from_rgb(colors)[shape[kept]], ranks[shape[kept]])


def _rectangles(shapes: Shapes) -> tuple[Floats, Floats, Floats]:
    """Returns each shape's bounding box in x and z, as (n, 2, 2); its top; and its colour."""
    assert not isinstance(shapes, Terrain), "a map has no uneven ground"
    if isinstance(shapes, Spheres):
        centers, halves = shapes.centers, shapes.radii[:, None] * np.ones(3)
    elif isinstance(shapes, Links):
        centers = shapes.ends.mean(axis=1)
        halves = np.abs(shapes.ends[:, 0] - centers) + shapes.radii[:, None]
    elif isinstance(shapes, Boxes):
        centers = shapes.centers
        halves = np.einsum("nij,nj->ni", np.abs(shapes.rotations), shapes.half_sizes)
    elif isinstance(shapes, Mesh):
        corners = shapes.vertices[shapes.triangles]
        halves = np.ptp(corners, axis=1) / 2
        centers = corners.min(axis=1) + halves
    else:
        centers, halves = shapes.centers, shapes.sizes[:, None] * (0.5, 0.0, 0.5)
    bounds = np.stack([centers - halves, centers + halves], axis=1)
    return bounds[..., ::2], bounds[:, 1, 1], shapes.colors
