"""The traits of a spring creature, and how they follow from the kernel's measurements."""

import math
from typing import Any

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop.worlds.interface import Trait
from lollop.worlds.springs.settings import SpringsSettings
from lollop.worlds.status import Status
from lollop.worlds.trials import TASK_TRAITS

TRAIT_LIMIT = math.inf  # divergence is detected from the points' positions instead
TRAITS = (
    Trait("distance", "m", "travel of the centre of mass along the ground, start to end"),
    Trait("late_distance", "m", "the same over the second half"),
    Trait("height", "m", "from the lowest point to the highest, at the end"),
    Trait("center_height", "m", "of the centre of mass above the lowest point, at the end"),
    Trait("upright", "", "1 if it kept enough of both heights, else 0"),
    Trait("points", "", "in the body"),
    Trait("springs", "", "in the body"),
    Trait("genome_length", "", "in instructions"),
)

# The columns of a measurement. Lengths are in m; BOUNDED is 0 if the physics has diverged.
MEASURES = 7
CENTER_X, CENTER_Z, HEIGHT, CENTER_HEIGHT, TOP, DIAGONAL, BOUNDED = range(MEASURES)
TOO_LARGE = -1  # in place of a number of points


def score(measurements: Floats, sizes: Ints, settings: SpringsSettings, result: Any) -> None:
    """Fills in `result`: one of `blank_records`, or n of them if the arrays have a first axis n.

    measurements: (3, MEASURES) at the start, halfway and the end; zeros if nothing was simulated.
    sizes: (3,) the numbers of points (or TOO_LARGE), springs and instructions.
    """
    bounded = (measurements[..., BOUNDED] == 1.0).all(axis=-1)
    start, halfway, end = np.where(bounded[..., None, None], measurements, 0.0).T.swapaxes(0, 1)
    rule, limits = settings.upright, settings.limits
    result["distance"], result["late_distance"] = _distance(start, end), _distance(halfway, end)
    result["height"], result["center_height"] = end[HEIGHT], end[CENTER_HEIGHT]
    tall = end[HEIGHT] > np.maximum(rule.share * start[HEIGHT], rule.height)
    raised = end[CENTER_HEIGHT] > np.maximum(rule.share * start[CENTER_HEIGHT], rule.center_height)
    result["upright"] = tall & raised if rule.check_center_height else tall
    result["points"], result["springs"], result["genome_length"] = np.maximum(sizes, 0).T
    failures = {  # the first that applies is the status
        Status.TOO_LARGE: sizes[..., 0] == TOO_LARGE,
        Status.NOT_VIABLE: sizes[..., 0] == 0,
        Status.DIVERGED: ~bounded,
        Status.OUT_OF_BOUNDS: (end[DIAGONAL] > limits.diagonal) | (end[TOP] > limits.altitude),
    }
    result["status"] = int(Status.OK)
    for status, applies in reversed(failures.items()):
        result["status"] = np.where(applies, int(status), result["status"])


def add_task_traits(values: Floats, result: Any) -> None:
    """Follows `score`. The last axis of `values` is that of `TASK_TRAITS`."""
    for trait, column in zip(TASK_TRAITS, values.T, strict=True):
        result[trait.name] = np.where(result["status"] == Status.DIVERGED, 0.0, column)


def _distance(before: Floats, after: Floats) -> Floats:
    x, z = after[CENTER_X] - before[CENTER_X], after[CENTER_Z] - before[CENTER_Z]
    distance: Floats = np.sqrt(x * x + z * z)
    return distance
