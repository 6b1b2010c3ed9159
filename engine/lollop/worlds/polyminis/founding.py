"""Founders: random bytes, and a random brain that fits the body which they spell."""

import numpy as np

from lollop.numerics.arrays import Bytes, Records
from lollop.numerics.jit import hot_loop
from lollop.numerics.streams import Stream
from lollop.worlds.polyminis.arena import Arena
from lollop.worlds.polyminis.genome import (
    CELL,
    CELL_ROOM,
    COLOR_BYTES,
    SHORTEST_CELL,
    WEIGHT_UNIT,
    assemble,
)
from lollop.worlds.polyminis.reading import brain_needs, decode
from lollop.worlds.polyminis.settings import PolyminisSettings


def founder(stream: Stream, settings: PolyminisSettings, arena: Arena) -> bytes:
    own, limits = settings.founders, settings.limits
    length = COLOR_BYTES + SHORTEST_CELL * stream.pick(range(1, own.cells + 1))
    body = stream.integers(256, min(length, limits.body_bytes)).astype(np.uint8)
    cells = np.zeros(CELL_ROOM, CELL)
    inputs, outputs = needs_of(body, arena.table, limits.cells, len(arena.stimuli), cells)
    hidden = stream.pick(range(1, own.hidden + 1))
    draws = 2 * stream.uniforms(hidden * (1 + inputs + outputs) + outputs) - 1
    weights = (draws * own.weight * WEIGHT_UNIT).astype(int).tolist()
    return assemble(body.tobytes(), hidden, inputs, outputs, weights)


@hot_loop
def needs_of(
    body: Bytes, table: Bytes, limit: int, stimuli: int, cells: Records
) -> tuple[int, int]:
    return brain_needs(cells[: min(decode(body, table, limit, cells), limit)], stimuli)
