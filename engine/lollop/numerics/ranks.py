"""Ranks that do not depend on how a sort orders ties."""

import numpy as np

from lollop.numerics.arrays import Bools, Floats, Ints


def scaled_ranks(values: Floats) -> Floats:
    """Ranks from 0 (lowest) to 1 (highest). Ties get their mean rank; a single value gets 1."""
    order, ranks = np.argsort(values, kind="stable"), np.empty(len(values))
    ranks[order] = scaled_ranks_of_sorted(values[order])
    return ranks


def scaled_ranks_of_sorted(values: Floats) -> Floats:
    if len(values) < 2:
        return np.ones(len(values))
    # Where each run of equal values starts, and where the last one ends.
    edges = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))
    ranks: Floats = (edges[:-1] + edges[1:] - 1) / (2.0 * (len(values) - 1))
    return ranks.repeat(np.diff(edges))


def competition_ranks(values: Floats) -> Floats:
    """Ranks as in a competition: 1 plus the number of higher values, so ties share a rank."""
    higher = len(values) - np.sort(values).searchsorted(values, "right")
    return 1.0 + higher.astype(np.float64)


def best_first(fitness: Floats, ok: Bools) -> Ints:
    """Returns the rows from the fittest to the least fit.

    Rows that are not `ok` come last, and of two equal rows the earlier comes first.
    """
    return np.lexsort((-fitness, ~ok))


def failures_last(fitness: Floats, ok: Bools) -> Floats:
    """Returns fitness as tables and charts show it, so that a failure never looks like a success.

    A creature that failed counts as 0, or as the worst one that is `ok` if that is negative.
    """
    return np.where(ok, fitness, fitness.min(where=ok, initial=0.0))
