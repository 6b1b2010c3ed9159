"""Ranks that do not depend on how a sort orders ties."""

import numpy as np

from lollop.numerics.arrays import Bools, Floats, Ints


def scaled_ranks(values: Floats) -> Floats:
    """From 0 for the lowest to 1 for the highest. Equals share their mean; one alone gets 1."""
    if len(values) < 2:
        return np.ones(len(values))
    order = np.argsort(values)
    ordered = values[order]
    # Where each stretch of equal values starts, and where the last one ends.
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    shared = (edges[:-1] + edges[1:] - 1) / (2.0 * (len(values) - 1))
    ranks = np.empty(len(values))
    ranks[order] = shared.repeat(np.diff(edges))
    return ranks


def places(values: Floats) -> Floats:
    """As in a race: 1 for the highest, and 1 more for each that is higher. Equals share one."""
    higher = len(values) - np.sort(values).searchsorted(values, "right")
    return 1.0 + higher.astype(np.float64)


def best_first(fitness: Floats, ok: Bools) -> Ints:
    """Returns the rows from the fittest to the least fit.

    Rows that are not `ok` come last, and of two equal rows the earlier comes first.
    """
    return np.lexsort((-fitness, ~ok))


def failures_last(fitness: Floats, ok: Bools) -> Floats:
    """Fitness as tables and charts show it, so that a failure never looks like a success.

    A creature that failed counts as 0, or as the worst one that is `ok` if that is negative.
    """
    return np.where(ok, fitness, fitness.min(where=ok, initial=0.0))
