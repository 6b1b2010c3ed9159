"""Copying rigs into the lanes of a batch, compiled, so that it does not hold up other threads."""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Keys
from lollop.numerics.draws import signed
from lollop.numerics.jit import compiled, hot_loop
from lollop.worlds.springs.physics import Model, State
from lollop.worlds.springs.rig import POINT_RADIX, WAVE_RADIX


class Rigs(NamedTuple):
    """The fields of several, end to end."""

    points: Floats
    pair_keys: Ints
    pairs: Floats
    drive_keys: Ints
    drives: Floats
    waves: Floats
    counts: Ints  # (fields, lanes)


def distinct(keys: Ints) -> Ints:
    """In order. For so few, this is several times as fast as `np.unique`."""
    ordered, fresh = np.sort(keys), np.ones(len(keys), bool)
    np.not_equal(ordered[1:], ordered[:-1], fresh[1:])
    return ordered[fresh]


@hot_loop
def fill_lanes(
    rigs: Rigs,
    keys: Keys,
    shakes: Floats,
    pair_keys: Ints,
    drive_keys: Ints,
    state: State,
    model: Model,
) -> None:
    """`pair_keys` and `drive_keys` are the unions. It uses up the streams in `keys`."""
    for point in range(len(model.row_ends)):
        model.row_ends[point] = place_of((point + 1) * POINT_RADIX, pair_keys)
    for row, key in enumerate(pair_keys):
        model.partners[row] = key % POINT_RADIX
    for row, key in enumerate(drive_keys):
        model.drive_pairs[row] = place_of(key // WAVE_RADIX, pair_keys)
        model.drive_waves[row] = key % WAVE_RADIX
    point = pair = drive = wave = 0
    for lane in range(len(keys)):
        counts = rigs.counts[:, lane]
        points, pairs, drives, waves = counts[0], counts[1], counts[3], counts[5]
        for row in range(points):
            for axis in range(3):
                shift = 0.0 if axis == 1 else signed(keys[lane:]) * shakes[lane]
                state.points[row].position[axis, lane] = shift + rigs.points[point + row, axis]
        for row in range(pair, pair + pairs):
            own = model.pairs[place_of(rigs.pair_keys[row], pair_keys)]
            own.stiffness[lane], own.amplitude[lane] = rigs.pairs[row, 0], rigs.pairs[row, 2]
            own.push[lane] = own.steady_push[lane] = rigs.pairs[row, 1]
        for row in range(drive, drive + drives):
            own_drive = model.drives[place_of(rigs.drive_keys[row], drive_keys)]
            own_drive.amplitude[lane] = rigs.drives[row]
        for row in range(waves):
            rhythm, values = state.waves[row], rigs.waves[wave + row]
            rhythm.sine[lane] = values[0]
            rhythm.cosine[lane] = values[1]
            rhythm.turn[lane] = values[2]
        point, pair, drive, wave = point + points, pair + pairs, drive + drives, wave + waves


@compiled
def place_of(key: int, ordered: Ints) -> int:
    """How many are below it."""
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ordered[middle] < key else (low, middle)
    return low
