"""One step of a stick creature, which is simulated as a single rigid body whose shape changes.

The state is the velocity of the centre of mass and the angular momentum, which only outside
impulses change. The spin (angular velocity) is whatever gives that momentum, together with the
joints' motion. So a light tail cannot wag a heavy body.
"""

import math
from typing import NamedTuple

from lollop.numerics import vectors as vec
from lollop.numerics.jit import compiled, inlined
from lollop.numerics.vectors import add, add_scaled, dot, get_vector, norm, scale, set_vector, sub
from lollop.worlds.sticks import pose
from lollop.worlds.sticks import state as row
from lollop.worlds.sticks.pose import orientation_of, rotation_matrix
from lollop.worlds.sticks.state import StickCreature, StickParams

NEAR_GROUND = 0.02  # m; a node that would end this step any lower is treated as a contact
PULL_SECONDS, PULL_SPEED = 0.08, 8.0  # a held node's time to reach the pointer, and its most m/s


class Motion(NamedTuple):
    velocity: vec.Vector
    momentum: vec.Vector  # angular, about the centre of mass
    spin: vec.Vector


@compiled
def take_step(params: StickParams, creature: StickCreature) -> None:
    motion, inv_inertia = free_motion(params, creature)
    if params.water:
        motion = water_resistance(motion, inv_inertia, params, creature)
    else:
        axes = rotation_matrix(orientation_of(creature))
        motion = ground_contact(motion, inv_inertia, axes, params, creature)
    apply_motion(motion, params, creature)
    if not params.water:  # nodes move on curves, so a step can leave one below the ground
        creature.vectors[row.CENTER, 1] -= min(clearance(creature), 0.0)
    creature.state[0].step += 1


@inlined
def free_motion(params: StickParams, creature: StickCreature) -> tuple[Motion, vec.Matrix]:
    """Bends the joints. Returns the motion without ground or water, and the inverse inertia."""
    state, vectors, dt = creature.state[0], creature.vectors, params.time_step
    pose.compute_shape((state.step + 1) * dt, params, creature)
    orientation = orientation_of(creature)
    mid_step = pose.rotated(orientation, get_vector(vectors, row.SPIN), dt / 2)
    place_nodes(rotation_matrix(mid_step), dt, creature)
    inertia, joint_momentum = inertia_and_momentum(creature)
    # I ω + h = L
    inv_inertia, momentum = vec.symmetric_inverse(inertia), get_vector(vectors, row.MOMENTUM)
    velocity = add(get_vector(vectors, row.VELOCITY), (0.0, -params.gravity * dt, 0.0))
    motion = Motion(velocity, momentum, vec.apply(inv_inertia, sub(momentum, joint_momentum)))
    if state.held >= 0:
        motion = pull_held_node(motion, inv_inertia, creature)
    return motion, inv_inertia


@inlined
def apply_motion(motion: Motion, params: StickParams, creature: StickCreature) -> None:
    state, vectors, dt = creature.state[0], creature.vectors, params.time_step
    set_vector(vectors, row.VELOCITY, motion.velocity)
    set_vector(vectors, row.MOMENTUM, motion.momentum)
    set_vector(vectors, row.SPIN, motion.spin)
    center = add_scaled(get_vector(vectors, row.CENTER), motion.velocity, dt)
    set_vector(vectors, row.CENTER, center)
    pose.set_orientation(creature, pose.rotated(orientation_of(creature), motion.spin, dt))
    for node in range(state.parts + 1):
        set_vector(creature.shape, node, get_vector(creature.next_shape, node))


@inlined
def place_nodes(axes: vec.Matrix, dt: float, creature: StickCreature) -> None:
    for node in range(creature.state[0].parts + 1):
        before, after = get_vector(creature.shape, node), get_vector(creature.next_shape, node)
        set_vector(creature.offsets, node, vec.apply(axes, scale(add(before, after), 0.5)))
        set_vector(creature.shape_rates, node, vec.apply(axes, scale(sub(after, before), 1.0 / dt)))


