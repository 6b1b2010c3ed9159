"""A body's shape at a given time, and its orientation. Joints have unlimited strength."""

import math
from typing import TypeAlias

from lollop.numerics import vectors as vec
from lollop.numerics.jit import compiled, inlined
from lollop.numerics.portable import quick_sin_cos
from lollop.numerics.vectors import Vector, add, add_scaled, dot, get_vector, scale, set_vector, sub
from lollop.worlds.sticks import state as row
from lollop.worlds.sticks.genome import AMPLITUDE, ANGLE, ON_AMPLITUDE, ON_ANGLE, ON_PHASE, PHASE
from lollop.worlds.sticks.state import StickCreature, StickParams

Quaternion: TypeAlias = tuple[float, Vector]


@inlined
def bend_joints(seconds: float, params: StickParams, creature: StickCreature) -> None:
    state, joints = creature.state[0], creature.joints
    columns, cycles = 3 * state.parts, state.frequency * seconds
    ramp = min(seconds / params.warm_up, 1.0)
    ramp *= ramp * (3 - 2 * ramp)
    forward, sideways, _ = get_vector(creature.vectors, row.SENSES)
    # Two plain loops, which the compiler turns into vector code.
    for n in range(columns):
        # angle = rest + bend · s + amplitude · (1 + gain · s) · sin 2π(f t + phase + shift · s)
        signal = forward if joints[row.LISTENS_FORWARD, n] else sideways
        wave = quick_sin_cos(cycles + joints[PHASE, n] + joints[ON_PHASE, n] * signal)[0]
        swing = joints[AMPLITUDE, n] * (1 + joints[ON_AMPLITUDE, n] * signal) * wave
        joints[row.ANGLES, n] = joints[ANGLE, n] + ramp * (joints[ON_ANGLE, n] * signal + swing)
    for n in range(columns):
        joints[row.SINES, n], joints[row.COSINES, n] = quick_sin_cos(joints[row.ANGLES, n])


@inlined
def rotate_axes(first: Vector, second: Vector, sine: float, cosine: float) -> tuple[Vector, Vector]:
    turned = add_scaled(scale(first, cosine), second, sine)
    return turned, add_scaled(scale(second, cosine), first, -sine)


@compiled
def compute_shape(seconds: float, params: StickParams, creature: StickCreature) -> None:
    """Fills `next_shape`. A joint turns about x, the new y and the new z. A part lies along x."""
    bend_joints(seconds, params, creature)
    state, joints, part_axes = creature.state[0], creature.joints, creature.part_axes
    nodes, moment = creature.next_shape, vec.ZERO
    set_vector(nodes, 0, vec.ZERO)
    for index in range(state.parts):
        part, n = creature.parts[index], 3 * index
        x, y, z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
        if index:
            x = get_vector(part_axes, 3 * part.parent)
            y = get_vector(part_axes, 3 * part.parent + 1)
            z = get_vector(part_axes, 3 * part.parent + 2)
            y, z = rotate_axes(y, z, joints[row.SINES, n], joints[row.COSINES, n])
            z, x = rotate_axes(z, x, joints[row.SINES, n + 1], joints[row.COSINES, n + 1])
            x, y = rotate_axes(x, y, joints[row.SINES, n + 2], joints[row.COSINES, n + 2])
        set_vector(part_axes, n, x)
        set_vector(part_axes, n + 1, y)
        set_vector(part_axes, n + 2, z)
        base = get_vector(nodes, part.base)
        set_vector(nodes, index + 1, add_scaled(base, x, part.length))
        moment = add_scaled(moment, add_scaled(base, x, part.length / 2), part.mass)
    center = scale(moment, 1.0 / state.mass)
    for node in range(state.parts + 1):
        set_vector(nodes, node, sub(get_vector(nodes, node), center))


@inlined
def orientation_of(creature: StickCreature) -> Quaternion:
    q = creature.orientation
    return q[0], (q[1], q[2], q[3])


@inlined
def set_orientation(creature: StickCreature, q: Quaternion) -> None:
    creature.orientation[0] = q[0]
    creature.orientation[1], creature.orientation[2], creature.orientation[3] = q[1]


@inlined
def compose(first: Quaternion, second: Quaternion) -> Quaternion:
    """Returns the unit quaternion of one rotation and then another, about the world's axes."""
    (a, u), (b, v) = second, first
    w, axis = a * b - dot(u, v), add(add_scaled(scale(v, a), u, b), vec.cross(u, v))
    share = 1.0 / math.sqrt(w * w + dot(axis, axis))
    return w * share, scale(axis, share)


@inlined
def rotated(q: Quaternion, spin: Vector, seconds: float) -> Quaternion:
    return compose(q, (1.0, scale(spin, seconds / 2)))


@inlined
def rotation_matrix(q: Quaternion) -> vec.Matrix:
    w, (x, y, z) = q
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)),
        (2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)),
        (2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)),
    )
