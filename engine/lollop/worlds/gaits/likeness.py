"""Which gaits are alike, by their descriptors."""

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop.worlds.gaits.descriptors import (
    AIR,
    CONTACT,
    PERIOD,
    ROLLING,
    SLIP,
    STEADINESS,
    STRAIGHTNESS,
    Gait,
)

ALIKE = 0.35  # how near the members of a cluster are to its first, in the space of `coordinates`


def coordinates(rows: Floats) -> Floats:
    """Each from 0 to about 1. Those that do not travel all lie at one place."""
    shares = np.minimum(rows[:, [AIR, CONTACT, SLIP, ROLLING, STRAIGHTNESS, STEADINESS]], 1.0)
    period = rows[:, PERIOD] / (1 + rows[:, PERIOD])
    places: Floats = np.column_stack([shares, period]) * (rows[:, -1:] > Gait.ONE_PUSH)
    return places


def clusters(rows: Floats) -> Ints:
    """Each row in turn joins the first cluster of its label that is alike, or founds one."""
    places, found = coordinates(rows), np.full(len(rows), -1)
    while len(left := np.flatnonzero(found < 0)):
        near = np.linalg.norm(places[left] - places[left[0]], axis=1) <= ALIKE
        found[left[near & (rows[left, -1] == rows[left[0], -1])]] = found.max() + 1
    return found


def most_different(rows: Floats, count: int) -> list[int]:
    """The first row, then each time the one farthest from those chosen. A new label goes first."""
    places = np.column_stack([coordinates(rows), rows[:, -1:] == np.arange(len(Gait))])
    chosen, gaps = [0], np.full(len(rows), np.inf)
    while len(chosen) < count:
        gaps = np.minimum(gaps, np.linalg.norm(places - places[chosen[-1]], axis=1))
        if not gaps.max():
            break
        chosen.append(int(gaps.argmax()))
    return chosen
