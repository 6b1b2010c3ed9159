"""Compiles a body into the arrays that the physics kernel needs.

All springs between the same two points have the same length as built, L, so they act as one:

    tension = Σk · length − ΣkL − Σ over waves of (ΣkL · stroke · |delta|) · sin(wave)

A *wave* is a sine oscillator; there is one for each distinct (start, rate). Most bodies have only
one. So a *pair* of points holds the first two sums and the term of the body's main wave, and a
*drive* holds the term of any other wave on a pair.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop.numerics.jit import compiled, kernel
from lollop.numerics.portable import TAU, cos_turns, sin_turns
from lollop.numerics.vectors import get_vector, squared_distance
from lollop.worlds.springs.builder import SpringBody
from lollop.worlds.springs.settings import MAX_POINTS, MAX_SPRINGS, SpringsPhysics

# Keys sort in the order that the kernel walks: by first point, second point, then wave.
POINT_RADIX, WAVE_RADIX = MAX_POINTS, MAX_SPRINGS


class CompiledModel(NamedTuple):
    points: Floats  # (points, 3) m
    pair_keys: Ints  # first · POINT_RADIX + second, with first < second
    pairs: Floats  # (pairs, 3): Σk in N/m, ΣkL in N, the main wave's amplitude in N
    drive_keys: Ints  # pair key · WAVE_RADIX + wave
    drives: Floats  # (drives,) N
    waves: Floats  # (waves, 3), main first: sine, cosine half a step on, 2 sin(rate · dt / 2)
    topology: int  # a bit for each pair


def compile_body(body: SpringBody, physics: SpringsPhysics) -> CompiledModel:
    *arrays, bits = _merge_springs(*body, physics.stroke, physics.time_step)
    pair_keys, pairs, drive_keys, drives, waves = arrays
    topology = int.from_bytes(bits.tobytes(), "little")
    return CompiledModel(body.points, pair_keys, pairs, drive_keys, drives, waves, topology)


@kernel
def _merge_springs(
    points: Floats, ends: Ints, stiffness: Floats, fluctuations: Floats, stroke: float, dt: float
) -> tuple[Any, ...]:
    """Returns the fields of `CompiledModel` after `points`, with the topology as bytes."""
    springs = len(ends)
    spring_waves, waves = _find_waves(fluctuations, dt)
    pair_keys, pairs, pair_count = np.zeros(springs, np.int64), np.zeros((springs, 3)), 0
    drive_keys, drives, drive_count = np.zeros(springs, np.int64), np.zeros(springs), 0
    bits = np.zeros(len(points) * len(points) // 16 + 1, np.uint8)
    for spring in range(springs):
        first, second = min(ends[spring, 0], ends[spring, 1]), max(ends[spring, 0], ends[spring, 1])
        if first == second or stiffness[spring] == 0.0:
            continue
        bit = second * (second - 1) // 2 + first
        bits[bit // 8] |= 1 << bit % 8
        length = math.sqrt(squared_distance(get_vector(points, first), get_vector(points, second)))
        key, wave = first * POINT_RADIX + second, spring_waves[spring]
        pair, pair_count = _find_or_add(pair_keys, pair_count, key)
        pairs[pair, 0] += stiffness[spring]
        pairs[pair, 1] += stiffness[spring] * length
        amplitude = stiffness[spring] * length * stroke * abs(fluctuations[spring, 0])
        if wave == 0:
            pairs[pair, 2] += amplitude
        else:
            drive, drive_count = _find_or_add(drive_keys, drive_count, key * WAVE_RADIX + wave)
            drives[drive] += amplitude
    pair_keys, drive_keys = pair_keys[:pair_count], drive_keys[:drive_count]
    return pair_keys, pairs[:pair_count], drive_keys, drives[:drive_count], waves, bits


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
def _find_or_add(keys: Ints, count: int, key: int) -> tuple[int, int]:
    """Returns the key's index among the first `count` keys, and the new count."""
    for index in range(count):
        if keys[index] == key:
            return index, count
    keys[count] = key
    return count, count + 1
