"""What the kernel reads, and what it changes. Angles are in turns, and y is up."""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.worlds.checks import count_steps
from lollop.worlds.sticks.genome import AXIS_GENES
from lollop.worlds.sticks.settings import EMBRYOLOGIES, MAX_PARTS, STIMULI, SticksSettings

FINE, CONSTRAINED, CHAIN = range(len(EMBRYOLOGIES))
NO_STIMULUS, TARGET, INNER_EAR = range(len(STIMULI))
MAX_NODES = MAX_PARTS + 1  # node 0 is the root part's start, and node n + 1 the end of part n
NOTHING_HELD = -1  # or a node
SWIMMING_HEIGHT = 1.2  # m; only so that a picture has a floor beneath

# Rows of `Creature.motion`.
CENTER, VELOCITY, MOMENTUM, SPIN, SENSES, LURE, HAND, START, HALFWAY, HEAD_TRAVEL = range(10)
UPRIGHT = 10  # the way that was up at birth, in the root's axes
# Rows of `Creature.swings`.
LISTENS_FORWARD, ANGLES, SINES, COSINES = range(AXIS_GENES, AXIS_GENES + 4)

PART = np.dtype(
    [("parent", "i8"), ("base", "i8"), ("length", "f8"), ("radius", "f8"), ("mass", "f8")]
)
FACTS = np.dtype(
    [(name, "i8") for name in ("status", "parts", "head", "step", "held", "lured")]
    + [(name, "f8") for name in ("mass", "rotor", "frequency", "lead")]
    + [(name, "f8") for name in ("aloft", "head_down", "head_height", "head_speed", "gap", "tilt")]
)


class Embryology(NamedTuple):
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


class Rules(NamedTuple):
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
    target_start: float
    target_speed: float
    target_weave: float
    target_period: float


class Creature(NamedTuple):
    """Room for any one creature."""

    facts: Records  # one record
    parts: Records
    swings: Floats  # a row for each gene of an axis, then working rows; a column a part and axis
    radii: Floats  # of the nodes
    motion: Floats  # vectors, by the rows named above
    attitude: Floats  # a quaternion, from the root part's axes to the world's
    shape: Floats  # (nodes, 3) from the centre of mass, in the root's axes
    impulses: Floats  # (nodes, 3) that the ground gave in the last step
    loads: Floats  # (nodes,) all the upward impulse since settling
    # Worked out anew in each step
    next_shape: Floats
    frames: Floats  # (3 × parts, 3): each part's axes
    arms: Floats  # (nodes, 3) from the centre of mass, in the world's axes, in mid step
    strides: Floats  # (nodes, 3) the velocity that the joints alone give
    contacts: Floats  # (nodes, 4): node, least upward speed, and two inverse masses


def embryology_of(settings: SticksSettings) -> Embryology:
    body, senses = settings.body, settings.senses
    return Embryology(
        kind=EMBRYOLOGIES.index(body.embryology),
        flat=body.flat,
        parts=body.parts,
        length=body.length,
        radius=body.radius,
        frequency=settings.motor.frequency,
        density=body.density,
        bend=body.bend / 360,
        amplitude=settings.motor.amplitude / 360,
        on_amplitude=senses.amplitude,
        on_phase=senses.phase / 360,
        on_angle=senses.bend / 360,
        lead=senses.lead,
    )


def rules_of(settings: SticksSettings) -> Rules:
    physics, target = settings.physics, settings.target
    steps = count_steps(physics.seconds, physics.time_step)
    return Rules(
        time_step=physics.time_step,
        steps=steps,
        settled=min(round(physics.settling / physics.time_step), steps // 2),
        warm_up=settings.motor.warm_up,
        gravity=0.0 if physics.water else physics.gravity,
        friction=physics.friction,
        drop=SWIMMING_HEIGHT if physics.water else physics.drop,
        iterations=physics.iterations,
        water=physics.water,
        drag_across=physics.water_density * physics.drag_across,
        drag_along=physics.water_density * physics.drag_along,
        stimulus=STIMULI.index(settings.senses.stimulus),
        lag=settings.senses.lag,
        target_start=target.start,
        target_speed=target.speed,
        target_weave=0.0 if settings.body.flat else target.weave,
        target_period=target.period,
    )


def room_for_a_creature() -> Creature:
    def vectors(count: int = MAX_NODES) -> Floats:
        return np.zeros((count, 3))

    return Creature(
        facts=np.zeros(1, FACTS),
        parts=np.zeros(MAX_PARTS, PART),
        swings=np.zeros((COSINES + 1, 3 * MAX_PARTS)),
        radii=np.zeros(MAX_NODES),
        motion=vectors(UPRIGHT + 1),
        attitude=np.zeros(4),
        shape=vectors(),
        impulses=vectors(),
        loads=np.zeros(MAX_NODES),
        next_shape=vectors(),
        frames=vectors(3 * MAX_PARTS),
        arms=vectors(),
        strides=vectors(),
        contacts=np.zeros((MAX_NODES, 4)),
    )
