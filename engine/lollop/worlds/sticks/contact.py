"""Contact with friction between stick creatures and the ground.

Impulses are in each contact's own axes: along the surface, out of it, and z. `ground` has a record
for each node with the `normal` beneath it. For level ground it is None, which compiles to less.
"""

import math
from typing import Any

from lollop.numerics.arrays import Records
from lollop.numerics.jit import compiled, inlined
from lollop.numerics.lane_rows import load_each, store_each
from lollop.numerics.lanes import Lanes, Triple, broadcast, load, select, store, triple
from lollop.numerics.triples import cross, horizontal, limit_length
from lollop.worlds.sticks.physics import add_impulse, turning_per_impulse, velocity_of
from lollop.worlds.sticks.state import StickGroups, StickLanes, StickParams

NEAR_GROUND = 0.02  # m; a node that would end this step any lower is treated as a contact
SLOWEST_BOUNCE = 0.2  # m/s; a node that lands more slowly stays down, so that bodies come to rest


@inlined
def clearance(lanes: StickLanes) -> Lanes:
    """Returns the height of the body's lowest point."""
    center = load(lanes.state[0], "center")
    lowest = broadcast(math.inf, center)
    for index in range(len(lanes.parts) + 1):
        node = lanes.nodes[index]
        lowest = min(lowest, load(node, "arm").y - load(node, "radius"))
    return center.y + lowest


@inlined
def find_level_gaps(params: StickParams, lanes: StickLanes) -> None:
    """Finds each node's gap to level ground. `terrain.find_gaps` does so on a course."""
    height = load(lanes.state[0], "center").y
    for index in range(len(lanes.parts) + 1):
        node = lanes.nodes[index]
        gap = max(height + load(node, "arm").y - load(node, "radius"), 0.0)
        rising = velocity_of(node, lanes.state[0]).y
        set_gap(node, gap, params.time_step * rising)
        if params.bounce:
            set_rebound(params, node, rising, 1.0)


@inlined
def set_gap(node: Any, gap: Lanes, rise: Lanes) -> None:
    """Notes a node's gap to the ground, and whether a step that lifts it by `rise` ends near it."""
    is_near = select(gap + min(rise, 0.0) <= NEAR_GROUND, 1.0, 0.0)
    store(node, "gap", gap)
    store(node, "is_near", is_near)
    store(node, "impulse", load(node, "impulse") * is_near)


@inlined
def set_rebound(params: StickParams, node: Any, rising: Lanes, normal_y: Lanes | float) -> None:
    """Newton's law of impact, for a node that would reach the ground in this step."""
    # Counting this step's gravity in the speed of the impact would add energy at every bounce.
    impact = -rising - params.gravity * params.time_step * normal_y
    bounces = (load(node, "gap") + params.time_step * rising < 0.0) & (impact > SLOWEST_BOUNCE)
    store(node, "rebound", select(bounces, params.bounce * impact, 0.0))


@compiled
def list_contacts(lanes: StickLanes) -> int:
    """Lists each lane's near nodes in `contacts`. Returns the length of the longest list."""
    contacts, spare, longest = lanes.contacts, len(lanes.nodes) - 1, 0
    width = len(contacts[0].node)
    for index in range(len(contacts)):
        for lane in range(width):
            contacts[index].node[lane] = spare
    for lane in range(width):
        count = 0
        for node in range(spare):  # without a branch, which the processor could not predict
            contacts[count].node[lane] = node
            count += lanes.nodes[node].is_near[lane] > 0.0
        contacts[count].node[lane], longest = spare, max(longest, count)
    return longest


@compiled
def start_contacts(params: StickParams, lanes: StickLanes, ground: Records | None) -> None:
    """Fills in the contacts from their nodes, and applies the last step's impulses again."""
    state, nodes = lanes.state[0], lanes.nodes
    state.contact_count = list_contacts(lanes)
    for index in range(state.contact_count):
        contact = lanes.contacts[index]
        store(contact, "offset", load_each(nodes, contact.node, "offset"))
        store(contact, "shape_rate", load_each(nodes, contact.node, "shape_rate"))
        store(contact, "impulse", load_each(nodes, contact.node, "impulse"))
        least_speed = -load_each(nodes, contact.node, "gap") / params.time_step
        if params.bounce:
            rebound = load_each(nodes, contact.node, "rebound")
            least_speed = select(rebound > 0.0, rebound, least_speed)
        store(contact, "least_speed", least_speed)
        if ground is not None:
            store(contact, "normal", load_each(ground, contact.node, "normal"))
        find_masses(contact, load_each(nodes, contact.node, "is_near"), state, ground)
        apply_impulse(load(contact, "impulse"), contact, state, ground)