@inlined
def inertia_and_momentum(creature: StickCreature) -> tuple[vec.Matrix, vec.Vector]:
    """Returns the inertia tensor, and the angular momentum of the joints' motion.

    A part is a uniform rod, which counts as its mass at its middle c, and a twelfth at its span d.
    """
    x = y = z = momentum = vec.ZERO
    for index in range(creature.state[0].parts):
        mass, base = creature.parts[index].mass, creature.parts[index].base
        a, b = get_vector(creature.offsets, base), get_vector(creature.offsets, index + 1)
        u, v = get_vector(creature.shape_rates, base), get_vector(creature.shape_rates, index + 1)
        c, d = scale(add(a, b), 0.5), sub(b, a)
        mass_c, mass_d = scale(c, mass), scale(d, mass * (1 / 12))
        orbital, spinning = vec.cross(mass_c, scale(add(u, v), 0.5)), vec.cross(mass_d, sub(v, u))
        momentum = add(momentum, add(orbital, spinning))
        x = add(x, add_scaled(scale(mass_c, c[0]), mass_d, d[0]))
        y = add(y, add_scaled(scale(mass_c, c[1]), mass_d, d[1]))
        z = add(z, add_scaled(scale(mass_c, c[2]), mass_d, d[2]))
    # I = trace(S) − S, for the second moments S
    trace = x[0] + y[1] + z[2] + creature.state[0].axial_inertia
    first, second = (trace - x[0], -x[1], -x[2]), (-x[1], trace - y[1], -y[2])
    return (first, second, (-x[2], -y[2], trace - z[2])), momentum


@inlined
def velocity_of(motion: Motion, offset: vec.Vector, shape_rate: vec.Vector) -> vec.Vector:
    return add(add(motion.velocity, vec.cross(motion.spin, offset)), shape_rate)


@inlined
def add_impulse(
    motion: Motion,
    inv_inertia: vec.Matrix,
    inv_mass: float,
    impulse: vec.Vector,
    angular: vec.Vector,
) -> Motion:
    velocity = add_scaled(motion.velocity, impulse, inv_mass)
    spin = add(motion.spin, vec.apply(inv_inertia, angular))
    return Motion(velocity, add(motion.momentum, angular), spin)


@inlined
def speed_per_impulse(
    inv_inertia: vec.Matrix, inv_mass: float, offset: vec.Vector, direction: vec.Vector
) -> float:
    """Returns the speed that a node gains along a unit vector, from a unit impulse along it."""
    lever = vec.cross(offset, direction)
    return inv_mass + dot(lever, vec.apply(inv_inertia, lever))


@compiled
def clearance(creature: StickCreature) -> float:
    """Returns the height of the body's lowest point."""
    x, y, z = rotation_matrix(orientation_of(creature))
    lowest = math.inf
    for node in range(creature.state[0].parts + 1):
        height = dot((x[1], y[1], z[1]), get_vector(creature.shape, node)) - creature.radii[node]
        lowest = min(lowest, height)
    return float(creature.vectors[row.CENTER, 1] + lowest)


