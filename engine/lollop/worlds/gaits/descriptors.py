"""Gait descriptors, which are traits measured from a film, and the rules that label a gait."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.worlds.interface import Film, Trait
from lollop.worlds.trait_records import blank_records, rounded, trait_table

# All but the reach describe an evaluation's second half. A size is the parts' RMS distance from
# their centre. The path is that of the centre, taken as eight straight stretches.
PERIOD_TRAIT = Trait("gait_period", "s", "after which the motion repeats; 0 if it does not")
LABEL = Trait("gait", "", "its label, as a number")
GAIT_TRAITS = (
    PERIOD_TRAIT,
    Trait("gait_air", "", "share of the time with no part on the ground"),
    Trait("gait_contact", "", "share of its parts on the ground, on average"),
    Trait("gait_slip", "", "speed of parts that stay on the ground, over the body's"),
    Trait("gait_rolling", "", "turning along its path; 1 is that of a wheel"),
    Trait("gait_straightness", "", "its travel over its path"),
    Trait("gait_steadiness", "", "1 − the spread of the stretches' lengths over their mean"),
    Trait("gait_stride", "sizes", "its path"),
    Trait("gait_reach", "sizes", "its travel from birth to the end"),
    Trait("gait_size", "m", "the mean"),
    LABEL,
)
PERIOD = GAIT_TRAITS.index(PERIOD_TRAIT)
# Runs do not record these, since more traits would change their digests.
_ONLY_FOR_LABELS = (
    Trait("duty_factor", "", "share of the time that a part which touches the ground is on it"),
    Trait("bounce", "", "standard deviation of the centre's height, over its mean"),
)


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


def by_name(rows: Floats) -> dict[str, Floats]:
    """Returns views of the columns of `GAIT_TRAITS`."""
    return {trait.name: column for trait, column in zip(GAIT_TRAITS, rows.T, strict=True)}


def classify(measured: Records) -> Ints:
    """Returns each record's `Gait`, by the first rule that applies. This is `gait_rules = 2`."""
    air, slip, stride = measured["gait_air"], measured["gait_slip"], measured["gait_stride"]
    reach, straightness = measured["gait_reach"], measured["gait_straightness"]
    duty, bounce = measured["duty_factor"], measured["bounce"]
    # Lengths are in sizes, of which a body has about 3. One that wriggles has a path to nowhere.
    wriggles = (reach < 1.6) & (straightness < 0.4) & (stride > 1.5)
    stops = (stride * straightness < 0.55) & (stride < 3)
    rules = {
        Gait.STILL: ((reach < 1) | wriggles) & (stride < 8),
        Gait.ONE_PUSH: stops | ((measured["gait_steadiness"] < 0.1) & (air < 0.09)),
        Gait.SWIM: measured["gait_contact"] == 0,
        # A body that lies on the ground and writhes also turns, without rolling.
        Gait.ROLL: (measured["gait_rolling"] >= 0.5) & (duty < 0.45),
        # A runner with a firm footing leaves the ground briefly too.
        Gait.HOP: (air >= 0.2) | ((air >= 0.09) & (slip >= 0.35)),
        Gait.WALK: (slip < 1.2) & (bounce < 0.44) & (duty < 0.8),
        Gait.SLIDE: (measured["gait_period"] == 0) & (bounce < 0.05),
    }
    return np.select(list(rules.values()), list(map(int, rules)), int(Gait.CRAWL))


def classify_by_first_rules(rows: Floats) -> Ints:
    """Labels rows of `GAIT_TRAITS` by `gait_rules = 1`, on which older runs and `zoo` depend."""
    gaits = by_name(rows)
    stops = (gaits["gait_stride"] < 1) | (gaits["gait_steadiness"] < 0.1)
    rules = {
        Gait.STILL: stops & (gaits["gait_reach"] < 1),
        Gait.ONE_PUSH: stops,
        Gait.SWIM: gaits["gait_contact"] == 0,
        Gait.ROLL: gaits["gait_rolling"] >= 0.5,
        Gait.HOP: gaits["gait_air"] >= 0.2,
        Gait.WALK: gaits["gait_slip"] < 0.35,
        Gait.CRAWL: gaits["gait_period"] > 0,
    }
    return np.select(list(rules.values()), list(map(int, rules)), int(Gait.SLIDE))


def describe_gaits(films: Sequence[Film | None]) -> Floats:
    """Returns a row of `GAIT_TRAITS` for each film: zeros for None, or if the physics diverged."""
    return rounded(measure_films(films))[0]


def measure_films(films: Sequence[Film | None]) -> Floats:
    """Returns the rows of `describe_gaits` before they are rounded."""
    from lollop.worlds.gaits.measuring import measure_gait  # it imports numba

    records = blank_records((*GAIT_TRAITS, *_ONLY_FOR_LABELS), len(films))
    for film, record in zip(films, records, strict=True):
        if film is not None:
            measure_gait(*film, record)
    records[LABEL.name] = classify(records)
    return trait_table(records)[:, : len(GAIT_TRAITS)]
