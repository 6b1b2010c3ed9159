"""The software renderer's compiled loops. `software_renderer.py` prepares their input.

An image is (height, width, 4) bytes, of which red, green and blue are used. Its depth buffer holds
1 / depth, which is linear across a flat face and 0 where nothing is drawn. Colours run from 0 to 1.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lollop.numerics.arrays import Floats
from lollop.numerics.jit import inlined, no_alloc_kernel

Pixels: TypeAlias = NDArray[np.uint8]
Depths: TypeAlias = NDArray[np.float64]


@inlined
def _blend(image: Pixels, x: int, y: int, color: Floats, light: float, opacity: float) -> None:
    for channel in range(3):
        new, old = 255 * min(color[channel] * light, 1.0), image[y, x, channel]
        image[y, x, channel] = int(old + (new - old) * opacity + 0.5)


@inlined
def _pixel_range(low: float, high: float, size: int) -> tuple[int, int]:
    """Returns the range of pixels whose centres lie between two bounds; empty if either is NaN."""
    if not low < high:
        return 0, 0
    return math.ceil(min(max(low - 0.5, 0.0), size)), math.ceil(min(max(high - 0.5, 0.0), size))


@inlined
def _coverage(position: float, width: float) -> float:
    """Returns how much of a pixel a grid line covers. Lines too dense to tell apart fade out."""
    return max(1 - abs(position - np.rint(position)) / width, 0.0) * max(1 - 4 * width, 0.0)


@no_alloc_kernel
def ground(
    image: Pixels, rows: Floats, middle: Floats, fade: float, colors: Floats, checkered: bool
) -> None:
    """Draws the floor: grid lines in a pool of light, or squares that fade with distance.

    For each row of pixels, `rows` has: the x and z of the first, the step in x and z to the next,
    a pixel's reach in x and z, and the share of light. `middle` and `fade` are the pool's centre
    and radius. All lengths are in grid steps. `colors` are the backdrop, the floor and the grid.
    """
    for y in range(image.shape[0]):
        row = rows[y]
        for x in range(image.shape[1]):
            east, south, lit, grid = row[0] + x * row[2], row[1] + x * row[3], row[6], 0.0
            if checkered:  # squares too small to tell apart take their mean colour
                grid = (math.floor(east) + math.floor(south)) & 1 if row[4] + row[5] < 0.3 else 0.5
            elif lit:
                squared_distance = (east - middle[0]) ** 2 + (south - middle[1]) ** 2
                lit = max(1 - squared_distance / fade**2, 0) ** 2
                light = max(_coverage(east, row[4]), _coverage(south, row[5]))
                heavy = max(_coverage(east * 0.2, row[4] / 4), _coverage(south * 0.2, row[5] / 4))
                grid = max(0.22 * light, 0.55 * heavy)
            for channel in range(3):
                back, floor = colors[0, channel], colors[1, channel]
                floor += (colors[2, channel] - floor) * grid
                image[y, x, channel] = int(255 * (back + (floor - back) * lit) + 0.5)


@no_alloc_kernel
def polygons(
    image: Pixels, depths: Depths, planes: Floats, extents: Floats, colors: Floats, rim: float
) -> None:
    """Draws convex faces row by row. If `depths` is empty, later faces cover earlier ones.

    `planes` is (n, 5, 3): five functions a x + b y + c of a pixel. Four give its distance inside
    each edge, and the last its 1 / depth. `extents` has the top and bottom of each face, and how
    many of its edges are darkened by `rim`. `colors` include opacity.
    """
    height, width = image.shape[:2]
    for face in range(len(planes)):
        plane, color = planes[face], colors[face]
        top, bottom = _pixel_range(extents[face, 0], extents[face, 1], height)
        for y in range(top, bottom):
            left, right = 0.0, float(width)
            for edge in range(4):
                slope, inside = plane[edge, 0], plane[edge, 1] * (y + 0.5) + plane[edge, 2]
                if slope > 0:
                    left = max(left, -inside / slope)
                elif slope < 0:
                    right = min(right, -inside / slope)
                elif inside < 0:
                    right = 0.0
            first, last = _pixel_range(left, right, width)
            for x in range(first, last):
                if len(depths):
                    inverse_depth = plane[4, 0] * (x + 0.5) + plane[4, 1] * (y + 0.5) + plane[4, 2]
                    if not inverse_depth > depths[y, x]:
                        continue
                    depths[y, x] = inverse_depth
                gap = 1.6  # pixels to the nearest outlined edge, up to the outline's width
                for edge in range(int(extents[face, 2])):
                    a, b, c = plane[edge, 0], plane[edge, 1], plane[edge, 2]
                    gap = min(gap, a * (x + 0.5) + b * (y + 0.5) + c)
                _blend(image, x, y, color, 1 - rim * (1 - gap / 1.6), color[3])


@no_alloc_kernel
def capsules(
    image: Pixels, depths: Depths, ends: Floats, colors: Floats, light: Floats, y_scale: float
) -> None:
    """Draws round-ended lines, shaded as solids; or as flat marks if `depths` is empty.

    `ends` is (n, 2, 4): x, y and radius in pixels, and 1 / depth. `light` is a direction (right,
    down and to the eye) and then the focal length. `y_scale` scales vertical thickness.
    """
    height, width = image.shape[:2]
    for rod in range(len(ends)):
        a, b, color = ends[rod, 0], ends[rod, 1], colors[rod]
        reach, across, down = max(a[2], b[2]), b[0] - a[0], (b[1] - a[1]) / y_scale
        top, bottom = _pixel_range(min(a[1], b[1]) - reach, max(a[1], b[1]) + reach, height)
        for y in range(top, bottom):
            dy = (y + 0.5 - a[1]) / y_scale
            # Only the part of the line within reach of this row can touch it.
            enter = a[0] + across * min(max((dy - reach) / (down or 1e-9), 0.0), 1.0)
            leave = a[0] + across * min(max((dy + reach) / (down or 1e-9), 0.0), 1.0)
            first, last = _pixel_range(min(enter, leave) - reach, max(enter, leave) + reach, width)
            for x in range(first, last):
                dx = x + 0.5 - a[0]
                fraction = (dx * across + dy * down) / (across**2 + down**2 + 1e-9)
                fraction = min(max(fraction, 0.0), 1.0)
                radius = a[2] + (b[2] - a[2]) * fraction
                u, v = (dx - fraction * across) / radius, (dy - fraction * down) / radius
                if not u * u + v * v < 1:
                    continue
                if not len(depths):
                    _blend(image, x, y, color, 1.0, color[3])
                    continue
                w = math.sqrt(1 - u * u - v * v)
                inverse_depth = (a[3] + (b[3] - a[3]) * fraction) * (1 + w * radius / light[3])
                if inverse_depth > depths[y, x]:
                    depths[y, x] = inverse_depth
                    diffuse = 0.5 + 0.5 * (u * light[0] + v * light[1] + w * light[2])
                    _blend(image, x, y, color, 0.33 + 0.14 * w + 0.68 * diffuse**2, 1.0)
