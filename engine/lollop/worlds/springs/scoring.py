"""Kernels that turn a creature's measurements into its status and traits."""

import math
from typing import Any, NamedTuple

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.jit import compiled, no_alloc_kernel
from lollop.worlds.springs import traits
from lollop.worlds.springs.settings import SpringsSettings
from lollop.worlds.springs.traits import BOUNDED, CENTER_HEIGHT, CENTER_X, CENTER_Z, HEIGHT
from lollop.worlds.status import Status


class Thresholds(NamedTuple):
    """The settings that decide whether a creature is upright, and whether it is in bounds."""

    share: float
    height: float
    center_height: float
    check_center_height: bool
    diagonal: float
    altitude: float

    @classmethod
    def of(cls, settings: SpringsSettings) -> "Thresholds":
        rule, limits = settings.upright, settings.limits
        upright = float(rule.share), float(rule.height), float(rule.center_height)
        bounds = float(limits.diagonal), float(limits.altitude)
        return cls(*upright, rule.check_center_height, *bounds)


@no_alloc_kernel
def score_all(measurements: Floats, sizes: Ints, thresholds: Thresholds, records: Records) -> None:
    for row in range(len(records)):
        score(measurements[row], sizes[row], thresholds, records[row])


@no_alloc_kernel
def score(measurements: Floats, sizes: Ints, thresholds: Thresholds, result: Any) -> None:
    """Fills in `result`, which is one of `blank_records`.

    measurements: (3, MEASURES) at the start, halfway and the end; zeros if nothing was simulated.
    sizes: (3,) the numbers of points (or TOO_LARGE), springs and instructions.
    """
    start, halfway, end = measurements[0], measurements[1], measurements[2]
    result.points, result.springs, result.genome_length = max(sizes[0], 0), sizes[1], sizes[2]
    if sizes[0] == traits.TOO_LARGE:
        result.status = Status.TOO_LARGE.value
    elif sizes[0] == 0:
        result.status = Status.NOT_VIABLE.value
    elif not start[BOUNDED] == halfway[BOUNDED] == end[BOUNDED] == 1.0:
        result.status = Status.DIVERGED.value
    else:
        result.distance, result.late_distance = _distance(start, end), _distance(halfway, end)
        result.height, result.center_height = end[HEIGHT], end[CENTER_HEIGHT]
        tall = end[HEIGHT] > max(thresholds.share * start[HEIGHT], thresholds.height)
        lowest = max(thresholds.share * start[CENTER_HEIGHT], thresholds.center_height)
        raised = end[CENTER_HEIGHT] > lowest or not thresholds.check_center_height
        result.upright = tall and raised
        if end[traits.DIAGONAL] > thresholds.diagonal or end[traits.TOP] > thresholds.altitude:
            result.status = Status.OUT_OF_BOUNDS.value


@compiled
def _distance(before: Floats, after: Floats) -> float:
    x, z = after[CENTER_X] - before[CENTER_X], after[CENTER_Z] - before[CENTER_Z]
    return math.sqrt(x * x + z * z)
