"""The functions of `genome.py` compiled for kernels, and access to a genome's weights."""

import numpy as np

from lollop.numerics.arrays import Bytes
from lollop.numerics.jit import compiled, inlined
from lollop.worlds.polyminis import genome as uncompiled
from lollop.worlds.polyminis.genome import HEADER_BYTES, GenomeHeader

read_header, decode = compiled(uncompiled.read_header), compiled(uncompiled.decode)
brain_size = compiled(uncompiled.brain_size)

ABSENT = -1


@inlined
def weight_offset(header: GenomeHeader, inputs: int, neuron: int, slot: int) -> int:
    """Returns the byte offset of a weight, or ABSENT if the genome has no such weight.

    A neuron's slots are its bias, its `inputs` inputs and its outputs. `inputs` may differ from the
    header's, when the brain is fitted to another body. The outputs' biases are neuron -1.
    """
    slots = 1 + header.inputs + header.outputs
    output = slot - 1 - inputs
    if neuron >= header.hidden or output >= header.outputs or header.inputs < slot <= inputs:
        return ABSENT
    if neuron < 0:
        index = header.hidden * slots + output
    else:
        index = neuron * slots + (slot if output < 0 else 1 + header.inputs + output)
    return HEADER_BYTES + header.body_bytes + 2 * index


@inlined
def weight_at(genome: Bytes, offset: int) -> int:
    """Returns the weight at this byte offset, in thousandths."""
    value = np.int64(genome[offset]) + 256 * np.int64(genome[offset + 1])
    return int(value - 65536 if value >= 32768 else value)
