"""Describing one creature's gait, by simulating it."""

import numpy as np

from lollop.numerics.arrays import Bools
from lollop.replay.subject import Subject
from lollop.worlds.gaits.descriptors import (
    PERIOD,
    Gait,
    classify_by_first_rules,
    describe_gaits,
    gait_name,
)


def footfalls(subject: Subject) -> tuple[Bools, float]:
    """Returns when each part touches the ground in the second half, and the seconds per sample.

    The array is (parts, samples), without the parts that never touch.
    """
    film = subject.start(False).film()
    if film is None:
        return np.zeros((0, 0), bool), 0.0
    touching = (film.positions[1:, :, 1] < film.contact_heights).T
    return touching[touching.any(axis=1)], film.interval


def gait_in_words(subject: Subject) -> str:
    rows = describe_gaits([subject.start(False).film()])
    if subject.settings.with_descriptors().values["gait_rules"] == 1:
        rows[:, -1] = classify_by_first_rules(rows)
    row = rows[0]
    name, is_periodic = gait_name(row[-1]), row[PERIOD] and row[-1] > Gait.ONE_PUSH
    return f"{name}, every {row[PERIOD]:.2g} s" if is_periodic else name
