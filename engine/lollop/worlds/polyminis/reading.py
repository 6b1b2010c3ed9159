"""The genome's own functions, compiled; and reading its weights."""

import numpy as np

from lollop.numerics.arrays import Bytes
from lollop.numerics.jit import compiled, inlined
from lollop.worlds.polyminis import genome as plain
from lollop.worlds.polyminis.genome import HEADER, Layout

layout_of, decode = compiled(plain.layout_of), compiled(plain.decode)
brain_needs = compiled(plain.brain_needs)

ABSENT = -1


@inlined
def weight_place(layout: Layout, inputs: int, neuron: int, slot: int) -> int:
    """Where a genome keeps a weight of a brain that has so many inputs, or ABSENT.

    A neuron's slots are its bias, its inputs and its outputs. The outputs' biases are neuron -1.
    """
    own = 1 + layout.inputs + layout.outputs
    output = slot - 1 - inputs
    if neuron >= layout.hidden or output >= layout.outputs or layout.inputs < slot <= inputs:
        return ABSENT
    if neuron < 0:
        index = layout.hidden * own + output
    else:
        index = neuron * own + (slot if output < 0 else 1 + layout.inputs + output)
    return HEADER + layout.body_bytes + 2 * index


@inlined
def weight_at(genome: Bytes, place: int) -> int:
    """In thousandths."""
    value = np.int64(genome[place]) + 256 * np.int64(genome[place + 1])
    return int(value - 65536 if value >= 32768 else value)
