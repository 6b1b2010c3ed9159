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
    Trait("flight", "", "share of its travel that is done with no part on the ground"),
    Trait("clearance", "sizes", "the highest that its lowest part rises"),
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


# A creature that keeps travelling on land has the gait with the highest weighted sum. The weights
# are a logistic regression on model-labelled creatures, from `python -m benchmarks.gait_weights`.
# Columns: flight, rolling, duty factor, bounce, square root of clearance, slip, and a constant.
LAND_WEIGHTS = {
    Gait.CRAWL: (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0),
    Gait.WALK: (-8.55, -3.01, -2.88, -5.01, 4.89, -4.72, 8.07),
    Gait.HOP: (7.29, -1.9, -2.7, 1.33, 8.13, -3.19, 0.84),
    Gait.ROLL: (0.57, 4.83, -11.47, -2.57, 2.87, -1.87, 4.64),
}


def gait_name(number: float) -> str:
    return Gait(int(number)).label if number in range(len(Gait)) else "?"


def by_name(rows: Floats) -> dict[str, Floats]:
    """Returns views of the columns of `GAIT_TRAITS`."""
    return {trait.name: column for trait, column in zip(GAIT_TRAITS, rows.T, strict=True)}


def land_features(measured: Records) -> Floats:
    """Returns a row for each record, with the numbers that `LAND_WEIGHTS` multiplies."""
    shares = [measured[name] for name in ("flight", "gait_rolling", "duty_factor", "bounce")]
    clearance = np.sqrt(np.minimum(measured["clearance"], 1))
    columns = *np.minimum(shares, 1), clearance, measured["gait_slip"], np.ones(len(measured))
    return np.column_stack(columns)


def classify(measured: Records) -> Ints:
    """Returns each record's `Gait`, by the first rule that applies. This is `gait_rules = 2`."""
    stride, reach = measured["gait_stride"], measured["gait_reach"]
    straightness = measured["gait_straightness"]
    # Lengths are in sizes, of which a body has about 3. One that wriggles has a path to nowhere.
    wriggles = (reach < 1.6) & (straightness < 0.4) & (stride > 1.5)
    stops = (stride * straightness < 0.55) & (stride < 3)
    fades = (measured["gait_steadiness"] < 0.1) & (measured["gait_air"] < 0.09)
    rules = {
        Gait.STILL: ((reach < 1) | wriggles) & (stride < 8),
        Gait.ONE_PUSH: stops | fades,
        Gait.SWIM: measured["gait_contact"] == 0,
        Gait.SLIDE: (measured["gait_period"] == 0) & (measured["bounce"] < 0.03),
        Gait.CRAWL: measured["duty_factor"] >= 0.85,  # it hardly lifts any part
    }
    terms = land_features(measured)[:, None] * np.array(list(LAND_WEIGHTS.values()))
    on_land = np.array(list(LAND_WEIGHTS))[terms.cumsum(axis=2)[..., -1].argmax(axis=1)]
    return np.select(list(rules.values()), list(map(int, rules)), on_land)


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
    records = measure_records(films)
    with np.errstate(invalid="ignore"):  # a film that diverged
        records[LABEL.name] = classify(records)
    return trait_table(records)[:, : len(GAIT_TRAITS)]


def measure_records(films: Sequence[Film | None]) -> Records:
    """Returns all that `classify` needs to know of each film."""
    from lollop.worlds.gaits.measuring import measure_gait  # it imports numba

    records = blank_records((*GAIT_TRAITS, *_ONLY_FOR_LABELS), len(films))
    for film, record in zip(films, records, strict=True):
        if film is not None:
            measure_gait(*film, record)
    return records
