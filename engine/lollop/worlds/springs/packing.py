"""Copying rigs into the lanes of a batch, compiled, so that it does not hold up other threads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Bytes, Floats, Ints, Keys
from lollop.numerics.draws import signed
from lollop.numerics.jit import compiled, hot_loop
from lollop.numerics.lanes import aligned_zeros
from lollop.worlds.springs.physics import Model, State, layout
from lollop.worlds.springs.rig import POINT_RADIX, WAVE_RADIX, Rig

POINTS, PAIRS, DRIVES, WAVES = range(4)


class Entrant(NamedTuple):
    """One evaluation: a body of at least one point, and the stream that jitters it, if any."""

    rig: Rig
    jitter_key: int | None


class Lineup(NamedTuple):
    """The fields of several entrants, end to end."""

    points: Floats
    pair_keys: Ints
    pairs: Floats
    drive_keys: Ints
    drives: Floats
    waves: Floats
    counts: Ints  # (4, entrants): of points, pairs, drives and waves
    starts: Ints  # (4, entrants + 1): where those begin
    streams: Keys  # which packing uses up
    shakes: Floats  # m

    @classmethod
    def of(cls, entrants: Sequence[Entrant], jitter: float) -> "Lineup":
        *columns, _ = zip(*(entrant.rig for entrant in entrants), strict=True)
        counts = np.array([list(map(len, columns[field])) for field in (0, 1, 3, 5)])
        starts = np.zeros((4, len(entrants) + 1), np.int64)
        counts.cumsum(axis=1, out=starts[:, 1:])
        streams = np.array([key or 0 for _, key in entrants], np.uint64)
        shakes = np.array([0.0 if key is None else jitter for _, key in entrants])
        return cls._make([*map(np.concatenate, columns), counts, starts, streams, shakes])


class Room(NamedTuple):
    """Enough memory for any one batch of a lineup."""

    memory: Bytes  # under all that is in lanes
    state: State
    model: Model
    pair_keys: Ints
    drive_keys: Ints

    @classmethod
    def of(cls, lineup: Lineup, width: int) -> "Room":
        points, pairs, drives, waves = lineup.counts.max(axis=1).tolist()
        pairs, drives, records = width * pairs, width * drives, layout(width)
        counts = points, pairs, drives, waves, 1
        ends = np.cumsum([n * kind.itemsize for n, kind in zip(counts, records, strict=True)])
        memory = aligned_zeros(int(ends[-1]), np.dtype(np.uint8))
        parts = zip(np.split(memory, ends[:-1]), records, strict=True)
        own = dict(zip(records._fields, (part.view(kind) for part, kind in parts), strict=True))
        indices = (np.empty(size, np.uint32) for size in (points, pairs, drives, drives))
        return cls(
            memory,
            State(own["point"], own["wave"], own["origin"]),
            Model(own["pair"], own["drive"], *indices),
            np.empty(pairs, np.int64),
            np.empty(drives, np.int64),
        )


@hot_loop
def pack(lineup: Lineup, first: int, last: int, room: Room) -> tuple[int, int, int, int]:
    """Those entrants, a lane each. Gives how much of the room they take, for `packed`."""
    starts, points, waves = lineup.starts, 0, 0
    for entrant in range(first, last):
        points = max(points, lineup.counts[POINTS, entrant])
        waves = max(waves, lineup.counts[WAVES, entrant])
    pairs = unite(lineup.pair_keys[starts[PAIRS, first] : starts[PAIRS, last]], room.pair_keys)
    drives = unite(lineup.drive_keys[starts[DRIVES, first] : starts[DRIVES, last]], room.drive_keys)
    state, model = room.state, room.model
    for place in range(len(room.memory)):
        room.memory[place] = 0

    pair_keys, drive_keys = room.pair_keys[:pairs], room.drive_keys[:drives]
    for point in range(points):
        model.row_ends[point] = place_of((point + 1) * POINT_RADIX, pair_keys)
    for row in range(pairs):
        model.partners[row] = pair_keys[row] % POINT_RADIX
    for row in range(drives):
        model.drive_pairs[row] = place_of(drive_keys[row] // WAVE_RADIX, pair_keys)
        model.drive_waves[row] = drive_keys[row] % WAVE_RADIX

    for entrant in range(first, last):
        lane, stream, shake = entrant - first, lineup.streams[entrant:], lineup.shakes[entrant]
        for row in range(lineup.counts[POINTS, entrant]):
            for axis in range(3):
                shift = 0.0 if axis == 1 else signed(stream) * shake
                place = lineup.points[starts[POINTS, entrant] + row, axis]
                state.points[row].position[axis, lane] = shift + place
        for row in range(starts[PAIRS, entrant], starts[PAIRS, entrant + 1]):
            pair = model.pairs[place_of(lineup.pair_keys[row], pair_keys)]
            pair.stiffness[lane], pair.amplitude[lane] = lineup.pairs[row, 0], lineup.pairs[row, 2]
            pair.push[lane] = pair.steady_push[lane] = lineup.pairs[row, 1]
        for row in range(starts[DRIVES, entrant], starts[DRIVES, entrant + 1]):
            drive = model.drives[place_of(lineup.drive_keys[row], drive_keys)]
            drive.amplitude[lane] = lineup.drives[row]
        for row in range(lineup.counts[WAVES, entrant]):
            wave, values = state.waves[row], lineup.waves[starts[WAVES, entrant] + row]
            wave.sine[lane], wave.cosine[lane], wave.turn[lane] = values[0], values[1], values[2]
    return points, pairs, drives, waves


def packed(room: Room, sizes: tuple[int, int, int, int]) -> tuple[State, Model]:
    """The part of the room that a batch takes. Python and kernels both run this."""
    (points, pairs, drives, waves), state, model = sizes, room.state, room.model
    return State(state.points[:points], state.waves[:waves], state.origin), Model(
        model.pairs[:pairs],
        model.drives[:drives],
        model.row_ends[:points],
        model.partners[:pairs],
        model.drive_pairs[:drives],
        model.drive_waves[:drives],
    )


@compiled
def unite(keys: Ints, union: Ints) -> int:
    """Put each once into `union`, in order. Gives how many."""
    count = 0
    for key in keys:
        place = place_of(key, union[:count])
        if place == count or union[place] != key:
            for later in range(count, place, -1):
                union[later] = union[later - 1]
            union[place], count = key, count + 1
    return count


@compiled
def place_of(key: int, ordered: Ints) -> int:
    """How many are below it."""
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ordered[middle] < key else (low, middle)
    return low
