"""The memory of the builder, the stack machine that runs a genome to make a body.

All the state is in one record, so that compiled functions can share it through one pointer.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from lollop.numerics.jit import compiled
from lollop.numerics.vectors import ZERO, Vector, get_vector
from lollop.worlds.springs.language import MAX_GENOME_LENGTH
from lollop.worlds.springs.settings import (
    MAX_BUILDER_STEPS,
    MAX_CALL_DEPTH,
    MAX_POINTS,
    MAX_SPRINGS,
    SpringsSettings,
)

BuilderState: TypeAlias = Any  # one record of BUILDER_STATE

# The rows of `registers`. The first four are a pose, which push-d saves; a jump saves them all.
LOCATION, RIGHT, UP, FORWARD, DILATION, PARTIAL, FLUCTUATION = range(7)
POSE_ROWS, REGISTER_ROWS = 4, 7

NO_POINT = -1

BUILDER_STATE = np.dtype(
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
        ("current", "i8"),  # the point where the builder stands
        ("point_count", "i8"),
        ("points", "f8", (MAX_POINTS + 1, 3)),
        ("spring_count", "i8"),
        ("ends", "i8", (2 * MAX_SPRINGS + 1, 2)),
        ("stiffness", "f8", (2 * MAX_SPRINGS + 1,)),
        ("fluctuations", "f8", (2 * MAX_SPRINGS + 1, 3)),
        # Data. A step pushes once at most, so no stack can outgrow the step limit.
        ("registers", "f8", (REGISTER_ROWS, 3)),
        ("stack", "i8"),  # which of the four is selected
        ("tops", "i8", (4,)),
        ("stacks", "f8", (4, MAX_BUILDER_STEPS + 1, 3)),
        ("pose_count", "i8"),
        ("poses", "f8", (MAX_BUILDER_STEPS, POSE_ROWS, 3)),
        # Control flow. `partner` is filled by `match_blocks`.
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


def new_builder_state(settings: SpringsSettings) -> Any:
    """Returns an array of one record. Its pages use memory only once a genome writes to them."""
    states = np.empty(1, BUILDER_STATE)
    language, limits, physics = settings.language, settings.limits, settings.physics
    states["max_points"] = limits.points
    states["max_springs"] = limits.springs
    states["max_steps"] = limits.builder_steps
    states["max_passes"] = language.loop_passes
    states["max_calls"] = language.call_depth
    states["unit_splits"] = language.unit_splits
    states["relative_targets"] = language.relative_targets
    states["dilation"] = language.dilation
    states["mass"] = physics.mass
    states["new_stiffness"] = physics.stiffness
    states["softening"] = physics.softening
    states["down"] = np.array(physics.gravity) / (physics.gravity_strength or 1.0)
    return states


@compiled
def clear(state: BuilderState) -> None:
    """Resets the builder for a new genome."""
    state.point_count = state.spring_count = 0
    state.stack = state.pose_count = state.loop_count = state.call_count = 0
    state.current = NO_POINT
    for stack in range(4):
        state.tops[stack] = 0
        put_finite(state.stacks[stack], 0, ZERO)
    put_finite(state.registers, LOCATION, ZERO)
    put_finite(state.registers, RIGHT, (1.0, 0.0, 0.0))
    put_finite(state.registers, UP, (0.0, 1.0, 0.0))
    put_finite(state.registers, FORWARD, (0.0, 0.0, -1.0))
    put_finite(state.registers, DILATION, (state.dilation, state.dilation, state.dilation))
    put_finite(state.registers, PARTIAL, ZERO)
    put_finite(state.registers, FLUCTUATION, ZERO)


@compiled
def put_finite(rows: Any, index: int, vector: Vector) -> None:
    """Stores a vector in a row. An infinite or NaN component is stored as 0."""
    for axis in range(3):
        rows[index, axis] = vector[axis] if math.isfinite(vector[axis]) else 0.0


@compiled
def copy_rows(source: Any, target: Any, count: int) -> None:
    for row in range(count):
        put_finite(target, row, get_vector(source, row))
