"""The builder's memory, and the vector arithmetic that it works with.

All of it is one record, so that compiled functions share it by passing one pointer.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from lollop.numerics.jit import compiled
from lollop.worlds.springs.language import MAX_GENOME_LENGTH
from lollop.worlds.springs.settings import (
    MAX_BUILDER_STEPS,
    MAX_CALL_DEPTH,
    MAX_POINTS,
    MAX_SPRINGS,
    SpringsSettings,
)

Bench: TypeAlias = Any  # one record of WORKBENCH
Vector: TypeAlias = tuple[float, float, float]

# The rows of `registers`. The first four are a pose, which push-d saves; a jump saves them all.
LOCATION, RIGHT, UP, FORWARD, DILATION, PARTIAL, FLUCTUATION = range(7)
POSE_ROWS, REGISTER_ROWS = 4, 7

ZERO = (0.0, 0.0, 0.0)
NO_POINT = -1

WORKBENCH = np.dtype(
    [
        # Settings
        ("max_points", "i8"),
        ("max_springs", "i8"),
        ("max_steps", "i8"),
        ("max_passes", "i8"),
        ("max_calls", "i8"),
        ("unit_splits", "i8"),
        ("relative_targets", "i8"),
        ("dilation", "f8"),
        ("mass", "f8"),
        ("new_stiffness", "f8"),
        ("softening", "f8"),
        ("down", "f8", (1, 3)),
        # The body so far, oldest first. A merge holds copies and originals for a moment.
        ("current", "i8"),
        ("point_count", "i8"),
        ("points", "f8", (MAX_POINTS + 1, 3)),
        ("spring_count", "i8"),
        ("ends", "i8", (2 * MAX_SPRINGS + 1, 2)),
        ("stiffness", "f8", (2 * MAX_SPRINGS + 1,)),
        ("fluctuations", "f8", (2 * MAX_SPRINGS + 1, 3)),
        # Data. A step pushes once at most, so no stack can outgrow the step limit.
        ("registers", "f8", (REGISTER_ROWS, 3)),
        ("stack", "i8"),
        ("tops", "i8", (4,)),
        ("stacks", "f8", (4, MAX_BUILDER_STEPS + 1, 3)),
        ("pose_count", "i8"),
        ("poses", "f8", (MAX_BUILDER_STEPS, POSE_ROWS, 3)),
        # Control
        ("partner", "i8", (MAX_GENOME_LENGTH,)),
        ("open_blocks", "i8", (MAX_GENOME_LENGTH,)),
        ("loop_count", "i8"),
        ("loop_passes", "i8", (MAX_BUILDER_STEPS,)),
        ("loop_conditions", "f8", (MAX_BUILDER_STEPS, 3)),
        ("call_count", "i8"),
        ("call_returns", "i8", (MAX_CALL_DEPTH,)),
        ("call_stacks", "i8", (MAX_CALL_DEPTH,)),
        ("call_registers", "f8", (MAX_CALL_DEPTH, REGISTER_ROWS, 3)),
    ],
    align=True,
)


def new_workbench(settings: SpringsSettings) -> Any:
    """An array of one record. Its pages cost memory only once a genome touches them."""
    benches = np.empty(1, WORKBENCH)
    language, limits, physics = settings.language, settings.limits, settings.physics
    benches["max_points"] = limits.points
    benches["max_springs"] = limits.springs
    benches["max_steps"] = limits.builder_steps
    benches["max_passes"] = language.loop_passes
    benches["max_calls"] = language.call_depth
    benches["unit_splits"] = language.unit_splits
    benches["relative_targets"] = language.relative_targets
    benches["dilation"] = language.dilation
    benches["mass"] = physics.mass
    benches["new_stiffness"] = physics.stiffness
    benches["softening"] = physics.softening
    benches["down"] = np.array(physics.gravity) / (physics.gravity_strength or 1.0)
    return benches


@compiled
def clear(bench: Bench) -> None:
    bench.point_count = bench.spring_count = 0
    bench.stack = bench.pose_count = bench.loop_count = bench.call_count = 0
    bench.current = NO_POINT
    for stack in range(4):
        bench.tops[stack] = 0
        put(bench.stacks[stack], 0, ZERO)
    put(bench.registers, LOCATION, ZERO)
    put(bench.registers, RIGHT, (1.0, 0.0, 0.0))
    put(bench.registers, UP, (0.0, 1.0, 0.0))
    put(bench.registers, FORWARD, (0.0, 0.0, -1.0))
    put(bench.registers, DILATION, (bench.dilation, bench.dilation, bench.dilation))
    put(bench.registers, PARTIAL, ZERO)
    put(bench.registers, FLUCTUATION, ZERO)


@compiled
def get(rows: Any, index: int) -> Vector:
    return rows[index, 0], rows[index, 1], rows[index, 2]


@compiled
def put(rows: Any, index: int, vector: Vector) -> None:
    """A component that has overflowed is stored as 0."""
    for axis in range(3):
        rows[index, axis] = vector[axis] if math.isfinite(vector[axis]) else 0.0


@compiled
def copy_rows(source: Any, target: Any, count: int) -> None:
    for row in range(count):
        put(target, row, get(source, row))


@compiled
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@compiled
def times(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@compiled
def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@compiled
def squared_distance(a: Vector, b: Vector) -> float:
    dx, dy, dz = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    return dx * dx + dy * dy + dz * dz
