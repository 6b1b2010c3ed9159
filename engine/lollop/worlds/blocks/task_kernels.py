"""The kernels that run a block creature's trial on a task's course.

MuJoCo's y is left and its z up, whereas a course's y is up and its z right.
"""

import math

from lollop.numerics.arrays import Floats, Records
from lollop.numerics.jit import inlined, no_alloc_kernel
from lollop.numerics.vectors import Vector, get_vector, norm, scale, sub
from lollop.tasks.course import Course
from lollop.tasks.scoring import Score, start_score, update_score, write_traits
from lollop.tasks.surfaces import ground_height, height_ahead
from lollop.worlds.blocks import state as row
from lollop.worlds.blocks.brain import clamp
from lollop.worlds.blocks.evaluation import (
    accumulate,
    drive_motors,
    sense_angles,
    sense_direction,
    take_step,
)
from lollop.worlds.blocks.state import FIRST_ANGLE, BlockParams, MujocoViews, TrialProgress
from lollop.worlds.blocks.wiring import (
    FIRST_SENSE,
    GROUNDS,
    HEADINGS,
    OBJECTS,
    SENSES,
    TARGETS,
    TOUCHES,
    Activity,
    Wiring,
)
from lollop.worlds.interface import CONTACT_HEIGHT

LOOK_AHEAD = (0.25, 0.5, 1.0)  # body lengths along the heading, at which the ground is sensed
FULL_HEIGHT = 0.25  # body lengths of rise that give the ground's sense its full value


@no_alloc_kernel
def begin_task(
    wiring: Wiring, body: MujocoViews, progress: TrialProgress, course: Course, scores: Records
) -> None:
    middle = y_up(get_vector(progress.vectors, row.CENTER))
    start_score(scores[0], course, middle, y_up(object_center(wiring, body)))


@no_alloc_kernel
def advance_task(
    params: BlockParams,
    wiring: Wiring,
    brain: Activity,
    body: MujocoViews,
    progress: TrialProgress,
    course: Course,
    scores: Records,
    until: int,
) -> None:
    state, score = progress.state[0], scores[0]
    while not state.status and state.step < until:
        if state.step % params.steps_per_brain_update == 0:
            for index in range(len(wiring.blocks)):
                sense_angles(index, params, wiring, brain, body)
                touches = touches_course(index, params, wiring, body, course)
                brain.signals[FIRST_SENSE + SENSES * index + TOUCHES] = touches
                sense_course(index, wiring, brain, body, course, score)
            drive_motors(params, wiring, brain, body, state.step)
        take_step(params, wiring, body, progress)
        if state.status:
            return
        touching = params.water
        for index in range(len(wiring.blocks)):
            touching = touching or touches_course(index, params, wiring, body, course)
        if not state.interactive:
            accumulate(params, body, progress, touching)
        if state.step > params.settling_steps and not score.done:
            state.work += motor_power(wiring, brain, body) * params.time_step
        middle, loose = get_vector(progress.vectors, row.CENTER), object_center(wiring, body)
        update_score(score, course, params.time_step, y_up(middle), touching, y_up(loose))
        if state.step == params.settling_steps and not score.done:
            # Falling over earns nothing. Targets that were reached, and the object's way, count.
            score.progress = score.peak_height = score.jump_height = score.air_time = 0.0
            score.first_y = score.take_off_y = score.y


@no_alloc_kernel
def write_task_traits(
    progress: TrialProgress, course: Course, scores: Records, values: Floats
) -> None:
    write_traits(scores[0], course, progress.state[0].work, values)


@inlined
def y_up(place: Vector) -> Vector:
    return place[0], place[2], -place[1]


@inlined
def object_center(wiring: Wiring, body: MujocoViews) -> Vector:
    """The objects follow the blocks. With no object, this returns a block's centre."""
    return get_vector(body.xpos, min(len(wiring.blocks), len(body.xpos) - 1))


@inlined
def touches_course(
    index: int, params: BlockParams, wiring: Wiring, body: MujocoViews, course: Course
) -> bool:
    """Returns whether a block meets anything but blocks, or its lowest corner is on the ground."""
    x, _, height = get_vector(body.xpos, index)
    for axis in range(3):
        down = -math.copysign(wiring.blocks[index].half_sizes[axis], body.xmat[index, 6 + axis])
        x, height = x + down * body.xmat[index, axis], height + down * body.xmat[index, 6 + axis]
    is_low = height - ground_height(course, x) < CONTACT_HEIGHT and not params.water
    return bool(is_low or body.sensors[2 * index] > body.sensors[2 * index + 1])


@inlined
def motor_power(wiring: Wiring, brain: Activity, body: MujocoViews) -> float:
    """Returns the power in W. A motor that brakes its joint gains nothing back."""
    power, first_torque = 0.0, 2 * len(wiring.blocks)
    for motor in range(len(brain.aims)):
        power += max(body.sensors[first_torque + motor] * body.qvel[FIRST_ANGLE - 1 + motor], 0.0)
    return power


@inlined
def sense_course(
    index: int, wiring: Wiring, brain: Activity, body: MujocoViews, course: Course, score: Score
) -> None:
    first, place = FIRST_SENSE + SENSES * index, get_vector(body.xpos, index)
    sense_direction(index, HEADINGS, (score.heading_x, -score.heading_z, 0.0), wiring, brain, body)
    if len(course.ground) > 2 or len(course.obstacles):
        for number in range(len(LOOK_AHEAD)):
            reach = LOOK_AHEAD[number] * course.body_length
            rise = height_ahead(
                course, y_up(place), reach * score.heading_x, reach * score.heading_z
            )
            brain.signals[first + GROUNDS + number] = clamp(rise / FULL_HEIGHT, 1.0)
    if len(course.objects):
        offset = scale(sub(object_center(wiring, body), place), 1 / course.body_length)
        sense_direction(index, OBJECTS, offset, wiring, brain, body)
        brain.signals[first + OBJECTS + 3] = 1 / (1 + norm(offset))
    if len(course.targets):
        target = score.target_x, -score.target_z, place[2]
        offset = scale(sub(target, place), 1 / course.body_length)
        sense_direction(index, TARGETS, offset, wiring, brain, body)
        brain.signals[first + TARGETS + 3] = 1 / (1 + norm(offset))
