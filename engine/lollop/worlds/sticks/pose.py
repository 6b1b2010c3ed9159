"""A body's shape at a given time, and its orientation."""

from typing import Any, TypeAlias

from lollop.numerics.jit import compiled, inlined
from lollop.numerics.lane_rows import load_each
from lollop.numerics.lanes import Lanes, Triple, broadcast, load, sqrt, store, triple
from lollop.numerics.triples import Matrix, apply, cross, dot
from lollop.worlds.sticks.joints import bend_joints
from lollop.worlds.sticks.state import StickLanes, StickParams

Quaternion: TypeAlias = tuple[Lanes, Triple]


@inlined
def rotate_axes(first: Triple, second: Triple, sine: Lanes, cosine: Lanes) -> tuple[Triple, Triple]:
    return first * cosine + second * sine, second * cosine - first * sine


@compiled
def compute_shape(seconds: float, params: StickParams, lanes: StickLanes) -> Triple:
    """Fills each node's `from_root`, and returns the centre of mass in the same terms.

    A joint turns about x, the new y and the new z. A part lies along x.
    """
    bend_joints(seconds, params, lanes)
    nodes, inv_mass = lanes.nodes, load(lanes.state[0], "inv_mass")
    moment = broadcast((0.0, 0.0, 0.0), inv_mass)
    for index in range(len(lanes.parts)):
        part, end = lanes.parts[index], nodes[index + 1]
        x, y = load_each(nodes, part.base, "x_axis"), load_each(nodes, part.base, "y_axis")
        z = load_each(nodes, part.base, "z_axis")
        if index:
            sines, cosines = load(part, "sines"), load(part, "cosines")
            y, z = rotate_axes(y, z, sines.x, cosines.x)
            z, x = rotate_axes(z, x, sines.y, cosines.y)
            x, y = rotate_axes(x, y, sines.z, cosines.z)
        set_axes(end, (x, y, z))
        base, length = load_each(nodes, part.base, "from_root"), load(part, "length")
        store(end, "from_root", base + x * length)
        moment += (base + x * (length / 2)) * load(part, "mass")
    return moment * inv_mass


@inlined
def set_orientation(state: Any, orientation: Quaternion) -> None:
    store(state, "turn_cosine", orientation[0])
    store(state, "turn_axis", orientation[1])
    set_axes(state, rotation_matrix(orientation))


@compiled
def find_arms(lanes: StickLanes) -> None:
    axes = axes_of(lanes.state[0])
    for index in range(len(lanes.parts) + 1):
        store(lanes.nodes[index], "arm", apply(axes, load(lanes.nodes[index], "shape")))


@inlined
def axes_of(state: Any) -> Matrix:
    return load(state, "x_axis"), load(state, "y_axis"), load(state, "z_axis")


@inlined
def to_root_axes(vector: Triple, state: Any) -> Triple:
    x, y, z = axes_of(state)
    return triple(dot(vector, x), dot(vector, y), dot(vector, z))


@inlined
def set_axes(record: Any, axes: Matrix) -> None:
    store(record, "x_axis", axes[0])
    store(record, "y_axis", axes[1])
    store(record, "z_axis", axes[2])


@inlined
def compose(first: Quaternion, second: Quaternion) -> Quaternion:
    """Returns the unit quaternion of one rotation and then another, about the world's axes."""
    (a, u), (b, v) = second, first
    w, axis = a * b - dot(u, v), v * a + u * b + cross(u, v)
    share = 1.0 / sqrt(w * w + dot(axis, axis))
    return w * share, axis * share


@inlined
def turned(state: Any, seconds: float) -> Quaternion:
    """Returns the body's orientation after it has spun for this long."""
    orientation, spin = (load(state, "turn_cosine"), load(state, "turn_axis")), load(state, "spin")
    return compose(orientation, (broadcast(1.0, spin), spin * (seconds / 2)))


@inlined
def rotation_matrix(q: Quaternion) -> Matrix:
    w, x, y, z = q[0], q[1].x, q[1].y, q[1].z
    return (
        triple(1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)),
        triple(2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)),
        triple(2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)),
    )
