"""Sine, cosine and power from IEEE add, multiply and divide alone.

The system's own versions differ in the last bit between platforms, and motion is chaotic. These
functions are plain Python, and kernels may call them too.
"""

import math

import numpy as np

TAU = 6.283185307179586
LN_2 = 0.6931471805599453


def sin_turns(turns: float) -> float:
    """Returns sin(2π · turns). Angles are in turns, as dropping whole turns is exact."""
    if abs(turns) >= 2.0**52:
        return 0.0
    part = turns - math.floor(turns + 0.5)
    if abs(part) > 0.25:
        part = math.copysign(0.5, part) - part
    if abs(part) == 0.25:
        return math.copysign(1.0, part)
    angle = TAU * part
    series = 1.0
    for n in range(22, 0, -2):
        series = 1.0 - series * angle * angle / (n * (n + 1))
    return angle * series


def cos_turns(turns: float) -> float:
    """Returns cos(2π · turns)."""
    if abs(turns) >= 2.0**52:
        return 1.0
    return sin_turns(0.25 - abs(turns - math.floor(turns + 0.5)))


def log(x: float) -> float:
    """Returns the natural logarithm of a positive number."""
    mantissa, exponent = math.frexp(x)
    if mantissa < 0.75:
        mantissa, exponent = 2.0 * mantissa, exponent - 1
    # ln m = 2 (z + z³/3 + z⁵/5 + …) with z = (m − 1) / (m + 1)
    z = (mantissa - 1.0) / (mantissa + 1.0)
    series = 0.0
    for n in range(25, 0, -2):
        series = 1.0 / n + z * z * series
    return 2.0 * z * series + exponent * LN_2


def exp(x: float) -> float:
    doublings = math.floor(x / LN_2 + 0.5)
    rest = x - doublings * LN_2
    series = 1.0
    for n in range(14, 0, -1):
        series = 1.0 + series * rest / n
    return math.ldexp(series, doublings)


def power(base: float, exponent: float) -> float:
    """Raises a positive base to any power."""
    return exp(exponent * log(base))


def quick_sin_cos(turns: float) -> tuple[float, float]:
    """Returns the sine and cosine to within 1e-8, without a branch or division, for inner loops."""
    half = math.pi * (turns - np.floor(turns + 0.5))
    x = half * half
    sine = 1 / 362880 + x * (-1 / 39916800 + x * (1 / 6227020800))
    sine = half * (1 + x * (-1 / 6 + x * (1 / 120 + x * (-1 / 5040 + x * sine))))
    cosine = 1 / 40320 + x * (-1 / 3628800 + x * (1 / 479001600 - x * (1 / 87178291200)))
    cosine = 1 + x * (-1 / 2 + x * (1 / 24 + x * (-1 / 720 + x * cosine)))
    return 2 * sine * cosine, 1 - 2 * sine * sine
