"""The parameters that the sticks' kernels read, and the arrays that they change.

Angles are in turns, and y is up. A node is an end of a part: node 0 is the start of the root
part, and node n + 1 is the end of part n.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from lollop.numerics.arrays import Records
from lollop.worlds.params import fill_params
from lollop.worlds.setting_checks import count_steps
from lollop.worlds.sticks.genome import AXIS_GENES
from lollop.worlds.sticks.settings import EMBRYOLOGIES, MAX_PARTS, STIMULI, SticksSettings

FINE, CONSTRAINED, CHAIN, FORKED = range(len(EMBRYOLOGIES))
NO_STIMULUS, SEES_TARGET, INNER_EAR, CANALS = range(len(STIMULI))
MAX_NODES = MAX_PARTS + 1
SWIMMING_HEIGHT = 1.2  # m; only so that a picture has a floor beneath

# A body as grown. A part hangs from its base, which is a node. `joints` has a row for each gene
# of an axis and a column for each part and axis.
BODY = np.dtype(
    [(name, "i8") for name in ("status", "parts", "head")]
    + [(name, "f8") for name in ("frequency", "lead", "mass", "axial_inertia", "quadrature")]
    + [("part_base", "i8", MAX_PARTS), ("part_listens_forward", "f8", MAX_PARTS)]
    + [(name, "f8", MAX_PARTS) for name in ("part_length", "part_radius", "part_mass")]
    + [("part_rotor_inertia", "f8", MAX_PARTS), ("node_is_foot", "f8", MAX_NODES)]
    + [("node_radius", "f8", MAX_NODES), ("joints", "f8", (AXIS_GENES, 3 * MAX_PARTS))]
)


class Embryology(NamedTuple):
    """The settings that growing a body takes. `settings.py` explains them."""

    kind: int
    flat: bool
    upright: bool
    has_canals: bool
    pairs: int
    parts: tuple[int, int]
    length: tuple[float, float]
    radius: tuple[float, float]
    frequency: tuple[float, float]
    density: float
    bend: float
    amplitude: float
    on_amplitude: float
    on_phase: float
    on_angle: float
    lead: float


class StickParams(NamedTuple):
    """The settings that simulating a body takes."""

    time_step: float
    steps: int
    settled: int  # the step at which measuring starts
    warm_up: float
    strength: float
    upright: bool
    gravity: float
    friction: float
    bounce: float
    drop: float
    iterations: int
    spin_limit: float
    water: bool
    drag_across: float  # kg/m³: the water's density × the coefficient
    drag_along: float
    stimulus: int
    lag: float
    from_birth: bool
    start: float  # these four describe the target's path
    speed: float
    weave: float
    period: float


class StickLanes(NamedTuple):
    """A group of creatures, one in each lane. `record_types` lists the fields.

    A smaller body is padded with parts that have no length and no mass, and with nodes that never
    touch the ground. So is the largest, by one node, to which unused contacts point.
    """

    state: Records  # one record
    parts: Records
    nodes: Records
    contacts: Records  # each lane's nodes that are near the ground, in order


class StickGroups(NamedTuple):
    """Groups that take their steps together. Each array has a row for each `StickLanes`."""

    states: Records
    parts: Records
    nodes: Records
    contacts: Records


def lanes_record(width: int, numbers: str, vectors: str, indices: str = "") -> list[Any]:
    """Returns the fields of a record with these names, which are separated by spaces."""
    fields: list[Any] = [(name, "f8", (width,)) for name in numbers.split()]
    fields += [(name, "f8", (3, width)) for name in vectors.split()]
    return fields + [(name, "i8", (width,)) for name in indices.split()]


@functools.cache
def record_types(width: int) -> list[np.dtype[np.void]]:
    """Returns the type of each array of `StickGroups`."""
    state = lanes_record(
        width,
        "mass inv_mass axial_inertia frequency lead turn_cosine has_fallen top_spin_squared "
        # These are summed over the steps since settling, as is `head_velocity`.
        "steps_up airborne tilt head_contact head_height head_speed_squared target_gap",
        "center velocity momentum spin senses target pointer start halfway last_up head_velocity "
        "turn_axis "  # with `turn_cosine`, the quaternion from the root part's axes to the world's
        "x_axis y_axis z_axis "  # the same as a matrix
        "inv_inertia_x inv_inertia_y inv_inertia_z "  # the columns, in mid step
        "upright",  # the direction that was up at the start, in the root's axes
        "head",
    )
    # The lanes share these. `held` is the node that the user drags to `pointer`, or -1.
    state += [(name, "i8") for name in ("step", "part_count", "contact_count", "held")]
    state += [("target_held", "i8"), ("padding", "i8", 3)]  # to a whole cache line
    part = lanes_record(
        width,
        "length radius mass listens_forward inv_rotor_inertia",
        "on_angle amplitude on_amplitude on_phase angle phase "  # for each axis of its joint
        "bend swing shift "  # of its wave, as the senses have changed them
        "angles sines cosines "
        "middle flow_across flow_along drag "  # in water; `drag` is the last step's impulse
        "aim rates load_torque",  # of a motor of limited strength
        "base",
    )
    node = lanes_record(
        width,
        "radius gap is_near is_foot "
        "rebound "  # the speed at which it must leave the ground in this step, or 0
        "load",  # all the upward impulse since settling
        "from_root shape "  # from node 0 and from the centre of mass, in the root's axes
        "x_axis y_axis z_axis "  # of the part that ends here, in the root's axes
        "arm offset "  # from the centre of mass in the world's axes, between steps and in mid step
        "shape_rate "  # the velocity that the joints alone give
        "impulse "  # that the ground gave in the last step
        "last_velocity acceleration force moment",  # for `torques.py`
    )
    contact = lanes_record(
        width, "least_speed push_mass slip_mass", "offset shape_rate normal impulse grip", "node"
    )
    return [np.dtype(fields) for fields in (state, part, node, contact)]


def embryology_of(settings: SticksSettings) -> Embryology:
    body, motor, senses = settings.body, settings.motor, settings.senses
    return fill_params(
        Embryology,
        *(body, motor, senses),
        kind=EMBRYOLOGIES.index(body.embryology),
        has_canals=STIMULI.index(senses.stimulus) == CANALS,
        bend=body.bend / 360,
        amplitude=motor.amplitude / 360,
        on_amplitude=senses.amplitude,
        on_phase=senses.phase / 360,
        on_angle=senses.bend / 360,
    )


def params_of(settings: SticksSettings) -> StickParams:
    physics = settings.physics
    steps = count_steps(physics.seconds, physics.time_step)
    return fill_params(
        StickParams,
        *(physics, settings.motor, settings.senses, settings.target),
        steps=steps,
        upright=settings.body.upright,
        settled=min(round(physics.settling / physics.time_step), steps // 2),
        gravity=0.0 if physics.water else physics.gravity,
        drop=SWIMMING_HEIGHT if physics.water else physics.drop,
        drag_across=physics.water_density * physics.drag_across,
        drag_along=physics.water_density * physics.drag_along,
        stimulus=STIMULI.index(settings.senses.stimulus),
        weave=0.0 if settings.body.flat else settings.target.weave,
    )
