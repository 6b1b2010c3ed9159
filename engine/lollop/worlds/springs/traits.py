"""The traits of a spring creature, and the measurements that they follow from."""

import math
from typing import Any

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.worlds.interface import Trait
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


def add_task_traits(values: Floats, result: Any) -> None:
    """Follows `scoring.score`. The last axis of `values` is that of `TASK_TRAITS`."""
    for trait, column in zip(TASK_TRAITS, values.T, strict=True):
        result[trait.name] = np.where(result["status"] == Status.DIVERGED, 0.0, column)
