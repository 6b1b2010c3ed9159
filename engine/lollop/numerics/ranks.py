"""Ranks that do not depend on how a sort orders ties."""

import numpy as np

from lollop.numerics.arrays import Floats


def placings(values: Floats) -> Floats:
    """From 0 for the lowest to 1 for the highest. Equals share their mean; one alone gets 1."""
    if len(values) < 2:
        return np.ones(len(values))
    ordered = np.sort(values)
    doubled = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") - 1
    return doubled / (2.0 * (len(values) - 1))


def places(values: Floats) -> Floats:
    """As in a race: 1 for the highest, and 1 more for each that is higher. Equals share one."""
    higher = len(values) - np.sort(values).searchsorted(values, "right")
    return 1.0 + higher.astype(np.float64)
