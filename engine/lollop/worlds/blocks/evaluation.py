"""The kernels that run a block creature's trial: sensing, neurons, MuJoCo's step and measuring."""

from lollop.numerics import vectors as vec
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.numerics.vectors import add, add_scaled, get_vector, norm, scale, set_vector, sub
from lollop.worlds.blocks import state as row
from lollop.worlds.blocks import wiring as offsets
from lollop.worlds.blocks.brain import clamp, update_neurons
from lollop.worlds.blocks.physics import call_c
from lollop.worlds.blocks.state import FIRST_ANGLE, BlockParams, MujocoViews, TrialProgress
from lollop.worlds.blocks.wiring import FIRST_SENSE, SENSES, Activity, Wiring
from lollop.worlds.interface import CONTACT_HEIGHT
from lollop.worlds.status import Status

FASTEST = 200.0  # m/s or radians/s; anything faster has diverged
TURNING = 0.3  # radians/s; a slower joint is not counted as turning
PULL_RATE, MAX_PULL = 5.0, 30.0  # of dragging: the natural frequency in 1/s, and the most m/s²
SIDES = (0.0, 1.0, -1.0)  # the side on which the light lies in each trial
_DIVERGED = Status.DIVERGED.value


@no_alloc_kernel
def begin_trial(
    params: BlockParams, wiring: Wiring, body: MujocoViews, progress: TrialProgress
) -> None:
    state, middle = progress.state[0], center(wiring, body)
    state.step, state.gap, state.start_gap = 0, 0.0, 0.0
    progress.vectors[:] = progress.directions[:] = 0.0
    set_vector(progress.vectors, row.CENTER, middle)
    set_vector(progress.vectors, row.START, middle)
    side = SIDES[state.trial]
    direction = (params.light_direction[0] if side else 1.0, side * params.light_direction[1], 0.0)
    set_vector(progress.vectors, row.LIGHT, add_scaled(middle, direction, params.light_distance))


@no_alloc_kernel
def advance(
    params: BlockParams,
    wiring: Wiring,
    brain: Activity,
    body: MujocoViews,
    progress: TrialProgress,
    until: int,
) -> None:
    state, vectors = progress.state[0], progress.vectors
    while not state.status and state.step < until:
        if state.step % params.steps_per_brain_update == 0:
            sense(params, wiring, brain, body, get_vector(vectors, row.LIGHT))
            drive_motors(params, wiring, brain, body, state.step)
        take_step(params, wiring, body, progress)
        if not state.status and not state.interactive:
            touching = params.water
            for index in range(len(wiring.blocks)):
                touching = touching or touches(index, params, wiring, body)
            accumulate(params, body, progress, touching)


@inlined
def drive_motors(
    params: BlockParams, wiring: Wiring, brain: Activity, body: MujocoViews, step: int
) -> None:
    seconds = step * params.time_step
    update_neurons(wiring, brain, seconds, params.steps_per_brain_update * params.time_step)
    full_angle = params.joint_limit * min(seconds / params.warm_up, 1.0)
    for motor in range(len(brain.aims)):
        error = clamp(brain.drives[motor], 1.0) - brain.aims[motor]
        brain.aims[motor] += params.smoothing_factor * error
        body.ctrl[motor] = full_angle * brain.aims[motor]


@inlined
def take_step(
    params: BlockParams, wiring: Wiring, body: MujocoViews, progress: TrialProgress
) -> None:
    state, vectors = progress.state[0], progress.vectors
    if state.interactive:
        pull_held_block(params, body, progress)
    call_c(body.mj_step, body.model, body.data)
    state.step += 1
    middle = center(wiring, body)
    move = sub(middle, get_vector(vectors, row.CENTER))
    set_vector(vectors, row.VELOCITY, scale(move, 1 / params.time_step))
    set_vector(vectors, row.CENTER, middle)
    if has_diverged(body):
        state.status = _DIVERGED


@inlined
def center(wiring: Wiring, body: MujocoViews) -> vec.Vector:
    total = vec.ZERO
    for index in range(len(wiring.blocks)):
        total = add_scaled(total, get_vector(body.xpos, index), wiring.blocks[index].mass_share)
    return total


@inlined
def touches(index: int, params: BlockParams, wiring: Wiring, body: MujocoViews) -> bool:
    lowest = body.xpos[index, 2]
    for axis in range(3):
        lowest -= abs(body.xmat[index, 6 + axis]) * wiring.blocks[index].half_sizes[axis]
    return bool(lowest < CONTACT_HEIGHT and not params.water)


