"""The kernel: float32 physics for a batch of creatures, a lane each.

The batch walks the union of its members' pairs in a fixed order. A lane that lacks a pair holds
zeros there, and adding zero is exact, so a creature's motion never depends on its batch mates.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from lollop.numerics.arrays import Records
from lollop.numerics.jit import hot_loop, inlined
from lollop.numerics.lanes import (
    Lanes,
    Triple,
    any_lane,
    fma,
    load,
    magnitude,
    negate,
    select,
    sqrt,
    store,
    triple,
)
from lollop.worlds.springs.settings import Physics

# Added under square roots, so that a length of zero divides to a finite number. That number then
# multiplies a zero vector, which gives the zero force that the model asks for.
TINY = 1e-30
AT_REST = 0.99e15  # 1 / √TINY, less a margin for rounding: the slowness of no displacement

# float32 is coarse far from zero, so positions are relative to an origin that follows the creature
# in steps of 8 m. Adding and subtracting this constant rounds to such a step.
RECENTER_EVERY = 256
ROUND_TO_8_M = 1.5 * 2.0**26


class Layout(NamedTuple):
    """The records that the kernel reads. Every field holds a value for each lane."""

    point: np.dtype[Any]
    pair: np.dtype[Any]
    drive: np.dtype[Any]
    wave: np.dtype[Any]
    origin: np.dtype[Any]


@functools.cache
def layout(width: int) -> Layout:
    def record(triples: str = "", lanes: str = "") -> np.dtype[Any]:
        fields: list[Any] = [(name, "f4", (3, width)) for name in triples.split()]
        return np.dtype(fields + [(name, "f4", (width,)) for name in lanes.split()])

    return Layout(
        point=record("position displacement force", "slowness"),
        pair=record(lanes="stiffness steady_push amplitude push"),
        drive=record(lanes="amplitude"),
        wave=record(lanes="sine cosine turn"),
        origin=record("position"),
    )


class State(NamedTuple):
    """What changes."""

    points: Records
    waves: Records
    origin: Records  # one record


class Model(NamedTuple):
    """What does not, apart from `push`, which each step works out anew."""

    pairs: Records
    drives: Records
    row_ends: Records  # point i is first in pairs row_ends[i - 1] to row_ends[i]
    partners: Records  # each pair's second point
    drive_pairs: Records  # each drive's pair
    drive_waves: Records  # each drive's wave


class Constants(NamedTuple):
    reach: np.float32  # displacement for each newton: dt² / 2m
    weight_x: np.float32  # N
    weight_y: np.float32
    weight_z: np.float32
    drag: np.float32  # N for each m² of displacement
    static_friction: np.float32  # N
    sliding_friction: np.float32  # N
    bounce: np.float32
    ground_snap: np.float32  # m


def constants(physics: Physics) -> Constants:
    dt, mass = physics.time_step, physics.mass
    values = (
        dt * dt / (2.0 * mass if physics.half_step else mass),
        *(mass * component for component in physics.gravity),
        physics.drag / (dt * dt),
        physics.static_friction * mass * physics.gravity_strength,
        physics.sliding_friction * mass * physics.gravity_strength,
        physics.bounce,
        physics.ground_snap,
    )
    return Constants(*map(np.float32, values))


@hot_loop
def advance(state: State, model: Model, world: Constants, first_step: int, last_step: int) -> None:
    points, waves, origin = state
    for step in range(first_step, last_step):
        for point in range(len(points)):
            weight_and_drag(points[point], world)
        minor_waves(waves, model)
        spring_forces(points, load(waves[0], "sine"), model)
        for point in range(len(points)):
            move(points[point], world)
        for wave in range(len(waves)):
            oscillate(waves[wave])
        if step % RECENTER_EVERY == RECENTER_EVERY - 1:
            recenter(points, origin[0])


@inlined
def length(vector: Triple) -> Lanes:
    return sqrt(fma(vector.z, vector.z, fma(vector.y, vector.y, fma(vector.x, vector.x, TINY))))


@inlined
def weight_and_drag(point: Any, world: Constants) -> None:
    # F = m g − drag · |d| d
    step = load(point, "displacement")
    distance = length(step)
    resistance = distance * -world.drag
    force = triple(
        fma(resistance, step.x, world.weight_x),
        fma(resistance, step.y, world.weight_y),
        fma(resistance, step.z, world.weight_z),
    )
    store(point, "force", force)
    store(point, "slowness", 1.0 / distance)


@inlined
def minor_waves(waves: Records, model: Model) -> None:
    for drive in range(len(model.drives)):
        pair = model.pairs[model.drive_pairs[drive]]
        store(pair, "push", load(pair, "steady_push"))
    for drive in range(len(model.drives)):
        pair, wave = model.pairs[model.drive_pairs[drive]], waves[model.drive_waves[drive]]
        amplitude = load(model.drives[drive], "amplitude")
        store(pair, "push", fma(amplitude, load(wave, "sine"), load(pair, "push")))


@inlined
def spring_forces(points: Records, main_sine: Lanes, model: Model) -> None:
    index = np.uint64(0)  # unsigned, so that numba does not check for negative indices
    for first in range(len(points)):
        here, force = load(points[first], "position"), load(points[first], "force")
        row_end = model.row_ends[first]
        while index < row_end:
            pair, second = model.pairs[index], points[model.partners[index]]
            # F = (k − k · rest / length) · (there − here)
            span = load(second, "position") - here
            push = fma(load(pair, "amplitude"), main_sine, load(pair, "push"))
            pull = load(pair, "stiffness") - push / length(span)
            force = fma(pull, span, force)
            store(second, "force", fma(negate(pull), span, load(second, "force")))
            index += np.uint64(1)
        store(points[first], "force", force)


@inlined
def move(point: Any, world: Constants) -> None:
    position, step = load(point, "position"), load(point, "displacement")
    force = load(point, "force")
    # d += F · dt² / 2m, then p += d
    rise = fma(force.y, world.reach, step.y)
    height = position.y + rise
    lands = height < 0.0
    force = with_friction(force, step, select(lands, load(point, "slowness"), 0.0), world)
    step = triple(fma(force.x, world.reach, step.x), rise, fma(force.z, world.reach, step.z))
    # A point that lands is mirrored in the ground, and slowed.
    height = select(magnitude(height) < world.ground_snap, 0.0, magnitude(height))
    store(point, "position", triple(position.x + step.x, height, position.z + step.z))
    kept = select(lands, world.bounce, 1.0)
    store(point, "displacement", step * triple(kept, select(lands, -world.bounce, 1.0), kept))


@inlined
def with_friction(force: Triple, step: Triple, slowness: Lanes, world: Constants) -> Triple:
    """`slowness` is 1 / |d| where the point lands, and 0 where it does not."""
    strength = length(force)
    at_rest = slowness > AT_REST
    if any_lane(at_rest):
        force = select(at_rest & (strength < world.static_friction), 0.0, force)
    # F −= min(friction, |F|) · d / |d|
    friction = select(strength < world.sliding_friction, strength, world.sliding_friction)
    return fma(negate(friction * slowness), step, force)


@inlined
def oscillate(wave: Any) -> None:
    turn = load(wave, "turn")
    sine = fma(turn, load(wave, "cosine"), load(wave, "sine"))
    store(wave, "sine", sine)
    store(wave, "cosine", fma(negate(turn), sine, load(wave, "cosine")))


@inlined
def recenter(points: Records, origin: Any) -> None:
    rounded = (load(points[0], "position") + ROUND_TO_8_M) - ROUND_TO_8_M
    shift = triple(rounded.x, rounded.y * 0.0, rounded.z)
    store(origin, "position", load(origin, "position") + shift)
    for point in range(len(points)):
        store(points[point], "position", load(points[point], "position") - shift)
