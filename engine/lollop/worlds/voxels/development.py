"""From a genome to the voxels of its body."""

import math

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.jit import compiled, no_alloc_kernel
from lollop.numerics.portable import quick_sin_cos
from lollop.worlds.voxels import genome as genes
from lollop.worlds.voxels.genome import FULL, TISSUE, TOKEN_BYTES, GenomeHeader, Voxels

INPUT_COUNT, BODY_OUTPUTS = len(genes.INPUTS), len(genes.OUTPUTS[genes.BODY])
OUTPUT_COUNT = BODY_OUTPUTS + len(genes.CONTROLS)
FIRST_OUTPUT_ROW = 1 + INPUT_COUNT
FIRST_HIDDEN_ROW = FIRST_OUTPUT_ROW + OUTPUT_COUNT
LARGEST_VALUE = 1e6  # of a node, so that a deep network cannot overflow


def develop(genome: bytes) -> Voxels:
    """Returns the largest piece whose voxels join face to face. The rest is left empty."""
    header = GenomeHeader.of(genome)
    if header.encoding == genes.DIRECT:
        voxels = genes.decode_voxels(genome)
    else:
        terms = np.frombuffer(genome, genes.TERM, offset=TOKEN_BYTES)
        rows = FIRST_HIDDEN_ROW + len(terms)
        voxels = np.zeros(header.shape, np.int8)
        _paint(terms, np.zeros((rows, header.places)), np.zeros(rows, np.int64), voxels)
    flat, scratch = voxels.reshape(-1, TOKEN_BYTES), np.zeros((2, header.places), np.int64)
    _keep_largest_piece(flat, header.length, header.width, scratch)
    return voxels


def as_direct(genome: bytes) -> bytes:
    """Returns a direct genome of the same creature, without the controls that no muscle uses."""
    header, voxels = GenomeHeader.of(genome), develop(genome)
    unused = ~genes.is_muscle(voxels[..., TISSUE])
    voxels[unused, genes.PHASE :] = genes.default_voxels(header)[unused, genes.PHASE :]
    return genes.encode_voxels(header, voxels)


@no_alloc_kernel
def _paint(terms: Records, values: Floats, numbers: Ints, voxels: Voxels) -> None:
    """Run both networks at every place. `values` has a row for the bias and for each node."""
    height, length, width, _ = voxels.shape
    for place in range(values.shape[1]):
        x = _coordinate(place // width % length, length)
        y = _coordinate(place // (width * length), height)
        z = abs(_coordinate(place % width, width))  # so both sides of the body are alike
        values[0, place], values[1, place], values[2, place] = 1.0, x, y
        values[3, place] = 2 * z - 1
        values[4, place] = math.sqrt(x * x + y * y + z * z) - 1
    _run_networks(terms, values, numbers)
    for place in range(values.shape[1]):
        voxel = voxels[place // (width * length), place // width % length, place % width]
        tissue = 1
        for rival in range(2, BODY_OUTPUTS):
            if values[FIRST_OUTPUT_ROW + rival, place] > values[FIRST_OUTPUT_ROW + tissue, place]:
                tissue = rival
        voxel[TISSUE] = tissue if values[FIRST_OUTPUT_ROW, place] > 0 else genes.EMPTY
        side = 2 * (place % width) - (width - 1)
        for control in range(genes.PHASE, TOKEN_BYTES):
            value = values[FIRST_OUTPUT_ROW + BODY_OUTPUTS + control - genes.PHASE, place]
            if control == genes.PHASE:  # an output from -1 to 1 spans one cycle
                voxel[control] = math.floor(value * FULL / 2 + 0.5) % FULL
                continue
            amount = math.floor(min(max(value, -1.0), 1.0) * FULL + 0.5)
            if control == genes.STEER or control == genes.BEND:
                amount *= int(side > 0) - int(side < 0)
            voxel[control] = amount


@compiled
def _coordinate(index: int, count: int) -> float:
    """Returns a coordinate from -1 at one end of the lattice to 1 at the other."""
    return (2 * index - (count - 1)) / max(count - 1, 1)


@compiled
def _run_networks(terms: Records, values: Floats, numbers: Ints) -> None:
    rows, row, function = FIRST_HIDDEN_ROW, 0, genes.LINEAR
    for index in range(len(terms)):
        term = terms[index]
        part, node, source = int(term.part), int(term.node), int(term.source)
        if source == genes.BIAS:  # the first term of a node
            function = int(term.function)
            if node >= genes.FIRST_OUTPUT:
                output = part * BODY_OUTPUTS + node - genes.FIRST_OUTPUT
                row = FIRST_OUTPUT_ROW + min(output, OUTPUT_COUNT - 1)
            else:
                row, numbers[rows], rows = rows, node, rows + 1
        source_row = min(source, INPUT_COUNT)
        for hidden in range(FIRST_HIDDEN_ROW, rows):  # the last match is of this network
            if numbers[hidden] == source:
                source_row = hidden
        is_last = index + 1 == len(terms) or terms[index + 1].source == genes.BIAS
        weight = term.weight / genes.UNIT
        for place in range(values.shape[1]):
            total = values[row, place] + weight * values[source_row, place]
            values[row, place] = _activation(function, total) if is_last else total


@compiled
def _activation(function: int, x: float) -> float:
    x = min(max(x, -LARGEST_VALUE), LARGEST_VALUE)
    if function == genes.SIN:
        return quick_sin_cos(x / 2)[0]
    if function == genes.BUMP:
        return 2 / (1 + 4 * x * x) - 1
    if function == genes.SIGMOID:
        return 2 * x / math.sqrt(1 + 4 * x * x)
    return abs(x) if function == genes.ABS else x


@no_alloc_kernel
def _keep_largest_piece(voxels: Voxels, length: int, width: int, scratch: Ints) -> None:
    """`voxels` has a row for each place. Of equal pieces the first is kept."""
    pieces, queue, count = scratch[0], scratch[1], len(voxels)
    best = best_size = 0
    for start in range(count):
        if voxels[start, TISSUE] == genes.EMPTY or pieces[start]:
            continue
        pieces[start], queue[0], size, done = start + 1, start, 1, 0
        while done < size:
            place, done = queue[done], done + 1
            for stride, span in ((1, width), (width, width * length), (width * length, count)):
                for other in (place - stride, place + stride):
                    inside = other // span == place // span
                    if inside and voxels[other, TISSUE] != genes.EMPTY and not pieces[other]:
                        pieces[other], queue[size], size = start + 1, other, size + 1
        if size > best_size:
            best, best_size = start + 1, size
    for place in range(count):
        if pieces[place] != best:
            voxels[place, TISSUE] = genes.EMPTY
