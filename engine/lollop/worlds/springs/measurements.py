"""Kernels that measure the position and size of each creature in a SIMD batch."""

import math

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.jit import compiled, no_alloc_kernel
from lollop.worlds.springs import traits
from lollop.worlds.springs.physics import BatchModel, BatchState, advance

# A larger position or step means that the physics has diverged. Float32 overflows far later.
LIMIT = 1e9  # m


@no_alloc_kernel
def measure_bodies(state: BatchState, point_counts: Ints, measurements: Floats) -> None:
    """Fills a row of `measurements` for each lane in use."""
    for lane in range(len(point_counts)):
        body, row = state.points[: point_counts[lane]], measurements[lane]
        left, right, x, bounded_x = extent(body, 0, lane)
        bottom, top, y, bounded_y = extent(body, 1, lane)
        back, front, z, bounded_z = extent(body, 2, lane)
        width, height, depth = right - left, top - bottom, front - back
        row[traits.CENTER_X] = x + state.origin[0].position[0, lane]
        row[traits.CENTER_Z] = z + state.origin[0].position[2, lane]
        row[traits.HEIGHT] = height
        row[traits.CENTER_HEIGHT] = y - bottom
        row[traits.TOP] = top
        row[traits.DIAGONAL] = math.sqrt(width * width + height * height + depth * depth)
        row[traits.BOUNDED] = bounded_x and bounded_y and bounded_z


@compiled
def extent(points: Records, axis: int, lane: int) -> tuple[float, float, float, bool]:
    """Returns the lowest, highest and mean coordinate, and whether all points are bounded."""
    low, high, total, bounded = math.inf, -math.inf, 0.0, True
    for point in points:
        value = np.float64(point.position[axis, lane])
        low, high, total = min(low, value), max(high, value), total + value
        if not (abs(value) < LIMIT and abs(point.displacement[axis, lane]) < LIMIT):
            bounded = False  # also for a NaN, which compares false
    return low, high, total / len(points), bounded


@no_alloc_kernel
def record_positions(state: BatchState, model: BatchModel, steps: Ints, positions: Records) -> None:
    """Runs from the first of `steps` to the last. `positions` is (lanes, steps, points, 3)."""
    for sample in range(len(steps)):
        advance(state, model, steps[max(sample - 1, 0)], steps[sample])
        for lane in range(len(positions)):
            for point in range(positions.shape[2]):
                for axis in range(3):
                    relative = state.points[point].position[axis, lane]
                    origin = state.origin[0].position[axis, lane]
                    positions[lane, sample, point, axis] = relative + origin
