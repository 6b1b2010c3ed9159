"""Comparing the shapes of bodies, to ask when a lineage's body plan was fixed."""

from collections.abc import Sequence

import numpy as np

from lollop.analysis.relatives import settled_from
from lollop.numerics.arrays import Floats, Ints

HEADINGS = 36  # a body is tried at this many turns about the vertical, and mirrored at each
SAME_PLAN = 0.2  # the greatest distance between two bodies of one plan; unrelated ones have 0.5


def shape_of(points: Floats) -> Floats:
    """Centres a body's points, and scales them so that their root mean square radius is 1."""
    if not len(points):
        return np.zeros((1, 3))
    centered: Floats = points - points.mean(axis=0)
    return centered / (float(np.sqrt((centered**2).sum(axis=1).mean())) or 1.0)


def shape_distance(one: Floats, other: Floats) -> float:
    """Returns the mean distance from a point of either shape to the nearest of the other.

    `other` is first given the heading at which it fits best, so only the form counts.
    """
    turns = np.exp(2j * np.pi * np.arange(HEADINGS) / HEADINGS)[:, None]
    ground, other_ground = (shape[:, 0] + 1j * shape[:, 2] for shape in (one, other))
    turned = np.vstack([turns * other_ground, turns * other_ground.conj()])
    gaps = np.hypot(np.abs(turned[:, None, :] - ground[:, None]), other[:, 1] - one[:, 1, None])
    return float((gaps.min(axis=2).mean(axis=1) + gaps.min(axis=1).mean(axis=1)).min() / 2)


def distances_to(shape: Floats, others: Sequence[Floats]) -> Floats:
    return np.array([shape_distance(shape, other) for other in others])


def new_plans(shapes: Sequence[Floats]) -> list[int]:
    """Returns the indices at which a lineage has moved too far from the start of its plan."""
    starts = [0]
    for index, shape in enumerate(shapes):
        if shape_distance(shapes[starts[-1]], shape) > SAME_PLAN:
            starts.append(index)
    return starts[1:]


def plan_age(generations: Ints, distances: Floats) -> int:
    """Returns for how long a lineage has kept its last plan, given each ancestor's distance."""
    return int(generations[-1] - generations[settled_from(distances <= SAME_PLAN)])
