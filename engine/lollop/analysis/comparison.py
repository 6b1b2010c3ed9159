"""Statistics over replicates. SciPy is imported only when they are needed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats

CONFIDENCE = 0.95


class Contrast(NamedTuple):
    p: float  # two-sided Mann-Whitney
    adjusted_p: float  # by Holm's method, over all the contrasts that were made together
    delta: float  # Cliff's: from -1, if all its values are below the baseline's, to 1


def mean_and_margin(values: Floats) -> tuple[Floats, Floats]:
    """Along the first axis, without NaNs: Student's 95% interval. Of one value it is NaN."""
    from scipy.special import stdtrit

    counts = (~np.isnan(values)).sum(axis=0)
    with np.errstate(all="ignore"):
        mean = np.nansum(values, axis=0) / counts
        variance = np.nansum((values - mean) ** 2, axis=0) / (counts - 1)
        return mean, stdtrit(counts - 1, (1 + CONFIDENCE) / 2) * np.sqrt(variance / counts)


def contrasts(pairs: Sequence[tuple[Floats, Floats]]) -> list[Contrast]:
    """Each of a sample and its baseline. With either empty, all is NaN."""
    from scipy.stats import mannwhitneyu

    tests = {}
    for row, pair in enumerate(pairs):
        ours, theirs = (side[~np.isnan(side)] for side in pair)
        if len(ours) and len(theirs):
            test = mannwhitneyu(ours, theirs)
            p = 1.0 if math.isnan(test.pvalue) else float(test.pvalue)  # all values are equal
            tests[row] = p, 2 * float(test.statistic) / (len(ours) * len(theirs)) - 1
    found, adjusted = [Contrast(math.nan, math.nan, math.nan)] * len(pairs), 0.0
    for place, row in enumerate(sorted(tests, key=tests.__getitem__)):
        p, delta = tests[row]
        adjusted = min(max(adjusted, p * (len(tests) - place)), 1.0)
        found[row] = Contrast(p, adjusted, delta)
    return found


def stacked(rows: Sequence[Floats]) -> Floats:
    """A row a run. One that stopped early keeps its last value, or a mean would favour the rest."""
    table = np.full((len(rows), max(map(len, rows), default=0)), np.nan)
    for padded, row in zip(table, rows, strict=True):
        padded[: len(row)], padded[len(row) :] = row, row[-1] if len(row) else np.nan
    return table
