"""The angles of the joints: the wave that each aims for, and the motor that follows it.

A joint turns about x, the new y and the new z. A triple has a value for each of those axes.
"""

from typing import Any

from lollop.numerics.jit import inlined
from lollop.numerics.lanes import Triple, load, store, triple
from lollop.numerics.portable import TAU
from lollop.numerics.triples import dot, sin_cos
from lollop.worlds.sticks.state import StickLanes, StickParams

CATCH_UP_SECONDS = 0.1  # in which a joint that has fallen behind tries to regain its aim
# The fastest that a load can force a joint round, in turns a second. The load is felt a step late,
# so a joint that gave way freely would get more energy from a landing than the body had.
GIVE_RATE = 0.1


@inlined
def bend_joints(seconds: float, params: StickParams, lanes: StickLanes) -> None:
    """Fills each part's `angles` for this time, with their `sines` and `cosines`."""
    parts, cycles = lanes.parts, load(lanes.state[0], "frequency") * seconds
    ramp = min(seconds / params.warm_up, 1.0)
    ramp *= ramp * (3 - 2 * ramp)
    # The root has no joint. With short loops, the processor overlaps one joint with the next.
    for index in range(1, len(parts)):
        # aim = rest + bend + swing · sin 2π(f t + phase + shift)
        part = parts[index]
        wave = sin_cos(cycles + load(part, "phase") + load(part, "shift"))[0]
        aim = load(part, "angle") + ramp * (load(part, "bend") + load(part, "swing") * wave)
        if params.from_birth:
            aim += (1 - ramp) * load(part, "bend")
        store(part, "angles", run_motor(aim, params, part) if params.strength else aim)
    for index in range(1, len(parts)):
        sines, cosines = sin_cos(load(parts[index], "angles"))
        store(parts[index], "sines", sines)
        store(parts[index], "cosines", cosines)


@inlined
def run_motor(aim: Triple, params: StickParams, part: Any) -> Triple:
    """Returns a joint's next angles, as near to `aim` as a motor of limited strength gets them.

    rotor inertia × acceleration = motor torque − load, with |motor torque| ≤ strength
    """
    dt, angles, last_aim = params.time_step, load(part, "angles"), load(part, "aim")
    wanted = (aim - last_aim) * (1 / dt) + (last_aim - angles) * (1 / CATCH_UP_SECONDS)
    rate_per_torque = load(part, "inv_rotor_inertia") * (dt / TAU)
    rates, by_motor = load(part, "rates"), params.strength * rate_per_torque
    by_load = load(part, "load_torque") * rate_per_torque
    lowest = min(rates - by_motor - by_load, max(rates - by_motor, GIVE_RATE))
    highest = max(rates + by_motor - by_load, min(rates + by_motor, -GIVE_RATE))
    rates = min(max(wanted, lowest), highest)
    store(part, "aim", aim)
    store(part, "rates", rates)
    return angles + rates * dt


@inlined
def about_joint_axes(vector: Triple, part: Any, end: Any) -> Triple:
    """Projects a vector in the root's axes onto a joint's axes. `end` is the part's end node."""
    x, y = dot(vector, load(end, "x_axis")), dot(vector, load(end, "y_axis"))
    z, sines, cosines = dot(vector, load(end, "z_axis")), load(part, "sines"), load(part, "cosines")
    x, y = x * cosines.z - y * sines.z, y * cosines.z + x * sines.z  # undoes the turn about z
    return triple(x * cosines.y + z * sines.y, y, z)
