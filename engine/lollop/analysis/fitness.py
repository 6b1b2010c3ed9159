"""The measures of a generation's fitness, as the run file records them."""

from collections.abc import Callable

import numpy as np

from lollop.numerics.arrays import Bools, Floats
from lollop.numerics.ranks import failures_last
from lollop.store.generation import Members
from lollop.worlds.interface import Results

# A fitness formula. It takes many results at once, since it may rank them.
Scorer = Callable[[Results], Floats]


def fitness_measures(
    members: Members, ok: Bools, jittered_ok: Bools
) -> dict[str, float | int | None]:
    """`ok` and `jittered_ok` have a row for each of the living."""
    clean = failures_last(members.fitness[members.alive], ok)
    jittered = failures_last(members.jittered_fitness[members.alive], jittered_ok)
    return {
        "best_fitness": float(clean.max()),
        # Rounding can put the mean of equal values above them.
        "mean_fitness": float(min(clean.mean(), clean.max())),
        "inferiority": float((clean.max() - clean).mean()),
        "median_fitness": float(np.median(clean)),
        "worst_fitness": float(clean.min()),
        "best_jittered_fitness": float(jittered.max()),
        "mean_jittered_fitness": float(min(jittered.mean(), jittered.max())),
    }
