"""The kernels that evaluate a stick creature: resetting, sensing, advancing and measuring."""

import math
from typing import Any

from lollop.numerics import vectors as vec
from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.numerics.portable import quick_sin_cos
from lollop.numerics.vectors import add, add_scaled, dot, get_vector, norm, scale, set_vector, sub
from lollop.worlds.status import Status
from lollop.worlds.sticks import pose
from lollop.worlds.sticks import state as row
from lollop.worlds.sticks.embryology import grow
from lollop.worlds.sticks.genome import ANGLE, PHASE
from lollop.worlds.sticks.physics import clearance, take_step
from lollop.worlds.sticks.pose import orientation_of, rotation_matrix
from lollop.worlds.sticks.state import (
    INNER_EAR,
    NO_STIMULUS,
    Embryology,
    StickCreature,
    StickParams,
)

FOOT_SHARE = 0.1  # a node that bears more of the total load counts as a foot
SHORTEST_PART = 1e-3  # m; a shorter part does not count towards a viable body
_OK, _NOT_VIABLE = Status.OK.value, Status.NOT_VIABLE.value


@no_alloc_kernel
def reset(genes: Floats, growth: Embryology, params: StickParams, creature: StickCreature) -> None:
    state = creature.state[0]
    grow(genes, growth, creature)
    state.step, state.held, state.target_held = 0, -1, 0
    state.airborne = state.head_contact = state.head_height = state.head_speed = 0.0
    state.mass = state.axial_inertia = state.tilt = state.target_gap = 0.0
    creature.vectors[:] = 0.0
    creature.impulses[:] = creature.shape[:] = 0.0
    creature.loads[:] = creature.radii[:] = 0.0
    real_parts = 0
    for index in range(state.parts):
        part = creature.parts[index]
        real_parts += part.length >= SHORTEST_PART
        state.mass += part.mass
        state.axial_inertia += 0.5 * part.mass * part.radius * part.radius  # keeps I invertible
        creature.radii[index + 1] = part.radius
        creature.radii[part.base] = max(creature.radii[part.base], part.radius)
    state.status = _OK if real_parts >= 2 else _NOT_VIABLE

    orientation = 1.0, vec.ZERO
    for axis in range(2, -1, -1):
        sine, cosine = quick_sin_cos(creature.joints[ANGLE, axis] / 2)
        vector_part = sine * (axis == 0), sine * (axis == 1), sine * (axis == 2)
        orientation = pose.compose(orientation, (cosine, vector_part))
    pose.set_orientation(creature, orientation)
    upright = vec.apply_transpose(rotation_matrix(orientation), (0.0, 1.0, 0.0))
    set_vector(creature.vectors, row.UPRIGHT, upright)
    if state.mass > 0:
        pose.compute_shape(0.0, params, creature)
        for node in range(state.parts + 1):
            set_vector(creature.shape, node, get_vector(creature.next_shape, node))
    creature.vectors[row.CENTER, 1] = params.drop - (0.0 if params.water else clearance(creature))
    move_target(params, creature)


@no_alloc_kernel
def advance(params: StickParams, creature: StickCreature, until: int) -> None:
    state = creature.state[0]
    while state.status == _OK and state.step < until:
        before_step(params, creature)
        take_step(params, creature)
        if not state.target_held:
            move_target(params, creature)
        if state.step > params.settled:
            accumulate(creature)


@inlined
def before_step(params: StickParams, creature: StickCreature) -> None:
    """Notes the places from which distances are measured, and updates the senses."""
    state = creature.state[0]
    if state.step == params.settled:
        set_vector(creature.vectors, row.START, get_vector(creature.vectors, row.CENTER))
    if state.step == params.steps // 2:
        set_vector(creature.vectors, row.HALFWAY, get_vector(creature.vectors, row.CENTER))
    if params.stimulus != NO_STIMULUS:
        sense(params, creature)


@inlined
def move_target(params: StickParams, creature: StickCreature) -> None:
    seconds = creature.state[0].step * params.time_step
    aside = params.weave * quick_sin_cos(seconds / params.period)[0]
    height = params.drop if params.water else 0.0
    set_vector(creature.vectors, row.TARGET, (params.start + params.speed * seconds, height, aside))


