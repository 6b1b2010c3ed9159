"""Measuring creatures at one moment."""

import math

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.jit import compiled, hot_loop
from lollop.worlds.springs.physics import Constants, Model, State, advance

CENTER_X, CENTER_Z, HEIGHT, CENTER_HEIGHT, TOP, DIAGONAL, SOUND = range(7)
MEASURES = 7

# A position or a step beyond this is a blow-up. It is far below where float32 overflows.
BLOW_UP = 1e9  # m


@hot_loop
def measure_poses(points: Records, origin: Records, point_counts: Ints, poses: Floats) -> None:
    """Fill a row of `poses` for each lane in use."""
    for lane in range(len(point_counts)):
        own, pose = points[: point_counts[lane]], poses[lane]
        left, right, x, sound_x = extent(own, 0, lane)
        bottom, top, y, sound_y = extent(own, 1, lane)
        back, front, z, sound_z = extent(own, 2, lane)
        width, height, depth = right - left, top - bottom, front - back
        pose[CENTER_X] = x + origin[0].position[0, lane]
        pose[CENTER_Z] = z + origin[0].position[2, lane]
        pose[HEIGHT] = height
        pose[CENTER_HEIGHT] = y - bottom
        pose[TOP] = top
        pose[DIAGONAL] = math.sqrt(width * width + height * height + depth * depth)
        pose[SOUND] = sound_x and sound_y and sound_z


@compiled
def extent(points: Records, axis: int, lane: int) -> tuple[float, float, float, bool]:
    """The lowest, the highest and the mean; and whether all is sound."""
    low, high, total, sound = math.inf, -math.inf, 0.0, True
    for point in points:
        value = np.float64(point.position[axis, lane])
        low, high, total = min(low, value), max(high, value), total + value
        if not (abs(value) < BLOW_UP and abs(point.displacement[axis, lane]) < BLOW_UP):
            sound = False  # as for a NaN, which compares false
    return low, high, total / len(points), sound


@hot_loop
def film(
    state: State, model: Model, world: Constants, first: int, every: int, places: Records
) -> None:
    """From the step `first` on. `places` is (lanes, moments, points, 3)."""
    for moment in range(places.shape[1]):
        if moment:
            advance(state, model, world, first + (moment - 1) * every, first + moment * every)
        for lane in range(len(places)):
            for point in range(places.shape[2]):
                for axis in range(3):
                    offset = state.origin[0].position[axis, lane]
                    places[lane, moment, point, axis] = (
                        state.points[point].position[axis, lane] + offset
                    )
