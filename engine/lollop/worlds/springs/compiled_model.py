"""Compiles a body into the tables that the physics kernel needs.

All springs between the same two points have the same length as built, L, so they act as one:

    tension = Σk · length − ΣkL − Σ over waves of (ΣkL · stroke · |delta|) · sin(wave)

A *wave* is a sine oscillator; there is one for each distinct (start, rate). Most bodies have only
one. So a *pair* of points holds the first two sums and the term of the body's main wave, and a
*drive* holds the term of any other wave on a pair.
"""

import math

import numpy as np
from msgspec import Struct

from lollop.numerics.arrays import Floats, Ints
from lollop.numerics.jit import compiled, kernel
from lollop.numerics.portable import TAU, cos_turns, sin_turns
from lollop.numerics.vectors import get_vector, squared_distance
from lollop.worlds.springs.builder import SpringBody
from lollop.worlds.springs.settings import MAX_POINTS, MAX_SPRINGS, SpringsPhysics

# Keys sort in the order that the kernel walks: by first point, second point, then wave.
POINT_RADIX, WAVE_RADIX = MAX_POINTS, MAX_SPRINGS


# A model's tables, and the columns of each:
POINTS = 0  # x, y, z in m
PAIRS = 1  # first · POINT_RADIX + second; Σk in N/m; ΣkL in N; the main wave's amplitude in N
DRIVES = 2  # pair key · WAVE_RADIX + wave; amplitude in N
WAVES = 3  # main first: sine; cosine half a step on; 2 sin(rate · dt / 2)
COLUMNS = (3, 4, 2, 3)
FOOTER = len(COLUMNS) + 1


class CompiledModel(Struct, frozen=True, gc=False):
    """Float64 numbers in one string, as thousands a second are cached, sorted and joined.

    The topology comes first, so that models sort by their number of points and then by which pairs
    are joined. The tables follow, and then the numbers of rows in each table and of springs.
    """

    data: bytes

    def table(self, which: int) -> Floats:
        numbers = np.frombuffer(self.data)
        counts, starts = find_tables(numbers, np.array([len(numbers)]))
        rows = numbers[starts[which, 0] :][: counts[which, 0] * COLUMNS[which]]
        return rows.reshape(-1, COLUMNS[which])


def find_tables(numbers: Floats, ends: Ints) -> tuple[Ints, Ints]:
    """For models that end at `ends`, returns each table's rows and start: (tables, models)."""
    footers = ends - FOOTER
    counts = numbers[footers + np.arange(len(COLUMNS))[:, None]].astype(np.int64)
    sizes = counts * np.array(COLUMNS)[:, None]
    return counts, footers - sizes[::-1].cumsum(axis=0)[::-1]


def compile_body(body: SpringBody, physics: SpringsPhysics) -> CompiledModel:
    return CompiledModel(model_numbers(*body, physics.stroke, physics.time_step).tobytes())


@kernel
def model_numbers(
    points: Floats, ends: Ints, stiffness: Floats, fluctuations: Floats, stroke: float, dt: float
) -> Floats:
    """Merges a body's springs, and returns the numbers of its `CompiledModel`."""
    springs = len(ends)
    spring_waves, waves = _find_waves(fluctuations, dt)
    pairs, pair_count = np.zeros((springs, COLUMNS[PAIRS])), 0
    drives, drive_count = np.zeros((springs, COLUMNS[DRIVES])), 0
    words = len(points) * len(points) // 128 + 2
    numbers = np.zeros(words + points.size + pairs.size + drives.size + waves.size + FOOTER)
    # The number of points and then a bit for each pair, with the most significant first.
    topology = numbers[:words].view(np.uint8)
    topology[0], topology[1] = divmod(len(points), 256)
    for spring in range(springs):
        first, second = min(ends[spring, 0], ends[spring, 1]), max(ends[spring, 0], ends[spring, 1])
        if first == second or stiffness[spring] == 0.0:
            continue
        bit = second * (second - 1) // 2 + first
        topology[-1 - bit // 8] |= 1 << bit % 8
        length = math.sqrt(squared_distance(get_vector(points, first), get_vector(points, second)))
        key, wave = first * POINT_RADIX + second, spring_waves[spring]
        pair, pair_count = _find_or_add(pairs, pair_count, key)
        pairs[pair, 1] += stiffness[spring]
        pairs[pair, 2] += stiffness[spring] * length
        amplitude = stiffness[spring] * length * stroke * abs(fluctuations[spring, 0])
        if wave == 0:
            pairs[pair, 3] += amplitude
        else:
            drive, drive_count = _find_or_add(drives, drive_count, key * WAVE_RADIX + wave)
            drives[drive, 1] += amplitude

    filled = _add_table(numbers, words, points)
    filled = _add_table(numbers, filled, pairs[:pair_count])
    filled = _add_table(numbers, filled, drives[:drive_count])
    filled = _add_table(numbers, filled, waves)
    for count in (len(points), pair_count, drive_count, len(waves), springs):
        numbers[filled], filled = count, filled + 1
    return numbers[:filled]


@compiled
def _add_table(numbers: Floats, filled: int, rows: Floats) -> int:
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            numbers[filled], filled = rows[row, column], filled + 1
    return filled


@kernel
def _find_waves(fluctuations: Floats, dt: float) -> tuple[Ints, Floats]:
    """Returns each spring's wave, and the waves.

    Wave 0 is the one with the most springs. Springs that do not oscillate are assigned to it.
    """
    springs = len(fluctuations)
    spring_waves, spring_counts = np.zeros(springs, np.int64), np.zeros(springs + 1, np.int64)
    distinct, count, main = np.zeros((springs + 1, 3)), 0, 0
    for spring in range(springs):
        delta, start, rate = get_vector(fluctuations, spring)
        wave = 0
        while wave < count and (distinct[wave, 1] != start or distinct[wave, 2] != rate):
            wave += 1
        if delta != 0.0:
            distinct[wave, 1], distinct[wave, 2] = start, rate
            spring_waves[spring], count = wave, max(count, wave + 1)
            spring_counts[wave] += 1
            main = wave if spring_counts[wave] > spring_counts[main] else main

    waves = np.zeros((max(count, 1), 3))
    for spring in range(springs):
        if fluctuations[spring, 0] != 0.0:
            spring_waves[spring] = (spring_waves[spring] - main) % count
    for wave in range(count):
        _, start, rate = get_vector(distinct, (wave + main) % count)
        half_step = rate * dt / (2.0 * TAU)
        waves[wave, 0] = sin_turns(start / 2.0)
        waves[wave, 1] = cos_turns(start / 2.0 + half_step)
        waves[wave, 2] = 2.0 * sin_turns(half_step)
    return spring_waves, waves


@compiled
def _find_or_add(rows: Floats, count: int, key: int) -> tuple[int, int]:
    """Returns which of the first `count` rows starts with the key, and the new count."""
    for index in range(count):
        if rows[index, 0] == key:
            return index, count
    rows[count, 0] = key
    return count, count + 1
