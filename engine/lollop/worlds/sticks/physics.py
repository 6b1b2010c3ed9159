"""The kernel: one rigid body whose shape changes.

It keeps the velocity of the centre of mass and the angular momentum, which only outside impulses
change. The spin is whatever, with the joints' own motion, gives that momentum. So a light tail
cannot wag a heavy body.
"""

import math
from typing import NamedTuple

from lollop.numerics.jit import compiled, inlined
from lollop.numerics.vectors import (
    ZERO,
    Matrix,
    Vector,
    add,
    along,
    apply,
    capped,
    cross,
    dot,
    get,
    level,
    norm,
    put,
    scale,
    sub,
    symmetric_inverse,
)
from lollop.worlds.sticks.pose import attitude_of, axes_of, find_shape, set_attitude, spun
from lollop.worlds.sticks.state import CENTER, HAND, MOMENTUM, SPIN, VELOCITY, Creature, Rules

NEAR_GROUND = 0.02  # m, beyond what a node would fall in this step; nearer ones may be stopped
TUG_SECONDS, TUG_SPEED = 0.08, 8.0  # in which a held node nears the hand, and its most m/s


class Motion(NamedTuple):
    velocity: Vector
    momentum: Vector  # angular, about the centre of mass
    spin: Vector


@compiled
def take_step(rules: Rules, creature: Creature) -> None:
    facts, state, dt = creature.facts[0], creature.motion, rules.time_step
    find_shape((facts.step + 1) * dt, rules, creature)
    attitude = attitude_of(creature)
    place_nodes(axes_of(spun(attitude, get(state, SPIN), dt / 2)), dt, creature)
    inertia, own_momentum = inertia_and_momentum(creature)
    # I ω + h = L
    ease, momentum = symmetric_inverse(inertia), get(state, MOMENTUM)
    velocity = add(get(state, VELOCITY), (0.0, -rules.gravity * dt, 0.0))
    motion = Motion(velocity, momentum, apply(ease, sub(momentum, own_momentum)))
    if facts.held >= 0:
        motion = tug(motion, ease, creature)
    if rules.water:
        motion = water_resistance(motion, ease, rules, creature)
    else:
        motion = ground_contact(motion, ease, axes_of(attitude), rules, creature)

    put(state, VELOCITY, motion.velocity)
    put(state, MOMENTUM, motion.momentum)
    put(state, SPIN, motion.spin)
    put(state, CENTER, along(get(state, CENTER), motion.velocity, dt))
    set_attitude(creature, spun(attitude, motion.spin, dt))
    for node in range(facts.parts + 1):
        put(creature.shape, node, get(creature.next_shape, node))
    if not rules.water:  # what a step's straight line missed of a node's curve
        state[CENTER, 1] -= min(clearance(creature), 0.0)
    facts.step += 1


@inlined
def place_nodes(axes: Matrix, dt: float, creature: Creature) -> None:
    for node in range(creature.facts[0].parts + 1):
        before, after = get(creature.shape, node), get(creature.next_shape, node)
        put(creature.arms, node, apply(axes, scale(add(before, after), 0.5)))
        put(creature.strides, node, apply(axes, scale(sub(after, before), 1.0 / dt)))


@inlined
def inertia_and_momentum(creature: Creature) -> tuple[Matrix, Vector]:
    """Of uniform rods: each is its mass at its middle c, and a twelfth of it at its span d."""
    x = y = z = momentum = ZERO
    for index in range(creature.facts[0].parts):
        mass, base = creature.parts[index].mass, creature.parts[index].base
        a, b = get(creature.arms, base), get(creature.arms, index + 1)
        u, v = get(creature.strides, base), get(creature.strides, index + 1)
        c, d = scale(add(a, b), 0.5), sub(b, a)
        heavy_c, heavy_d = scale(c, mass), scale(d, mass * (1 / 12))
        momentum = add(
            momentum, add(cross(heavy_c, scale(add(u, v), 0.5)), cross(heavy_d, sub(v, u)))
        )
        x = add(x, along(scale(heavy_c, c[0]), heavy_d, d[0]))
        y = add(y, along(scale(heavy_c, c[1]), heavy_d, d[1]))
        z = add(z, along(scale(heavy_c, c[2]), heavy_d, d[2]))
    # I = trace(S) − S, for the second moments S
    trace = x[0] + y[1] + z[2] + creature.facts[0].rotor
    return (
        (trace - x[0], -x[1], -x[2]),
        (-x[1], trace - y[1], -y[2]),
        (-x[2], -y[2], trace - z[2]),
    ), momentum


@inlined
def velocity_of(motion: Motion, arm: Vector, stride: Vector) -> Vector:
    return add(add(motion.velocity, cross(motion.spin, arm)), stride)


@inlined
def struck(
    motion: Motion, ease: Matrix, lightness: float, impulse: Vector, twist: Vector
) -> Motion:
    """`lightness` is 1 / mass, and `ease` the inverse of the inertia."""
    velocity = along(motion.velocity, impulse, lightness)
    spin = add(motion.spin, apply(ease, twist))
    return Motion(velocity, add(motion.momentum, twist), spin)


