"""The motion of a stick creature in each lane, as a single rigid body whose shape changes.

The state is the velocity of the centre of mass and the angular momentum, which only outside
impulses change. The spin (angular velocity) is whatever gives that momentum, together with the
joints' motion. So a light tail cannot wag a heavy body.
"""

from typing import Any

from lollop.numerics.jit import compiled, inlined
from lollop.numerics.lane_rows import load_each
from lollop.numerics.lanes import Lanes, Triple, broadcast, load, store, triple
from lollop.numerics.triples import Matrix, apply, cross, dot, limit_length, norm, symmetric_inverse
from lollop.worlds.sticks import pose
from lollop.worlds.sticks.state import StickGroups, StickLanes, StickParams

PULL_SECONDS, PULL_SPEED = 0.08, 8.0  # a held node's time to reach the pointer, and its most m/s


@inlined
def group(groups: StickGroups, index: int) -> StickLanes:
    """Returns one group, cut to the size of its largest body and one spare node."""
    count = groups.states[index].part_count
    parts, nodes = groups.parts[index][:count], groups.nodes[index][: count + 2]
    return StickLanes(groups.states[index : index + 1], parts, nodes, groups.contacts[index])


@inlined
def start_step(params: StickParams, lanes: StickLanes) -> None:
    """Bends the joints, and finds the velocity and the spin without ground or water."""
    state, dt = lanes.state[0], params.time_step
    center = pose.compute_shape((state.step + 1) * dt, params, lanes)
    axes = pose.rotation_matrix(pose.turned(state, dt / 2))
    for index in range(len(lanes.parts) + 1):
        node = lanes.nodes[index]
        before, after = load(node, "shape"), load(node, "from_root") - center
        store(node, "shape", after)
        store(node, "offset", apply(axes, (before + after) * 0.5))
        store(node, "shape_rate", apply(axes, (after - before) * (1.0 / dt)))
    inertia, joint_momentum = inertia_and_momentum(lanes)
    x, y, z = symmetric_inverse(inertia)
    store(state, "inv_inertia_x", x)
    store(state, "inv_inertia_y", y)
    store(state, "inv_inertia_z", z)
    store(state, "spin", spin_from(load(state, "momentum") - joint_momentum, state))  # I ω + h = L
    store(state, "velocity", load(state, "velocity") - (0.0, params.gravity * dt, 0.0))
    if state.held >= 0:
        pull_held_node(state, lanes.nodes[state.held])


@inlined
def end_step(params: StickParams, lanes: StickLanes) -> None:
    """Moves and turns the body."""
    state, dt = lanes.state[0], params.time_step
    store(state, "center", load(state, "center") + load(state, "velocity") * dt)
    pose.set_orientation(state, pose.turned(state, dt))
    spin = load(state, "spin")
    store(state, "top_spin_squared", max(load(state, "top_spin_squared"), dot(spin, spin)))
    state.step += 1


@inlined
def rod(lanes: StickLanes, index: int) -> tuple[Triple, Triple, Triple, Triple]:
    """Returns a part's middle and span in mid step, and how fast the joints change each."""
    base, end = lanes.parts[index].base, lanes.nodes[index + 1]
    a, b = load_each(lanes.nodes, base, "offset"), load(end, "offset")
    u, v = load_each(lanes.nodes, base, "shape_rate"), load(end, "shape_rate")
    return (a + b) * 0.5, b - a, (u + v) * 0.5, v - u


