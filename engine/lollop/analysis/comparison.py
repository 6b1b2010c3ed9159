"""Statistics over replicate runs: confidence intervals, and tests between conditions."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats

CONFIDENCE = 0.95


class Contrast(NamedTuple):
    """How a sample differs from its baseline."""

    p: float  # two-sided Mann-Whitney
    adjusted_p: float  # by Holm's method, over all the contrasts that were made together
    delta: float  # Cliff's delta: -1 if all values are below the baseline's, and 1 if above


def mean_and_margin(values: Floats) -> tuple[Floats, Floats]:
    """Returns the mean along the first axis and half of its 95% t interval, ignoring NaNs."""
    from scipy.special import stdtrit

    counts = (~np.isnan(values)).sum(axis=0)
    with np.errstate(all="ignore"):
        mean = np.nansum(values, axis=0) / counts
        variance = np.nansum((values - mean) ** 2, axis=0) / (counts - 1)
        return mean, stdtrit(counts - 1, (1 + CONFIDENCE) / 2) * np.sqrt(variance / counts)


def contrasts(pairs: Sequence[tuple[Floats, Floats]]) -> list[Contrast]:
    """Tests each pair of a sample and its baseline. If either is empty, the result is NaN."""
    from scipy.stats import mannwhitneyu

    tests = {}
    for row, pair in enumerate(pairs):
        sample, baseline = (side[~np.isnan(side)] for side in pair)
        if len(sample) and len(baseline):
            test = mannwhitneyu(sample, baseline)
            p = 1.0 if math.isnan(test.pvalue) else float(test.pvalue)  # all values are equal
            tests[row] = p, 2 * float(test.statistic) / (len(sample) * len(baseline)) - 1
    results, adjusted = [Contrast(math.nan, math.nan, math.nan)] * len(pairs), 0.0
    for rank, row in enumerate(sorted(tests, key=tests.__getitem__)):
        p, delta = tests[row]
        adjusted = min(max(adjusted, p * (len(tests) - rank)), 1.0)
        results[row] = Contrast(p, adjusted, delta)
    return results


def stack_runs(rows: Sequence[Floats]) -> Floats:
    """Stacks one series for each run. A short run repeats its last value, so means stay fair."""
    table = np.full((len(rows), max(map(len, rows), default=0)), np.nan)
    for padded, row in zip(table, rows, strict=True):
        padded[: len(row)], padded[len(row) :] = row, row[-1] if len(row) else np.nan
    return table