@inlined
def give(ease: Matrix, lightness: float, arm: Vector, way: Vector) -> float:
    """The speed that a node gains along a unit vector, from a unit impulse along it."""
    lever = cross(arm, way)
    return lightness + dot(lever, apply(ease, lever))


@compiled
def clearance(creature: Creature) -> float:
    """The height of its lowest point."""
    x, y, z = axes_of(attitude_of(creature))
    lowest = math.inf
    for node in range(creature.facts[0].parts + 1):
        height = dot((x[1], y[1], z[1]), get(creature.shape, node)) - creature.radii[node]
        lowest = min(lowest, height)
    return float(creature.motion[CENTER, 1] + lowest)


@inlined
def ground_contact(
    motion: Motion, ease: Matrix, axes: Matrix, rules: Rules, creature: Creature
) -> Motion:
    """Impulses without bounce, found by passes over the contacts, starting from the last step's."""
    facts = creature.facts[0]
    contacts = creature.contacts
    impulses = creature.impulses
    dt = rules.time_step
    lightness, count, free = 1.0 / facts.mass, 0, motion
    for node in range(facts.parts + 1):
        arm, last = get(creature.arms, node), get(impulses, node)
        height = creature.motion[CENTER, 1] + apply(axes, get(creature.shape, node))[1]
        gap = max(height - creature.radii[node], 0.0)
        if (
            gap + dt * min(velocity_of(free, arm, get(creature.strides, node))[1], 0.0)
            > NEAR_GROUND
        ):
            put(impulses, node, ZERO)
            continue
        # The sum of both level ways bounds every level way, so that friction never overshoots.
        sideways = give(ease, lightness, arm, (1.0, 0.0, 0.0)) + give(
            ease, 0.0, arm, (0.0, 0.0, 1.0)
        )
        contacts[count, 0], contacts[count, 1] = node, -gap / dt
        contacts[count, 2] = 1.0 / give(ease, lightness, arm, (0.0, 1.0, 0.0))
        contacts[count, 3] = 1.0 / sideways
        motion = struck(motion, ease, lightness, last, cross(arm, last))
        count += 1

    for _ in range(rules.iterations):
        for contact in range(count):
            node = int(contacts[contact, 0])
            arm = get(creature.arms, node)
            stride = get(creature.strides, node)
            last = get(impulses, node)
            # The ground only pushes.
            short = contacts[contact, 1] - velocity_of(motion, arm, stride)[1]
            push = max(last[1] + short * contacts[contact, 2], 0.0)
            change = (0.0, push - last[1], 0.0)
            motion = struck(motion, ease, lightness, change, cross(arm, change))
            # Friction stops the slip, if it takes no more than μ × the push.
            wanted = along(
                level(last), level(velocity_of(motion, arm, stride)), -contacts[contact, 3]
            )
            grip = capped(wanted, rules.friction * push)
            change = sub(grip, level(last))
            motion = struck(motion, ease, lightness, change, cross(arm, change))
            put(impulses, node, (grip[0], push, grip[2]))
    return motion


@inlined
def water_resistance(motion: Motion, ease: Matrix, rules: Rules, creature: Creature) -> Motion:
    total = twist = ZERO
    for index in range(creature.facts[0].parts):
        part = creature.parts[index]
        a, b = get(creature.arms, part.base), get(creature.arms, index + 1)
        middle, span = scale(add(a, b), 0.5), sub(b, a)
        stride = scale(add(get(creature.strides, part.base), get(creature.strides, index + 1)), 0.5)
        flow = velocity_of(motion, middle, stride)
        lengthwise = scale(span, dot(flow, span) / max(dot(span, span), 1e-30))
        # F = −½ ρ C · 2 r l · |v| v, across the part and along it
        exposure = part.radius * part.length * rules.time_step
        impulse = add(
            slowing(sub(flow, lengthwise), rules.drag_across * exposure, part.mass),
            slowing(lengthwise, rules.drag_along * exposure, part.mass),
        )
        total, twist = add(total, impulse), add(twist, cross(middle, impulse))
    return struck(motion, ease, 1.0 / creature.facts[0].mass, total, twist)


@inlined
def slowing(flow: Vector, drag: float, mass: float) -> Vector:
    """Taken at the step's end, so that it can stop a part but never reverse it."""
    swept = drag * norm(flow)
    return scale(flow, -swept * mass / max(mass + swept, 1e-30))


@compiled
def tug(motion: Motion, ease: Matrix, creature: Creature) -> Motion:
    facts = creature.facts[0]
    arm, stride = get(creature.arms, facts.held), get(creature.strides, facts.held)
    way = sub(get(creature.motion, HAND), add(get(creature.motion, CENTER), arm))
    wanted = capped(scale(way, 1 / TUG_SECONDS), TUG_SPEED)
    for _ in range(3):
        for axis in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)):
            short = dot(sub(wanted, velocity_of(motion, arm, stride)), axis)
            impulse = scale(axis, short / give(ease, 1.0 / facts.mass, arm, axis))
            motion = struck(motion, ease, 1.0 / facts.mass, impulse, cross(arm, impulse))
    return motion
