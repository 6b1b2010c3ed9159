"""The kernels for a stick creature on a task's course.

Contact follows `physics.ground_contact`, but in each contact's own axes: along the surface, out
of it, and z. `StickCreature.impulses` is in those axes too, so its y is still the ground's push.
"""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.numerics.vectors import (
    ZERO,
    Matrix,
    Vector,
    add,
    add_scaled,
    apply,
    apply_transpose,
    cross,
    dot,
    get_vector,
    horizontal,
    limit_length,
    scale,
    set_vector,
    sub,
)
from lollop.tasks.course import GROUND_START, Course
from lollop.tasks.scoring import new_scores, start_score, update_score, write_traits
from lollop.tasks.surfaces import Nearby, gather, ground_at, ground_height, new_nearby
from lollop.tasks.traits import TRAITS
from lollop.worlds.status import Status
from lollop.worlds.sticks import state as row
from lollop.worlds.sticks.evaluation import accumulate, before_step
from lollop.worlds.sticks.physics import (
    NEAR_GROUND,
    Motion,
    add_impulse,
    apply_motion,
    free_motion,
    speed_per_impulse,
    velocity_of,
)
from lollop.worlds.sticks.pose import orientation_of, rotation_matrix
from lollop.worlds.sticks.state import MAX_NODES, StickCreature, StickParams

MARGIN = 0.5  # m of ground that is gathered beyond where a body is expected to get
SAME_SURFACE = 0.9  # the cosine between two normals, above which a step reuses the last impulse
_OK = Status.OK.value


class TrialState(NamedTuple):
    """The arrays that a trial changes, besides the creature's own."""

    scores: Records  # one record
    normals: Floats  # (nodes, 3) of the ground nearest to each node
    velocities: Floats  # (nodes, 3) in the last step
    work: Floats  # (1,) J
    traits: Floats  # the task's


def new_trial(course: Course) -> tuple[TrialState, Nearby]:
    normals, velocities = np.zeros((2, MAX_NODES, 3))
    trial = TrialState(new_scores(), normals, velocities, np.zeros(1), np.zeros(len(TRAITS)))
    return trial, new_nearby(course)


@no_alloc_kernel
def start(creature: StickCreature, course: Course, trial: TrialState) -> None:
    """Follows `evaluation.reset`. Moves a long body back, so that it is born on level ground."""
    axes, front = rotation_matrix(orientation_of(creature)), 0.0
    for node in range(creature.state[0].parts + 1):
        front = max(front, node_place(creature, axes, node)[0] + creature.radii[node])
    creature.vectors[row.CENTER, 0] -= max(front - GROUND_START * course.body_length, 0.0)
    start_score(trial.scores[0], course, get_vector(creature.vectors, row.CENTER), ZERO)
    follow_task(creature, course, trial)


@no_alloc_kernel
def advance(
    params: StickParams,
    creature: StickCreature,
    course: Course,
    trial: TrialState,
    nearby: Nearby,
    until: int,
) -> None:
    state, score = creature.state[0], trial.scores[0]
    while state.status == _OK and state.step < until:
        before_step(params, creature)
        motion, inv_inertia = free_motion(params, creature)
        gather_ground(motion, params, creature, course, nearby)
        motion, count = find_contacts(motion, inv_inertia, params, creature, trial, nearby)
        motion = solve_contacts(motion, inv_inertia, count, params, creature, trial)
        work = joint_work(motion, params, creature, trial)
        trial.work[0] += 0.0 if score.done else max(work, 0.0)
        apply_motion(motion, params, creature)
        push_out(creature, nearby)
        state.step += 1

        center, touching = get_vector(creature.vectors, row.CENTER), False
        for node in range(state.parts + 1):
            touching |= creature.impulses[node, 1] > 0
        update_score(score, course, params.time_step, center, touching, ZERO)
        follow_task(creature, course, trial)
        if state.step > params.settled:
            accumulate(creature)
            state.head_height -= ground_height(course, center[0] + creature.offsets[state.head, 0])
    write_traits(score, course, trial.work[0], trial.traits)


@no_alloc_kernel
def record_nodes(creature: StickCreature, course: Course, positions: Records) -> None:
    """Heights are measured from the ground, so that gaits are described as on the level."""
    axes = rotation_matrix(orientation_of(creature))
    for node in range(len(positions)):
        x, y, z = node_place(creature, axes, node)
        set_vector(positions, node, (x, y - ground_height(course, x), z))


@inlined
def node_place(creature: StickCreature, axes: Matrix, node: int) -> Vector:
    center = get_vector(creature.vectors, row.CENTER)
    return add(center, apply(axes, get_vector(creature.shape, node)))


@inlined
def follow_task(creature: StickCreature, course: Course, trial: TrialState) -> None:
    """Puts the creature's own target at the task's; if the task has none, just ahead along x."""
    score, center = trial.scores[0], get_vector(creature.vectors, row.CENTER)
    x, z = center[0] + course.body_length, center[2]
    if len(course.targets):
        x, z = score.target_x, score.target_z
    set_vector(creature.vectors, row.TARGET, (x, ground_height(course, x), z))


@inlined
def gather_ground(
    motion: Motion, params: StickParams, creature: StickCreature, course: Course, nearby: Nearby
) -> None:
    reach = 0.0
    for node in range(creature.state[0].parts + 1):
        reach = max(reach, abs(creature.offsets[node, 0]) + creature.radii[node])
    reach += abs(motion.velocity[0]) * params.time_step + MARGIN
    gather(nearby, course, ZERO, get_vector(creature.vectors, row.CENTER), reach)