@inlined
def find_masses(contact: Any, is_used: Lanes, state: Any, ground: Records | None) -> None:
    """Finds the impulse for each m/s. An unused contact gets no mass, so it changes nothing."""
    offset, inv_mass = load(contact, "offset"), load(state, "inv_mass")
    along = to_world(broadcast((1.0, 0.0, 0.0), offset), contact, ground)
    out = to_world(broadcast((0.0, 1.0, 0.0), offset), contact, ground)
    store(contact, "push_mass", is_used / (inv_mass + turning_per_impulse(offset, out, state)))
    # The sum over two directions bounds every direction of slip, so friction never overshoots.
    sideways = inv_mass + turning_per_impulse(offset, along, state)
    sideways += turning_per_impulse(offset, broadcast((0.0, 0.0, 1.0), offset), state)
    store(contact, "slip_mass", is_used / sideways)


@compiled
def solve_contacts(params: StickParams, groups: StickGroups, ground: Records | None) -> None:
    """Improves the impulses by passes over the contacts.

    Within a group each operation waits for the one before. So the groups take turns at each
    stage, which lets the processor work on several at once.
    """
    states, most = groups.states, 0
    for index in range(len(states)):
        most = max(most, states[index].contact_count)
    for _ in range(params.iterations):
        for rank in range(most):
            contacts = groups.contacts[:, rank]
            for index in range(len(states)):
                if rank < states[index].contact_count:
                    push(contacts[index], states[index], ground)
            for index in range(len(states)):
                if rank < states[index].contact_count:
                    find_grip(params.friction, contacts[index], states[index], ground)
            for index in range(len(states)):
                if rank < states[index].contact_count:
                    apply_grip(contacts[index], states[index], ground)
    for index in range(len(states)):
        for rank in range(states[index].contact_count):
            contact = groups.contacts[index, rank]
            store_each(groups.nodes[index], contact.node, "impulse", load(contact, "impulse"))


@inlined
def push(contact: Any, state: Any, ground: Records | None) -> None:
    """The ground stops a node from sinking, but never pulls."""
    previous = load(contact, "impulse")
    rising = to_surface(velocity_of(contact, state), contact, ground).y
    deficit = load(contact, "least_speed") - rising
    outward = max(previous.y + deficit * load(contact, "push_mass"), 0.0)
    store(contact, "impulse", triple(previous.x, outward, previous.z))
    apply_impulse(triple(0.0, outward - previous.y, 0.0), contact, state, ground)


@inlined
def find_grip(friction: float, contact: Any, state: Any, ground: Records | None) -> None:
    """Friction stops the slip, if it takes no more than μ × the push."""
    impulse = load(contact, "impulse")
    slip = to_surface(velocity_of(contact, state), contact, ground)
    wanted = horizontal(impulse - slip * load(contact, "slip_mass"))
    store(contact, "grip", limit_length(wanted, friction * impulse.y))


@inlined
def apply_grip(contact: Any, state: Any, ground: Records | None) -> None:
    previous, grip = load(contact, "impulse"), load(contact, "grip")
    store(contact, "impulse", triple(grip.x, previous.y, grip.z))
    apply_impulse(horizontal(grip - previous), contact, state, ground)


@inlined
def apply_impulse(impulse: Triple, contact: Any, state: Any, ground: Records | None) -> None:
    in_world = to_world(impulse, contact, ground)
    add_impulse(in_world, cross(load(contact, "offset"), in_world), state)


@inlined
def to_world(a: Triple, contact: Any, ground: Records | None) -> Triple:
    if ground is None:
        return a
    normal = load(contact, "normal")
    return triple(normal.y * a.x + normal.x * a.y, normal.y * a.y - normal.x * a.x, a.z)


@inlined
def to_surface(a: Triple, contact: Any, ground: Records | None) -> Triple:
    if ground is None:
        return a
    normal = load(contact, "normal")
    return triple(normal.y * a.x - normal.x * a.y, normal.x * a.x + normal.y * a.y, a.z)
