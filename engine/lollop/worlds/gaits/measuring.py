"""From a film to descriptors, compiled. All parts count alike, and all headings."""

import math

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.numerics.jit import compiled, inlined, kernel
from lollop.numerics.vectors import ZERO, Vector, add, cross, dot, get, level, norm, put, scale, sub
from lollop.worlds.gaits import descriptors as row

STRETCHES, ANCHORS = 8, 12  # of the path; moments from which a repeat is looked for
BLOCK = 32  # delays are tried in whole blocks, since a remainder is not vectorised
SMALLEST_SIZE = 0.05  # m
FAINTEST = 0.01  # sizes; a smaller motion has no period
REPEAT = 0.35  # of the usual difference between two moments, below which they are alike


@kernel
def measure(places: Records, floors: Floats, interval: float, out: Floats) -> None:
    moments, parts = len(places) - 1, len(floors)
    centers = np.empty((moments + 1, 3))
    signals = np.zeros((2 * parts, moments + BLOCK), np.float32)
    touches = aloft = stays = 0
    size = slid = 0.0
    put(centers, 0, center(places, 0))
    for now in range(1, moments + 1):
        middle, spread, touching = center(places, now), 0.0, 0
        put(centers, now, middle)
        for part in range(parts):
            here = place(places, now, part)
            arm = sub(here, middle)
            spread += dot(arm, arm)
            signals[2 * part, now - 1], signals[2 * part + 1, now - 1] = arm[1], norm(level(arm))
            if here[1] < floors[part]:
                touching += 1
                if now > 1 and places[now - 1, part, 1] < floors[part]:
                    stays += 1
                    slid += norm(level(sub(here, place(places, now - 1, part))))
        touches, aloft = touches + touching, aloft + (touching == 0)
        size += math.sqrt(spread / parts) / moments
    size = max(size, SMALLEST_SIZE)
    out[row.SIZE], out[row.AIR], out[row.CONTACT] = size, aloft / moments, touches / moments / parts
    path = follow_the_path(places, centers, size, out)
    out[row.SLIP] = min(slid / max(stays, 1) / max(path / max(moments - 1, 1), 1e-9), 2.0)
    gaps = np.zeros((moments // 2 // BLOCK + 1) * BLOCK, np.float32)
    out[row.PERIOD] = interval * period(signals, centers, touches > 0, size, gaps)


@inlined
def place(places: Records, moment: int, part: int) -> Vector:
    x, y, z = places[moment, part, 0], places[moment, part, 1], places[moment, part, 2]
    return np.float64(x), np.float64(y), np.float64(z)


@inlined
def center(places: Records, moment: int) -> Vector:
    total = ZERO
    for part in range(places.shape[1]):
        total = add(total, place(places, moment, part))
    return scale(total, 1 / places.shape[1])


@compiled
def follow_the_path(places: Records, centers: Floats, size: float, out: Floats) -> float:
    """Gives its length."""
    last = len(centers) - 1
    path = squares = rolled = 0.0
    for stretch in range(STRETCHES):
        start = 1 + (last - 1) * stretch // STRETCHES
        end = 1 + (last - 1) * (stretch + 1) // STRETCHES
        way = level(sub(get(centers, end), get(centers, start)))
        length = norm(way)
        path, squares = path + length, squares + length * length
        if length > 0:
            rolled += roll(
                places, centers, start, end, scale(cross((0.0, 1.0, 0.0), way), 1 / length)
            )
    mean = max(path / STRETCHES, 1e-9)
    out[row.STRIDE] = path / size
    out[row.REACH] = norm(level(sub(get(centers, last), get(centers, 0)))) / size
    out[row.STRAIGHTNESS] = norm(level(sub(get(centers, last), get(centers, 1)))) / (
        mean * STRETCHES
    )
    out[row.STEADINESS] = max(
        1 - math.sqrt(max(squares / STRETCHES - mean * mean, 0.0)) / mean, 0.0
    ) * (path > 0)
    out[row.ROLLING] = min(max(rolled, 0.0) / (mean * STRETCHES), 2.0)
    return path


@compiled
def roll(places: Records, centers: Floats, start: int, end: int, axle: Vector) -> float:
    """How far a wheel of its own radius would go, that turned about this axle as it does."""
    total = 0.0
    for now in range(start, end):
        turn = inertia = 0.0
        for part in range(places.shape[1]):
            before = sub(place(places, now, part), get(centers, now))
            after = sub(place(places, now + 1, part), get(centers, now + 1))
            out = dot(before, axle)
            turn += dot(cross(before, after), axle)
            inertia = inertia + dot(before, before) - out * out
        total += turn / math.sqrt(inertia * places.shape[1] + 1e-30)  # angle × radius
    return total


@compiled
def period(signals: Records, centers: Floats, grounded: bool, size: float, gaps: Records) -> float:
    """In moments: the first delay at which the parts' heights and reaches are back as they were."""
    moments = len(centers) - 1
    delays = moments // 2 + 1
    for anchor in range(ANCHORS):
        start = anchor * (moments - delays) // (ANCHORS - 1)
        for part in range(len(signals) // 2):
            heights, reaches = signals[2 * part][start:], signals[2 * part + 1][start:]
            height, reach = heights[0], reaches[0]
            for delay in range(len(gaps)):
                up, out = heights[delay] - height, reaches[delay] - reach
                gaps[delay] = gaps[delay] + up * up + out * out
        for delay in range(delays * grounded):  # a rigid hopper changes only in height
            rise = centers[start + delay + 1, 1] - centers[start + 1, 1]
            gaps[delay] += rise * rise * len(signals) / 2
    usual, faintest = 0.0, ANCHORS * len(signals) * (FAINTEST * size) * (FAINTEST * size)
    for delay in range(1, delays - 1):
        before, here, after = gaps[delay - 1], gaps[delay], gaps[delay + 1]
        usual += (here - usual) / delay
        if before > here <= after and here < REPEAT * usual and usual > faintest:
            # The foot of the parabola through the three.
            return float(delay + (before - after) / (2 * (before - 2 * here + after)))
    return 0.0
