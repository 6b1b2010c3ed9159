"""The parameters that the sticks' kernels read, and the arrays that they change.

Angles are in turns, and y is up. A node is an end of a part: node 0 is the start of the root
part, and node n + 1 is the end of part n.
"""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.worlds.params import fill_params
from lollop.worlds.setting_checks import count_steps
from lollop.worlds.sticks.genome import AXIS_GENES
from lollop.worlds.sticks.settings import EMBRYOLOGIES, MAX_PARTS, STIMULI, SticksSettings

FINE, CONSTRAINED, CHAIN = range(len(EMBRYOLOGIES))
NO_STIMULUS, SEES_TARGET, INNER_EAR = range(len(STIMULI))
MAX_NODES = MAX_PARTS + 1
SWIMMING_HEIGHT = 1.2  # m; only so that a picture has a floor beneath

# Rows of `StickCreature.vectors`. POINTER is where the user drags the held node.
CENTER, VELOCITY, MOMENTUM, SPIN, SENSES, TARGET, POINTER, START, HALFWAY, HEAD_TRAVEL = range(10)
UPRIGHT = 10  # the direction that was up at the start, in the root's axes
# Rows of `StickCreature.joints`, after a row for each gene of an axis.
LISTENS_FORWARD, ANGLES, SINES, COSINES = range(AXIS_GENES, AXIS_GENES + 4)

PART = np.dtype(
    [("parent", "i8"), ("base", "i8"), ("length", "f8"), ("radius", "f8"), ("mass", "f8")]
)
STATE = np.dtype(  # `head` and `held` are nodes, and `held` is -1 if the user holds none
    [(name, "i8") for name in ("status", "parts", "head", "step", "held", "target_held")]
    + [(name, "f8") for name in ("mass", "axial_inertia", "frequency", "lead", "airborne", "tilt")]
    + [(name, "f8") for name in ("head_contact", "head_height", "head_speed", "target_gap")]
)


class Embryology(NamedTuple):
    """The settings that growing a body takes. `settings.py` explains them."""

    kind: int
    flat: bool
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
    gravity: float
    friction: float
    drop: float
    iterations: int
    water: bool
    drag_across: float  # kg/m³: the water's density × the coefficient
    drag_along: float
    stimulus: int
    lag: float
    start: float  # these four describe the target's path
    speed: float
    weave: float
    period: float


class StickCreature(NamedTuple):
    """The workspace for simulating one creature of any size."""

    state: Records  # one STATE
    parts: Records
    joints: Floats  # the rows named above, with a column for each part and axis
    radii: Floats  # of the nodes
    vectors: Floats  # the rows named above
    orientation: Floats  # a quaternion, from the root part's axes to the world's
    shape: Floats  # (nodes, 3) from the centre of mass, in the root's axes
    impulses: Floats  # (nodes, 3) that the ground gave in the last step
    loads: Floats  # (nodes,) all the upward impulse since settling
    # Recomputed in each step
    next_shape: Floats
    part_axes: Floats  # (3 × parts, 3)
    offsets: Floats  # (nodes, 3) from the centre of mass, in the world's axes, in mid step
    shape_rates: Floats  # (nodes, 3) the velocity that the joints alone give
    contacts: Floats  # (nodes, 4): node, least upward speed, vertical and horizontal mass


def embryology_of(settings: SticksSettings) -> Embryology:
    body, motor, senses = settings.body, settings.motor, settings.senses
    return fill_params(
        Embryology,
        *(body, motor, senses),
        kind=EMBRYOLOGIES.index(body.embryology),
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
        settled=min(round(physics.settling / physics.time_step), steps // 2),
        gravity=0.0 if physics.water else physics.gravity,
        drop=SWIMMING_HEIGHT if physics.water else physics.drop,
        drag_across=physics.water_density * physics.drag_across,
        drag_along=physics.water_density * physics.drag_along,
        stimulus=STIMULI.index(settings.senses.stimulus),
        weave=0.0 if settings.body.flat else settings.target.weave,
    )


def new_workspace() -> StickCreature:
    return StickCreature(
        state=np.zeros(1, STATE),
        parts=np.zeros(MAX_PARTS, PART),
        joints=np.zeros((COSINES + 1, 3 * MAX_PARTS)),
        radii=np.zeros(MAX_NODES),
        vectors=np.zeros((UPRIGHT + 1, 3)),
        orientation=np.zeros(4),
        shape=np.zeros((MAX_NODES, 3)),
        impulses=np.zeros((MAX_NODES, 3)),
        loads=np.zeros(MAX_NODES),
        next_shape=np.zeros((MAX_NODES, 3)),
        part_axes=np.zeros((3 * MAX_PARTS, 3)),
        offsets=np.zeros((MAX_NODES, 3)),
        shape_rates=np.zeros((MAX_NODES, 3)),
        contacts=np.zeros((MAX_NODES, 4)),
    )
