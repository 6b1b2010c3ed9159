"""The physics kernel. It steps several creatures at once in float32, one in each SIMD lane.

The kernel visits every pair of points that any of the creatures joins, in a fixed order. A lane
without that pair holds zeros there. Adding zero is exact, so no creature affects another's motion.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from lollop.numerics import lanes
from lollop.numerics.arrays import Records
from lollop.numerics.jit import inlined, no_alloc_kernel
from lollop.numerics.lanes import Lanes, Triple, fma, load, negate, select, store, triple
from lollop.worlds.springs.settings import SpringsPhysics

# Added under square roots, so that a length of zero divides to a finite number. That number then
# multiplies a zero vector, which gives the zero force that the model asks for.
TINY = 1e-30
AT_REST = 0.99e15  # `inverse_step` of a point at rest: 1 / √TINY, less a margin for rounding

# float32 is coarse far from zero, so positions are relative to an origin that follows the creature
# in steps of 8 m. Adding and subtracting this constant rounds to such a step.
RECENTER_EVERY = 256
ROUND_TO_8_M = 1.5 * 2.0**26


class RecordTypes(NamedTuple):
    """The record types that the kernel reads. Every field holds a value for each lane."""

    point: np.dtype[Any]
    pair: np.dtype[Any]
    drive: np.dtype[Any]
    wave: np.dtype[Any]
    origin: np.dtype[Any]


@functools.cache
def record_types(width: int) -> RecordTypes:
    def record(triples: str = "", scalars: str = "") -> np.dtype[Any]:
        fields: list[Any] = [(name, "f4", (3, width)) for name in triples.split()]
        return np.dtype(fields + [(name, "f4", (width,)) for name in scalars.split()])

    return RecordTypes(
        point=record("position displacement force", "inverse_step"),
        pair=record(scalars="stiffness base_force amplitude force"),
        drive=record(scalars="amplitude"),
        wave=record(scalars="sine cosine rate"),
        origin=record("position"),
    )


class KernelConstants(NamedTuple):
    step_per_newton: np.float32  # m/N: dt² / 2m
    weight_x: np.float32  # N
    weight_y: np.float32
    weight_z: np.float32
    drag: np.float32  # N for each m² of displacement
    static_friction: np.float32  # N
    sliding_friction: np.float32  # N
    bounce: np.float32
    ground_snap: np.float32  # m


def kernel_constants(physics: SpringsPhysics) -> KernelConstants:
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
    return KernelConstants(*map(np.float32, values))


class BatchState(NamedTuple):
    """The arrays that change in a step."""

    points: Records
    waves: Records
    origin: Records  # one record


class BatchModel(NamedTuple):
    """The springs, as described in `compiled_model.py`.

    They are constant, apart from each pair's `force`: its `base_force`, ΣkL, plus its drives.
    """

    constants: KernelConstants
    pairs: Records
    drives: Records
    row_ends: Records  # point i is first in pairs row_ends[i - 1] to row_ends[i]
    partners: Records  # each pair's second point
    drive_pairs: Records  # each drive's pair
    drive_waves: Records  # each drive's wave


@no_alloc_kernel
def advance(state: BatchState, model: BatchModel, first_step: int, last_step: int) -> None:
    """Runs the steps from `first_step` up to, but not including, `last_step`."""
    (points, waves, origin), constants = state, model.constants
    for step in range(first_step, last_step):
        for point in range(len(points)):
            apply_weight_and_drag(points[point], constants)
        apply_drives(waves, model)
        apply_springs(points, load(waves[0], "sine"), model)
        for point in range(len(points)):
            move(points[point], constants)
        for wave in range(len(waves)):
            oscillate(waves[wave])
        if step % RECENTER_EVERY == RECENTER_EVERY - 1:
            recenter(points, origin[0])


@inlined
def length(vector: Triple) -> Lanes:
    square = fma(vector.z, vector.z, fma(vector.y, vector.y, fma(vector.x, vector.x, TINY)))
    return lanes.sqrt(square)


@inlined
def apply_weight_and_drag(point: Any, constants: KernelConstants) -> None:
    # F = m g − drag · |d| d
    step = load(point, "displacement")
    distance = length(step)
    resistance = distance * -constants.drag
    force = triple(
        fma(resistance, step.x, constants.weight_x),
        fma(resistance, step.y, constants.weight_y),
        fma(resistance, step.z, constants.weight_z),
    )
    store(point, "force", force)
    store(point, "inverse_step", 1.0 / distance)


@inlined
def apply_drives(waves: Records, model: BatchModel) -> None:
    for drive in range(len(model.drives)):
        pair = model.pairs[model.drive_pairs[drive]]
        store(pair, "force", load(pair, "base_force"))
    for drive in range(len(model.drives)):
        pair, wave = model.pairs[model.drive_pairs[drive]], waves[model.drive_waves[drive]]
        amplitude = load(model.drives[drive], "amplitude")
        store(pair, "force", fma(amplitude, load(wave, "sine"), load(pair, "force")))


@inlined
def apply_springs(points: Records, main_sine: Lanes, model: BatchModel) -> None:
    index = np.uint64(0)  # unsigned, so that numba does not check for negative indices
    for first in range(len(points)):
        here, force = load(points[first], "position"), load(points[first], "force")
        row_end = model.row_ends[first]
        while index < row_end:
            pair, second = model.pairs[index], points[model.partners[index]]
            # F = (k − k · rest / length) · (there − here)
            span = load(second, "position") - here
            rest_force = fma(load(pair, "amplitude"), main_sine, load(pair, "force"))
            pull = load(pair, "stiffness") - rest_force / length(span)
            force = fma(pull, span, force)
            store(second, "force", fma(negate(pull), span, load(second, "force")))
            index += np.uint64(1)
        store(points[first], "force", force)


@inlined
def move(point: Any, constants: KernelConstants) -> None:
    position, step = load(point, "position"), load(point, "displacement")
    force, gain = load(point, "force"), constants.step_per_newton
    # d += F · dt² / 2m, then p += d
    rise = fma(force.y, gain, step.y)
    height = position.y + rise
    lands = height < 0.0
    force = with_friction(force, step, select(lands, load(point, "inverse_step"), 0.0), constants)
    step = triple(fma(force.x, gain, step.x), rise, fma(force.z, gain, step.z))
    # A point that lands is mirrored in the ground, and slowed.
    height = lanes.magnitude(height)
    height = select(height < constants.ground_snap, 0.0, height)
    store(point, "position", triple(position.x + step.x, height, position.z + step.z))
    kept = select(lands, constants.bounce, 1.0)
    store(point, "displacement", step * triple(kept, select(lands, -constants.bounce, 1.0), kept))


@inlined
def with_friction(
    force: Triple, step: Triple, inverse_step: Lanes, constants: KernelConstants
) -> Triple:
    """`inverse_step` is 1 / |d| where the point lands, and 0 where it does not."""
    size, sliding = length(force), constants.sliding_friction
    at_rest = inverse_step > AT_REST
    if lanes.any_lane(at_rest):
        force = select(at_rest & (size < constants.static_friction), 0.0, force)
    # F −= min(friction, |F|) · d / |d|
    friction = select(size < sliding, size, sliding)
    return fma(negate(friction * inverse_step), step, force)


@inlined
def oscillate(wave: Any) -> None:
    rate = load(wave, "rate")
    sine = fma(rate, load(wave, "cosine"), load(wave, "sine"))
    store(wave, "sine", sine)
    store(wave, "cosine", fma(negate(rate), sine, load(wave, "cosine")))


@inlined
def recenter(points: Records, origin: Any) -> None:
    rounded = (load(points[0], "position") + ROUND_TO_8_M) - ROUND_TO_8_M
    shift = triple(rounded.x, rounded.y * 0.0, rounded.z)
    store(origin, "position", load(origin, "position") + shift)
    for point in range(len(points)):
        store(points[point], "position", load(points[point], "position") - shift)
