"""Keeping a trial's score in a kernel: the targets, the heading, and the shared traits.

Places are (x, y, z) tuples in the course's own coordinates, in metres.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.numerics.jit import inlined
from lollop.numerics.vectors import Vector
from lollop.tasks.course import Course

Score: TypeAlias = Any  # a record of SCORE

SCORE = np.dtype(
    [
        (name, np.float64)
        for name in (
            *("heading_x", "heading_z"),  # the unit vector along which the creature should go
            *("target_x", "target_z"),  # where the current target is
            *("x", "y", "z", "object_x", "object_z"),  # at the last update
            *("first_y", "object_first_x", "object_first_z", "take_off_y", "time"),
            *("progress", "object_progress", "peak_height", "jump_height", "air_time"),
        )
    ]
    # `reached` is also the index of the current target. `done` is set when none is left.
    + [(name, np.int64) for name in ("reached", "done", "has_touched")]
)


def new_scores(count: int = 1) -> Records:
    return np.zeros(count, SCORE)


@inlined
def start_score(score: Score, course: Course, center: Vector, object_center: Vector) -> None:
    """Starts measuring from here. The score may have been used before."""
    score.x, score.y, score.z = center
    score.first_y = score.take_off_y = center[1]
    score.object_x = score.object_first_x = object_center[0]
    score.object_z = score.object_first_z = object_center[2]
    score.time = score.progress = score.object_progress = 0.0
    score.peak_height = score.jump_height = score.air_time = 0.0
    score.reached = score.done = score.has_touched = 0
    score.target_x = score.target_z = 0.0
    if len(course.targets):
        score.target_x, score.target_z = course.targets[0].x, course.targets[0].z
    _set_heading(score, course)


@inlined
def update_score(
    score: Score,
    course: Course,
    seconds: float,
    center: Vector,
    touching: bool,
    object_center: Vector,
) -> None:
    """Accounts for the `seconds` since the last call. `touching` is any contact of the body."""
    if score.done:
        return
    score.time += seconds
    _measure_heights(score, seconds, center[1], touching)
    _measure_progress(score, course, center, object_center)
    score.x, score.y, score.z = center
    score.object_x, score.object_z = object_center[0], object_center[2]
    if len(course.targets):
        _advance_targets(score, course, seconds)
    _set_heading(score, course)


@inlined
def write_traits(score: Score, course: Course, muscle_work: float, row: Floats) -> None:
    """Writes the values of `traits.TRAITS` into `row`. `muscle_work` is in joules."""
    length, has_object = course.body_length, len(course.objects) > 0
    travel = _length(score.object_x - score.object_first_x, score.object_z - score.object_first_z)
    row[0], row[1] = score.progress / length, (score.y - score.first_y) / length
    row[2], row[3] = score.peak_height / length, score.jump_height / length
    row[4], row[5], row[6] = score.air_time, muscle_work, score.reached
    row[7] = max(course.seconds - score.time, 0.0) if score.done else 0.0
    row[8] = travel / length if has_object else 0.0
    row[9] = score.object_progress / length if has_object else 0.0


@inlined
def _measure_heights(score: Score, seconds: float, y: float, touching: bool) -> None:
    score.peak_height = max(score.peak_height, y - score.first_y)
    if touching:
        score.has_touched, score.take_off_y = 1, y
    elif score.has_touched:  # the drop at birth is no jump
        score.air_time += seconds
        score.jump_height = max(score.jump_height, y - score.take_off_y)


@inlined
def _measure_progress(score: Score, course: Course, center: Vector, object_center: Vector) -> None:
    """Each goal counts as standing still for the interval, so its own motion earns nothing."""
    has_target, target = len(course.targets) > 0, (score.target_x, score.target_z)
    if course.object_seeks:
        score.progress += _approach((score.x, score.z), center, (score.object_x, score.object_z))
    elif has_target:
        score.progress += _approach((score.x, score.z), center, target)
    else:
        score.progress += center[0] - score.x
    if has_target:
        score.object_progress += _approach((score.object_x, score.object_z), object_center, target)
    else:
        score.object_progress += object_center[0] - score.object_x


@inlined
def _advance_targets(score: Score, course: Course, seconds: float) -> None:
    target = course.targets[score.reached]
    score.target_x += target.velocity_x * seconds
    score.target_z += target.velocity_z * seconds
    x, z = (score.object_x, score.object_z) if course.object_seeks else (score.x, score.z)
    if _length(score.target_x - x, score.target_z - z) <= target.radius:
        score.reached += 1
        score.done = score.reached == len(course.targets)
        if not score.done:
            target = course.targets[score.reached]
            score.target_x, score.target_z = target.x, target.z


@inlined
def _set_heading(score: Score, course: Course) -> None:
    x, z = (score.object_x, score.object_z) if course.object_seeks else (score.x, score.z)
    way_x, way_z = 1.0, 0.0
    if len(course.targets):
        way_x, way_z = _unit(score.target_x - x, score.target_z - z)
    if course.object_seeks:
        # Head for the object, but swing round so as to meet it from the side away from its goal.
        to_x, to_z = _unit(x - score.x, z - score.z)
        weight = 1.0 + to_x * way_x + to_z * way_z
        way_x, way_z = _unit(weight * to_x - way_x, weight * to_z - way_z)
    score.heading_x, score.heading_z = way_x, way_z


@inlined
def _approach(before: tuple[float, float], after: Vector, goal: tuple[float, float]) -> float:
    was = _length(goal[0] - before[0], goal[1] - before[1])
    return was - _length(goal[0] - after[0], goal[1] - after[2])


@inlined
def _unit(x: float, z: float) -> tuple[float, float]:
    length = _length(x, z)
    return (x / length, z / length) if length > 0 else (1.0, 0.0)


@inlined
def _length(x: float, z: float) -> float:
    return math.sqrt(x * x + z * z)