@inlined
def inertia_and_momentum(lanes: StickLanes) -> tuple[Matrix, Triple]:
    """Returns the inertia tensor, and the angular momentum of the joints' motion.

    A part is a uniform rod, which counts as its mass at its middle c, and a twelfth at its span d.
    """
    axial_inertia = load(lanes.state[0], "axial_inertia")
    x = y = z = momentum = broadcast((0.0, 0.0, 0.0), axial_inertia)
    for index in range(len(lanes.parts)):
        mass, (c, d, c_rate, d_rate) = load(lanes.parts[index], "mass"), rod(lanes, index)
        mass_c, mass_d = c * mass, d * (mass * (1 / 12))
        momentum += cross(mass_c, c_rate) + cross(mass_d, d_rate)
        x += mass_c * c.x + mass_d * d.x
        y += mass_c * c.y + mass_d * d.y
        z += mass_c * c.z + mass_d * d.z
    # I = trace(S) − S, for the second moments S
    trace = x.x + y.y + z.z + axial_inertia
    first, second = triple(trace - x.x, -x.y, -x.z), triple(-x.y, trace - y.y, -y.z)
    return (first, second, triple(-x.z, -y.z, trace - z.z)), momentum


@inlined
def spin_from(momentum: Triple, state: Any) -> Triple:
    x, y = load(state, "inv_inertia_x"), load(state, "inv_inertia_y")
    return apply((x, y, load(state, "inv_inertia_z")), momentum)


@inlined
def velocity_at(offset: Triple, shape_rate: Triple, state: Any) -> Triple:
    return load(state, "velocity") + cross(load(state, "spin"), offset) + shape_rate


@inlined
def velocity_of(node: Any, state: Any) -> Triple:
    """Returns the velocity of a node or a contact."""
    return velocity_at(load(node, "offset"), load(node, "shape_rate"), state)


@inlined
def add_impulse(impulse: Triple, angular: Triple, state: Any) -> None:
    store(state, "spin", load(state, "spin") + spin_from(angular, state))
    store(state, "momentum", load(state, "momentum") + angular)
    store(state, "velocity", load(state, "velocity") + impulse * load(state, "inv_mass"))


@inlined
def turning_per_impulse(offset: Triple, direction: Triple, state: Any) -> Lanes:
    """Returns the speed that a unit impulse on a node gives it, by turning the body alone."""
    lever = cross(offset, direction)
    return dot(lever, spin_from(lever, state))


@compiled
def water_resistance(params: StickParams, lanes: StickLanes) -> None:
    for index in range(len(lanes.parts)):
        part, (middle, span, middle_rate, _) = lanes.parts[index], rod(lanes, index)
        flow = velocity_at(middle, middle_rate, lanes.state[0])
        lengthwise = span * (dot(flow, span) / max(dot(span, span), 1e-30))
        store(part, "middle", middle)
        store(part, "flow_across", flow - lengthwise)
        store(part, "flow_along", lengthwise)
    total = angular = broadcast((0.0, 0.0, 0.0), load(lanes.state[0], "mass"))
    for index in range(len(lanes.parts)):
        # F = −½ ρ C · 2 r l · |v| v, across the part and along it
        part = lanes.parts[index]
        middle, mass = load(part, "middle"), load(part, "mass")
        exposure = load(part, "radius") * load(part, "length") * params.time_step
        impulse = drag_impulse(load(part, "flow_across"), params.drag_across * exposure, mass)
        impulse += drag_impulse(load(part, "flow_along"), params.drag_along * exposure, mass)
        store(part, "drag", impulse)
        total, angular = total + impulse, angular + cross(middle, impulse)
    add_impulse(total, angular, lanes.state[0])


@inlined
def drag_impulse(flow: Triple, drag: Lanes, mass: Lanes) -> Triple:
    """The drag is implicit, so that it can stop a part but never reverse it."""
    swept = drag * norm(flow)
    return flow * (-swept * mass / max(mass + swept, 1e-30))


@compiled
def pull_held_node(state: Any, node: Any) -> None:
    offset = load(node, "offset")
    direction = load(state, "pointer") - (load(state, "center") + offset)
    wanted = limit_length(direction * (1 / PULL_SECONDS), PULL_SPEED)
    for turn in range(9):  # three passes over x, y and z
        axis = broadcast((turn % 3 == 0, turn % 3 == 1, turn % 3 == 2), offset)
        deficit = dot(wanted - velocity_of(node, state), axis)
        give = load(state, "inv_mass") + turning_per_impulse(offset, axis, state)
        impulse = axis * (deficit / give)
        add_impulse(impulse, cross(offset, impulse), state)
