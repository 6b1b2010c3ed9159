"""The load on each joint, by inverse dynamics. Only joints of limited strength need it.

The load is the torque that gave everything beyond the joint its motion in this step, against
gravity and the ground or the water. The motors feel it from the next step on.
"""

from lollop.numerics.arrays import Records
from lollop.numerics.jit import compiled
from lollop.numerics.lane_rows import load_each, store_each
from lollop.numerics.lanes import broadcast, load, store
from lollop.numerics.triples import cross
from lollop.worlds.sticks.contact import to_world
from lollop.worlds.sticks.joints import about_joint_axes
from lollop.worlds.sticks.physics import velocity_of
from lollop.worlds.sticks.pose import to_root_axes
from lollop.worlds.sticks.state import StickLanes, StickParams

# The share of each step's load that enters a running mean. A motor that felt all of it a step
# late would overshoot, by more in each step, whenever its load had more inertia than its rotor.
LOAD_SHARE = 0.25


@compiled
def find_torques(params: StickParams, lanes: StickLanes, ground: Records | None) -> None:
    """Updates each part's `load_torque`. Forces and moments are means over the step."""
    state, nodes, per_second = lanes.state[0], lanes.nodes, 1 / params.time_step
    for index in range(len(lanes.parts) + 1):
        node = nodes[index]
        velocity, impulse = velocity_of(node, state), load(node, "impulse")
        if ground is not None:
            impulse = to_world(impulse, ground[index], ground)
        acceleration = (velocity - load(node, "last_velocity")) * per_second
        store(node, "acceleration", acceleration - (0.0, -params.gravity, 0.0))
        store(node, "last_velocity", velocity)
        store(node, "force", impulse * -per_second)
        store(node, "moment", broadcast((0.0, 0.0, 0.0), velocity))

    for index in range(len(lanes.parts) - 1, 0, -1):  # a part comes after its parent
        part, end = lanes.parts[index], nodes[index + 1]
        base, mass = part.base, load(part, "mass")
        a, b = load_each(nodes, base, "acceleration"), load(end, "acceleration")
        # The force that accelerates a uniform rod, and half the drag, shared between its ends.
        drag = load(part, "drag") * (per_second / 2)
        at_base = (a * 2 + b) * (mass / 6) - drag
        at_end = (a + b * 2) * (mass / 6) - drag + load(end, "force")
        span = load(end, "offset") - load_each(nodes, base, "offset")
        moment = load(end, "moment") + cross(span, at_end)
        store_each(nodes, base, "force", load_each(nodes, base, "force") + (at_base + at_end))
        store_each(nodes, base, "moment", load_each(nodes, base, "moment") + moment)
        torque = about_joint_axes(to_root_axes(moment, state), part, end)
        mean = load(part, "load_torque")
        store(part, "load_torque", mean + (torque - mean) * LOAD_SHARE)
