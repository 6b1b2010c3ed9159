"""The bytes of a genome, and the body that they spell. Python and kernels both run these.

    header   the body's length in two bytes; then the hidden neurons, the inputs and the outputs
    body     red, green and blue; then for each cell: links and shade, texture, and its genes
    brain    for each hidden neuron its bias, inputs and outputs; then the outputs' biases

A weight is two bytes, and counts thousandths.
"""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Bytes, Records
from lollop.worlds.polyminis.settings import MAX_CELLS
from lollop.worlds.polyminis.translation import (
    COLOR_ACTUATOR,
    COLOR_SENSOR,
    HORIZONTAL,
    TOUCH_SENSOR,
    VERTICAL,
)

HEADER, COLOR_BYTES, SHORTEST_CELL = 5, 3, 3
WEIGHT_UNIT, LARGEST_WEIGHT = 1000, 32_000
LINKS = "urdl"  # the bits of a cell's links, from the lowest: up, right, down and left
CELL = np.dtype(
    [(name, np.int64) for name in ("x", "y", "functions", "shade", "u", "v", "begins", "ends")]
)
# Each cell that is read may claim three more.
CELL_ROOM = 3 * MAX_CELLS + 8


class Layout(NamedTuple):
    body_bytes: int
    hidden: int
    inputs: int
    outputs: int


def layout_of(genome: Bytes) -> Layout:
    """All zeros unless the header fits the genome."""
    if len(genome) >= HEADER:
        body_bytes = np.int64(genome[0]) + 256 * np.int64(genome[1])
        hidden, inputs, outputs = np.int64(genome[2]), np.int64(genome[3]), np.int64(genome[4])
        if len(genome) == HEADER + body_bytes + 2 * (hidden * (1 + inputs + outputs) + outputs):
            return Layout(body_bytes, hidden, inputs, outputs)  # type: ignore[arg-type]
    return Layout(0, 0, 0, 0)


def decode(body: Bytes, table: Bytes, limit: int, cells: Records) -> int:
    """Fill `cells`, breadth first from the root. Gives their number, or `limit` + 1 if above it.

    A link to a square that is taken is ignored. Bytes that no link leads to are never read.
    """
    chaining = table.shape[1] - 1
    cells[0]["x"] = cells[0]["y"] = 0
    made, claimed, place = 0, 1, COLOR_BYTES
    while made < claimed and made <= limit:
        last = place + 2
        while last < len(body) and body[last] & chaining == chaining:
            last += 1
        if last >= len(body):
            break
        cell, level = cells[made], last - place - 2
        cell["functions"] = table[level, body[last] & chaining] if level < len(table) else 0
        cell["shade"] = body[place] >> 4
        cell["u"] = body[place + 1] >> 4
        cell["v"] = body[place + 1] & 15
        cell["begins"], cell["ends"] = place, last + 1
        for side in range(4):
            x = cell["x"] + int(side == 1) - int(side == 3)
            y = cell["y"] + int(side == 2) - int(side == 0)
            free = body[place] >> side & 1 == 1
            for other in range(claimed):
                free = free and (cells[other]["x"] != x or cells[other]["y"] != y)
            if free:
                cells[claimed]["x"], cells[claimed]["y"] = x, y
                claimed += 1
        made, place = made + 1, last + 1
    return made


def brain_needs(cells: Records, stimuli: int) -> tuple[int, int]:
    """The inputs and the outputs."""
    inputs, outputs = stimuli, 0
    for index in range(len(cells)):
        has = cells[index]["functions"]
        inputs += 3 * int(has & COLOR_SENSOR > 0) + int(has & TOUCH_SENSOR > 0)
        outputs += int(has & VERTICAL > 0) + int(has & HORIZONTAL > 0)
        outputs += 3 * int(has & COLOR_ACTUATOR > 0)
    return inputs, outputs


def cells_of(body: bytes, table: Bytes) -> Records:
    """For Python only. Of a body that is too large, the first cells."""
    cells = np.zeros(CELL_ROOM, CELL)
    return cells[: min(decode(np.frombuffer(body, np.uint8), table, MAX_CELLS, cells), MAX_CELLS)]


def assemble(body: bytes, hidden: int, inputs: int, outputs: int, weights: list[int]) -> bytes:
    header = len(body).to_bytes(2, "little") + bytes([hidden, inputs, outputs])
    return header + body + np.array(weights, "<i2").tobytes()
