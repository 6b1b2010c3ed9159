"""Turns the neurons of a grown body into arrays for the kernels.

All signals share one array: the constants 0 and 1, each block's senses, then neurons' outputs.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.worlds.blocks import genome
from lollop.worlds.blocks.body import Block, total_volume
from lollop.worlds.blocks.genome import INPUTS, Input

NOTHING, UNITY, FIRST_SENSE = range(3)
# Offsets within a block's senses; and their number.
ANGLES, TOUCHES, LIGHTS, HEADINGS, GROUNDS, OBJECTS, TARGETS, SENSES = 0, 3, 4, 7, 10, 13, 17, 21
_SENSE_RANGES = {  # by source
    genome.TOUCH: range(TOUCHES, LIGHTS),
    genome.LIGHT: range(LIGHTS, HEADINGS),
    genome.HEADING: range(HEADINGS, GROUNDS),
    genome.GROUND: range(GROUNDS, OBJECTS),
    genome.OBJECT: range(OBJECTS, TARGETS),
    genome.TARGET: range(TARGETS, SENSES),
}
NO_MOTOR = -1

BLOCK = np.dtype(
    [("half_sizes", "f8", 3), ("mass_share", "f8"), ("handedness", "f8")]
    + [(name, "i8") for name in ("first_motor", "motors")]
)
NEURON = np.dtype(
    [("function", "i8"), ("motor", "i8"), ("lag", "f8")]
    + [(name, kind, INPUTS) for name, kind in (("sources", "i8"), ("weights", "f8"))]
)


class Wiring(NamedTuple):
    blocks: Records  # `handedness` is -1 for a mirrored block, and otherwise 1
    neurons: Records
    frequency: float  # Hz


class Activity(NamedTuple):
    """The changing state of the neurons and motors."""

    signals: Floats
    outputs: Floats  # each neuron's next output
    memories: Floats  # for each neuron
    drives: Floats  # for each motor, the sum of its neurons
    aims: Floats  # the drives, smoothed


def wire(blocks: list[Block], frequency: float) -> Wiring:
    counts = [len(block.description.neurons) for block in blocks]
    first_output = list(accumulate(counts, initial=FIRST_SENSE + SENSES * len(blocks)))
    motors = [len(block.joint_axes) for block in blocks]
    first_motor = list(accumulate(motors, initial=0))

    def signal_of(index: int, wanted: Input) -> int:
        senses, block = FIRST_SENSE + SENSES * index, blocks[index]
        match wanted.source:
            case genome.ONE:
                return UNITY
            case genome.ANGLE:
                return senses + ANGLES + wanted.index % motors[index] if motors[index] else NOTHING
        if offsets := _SENSE_RANGES.get(wanted.source):
            return senses + offsets[wanted.index % len(offsets)]
        neighbours = block.children | {genome.SELF: index, genome.PARENT: block.parent}
        other = neighbours.get(wanted.source, -1)
        if other < 0 or not counts[other]:
            return NOTHING
        return first_output[other] + wanted.index % counts[other]

    volume, block_rows, neuron_rows = total_volume(blocks), [], []
    for index, block in enumerate(blocks):
        first, count, handedness = first_motor[index], motors[index], -1 if block.mirrored else 1
        block_rows.append((block.half_sizes, block.volume / volume, handedness, first, count))
        for neuron in block.description.neurons:
            motor = first + (neuron.motor - 1) % count if neuron.motor and count else NO_MOTOR
            sources = [signal_of(index, wanted) for wanted in neuron.inputs]
            weights = [wanted.weight * genome.WEIGHT_STEP for wanted in neuron.inputs]
            neuron_rows.append((neuron.function, motor, block.lag, sources, weights))
    return Wiring(np.array(block_rows, BLOCK), np.array(neuron_rows, NEURON), frequency)


def new_activity(wiring: Wiring) -> Activity:
    neurons, motors = len(wiring.neurons), int(wiring.blocks["motors"].sum())
    signals = np.zeros(FIRST_SENSE + SENSES * len(wiring.blocks) + neurons)
    signals[UNITY] = 1.0
    return Activity(signals, *np.zeros((2, neurons)), *np.zeros((2, motors)))