@inlined
def sense(
    params: BlockParams, wiring: Wiring, brain: Activity, body: MujocoViews, lamp: vec.Vector
) -> None:
    for index in range(len(wiring.blocks)):
        sense_angles(index, params, wiring, brain, body)
        brain.signals[FIRST_SENSE + SENSES * index + offsets.TOUCHES] = touches(
            index, params, wiring, body
        )
        if params.light_distance > 0:
            direction = sub(lamp, get_vector(body.xpos, index))
            sense_direction(index, offsets.LIGHTS, direction, wiring, brain, body)


@inlined
def sense_angles(
    index: int, params: BlockParams, wiring: Wiring, brain: Activity, body: MujocoViews
) -> None:
    block = wiring.blocks[index]
    for motor in range(block.motors):
        angle = body.qpos[FIRST_ANGLE + block.first_motor + motor]
        brain.signals[FIRST_SENSE + SENSES * index + offsets.ANGLES + motor] = (
            angle / params.joint_limit
        )


@inlined
def sense_direction(
    index: int,
    offset: int,
    direction: vec.Vector,
    wiring: Wiring,
    brain: Activity,
    body: MujocoViews,
) -> None:
    """Writes a direction, in a block's own axes, into its three senses from `offset` on."""
    first, rotation = FIRST_SENSE + SENSES * index + offset, body.xmat[index]
    x, y, z = scale(direction, 1 / (norm(direction) + 1e-9))
    for axis in range(3):
        bearing = rotation[axis] * x + rotation[3 + axis] * y + rotation[6 + axis] * z
        brain.signals[first + axis] = bearing
    brain.signals[first + 1] *= wiring.blocks[index].handedness


@inlined
def has_diverged(body: MujocoViews) -> bool:
    """When MuJoCo diverges it raises no error, but counts a warning and resets the body."""
    faults = 0
    for count in body.warnings:
        faults += count
    for index in range(FIRST_ANGLE - 1 + len(body.ctrl)):  # a loose ball may rightly spin faster
        faults += not abs(body.qvel[index]) < FASTEST
    return faults > 0


@inlined
def accumulate(
    params: BlockParams, body: MujocoViews, progress: TrialProgress, touching: bool
) -> None:
    state, vectors = progress.state[0], progress.vectors
    middle = get_vector(vectors, row.CENTER)
    if state.step == params.steps // 2:
        set_vector(vectors, row.HALFWAY, middle)
    if state.step <= params.settling_steps:
        set_vector(vectors, row.START, middle)
        return
    state.airborne += not touching
    for motor in range(len(progress.directions)):
        speed = body.qvel[FIRST_ANGLE - 1 + motor]
        if abs(speed) > TURNING:
            state.reversals += speed * progress.directions[motor] < 0
            progress.directions[motor] = 1.0 if speed > 0 else -1.0
    if params.light_distance > 0:
        state.gap += norm(sub(get_vector(vectors, row.LIGHT), middle))
        state.start_gap += norm(sub(get_vector(vectors, row.LIGHT), get_vector(vectors, row.START)))
    if state.step == params.steps:
        state.distance += travel(get_vector(vectors, row.START), middle)
        state.late_distance += travel(get_vector(vectors, row.HALFWAY), middle)
        state.approach += (
            1 - state.gap / max(state.start_gap, 1e-9) if params.light_distance > 0 else 0.0
        )


@inlined
def travel(start: vec.Vector, end: vec.Vector) -> float:
    x, y, _ = sub(end, start)
    return norm((x, y, 0.0))


@compiled
def pull_held_block(params: BlockParams, body: MujocoViews, progress: TrialProgress) -> None:
    held = progress.state[0].held
    body.forces[:] = 0.0
    if held >= 0:
        direction = sub(get_vector(progress.vectors, row.POINTER), get_vector(body.xpos, held))
        spring = scale(direction, PULL_RATE * PULL_RATE)
        velocity = get_vector(progress.vectors, row.VELOCITY)
        pull = vec.limit_length(add_scaled(spring, velocity, -2 * PULL_RATE), MAX_PULL)
        lift = 0.0, 0.0, 0.8 * params.gravity
        set_vector(body.forces, held, scale(add(pull, lift), body.mass))