@inlined
def sense(params: StickParams, creature: StickCreature) -> None:
    """Updates two signals from -1 to 1: forwards and sideways, in the body's starting axes."""
    vectors, axes = creature.vectors, rotation_matrix(orientation_of(creature))
    up, side = vec.apply(axes, get_vector(vectors, row.UPRIGHT)), axes[2]
    if params.stimulus == INNER_EAR:
        # Where the body's top is heading: its tilt, plus a share of its rate of turning.
        turning = vec.cross(get_vector(vectors, row.SPIN), up)
        direction = add_scaled(up, turning, creature.state[0].lead)
    else:
        direction = sub(get_vector(vectors, row.TARGET), get_vector(vectors, row.CENTER))
    direction, ahead = vec.limit_length(vec.horizontal(direction), 1.0), vec.cross(up, side)
    felt = vec.limit_length((dot(direction, ahead), dot(direction, side), 0.0), 1.0)
    senses = get_vector(vectors, row.SENSES)
    share = min(params.time_step / params.lag, 1.0)
    set_vector(vectors, row.SENSES, add_scaled(senses, sub(felt, senses), share))


@inlined
def accumulate(creature: StickCreature) -> None:
    """Adds this step to the sums from which `measure` takes means."""
    state, vectors, total_load = creature.state[0], creature.vectors, 0.0
    for node in range(state.parts + 1):
        creature.loads[node] += creature.impulses[node, 1]
        total_load += creature.impulses[node, 1]
    offset = get_vector(creature.offsets, state.head)
    turning = vec.cross(get_vector(vectors, row.SPIN), offset)
    rigid_velocity = add(get_vector(vectors, row.VELOCITY), turning)
    velocity = add(rigid_velocity, get_vector(creature.shape_rates, state.head))
    set_vector(vectors, row.HEAD_TRAVEL, add(get_vector(vectors, row.HEAD_TRAVEL), velocity))
    state.head_speed += dot(velocity, velocity)
    state.head_height += vectors[row.CENTER, 1] + offset[1]
    state.head_contact += creature.impulses[state.head, 1] > 0
    state.airborne += total_load == 0
    to_target = sub(get_vector(vectors, row.TARGET), get_vector(vectors, row.CENTER))
    state.target_gap += norm(vec.horizontal(to_target))
    up = vec.apply(rotation_matrix(orientation_of(creature)), get_vector(vectors, row.UPRIGHT))
    state.tilt += (1 - up[1]) / 2


@compiled
def quadrature(creature: StickCreature) -> float:
    """Returns the mean |sin| of the phase between each joint and its parent's, about z."""
    total, count, phases = 0.0, 0, creature.joints[PHASE]
    for index in range(2, creature.state[0].parts):
        parent = creature.parts[index].parent
        if parent > 0:
            total += abs(quick_sin_cos(phases[3 * index + 2] - phases[3 * parent + 2])[0])
            count += 1
    return total / max(count, 1)


@no_alloc_kernel
def measure(params: StickParams, creature: StickCreature, result: Any) -> None:
    state = creature.state[0]
    vectors = creature.vectors
    share = 1.0 / (params.steps - params.settled)
    total_load, feet, roots = 0.0, 0, 0.0
    for load in creature.loads:
        total_load += load
    for load in creature.loads:
        feet += load > FOOT_SHARE * total_load
        roots += math.sqrt(load)
    drift = scale(get_vector(vectors, row.HEAD_TRAVEL), share)
    result.status, result.feet, result.quadrature = state.status, feet, quadrature(creature)
    center = get_vector(vectors, row.CENTER)
    result.distance = norm(vec.horizontal(sub(center, get_vector(vectors, row.START))))
    result.late_distance = norm(vec.horizontal(sub(center, get_vector(vectors, row.HALFWAY))))
    result.airborne, result.tilt = state.airborne * share, state.tilt * share
    result.head_height, result.head_contact = state.head_height * share, state.head_contact * share
    result.head_shake = math.sqrt(max(state.head_speed * share - dot(drift, drift), 0.0))
    result.target_gap = state.target_gap * share
    result.frequency, result.parts, result.mass = state.frequency, state.parts, state.mass
    # (Σ √share)², which is n for n equal loads
    result.supports = roots * roots / total_load if total_load else 0.0


@no_alloc_kernel
def evaluate_batch(
    genes: Floats, growth: Embryology, params: StickParams, creature: StickCreature, out: Records
) -> None:
    for index in range(len(genes)):
        reset(genes[index], growth, params, creature)
        advance(params, creature, params.steps)
        measure(params, creature, out[index])


@no_alloc_kernel
def record(params: StickParams, creature: StickCreature, steps: Ints, film: Records) -> None:
    for sample in range(len(steps)):
        advance(params, creature, steps[sample])
        axes = rotation_matrix(orientation_of(creature))
        center = get_vector(creature.vectors, row.CENTER)
        for node in range(film.shape[1]):
            offset = vec.apply(axes, get_vector(creature.shape, node))
            set_vector(film[sample], node, add(center, offset))
