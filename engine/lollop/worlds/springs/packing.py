"""Copies compiled models into SIMD lanes. The copying is a kernel, so it releases the GIL."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from lollop.numerics.arrays import Bytes, Floats, Ints, Keys, ragged
from lollop.numerics.draws import signed
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.numerics.lanes import aligned_zeros
from lollop.worlds.springs import physics
from lollop.worlds.springs.compiled_model import (
    COLUMNS,
    DRIVES,
    PAIRS,
    POINT_RADIX,
    POINTS,
    WAVE_RADIX,
    WAVES,
    CompiledModel,
    find_tables,
)
from lollop.worlds.springs.physics import BatchModel, BatchState, record_types
from lollop.worlds.springs.settings import SpringsPhysics

Sizes = tuple[int, int, int, int]  # of points, pairs, drives and waves


class BodyInput(Struct, gc=False):
    """A body of at least one point, and the key of the random stream that jitters it, if any."""

    model: CompiledModel
    jitter_key: int | None


class InputBatch(NamedTuple):
    """Several inputs, with their models joined so that a kernel can take them."""

    numbers: Floats
    counts: Ints  # (tables, inputs): the rows in each table
    starts: Ints  # (tables, inputs): where in `numbers` each table starts
    streams: Keys  # the random streams' states, which `pack` advances
    jitters: Floats  # the largest shift of a point, in m

    @classmethod
    def of(cls, inputs: Sequence[BodyInput], jitter: float) -> "InputBatch":
        distinct: dict[bytes, int] = {}
        rows = [distinct.setdefault(each.model.data, len(distinct)) for each in inputs]
        data, bounds = ragged(list(distinct))
        numbers = data.view(np.float64)
        streams = np.array([each.jitter_key or 0 for each in inputs], np.uint64)
        jitters = np.array([0.0 if each.jitter_key is None else jitter for each in inputs])
        return cls(numbers, *find_tables(numbers, bounds[1:][rows] // 8), streams, jitters)


class Workspace(NamedTuple):
    """Enough memory to simulate any `width` inputs of an `InputBatch` at once."""

    memory: Bytes  # the buffer behind every array that has lanes
    state: BatchState
    model: BatchModel
    pair_keys: Ints
    drive_keys: Ints

    @classmethod
    def of(cls, batch: InputBatch, settings: SpringsPhysics, width: int) -> "Workspace":
        points, pairs, drives, waves = batch.counts.max(axis=1).tolist()
        pairs, drives, records = width * pairs, width * drives, record_types(width)
        counts = points, pairs, drives, waves, 1
        ends = np.cumsum([n * kind.itemsize for n, kind in zip(counts, records, strict=True)])
        memory = aligned_zeros(int(ends[-1]), np.dtype(np.uint8))
        parts = zip(np.split(memory, ends[:-1]), records, strict=True)
        views = dict(zip(records._fields, (part.view(kind) for part, kind in parts), strict=True))
        indices = [np.empty(size, np.uint32) for size in (points, pairs, drives, drives)]
        constants = physics.kernel_constants(settings)
        return cls(
            memory,
            BatchState(views["point"], views["wave"], views["origin"]),
            BatchModel(constants, views["pair"], views["drive"], *indices),
            np.empty(pairs, np.int64),
            np.empty(drives, np.int64),
        )


@no_alloc_kernel
def pack(batch: InputBatch, first: int, last: int, workspace: Workspace) -> Sizes:
    """Puts the inputs `first` to `last` - 1 into lanes. Returns the sizes for `used_part`."""
    points = pairs = drives = waves = 0
    for item in range(first, last):
        points = max(points, batch.counts[POINTS, item])
        waves = max(waves, batch.counts[WAVES, item])
        pairs = add_keys(batch, PAIRS, item, workspace.pair_keys, pairs)
        drives = add_keys(batch, DRIVES, item, workspace.drive_keys, drives)
    numbers, state, model = batch.numbers, workspace.state, workspace.model
    for index in range(len(workspace.memory)):
        workspace.memory[index] = 0

    pair_keys, drive_keys = workspace.pair_keys[:pairs], workspace.drive_keys[:drives]
    for point in range(points):
        model.row_ends[point] = count_below(pair_keys, (point + 1) * POINT_RADIX)
    for row in range(pairs):
        model.partners[row] = pair_keys[row] % POINT_RADIX
    for row in range(drives):
        model.drive_pairs[row] = count_below(pair_keys, drive_keys[row] // WAVE_RADIX)
        model.drive_waves[row] = drive_keys[row] % WAVE_RADIX

    for item in range(first, last):
        lane, stream, jitter = item - first, batch.streams[item:], batch.jitters[item]
        for row in range(batch.counts[POINTS, item]):
            for axis in range(3):
                shift = 0.0 if axis == 1 else signed(stream) * jitter
                position = numbers[row_start(batch, POINTS, item, row) + axis]
                state.points[row].position[axis, lane] = shift + position
        for row in range(batch.counts[PAIRS, item]):
            values = numbers[row_start(batch, PAIRS, item, row) :]
            pair = model.pairs[count_below(pair_keys, int(values[0]))]
            pair.stiffness[lane], pair.amplitude[lane] = values[1], values[3]
            pair.force[lane] = pair.base_force[lane] = values[2]
        for row in range(batch.counts[DRIVES, item]):
            values = numbers[row_start(batch, DRIVES, item, row) :]
            model.drives[count_below(drive_keys, int(values[0]))].amplitude[lane] = values[1]
        for row in range(batch.counts[WAVES, item]):
            wave, values = state.waves[row], numbers[row_start(batch, WAVES, item, row) :]
            wave.sine[lane], wave.cosine[lane], wave.rate[lane] = values[0], values[1], values[2]
    return points, pairs, drives, waves


def used_part(workspace: Workspace, sizes: Sizes) -> tuple[BatchState, BatchModel]:
    """Returns the part of the workspace that `pack` filled. Python and kernels both call this."""
    (points, pairs, drives, waves), state, model = sizes, workspace.state, workspace.model
    return BatchState(state.points[:points], state.waves[:waves], state.origin), BatchModel(
        model.constants,
        model.pairs[:pairs],
        model.drives[:drives],
        model.row_ends[:points],
        model.partners[:pairs],
        model.drive_pairs[:drives],
        model.drive_waves[:drives],
    )


@inlined
def row_start(batch: InputBatch, table: int, item: int, row: int) -> int:
    return int(batch.starts[table, item] + row * COLUMNS[table])


@compiled
def add_keys(batch: InputBatch, table: int, item: int, union: Ints, count: int) -> int:
    """Adds a table's keys to the `count` distinct, sorted ones in `union`. Returns how many."""
    for row in range(batch.counts[table, item]):
        key = int(batch.numbers[row_start(batch, table, item, row)])
        index = count_below(union[:count], key)
        if index == count or union[index] != key:
            for later in range(count, index, -1):
                union[later] = union[later - 1]
            union[index], count = key, count + 1
    return count


@compiled
def count_below(ordered: Ints, key: int) -> int:
    """np.searchsorted, whose numba version would make every run import SciPy when it starts."""
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ordered[middle] < key else (low, middle)
    return low
