"""What is measured of a motion, and the rules that name its gait."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop.worlds.interface import Film, Trait

# All but the last two are of an evaluation's second half. A size is the parts' RMS distance from
# their centre, and the path is that of the centre, in eight straight stretches.
DESCRIPTORS = (
    Trait("gait_period", "s", "after which the motion repeats; 0 if it does not"),
    Trait("gait_air", "", "share of the time with no part on the ground"),
    Trait("gait_contact", "", "share of its parts on the ground, on average"),
    Trait("gait_slip", "", "speed of parts that stay on the ground, over the body's"),
    Trait("gait_rolling", "", "turning along its path; 1 is that of a wheel"),
    Trait("gait_straightness", "", "its travel over its path"),
    Trait("gait_steadiness", "", "1 − the spread of the stretches' lengths over their mean"),
    Trait("gait_stride", "sizes", "its path"),
    Trait("gait_reach", "sizes", "its travel from birth to the end"),
    Trait("gait_size", "m", "the mean"),
)
PERIOD, AIR, CONTACT, SLIP, ROLLING, STRAIGHTNESS, STEADINESS, STRIDE, REACH, SIZE = range(
    len(DESCRIPTORS)
)
LABEL = Trait("gait", "", "its label, as a number")
GAIT_TRAITS = (*DESCRIPTORS, LABEL)


class Gait(IntEnum):
    """Run files store these numbers."""

    STILL = 0
    ONE_PUSH = 1
    SLIDE = 2
    CRAWL = 3
    WALK = 4
    HOP = 5
    ROLL = 6
    SWIM = 7

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")


def gait_name(number: float) -> str:
    return Gait(int(number)).label if number in range(len(Gait)) else "?"


def labels(rows: Floats) -> Ints:
    """The first rule that fits."""
    period, air, contact, slip, rolling, _, steadiness, stride, reach, _ = rows.T[
        : len(DESCRIPTORS)
    ]
    stops = (stride < 1) | (steadiness < 0.1)
    rules = {
        Gait.STILL: stops & (reach < 1),
        Gait.ONE_PUSH: stops,
        Gait.SWIM: contact == 0,
        Gait.ROLL: rolling >= 0.5,
        Gait.HOP: air >= 0.2,
        Gait.WALK: slip < 0.35,
        Gait.CRAWL: period > 0,
    }
    return np.select(list(rules.values()), list(map(int, rules)), int(Gait.SLIDE))


def describe(films: Sequence[Film | None]) -> Floats:
    """A row of `GAIT_TRAITS` for each. With no film, or after a blow-up, it is all 0."""
    return labelled(measured(films))


def measured(films: Sequence[Film | None]) -> Floats:
    from lollop.worlds.gaits.measuring import measure  # it imports numba

    rows = np.zeros((len(films), len(GAIT_TRAITS)))
    for film, row in zip(films, rows, strict=True):
        if film is not None:
            measure(*film, row)
    return rows


def labelled(rows: Floats) -> Floats:
    rows = np.where((np.abs(rows) < 1e9).all(axis=1, keepdims=True), rows, 0.0)
    rows = rows.astype(np.float32).astype(np.float64)
    rows[:, -1] = labels(rows)
    return rows
