"""From poses to traits and a status."""

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop.worlds.interface import Results
from lollop.worlds.springs.poses import (
    CENTER_HEIGHT,
    CENTER_X,
    CENTER_Z,
    DIAGONAL,
    HEIGHT,
    SOUND,
    TOP,
)
from lollop.worlds.springs.settings import SpringsSettings
from lollop.worlds.status import Status

TOO_LARGE = -1


def judge(poses: Floats, sizes: Ints, settings: SpringsSettings) -> Results:
    """The columns are those of `SpringsWorld.traits`.

    poses: (n, 3, MEASURES), zeros where nothing was simulated.
    sizes: (n, 3): points (or TOO_LARGE), springs and genome length.
    """
    sound = (poses[:, :, SOUND] == 1.0).all(axis=1)
    start, halfway, end = np.where(sound[:, None, None], poses, 0.0).transpose(1, 2, 0)
    rule, limits = settings.upright, settings.limits
    upright = (end[HEIGHT] > np.maximum(rule.share * start[HEIGHT], rule.height)) & (
        end[CENTER_HEIGHT] > np.maximum(rule.share * start[CENTER_HEIGHT], rule.center_height)
    )
    motion = _travel(start, end), _travel(halfway, end), end[HEIGHT], end[CENTER_HEIGHT], upright

    status = np.full(len(poses), Status.OK)
    status[(end[DIAGONAL] > limits.diagonal) | (end[TOP] > limits.altitude)] = Status.OUT_OF_BOUNDS
    status[~sound] = Status.DIVERGED
    status[sizes[:, 0] == 0] = Status.NOT_VIABLE
    status[sizes[:, 0] == TOO_LARGE] = Status.TOO_LARGE
    # The kernel is float32, so further digits would be noise that takes room in the run file.
    traits = np.column_stack([*motion, np.maximum(sizes, 0)]).astype(np.float32)
    return Results(status, traits.astype(np.float64))


def _travel(before: Floats, after: Floats) -> Floats:
    x, z = after[CENTER_X] - before[CENTER_X], after[CENTER_Z] - before[CENTER_Z]
    distance: Floats = np.sqrt(x * x + z * z)
    return distance
