"""Gait descriptors, which are traits measured from a film, and the rules that label a gait."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from lollop.numerics.arrays import Floats, Ints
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


def classify(rows: Floats) -> Ints:
    """Returns each row's `Gait`, by the first rule that applies. This is `gait_rules = 2`."""
    gaits = {name.removeprefix("gait_"): column for name, column in by_name(rows).items()}
    air, contact, slip = gaits["air"], gaits["contact"], gaits["slip"]
    # A body is about 3 sizes long.
    stops = (gaits["stride"] < 1.5) | ((gaits["steadiness"] < 0.1) & (air < 0.125))
    # A creature that wriggles on the spot has a path, but a short one that leads nowhere.
    stays = (gaits["reach"] < 1.6) & (gaits["stride"] < 8)
    rules = {
        Gait.STILL: stays,
        Gait.ONE_PUSH: stops,
        Gait.SWIM: contact == 0,
        # A body that lies on the ground and writhes also turns, without rolling.
        Gait.ROLL: (gaits["rolling"] >= 0.5) & (contact < 0.35),
        # Runners with a firm footing leave the ground briefly too.
        Gait.HOP: (air >= 0.2) | ((air >= 0.125) & (slip >= 0.3)),
        Gait.WALK: (slip < 0.35) | ((contact < 0.2) & (slip < 1.2)),
        Gait.SLIDE: (gaits["period"] == 0) & (contact >= 0.5),
    }
    return np.select(list(rules.values()), list(map(int, rules)), int(Gait.CRAWL))


def classify_by_first_rules(rows: Floats) -> Ints:
    """Like `classify`, by `gait_rules = 1`. Stored runs and the digest of `zoo` depend on these."""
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
    return round_and_label(measure_films(films))


def measure_films(films: Sequence[Film | None]) -> Floats:
    """Returns the rows of `describe_gaits` before they are rounded and labelled."""
    from lollop.worlds.gaits.measuring import measure_gait  # it imports numba

    records = blank_records(GAIT_TRAITS, len(films))
    for film, record in zip(films, records, strict=True):
        if film is not None:
            measure_gait(*film, record)
    return trait_table(records)


def round_and_label(rows: Floats) -> Floats:
    rows, _ = rounded(rows)
    by_name(rows)[LABEL.name][:] = classify(rows)
    return rows
