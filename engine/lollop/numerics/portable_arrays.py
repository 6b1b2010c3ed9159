"""The logarithm, exponential and power of `portable.py` for arrays, with the same bits.

A value outside a function's domain gives NaN or infinity. Call these under `np.errstate`.
"""

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.numerics.portable import LN_2

_BEYOND_RANGE = 800.0  # exp of more than this overflows, and of less than its negative is 0


def log(x: Floats) -> Floats:
    mantissa, exponent = np.frexp(x)
    small = mantissa < 0.75
    mantissa, exponent = np.where(small, 2.0 * mantissa, mantissa), exponent - small
    z = (mantissa - 1.0) / (mantissa + 1.0)
    series = np.zeros_like(z)
    for n in range(25, 0, -2):
        series = 1.0 / n + z * z * series
    return np.where(x > 0, 2.0 * z * series + exponent * LN_2, np.nan)


def exp(x: Floats) -> Floats:
    x = np.clip(x, -_BEYOND_RANGE, _BEYOND_RANGE)
    doublings = np.floor(x / LN_2 + 0.5)
    rest = x - doublings * LN_2
    series = np.ones_like(rest)
    for n in range(14, 0, -1):
        series = 1.0 + series * rest / n
    powers: Floats = np.ldexp(series, np.nan_to_num(doublings).astype(np.int32))
    return powers


def power(base: Floats, exponent: Floats) -> Floats:
    """A negative base needs a whole exponent, and a base of 0 one that is not negative."""
    size = exp(exponent * log(np.abs(base)))
    sign = np.select([base > 0, exponent % 2 == 0, exponent % 2 == 1], [1.0, 1.0, -1.0], np.nan)
    of_zero = np.select([exponent > 0, exponent == 0], [0.0, 1.0], np.nan)
    return np.where(base == 0, of_zero, sign * size)
