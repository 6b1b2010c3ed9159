"""The kernel that measures gait descriptors from a film. All parts have the same weight."""

import math
from typing import Any

import numpy as np

from lollop.numerics import vectors as vec
from lollop.numerics.arrays import Floats, Records
from lollop.numerics.jit import compiled, inlined, kernel
from lollop.numerics.vectors import add, dot, get_vector, horizontal, norm, scale, set_vector, sub

STRETCHES, ANCHORS = 8, 12  # pieces of the path; samples from which a repeat is looked for
BLOCK = 32  # delays are tried in whole blocks, since a remainder is not vectorised
SMALLEST_SIZE = 0.05  # m
SMALLEST_MOTION = 0.01  # sizes; a smaller motion has no period
REPEAT = 0.35  # two samples are alike if they differ by less than this share of the mean


@kernel
def measure_gait(film: Records, ground: Floats, interval: float, result: Any) -> None:
    """Takes the fields of a `Film`, and writes the descriptors by name into `result`."""
    samples, parts = len(film) - 1, len(ground)
    centers = np.empty((samples + 1, 3))
    signals = np.zeros((2 * parts, samples + BLOCK), np.float32)
    touches = airborne = held_down = 0
    size = slid = heights = squared_heights = travel = flown = clearance = 0.0
    was_airborne = False
    samples_down = np.zeros(parts, np.int64)
    set_vector(centers, 0, center(film, 0))
    for now in range(1, samples + 1):
        middle, spread, touching, lowest = center(film, now), 0.0, 0, math.inf
        set_vector(centers, now, middle)
        heights, squared_heights = heights + middle[1], squared_heights + middle[1] * middle[1]
        for part in range(parts):
            here = position(film, now, part)
            offset, lowest = sub(here, middle), min(lowest, here[1])
            spread += dot(offset, offset)
            signals[2 * part, now - 1] = offset[1]
            signals[2 * part + 1, now - 1] = norm(horizontal(offset))
            if here[1] < ground[part]:
                touching += 1
                samples_down[part] += 1
                if now > 1 and film[now - 1, part, 1] < ground[part]:
                    held_down += 1
                    slid += norm(horizontal(sub(here, position(film, now - 1, part))))
        touches, airborne = touches + touching, airborne + (touching == 0)
        size += math.sqrt(spread / parts) / samples
        if touching == 0:
            clearance = max(clearance, lowest)
        if now > 1:
            moved = norm(horizontal(sub(middle, get_vector(centers, now - 1))))
            travel, flown = (
                travel + moved,
                flown + moved * (int(was_airborne) + (touching == 0)) / 2,
            )
        was_airborne = touching == 0
    size = max(size, SMALLEST_SIZE)
    result.gait_size, result.gait_air = size, airborne / samples
    result.gait_contact = touches / samples / parts
    result.flight, result.clearance = flown / max(travel, 1e-9), clearance / size
    # Each part counts by its time on the ground, so that one which seldom touches hardly does.
    squared_touches = 0
    for part in range(parts):
        squared_touches += samples_down[part] * samples_down[part]
    result.duty_factor = squared_touches / max(touches, 1) / samples
    spread = math.sqrt(max(samples * squared_heights - heights * heights, 0.0))
    result.bounce = spread / max(heights, 1e-9)
    path = measure_path(film, centers, size, result)
    result.gait_slip = min(slid / max(held_down, 1) / max(path / max(samples - 1, 1), 1e-9), 2.0)
    changes = np.zeros((samples // 2 // BLOCK + 1) * BLOCK, np.float32)
    result.gait_period = interval * find_period(signals, centers, touches > 0, size, changes)


@inlined
def position(film: Records, sample: int, part: int) -> vec.Vector:
    x, y, z = film[sample, part, 0], film[sample, part, 1], film[sample, part, 2]
    return np.float64(x), np.float64(y), np.float64(z)


@inlined
def center(film: Records, sample: int) -> vec.Vector:
    total = vec.ZERO
    for part in range(film.shape[1]):
        total = add(total, position(film, sample, part))
    return scale(total, 1 / film.shape[1])


@compiled
def measure_path(film: Records, centers: Floats, size: float, result: Any) -> float:
    """Writes the descriptors of the path, and returns its length."""
    last = len(centers) - 1
    path = squares = rolled = 0.0
    for stretch in range(STRETCHES):
        start = 1 + (last - 1) * stretch // STRETCHES
        end = 1 + (last - 1) * (stretch + 1) // STRETCHES
        chord = horizontal(sub(get_vector(centers, end), get_vector(centers, start)))
        length = norm(chord)
        path, squares = path + length, squares + length * length
        if length > 0:
            axle = scale(vec.cross((0.0, 1.0, 0.0), chord), 1 / length)
            rolled += roll_length(film, centers, start, end, axle)
    mean = max(path / STRETCHES, 1e-9)
    result.gait_stride = path / size
    reach = horizontal(sub(get_vector(centers, last), get_vector(centers, 0)))
    result.gait_reach = norm(reach) / size
    travel = norm(horizontal(sub(get_vector(centers, last), get_vector(centers, 1))))
    result.gait_straightness = travel / (mean * STRETCHES)
    deviation = math.sqrt(max(squares / STRETCHES - mean * mean, 0.0))
    result.gait_steadiness = max(1 - deviation / mean, 0.0) if path > 0 else 0.0
    result.gait_rolling = min(max(rolled, 0.0) / (mean * STRETCHES), 2.0)
    return path


@compiled
def roll_length(film: Records, centers: Floats, start: int, end: int, axle: vec.Vector) -> float:
    """Returns how far a wheel of the body's radius would roll if it turned as the body does."""
    total = 0.0
    for now in range(start, end):
        turn = inertia = 0.0
        for part in range(film.shape[1]):
            before = sub(position(film, now, part), get_vector(centers, now))
            after = sub(position(film, now + 1, part), get_vector(centers, now + 1))
            axial = dot(before, axle)
            turn += dot(vec.cross(before, after), axle)
            inertia = inertia + dot(before, before) - axial * axial
        total += turn / math.sqrt(inertia * film.shape[1] + 1e-30)  # angle × radius
    return total


@compiled
def find_period(
    signals: Records, centers: Floats, grounded: bool, size: float, changes: Records
) -> float:
    """Returns the first delay, in samples, after which the parts' heights and reaches repeat."""
    samples = len(centers) - 1
    delays = samples // 2 + 1
    for anchor in range(ANCHORS):
        start = anchor * (samples - delays) // (ANCHORS - 1)
        for part in range(len(signals) // 2):
            heights, reaches = signals[2 * part][start:], signals[2 * part + 1][start:]
            height, reach = heights[0], reaches[0]
            for delay in range(len(changes)):
                up, outward = heights[delay] - height, reaches[delay] - reach
                changes[delay] = changes[delay] + up * up + outward * outward
        for delay in range(delays if grounded else 0):  # a rigid hopper changes only in height
            rise = centers[start + delay + 1, 1] - centers[start + 1, 1]
            changes[delay] += rise * rise * len(signals) / 2
    mean = 0.0
    threshold = ANCHORS * len(signals) * (SMALLEST_MOTION * size) * (SMALLEST_MOTION * size)
    for delay in range(1, delays - 1):
        before, here, after = changes[delay - 1], changes[delay], changes[delay + 1]
        mean += (here - mean) / delay
        if before > here <= after and here < REPEAT * mean and mean > threshold:
            # The minimum of the parabola through the three differences.
            return float(delay + (before - after) / (2 * (before - 2 * here + after)))
    return 0.0
