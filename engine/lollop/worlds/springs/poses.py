"""Measuring creatures at one moment."""

import math

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.jit import hot_loop, kernel
from lollop.worlds.springs.physics import Constants, Model, State, advance

CENTER_X, CENTER_Z, HEIGHT, CENTER_HEIGHT, TOP, DIAGONAL, SOUND = range(7)
MEASURES = 7

# A position or a step beyond this is a blow-up. It is far below where float32 overflows.
BLOW_UP = 1e9  # m


@kernel
def measure_poses(points: Records, origin: Records, point_counts: Ints, poses: Floats) -> None:
    """Fill a row of `poses` for each lane in use."""
    low, high, mean = np.empty(3), np.empty(3), np.empty(3)
    for lane, count in enumerate(point_counts):
        sound = True
        for axis in range(3):
            low[axis], high[axis], total = math.inf, -math.inf, 0.0
            for point in points[:count]:
                value = np.float64(point.position[axis, lane])
                low[axis], high[axis] = min(low[axis], value), max(high[axis], value)
                total += value
                if not (abs(value) < BLOW_UP and abs(point.displacement[axis, lane]) < BLOW_UP):
                    sound = False  # as for a NaN, which compares false
            mean[axis] = total / count
        width, height, depth = high[0] - low[0], high[1] - low[1], high[2] - low[2]
        pose = poses[lane]
        pose[CENTER_X] = mean[0] + origin[0].position[0, lane]
        pose[CENTER_Z] = mean[2] + origin[0].position[2, lane]
        pose[HEIGHT] = height
        pose[CENTER_HEIGHT] = mean[1] - low[1]
        pose[TOP] = high[1]
        pose[DIAGONAL] = math.sqrt(width * width + height * height + depth * depth)
        pose[SOUND] = sound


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