@inlined
def ground_contact(
    motion: Motion,
    inv_inertia: vec.Matrix,
    axes: vec.Matrix,
    params: StickParams,
    creature: StickCreature,
) -> Motion:
    """Applies inelastic impulses, found by passes over the contacts from those of the last step."""
    state, contacts, impulses = creature.state[0], creature.contacts, creature.impulses
    dt, inv_mass, count, free = params.time_step, 1.0 / state.mass, 0, motion
    for node in range(state.parts + 1):
        offset, previous = get_vector(creature.offsets, node), get_vector(impulses, node)
        above_center = vec.apply(axes, get_vector(creature.shape, node))[1]
        height = creature.vectors[row.CENTER, 1] + above_center
        gap = max(height - creature.radii[node], 0.0)
        rising = velocity_of(free, offset, get_vector(creature.shape_rates, node))[1]
        if gap + dt * min(rising, 0.0) > NEAR_GROUND:
            set_vector(impulses, node, vec.ZERO)
            continue
        # The sum over x and z bounds every horizontal direction, so friction never overshoots.
        sideways = speed_per_impulse(inv_inertia, inv_mass, offset, (1.0, 0.0, 0.0))
        sideways += speed_per_impulse(inv_inertia, 0.0, offset, (0.0, 0.0, 1.0))
        contacts[count, 0], contacts[count, 1] = node, -gap / dt
        contacts[count, 2] = 1.0 / speed_per_impulse(inv_inertia, inv_mass, offset, (0.0, 1.0, 0.0))
        contacts[count, 3] = 1.0 / sideways
        motion = add_impulse(motion, inv_inertia, inv_mass, previous, vec.cross(offset, previous))
        count += 1

    for _ in range(params.iterations):
        for contact in range(count):
            node = int(contacts[contact, 0])
            offset = get_vector(creature.offsets, node)
            shape_rate = get_vector(creature.shape_rates, node)
            previous = get_vector(impulses, node)
            # The ground only pushes.
            deficit = contacts[contact, 1] - velocity_of(motion, offset, shape_rate)[1]
            push = max(previous[1] + deficit * contacts[contact, 2], 0.0)
            change = (0.0, push - previous[1], 0.0)
            motion = add_impulse(motion, inv_inertia, inv_mass, change, vec.cross(offset, change))
            # Friction stops the slip, if it takes no more than μ × the push.
            slip = vec.horizontal(velocity_of(motion, offset, shape_rate))
            wanted = add_scaled(vec.horizontal(previous), slip, -contacts[contact, 3])
            grip = vec.limit_length(wanted, params.friction * push)
            change = sub(grip, vec.horizontal(previous))
            motion = add_impulse(motion, inv_inertia, inv_mass, change, vec.cross(offset, change))
            set_vector(impulses, node, (grip[0], push, grip[2]))
    return motion


@inlined
def water_resistance(
    motion: Motion, inv_inertia: vec.Matrix, params: StickParams, creature: StickCreature
) -> Motion:
    total = angular = vec.ZERO
    for index in range(creature.state[0].parts):
        part = creature.parts[index]
        a, b = get_vector(creature.offsets, part.base), get_vector(creature.offsets, index + 1)
        middle, span = scale(add(a, b), 0.5), sub(b, a)
        u = get_vector(creature.shape_rates, part.base)
        v = get_vector(creature.shape_rates, index + 1)
        flow = velocity_of(motion, middle, scale(add(u, v), 0.5))
        lengthwise = scale(span, dot(flow, span) / max(dot(span, span), 1e-30))
        # F = −½ ρ C · 2 r l · |v| v, across the part and along it
        exposure = part.radius * part.length * params.time_step
        across = drag_impulse(sub(flow, lengthwise), params.drag_across * exposure, part.mass)
        impulse = add(across, drag_impulse(lengthwise, params.drag_along * exposure, part.mass))
        total, angular = add(total, impulse), add(angular, vec.cross(middle, impulse))
    return add_impulse(motion, inv_inertia, 1.0 / creature.state[0].mass, total, angular)


@inlined
def drag_impulse(flow: vec.Vector, drag: float, mass: float) -> vec.Vector:
    """The drag is implicit, so that it can stop a part but never reverse it."""
    swept = drag * norm(flow)
    return scale(flow, -swept * mass / max(mass + swept, 1e-30))


@compiled
def pull_held_node(motion: Motion, inv_inertia: vec.Matrix, creature: StickCreature) -> Motion:
    held, inv_mass = creature.state[0].held, 1.0 / creature.state[0].mass
    offset, shape_rate = get_vector(creature.offsets, held), get_vector(creature.shape_rates, held)
    position = add(get_vector(creature.vectors, row.CENTER), offset)
    direction = sub(get_vector(creature.vectors, row.POINTER), position)
    wanted = vec.limit_length(scale(direction, 1 / PULL_SECONDS), PULL_SPEED)
    for _ in range(3):
        for axis in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)):
            deficit = dot(sub(wanted, velocity_of(motion, offset, shape_rate)), axis)
            impulse = scale(axis, deficit / speed_per_impulse(inv_inertia, inv_mass, offset, axis))
            motion = add_impulse(motion, inv_inertia, inv_mass, impulse, vec.cross(offset, impulse))
    return motion
