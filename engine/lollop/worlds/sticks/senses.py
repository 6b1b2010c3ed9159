"""What a stick creature senses, and how that changes the waves of its joints."""

from typing import Any

from lollop.numerics.jit import inlined
from lollop.numerics.lanes import Lanes, Triple, load, select, store, triple
from lollop.numerics.triples import apply, cross, dot, horizontal, limit_length
from lollop.worlds.sticks import pose
from lollop.worlds.sticks.joints import about_joint_axes
from lollop.worlds.sticks.state import CANALS, INNER_EAR, StickLanes, StickParams


@inlined
def sense_and_respond(params: StickParams, lanes: StickLanes) -> None:
    state, has_canals = lanes.state[0], params.stimulus == CANALS
    felt = limit_length(rotation_felt(state) if has_canals else direction_felt(params, state), 1.0)
    senses = load(state, "senses")
    senses += (felt - senses) * min(params.time_step / params.lag, 1.0)
    store(state, "senses", senses)
    for index in range(1, len(lanes.parts)):
        part = lanes.parts[index]
        if has_canals:
            respond(part, about_joint_axes(senses, part, lanes.nodes[index + 1]))
        else:
            respond(part, select(load(part, "listens_forward") > 0.0, senses.x, senses.y))


@inlined
def direction_felt(params: StickParams, state: Any) -> Triple:
    """Returns a level direction: its part forwards, its part sideways, and 0."""
    up, side = apply(pose.axes_of(state), load(state, "upright")), load(state, "z_axis")
    if params.stimulus == INNER_EAR:
        # Where the body's top is heading: its tilt, plus a share of its rate of turning.
        direction = up + cross(load(state, "spin"), up) * load(state, "lead")
    else:
        direction = load(state, "target") - load(state, "center")
    direction, ahead = limit_length(horizontal(direction), 1.0), cross(up, side)
    return triple(dot(direction, ahead), dot(direction, side), 0.0)


@inlined
def rotation_felt(state: Any) -> Triple:
    """Returns the body's tilt plus a share of its spin, as a rotation in the root's axes.

    Only the spin has a part about the vertical, since no inner ear can tell a heading.
    """
    up = apply(pose.axes_of(state), load(state, "upright"))
    tilt = triple(up.z, 0.0, -up.x)  # the cross product of the vertical with `up`
    return pose.to_root_axes(tilt + load(state, "spin") * load(state, "lead"), state)


@inlined
def respond(part: Any, signal: Lanes | Triple) -> None:
    """Changes a joint's wave by a signal from -1 to 1, or by one for each of its axes."""
    store(part, "bend", load(part, "on_angle") * signal)
    store(part, "swing", load(part, "amplitude") * (1 + load(part, "on_amplitude") * signal))
    store(part, "shift", load(part, "on_phase") * signal)