@inlined
def contact_axes(trial: TrialState, node: int) -> Matrix:
    normal = get_vector(trial.normals, node)
    return (normal[1], -normal[0], 0.0), normal, (0.0, 0.0, 1.0)


@compiled
def find_contacts(
    free: Motion,
    inv_inertia: Matrix,
    params: StickParams,
    creature: StickCreature,
    trial: TrialState,
    nearby: Nearby,
) -> tuple[Motion, int]:
    """Fills `contacts`. Returns the motion after the last step's impulses, and their number."""
    state, contacts, impulses = creature.state[0], creature.contacts, creature.impulses
    dt, inv_mass, count, motion = params.time_step, 1.0 / state.mass, 0, free
    axes = rotation_matrix(orientation_of(creature))
    for node in range(state.parts + 1):
        offset = get_vector(creature.offsets, node)
        move = scale(velocity_of(free, offset, get_vector(creature.shape_rates, node)), dt)
        end = add(node_place(creature, axes, node), move)
        end_gap, normal_x, normal_y = ground_at(nearby, end[0], end[1])
        normal = normal_x, normal_y, 0.0
        gap = max(end_gap - dot(normal, move) - creature.radii[node], 0.0)
        is_near = gap + min(dot(normal, move), 0.0) <= NEAR_GROUND
        if not is_near or dot(normal, get_vector(trial.normals, node)) < SAME_SURFACE:
            set_vector(impulses, node, ZERO)
        set_vector(trial.normals, node, normal)
        if not is_near:
            continue
        surface = contact_axes(trial, node)
        sideways = speed_per_impulse(inv_inertia, inv_mass, offset, surface[0])
        sideways += speed_per_impulse(inv_inertia, 0.0, offset, surface[2])
        contacts[count, 0], contacts[count, 1] = node, -gap / dt
        contacts[count, 2] = 1.0 / speed_per_impulse(inv_inertia, inv_mass, offset, normal)
        contacts[count, 3] = 1.0 / sideways
        previous = apply(surface, get_vector(impulses, node))
        motion = add_impulse(motion, inv_inertia, inv_mass, previous, cross(offset, previous))
        count += 1
    return motion, count


@compiled
def solve_contacts(
    motion: Motion,
    inv_inertia: Matrix,
    count: int,
    params: StickParams,
    creature: StickCreature,
    trial: TrialState,
) -> Motion:
    contacts, inv_mass = creature.contacts, 1.0 / creature.state[0].mass
    for _ in range(params.iterations):
        for contact in range(count):
            node = int(contacts[contact, 0])
            offset, previous = (
                get_vector(creature.offsets, node),
                get_vector(creature.impulses, node),
            )
            shape_rate, surface = get_vector(creature.shape_rates, node), contact_axes(trial, node)
            deficit = contacts[contact, 1] - dot(
                velocity_of(motion, offset, shape_rate), surface[1]
            )
            push = max(previous[1] + deficit * contacts[contact, 2], 0.0)
            change = scale(surface[1], push - previous[1])
            motion = add_impulse(motion, inv_inertia, inv_mass, change, cross(offset, change))
            slip = horizontal(apply_transpose(surface, velocity_of(motion, offset, shape_rate)))
            wanted = add_scaled(horizontal(previous), slip, -contacts[contact, 3])
            grip = limit_length(wanted, params.friction * push)
            change = apply(surface, sub(grip, horizontal(previous)))
            motion = add_impulse(motion, inv_inertia, inv_mass, change, cross(offset, change))
            set_vector(creature.impulses, node, (grip[0], push, grip[2]))
    return motion


@compiled
def push_out(creature: StickCreature, nearby: Nearby) -> None:
    """Nodes move on curves and meet one surface a step, so a step can leave one in the ground."""
    axes = rotation_matrix(orientation_of(creature))
    for _ in range(2):  # a node in a corner has two faces to leave
        has_moved = False
        for node in range(creature.state[0].parts + 1):
            x, y, _z = node_place(creature, axes, node)
            if y - creature.radii[node] < nearby.top[0]:
                gap, normal_x, normal_y = ground_at(nearby, x, y)
                depth = max(creature.radii[node] - gap, 0.0)
                creature.vectors[row.CENTER, 0] += depth * normal_x
                creature.vectors[row.CENTER, 1] += depth * normal_y
                has_moved |= depth > 0
        if not has_moved:
            return


@compiled
def joint_work(
    motion: Motion, params: StickParams, creature: StickCreature, trial: TrialState
) -> float:
    """Returns the step's gain of kinetic energy, less the work of gravity and of the ground."""
    state, velocities = creature.state[0], trial.velocities
    before, work = kinetic_energy(creature, velocities), 0.0
    for node in range(state.parts + 1):
        offset, shape_rate = (
            get_vector(creature.offsets, node),
            get_vector(creature.shape_rates, node),
        )
        velocity = velocity_of(motion, offset, shape_rate)
        impulse = apply(contact_axes(trial, node), get_vector(creature.impulses, node))
        work -= dot(impulse, add(velocity, get_vector(velocities, node))) / 2
        set_vector(velocities, node, velocity)
    rising = (motion.velocity[1] + creature.vectors[row.VELOCITY, 1]) / 2
    work += state.mass * params.gravity * params.time_step * rising
    return float(work + kinetic_energy(creature, velocities) - before)


@inlined
def kinetic_energy(creature: StickCreature, velocities: Floats) -> float:
    energy = 0.0
    for index in range(creature.state[0].parts):
        part = creature.parts[index]
        a, b = get_vector(velocities, part.base), get_vector(velocities, index + 1)
        energy += part.mass * (dot(a, a) + dot(a, b) + dot(b, b)) / 6  # of a uniform rod
    return energy
