"""Choosing individuals to look at, as in the thesis's section 5.2.2."""

import numpy as np

from lollop.analysis.ancestry import Ancestry
from lollop.numerics.arrays import Floats, Ints
from lollop.selection.interface import NOBODY

CLUSTER_GENERATIONS, FITNESS_STEP = 25, 0.05


def kin_clusters(ancestry: Ancestry, living: Ints, generation: int) -> Ints:
    """For each, its earliest ancestor born in the last 25 generations. Close relatives share it."""
    heads, earliest = living.copy(), generation - CLUSTER_GENERATIONS
    while True:
        parents = ancestry.parents[heads, 0]
        recent = (parents != NOBODY) & (ancestry.generation[parents] >= earliest)
        if not recent.any():
            return heads
        heads[recent] = parents[recent]


def scaled(fitness: Floats) -> Floats:
    """As a share of the best: from 0, or from the lowest if that is negative, up to 1."""
    lowest = fitness.min(initial=0.0)
    shares: Floats = (fitness - lowest) / (fitness.max() - lowest or 1.0)
    return shares


def fitness_steps(fitness: Floats, last: int) -> dict[int, float]:
    """The places in a line, up to `last`, that first reach 5%, 10% … of its final fitness."""
    shares = np.arange(1, round(1 / FITNESS_STEP) + 1) / round(1 / FITNESS_STEP)
    fitness = fitness - fitness.min(initial=0.0)  # negative fitness counts from its lowest
    places = np.maximum.accumulate(fitness).searchsorted(shares * fitness[-1])
    reached = zip(places.tolist(), shares.tolist(), strict=True)
    return {place: share for place, share in reached if place <= last and fitness[-1] > 0}


def settled_from(same_as_last: np.ndarray) -> int:
    """The place in a line from which all are like its last."""
    return int(np.flatnonzero(~same_as_last).max(initial=-1)) + 1
