"""A body's shape at a moment, and its attitude. Joints have unlimited strength."""

import math
from typing import TypeAlias

from lollop.numerics.jit import compiled, inlined
from lollop.numerics.portable import quick_sin_cos
from lollop.numerics.vectors import (
    ZERO,
    Matrix,
    Vector,
    add,
    along,
    cross,
    dot,
    get,
    put,
    scale,
    sub,
)
from lollop.worlds.sticks.genome import AMPLITUDE, ANGLE, ON_AMPLITUDE, ON_ANGLE, ON_PHASE, PHASE
from lollop.worlds.sticks.state import (
    ANGLES,
    COSINES,
    LISTENS_FORWARD,
    SENSES,
    SINES,
    Creature,
    Rules,
)

Quaternion: TypeAlias = tuple[float, Vector]


@inlined
def bend_joints(seconds: float, rules: Rules, creature: Creature) -> None:
    facts, swings = creature.facts[0], creature.swings
    columns, cycles = 3 * facts.parts, facts.frequency * seconds
    eased = min(seconds / rules.warm_up, 1.0)
    eased *= eased * (3 - 2 * eased)
    forward, sideways, _ = get(creature.motion, SENSES)
    # Two plain loops, which the compiler turns into vector code.
    for n in range(columns):
        # angle = rest + bend · s + amplitude · (1 + gain · s) · sin 2π(f t + phase + shift · s)
        heard = forward if swings[LISTENS_FORWARD, n] else sideways
        wave = quick_sin_cos(cycles + swings[PHASE, n] + swings[ON_PHASE, n] * heard)[0]
        swing = swings[AMPLITUDE, n] * (1 + swings[ON_AMPLITUDE, n] * heard) * wave
        swings[ANGLES, n] = swings[ANGLE, n] + eased * (swings[ON_ANGLE, n] * heard + swing)
    for n in range(columns):
        swings[SINES, n], swings[COSINES, n] = quick_sin_cos(swings[ANGLES, n])


@inlined
def turned(first: Vector, second: Vector, sine: float, cosine: float) -> tuple[Vector, Vector]:
    return along(scale(first, cosine), second, sine), along(scale(second, cosine), first, -sine)


@compiled
def find_shape(seconds: float, rules: Rules, creature: Creature) -> None:
    """Into `next_shape`. A joint turns about x, the new y, then the new z; a part lies along x."""
    bend_joints(seconds, rules, creature)
    facts = creature.facts[0]
    swings = creature.swings
    frames = creature.frames
    nodes = creature.next_shape
    moment = ZERO
    put(nodes, 0, ZERO)
    for index in range(facts.parts):
        part, n = creature.parts[index], 3 * index
        x, y, z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
        if index:
            x = get(frames, 3 * part.parent)
            y = get(frames, 3 * part.parent + 1)
            z = get(frames, 3 * part.parent + 2)
            y, z = turned(y, z, swings[SINES, n], swings[COSINES, n])
            z, x = turned(z, x, swings[SINES, n + 1], swings[COSINES, n + 1])
            x, y = turned(x, y, swings[SINES, n + 2], swings[COSINES, n + 2])
        put(frames, n, x)
        put(frames, n + 1, y)
        put(frames, n + 2, z)
        base = get(nodes, part.base)
        put(nodes, index + 1, along(base, x, part.length))
        moment = along(moment, along(base, x, part.length / 2), part.mass)
    center = scale(moment, 1.0 / facts.mass)
    for node in range(facts.parts + 1):
        put(nodes, node, sub(get(nodes, node), center))


@inlined
def attitude_of(creature: Creature) -> Quaternion:
    q = creature.attitude
    return q[0], (q[1], q[2], q[3])


@inlined
def set_attitude(creature: Creature, q: Quaternion) -> None:
    creature.attitude[0] = q[0]
    creature.attitude[1], creature.attitude[2], creature.attitude[3] = q[1]


@inlined
def then(first: Quaternion, second: Quaternion) -> Quaternion:
    """One turn and then another, about the world's axes. The result has length 1."""
    (a, u), (b, v) = second, first
    w, axis = a * b - dot(u, v), add(along(scale(v, a), u, b), cross(u, v))
    share = 1.0 / math.sqrt(w * w + dot(axis, axis))
    return w * share, scale(axis, share)


@inlined
def spun(q: Quaternion, spin: Vector, seconds: float) -> Quaternion:
    return then(q, (1.0, scale(spin, seconds / 2)))


@inlined
def axes_of(q: Quaternion) -> Matrix:
    w, (x, y, z) = q
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)),
        (2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)),
        (2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)),
    )
