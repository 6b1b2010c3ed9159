"""Random numbers for kernels, equal to those of `streams.py`. `stream[0]` holds the state."""

import numpy as np

from lollop.numerics.arrays import Keys
from lollop.numerics.jit import compiled
from lollop.numerics.streams import FIRST_MULTIPLIER, GAMMA, SECOND_MULTIPLIER, TO_UNIT

_GAMMA, _FIRST, _SECOND = map(np.uint64, (GAMMA, FIRST_MULTIPLIER, SECOND_MULTIPLIER))


@compiled
def uniform(stream: Keys) -> float:
    """Returns a number in [0, 1)."""
    stream[0] += _GAMMA
    z = stream[0]
    z = (z ^ (z >> np.uint64(30))) * _FIRST
    z = (z ^ (z >> np.uint64(27))) * _SECOND
    return float((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * TO_UNIT


@compiled
def signed(stream: Keys) -> float:
    """Returns a number in [-1, 1)."""
    return 2.0 * uniform(stream) - 1.0


@compiled
def integer_below(stream: Keys, limit: int) -> int:
    """Returns a whole number from 0 to `limit` - 1."""
    return int(uniform(stream) * limit)
