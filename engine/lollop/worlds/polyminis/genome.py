"""The format of a genome, and its decoding into cells. Python and kernels both use this.

    header   the body's length in two bytes; then the hidden neurons, the inputs and the outputs
    body     red, green and blue; then for each cell: links and shade, texture, and its genes
    brain    for each hidden neuron its bias, inputs and outputs; then the outputs' biases

A weight is two bytes, and counts thousandths.
"""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Bytes, Records
from lollop.worlds.polyminis import translation
from lollop.worlds.polyminis.settings import MAX_CELLS
from lollop.worlds.polyminis.translation import COLOR_SENSOR, HORIZONTAL, TOUCH_SENSOR, VERTICAL

HEADER_BYTES, COLOR_BYTES, SHORTEST_CELL = 5, 3, 3
WEIGHT_UNIT, LARGEST_WEIGHT = 1000, 32_000
LINKS = "urdl"  # the bits of a cell's links, from the lowest: up, right, down and left
# `u` and `v` are texture coordinates; `begins` and `ends` delimit the cell's bytes in the body.
CELL = np.dtype(
    [(name, np.int64) for name in ("x", "y", "functions", "shade", "u", "v", "begins", "ends")]
)
# The length of the array that `decode` fills. Each decoded cell may reserve three neighbours.
CELL_CAPACITY = 3 * MAX_CELLS + 8


class GenomeHeader(NamedTuple):
    body_bytes: int
    hidden: int
    inputs: int
    outputs: int


def read_header(genome: Bytes) -> GenomeHeader:
    """Returns the genome's header, or all zeros if the header does not match its length."""
    if len(genome) >= HEADER_BYTES:
        body_bytes = np.int64(genome[0]) + 256 * np.int64(genome[1])
        hidden, inputs, outputs = np.int64(genome[2]), np.int64(genome[3]), np.int64(genome[4])
        weights = hidden * (1 + inputs + outputs) + outputs
        if len(genome) == HEADER_BYTES + body_bytes + 2 * weights:
            return GenomeHeader(body_bytes, hidden, inputs, outputs)  # type: ignore[arg-type]
    return GenomeHeader(0, 0, 0, 0)


def decode(body: Bytes, table: Bytes, limit: int, cells: Records) -> int:
    """Fills `cells`, breadth first from the root. Returns their number, at most `limit` + 1.

    A link to a square that is taken is ignored. Bytes that no link leads to are never read.
    """
    chaining = table.shape[1] - 1
    cells[0]["x"] = cells[0]["y"] = 0
    decoded, reserved, offset = 0, 1, COLOR_BYTES
    while decoded < reserved and decoded <= limit:
        last = offset + 2
        while last < len(body) and body[last] & chaining == chaining:
            last += 1
        if last >= len(body):
            break
        cell, level = cells[decoded], last - offset - 2
        cell["functions"] = table[level, body[last] & chaining] if level < len(table) else 0
        cell["shade"] = body[offset] >> 4
        cell["u"] = body[offset + 1] >> 4
        cell["v"] = body[offset + 1] & 15
        cell["begins"], cell["ends"] = offset, last + 1
        for side in range(4):
            x = cell["x"] + int(side == 1) - int(side == 3)
            y = cell["y"] + int(side == 2) - int(side == 0)
            free = body[offset] >> side & 1 == 1
            for other in range(reserved):
                free = free and (cells[other]["x"] != x or cells[other]["y"] != y)
            if free:
                cells[reserved]["x"], cells[reserved]["y"] = x, y
                reserved += 1
        decoded, offset = decoded + 1, last + 1
    return decoded


def brain_size(cells: Records, stimuli: int) -> tuple[int, int]:
    """Returns the numbers of inputs and outputs that the brain of this body needs."""
    inputs, outputs = stimuli, 0
    for index in range(len(cells)):
        functions = cells[index]["functions"]
        inputs += 3 * int(functions & COLOR_SENSOR > 0) + int(functions & TOUCH_SENSOR > 0)
        outputs += int(functions & VERTICAL > 0) + int(functions & HORIZONTAL > 0)
        outputs += 3 * int(functions & translation.COLOR_ACTUATOR > 0)
    return inputs, outputs


def cells_of(body: bytes, table: Bytes) -> Records:
    """Returns the decoded cells, at most MAX_CELLS of them. Kernels cannot call this."""
    cells = np.zeros(CELL_CAPACITY, CELL)
    return cells[: min(decode(np.frombuffer(body, np.uint8), table, MAX_CELLS, cells), MAX_CELLS)]


def assemble(body: bytes, hidden: int, inputs: int, outputs: int, weights: list[int]) -> bytes:
    header = len(body).to_bytes(2, "little") + bytes([hidden, inputs, outputs])
    return header + body + np.array(weights, "<i2").tobytes()
