"""A body's neurons as arrays.

All signals share one array: 0, 1, then each block's senses, then each neuron's output.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.worlds.blocks.body import Block
from lollop.worlds.blocks.genome import (
    ANGLE,
    INPUTS,
    LIGHT,
    ONE,
    PARENT,
    SELF,
    TOUCH,
    WEIGHT_STEP,
    Input,
)

NOTHING, UNITY, FIRST_SENSE = range(3)
ANGLES, TOUCHES, LIGHTS, SENSES = 0, 3, 4, 7  # within a block's senses; and how many those are
NO_MOTOR = -1

BLOCK = np.dtype(
    [
        ("halves", "f8", 3),
        ("share", "f8"),
        ("handed", "f8"),
        ("first_motor", "i8"),
        ("motors", "i8"),
    ]
)
NEURON = np.dtype(
    [
        ("function", "i8"),
        ("motor", "i8"),
        ("lag", "f8"),
        ("sources", "i8", INPUTS),
        ("weights", "f8", INPUTS),
    ]
)


class Wiring(NamedTuple):
    blocks: Records  # `share` is of the body's mass, and `handed` is -1 if it is mirrored
    neurons: Records
    frequency: float  # Hz


class Mind(NamedTuple):
    signals: Floats
    outputs: Floats  # the next ones
    memories: Floats  # a neuron each
    drives: Floats  # a motor each: the sum of its neurons
    aims: Floats  # and that, smoothed


def wire(blocks: list[Block], frequency: float) -> Wiring:
    counts = [len(block.description.neurons) for block in blocks]
    firsts = list(accumulate(counts, initial=FIRST_SENSE + SENSES * len(blocks)))
    freedoms = [len(block.joint_axes) for block in blocks]
    motors = list(accumulate(freedoms, initial=0))

    def signal(index: int, each: Input) -> int:
        senses, block = FIRST_SENSE + SENSES * index, blocks[index]
        if each.source >= ONE:
            angle = senses + ANGLES + each.index % freedoms[index] if freedoms[index] else NOTHING
            own = {
                ONE: UNITY,
                ANGLE: angle,
                TOUCH: senses + TOUCHES,
                LIGHT: senses + LIGHTS + each.index % 3,
            }
            return own[each.source]
        other = (block.children | {SELF: index, PARENT: block.parent}).get(each.source, -1)
        return (
            firsts[other] + each.index % counts[other] if other >= 0 and counts[other] else NOTHING
        )

    neurons = [
        (
            neuron.function,
            motors[index] + (neuron.motor - 1) % freedoms[index]
            if neuron.motor and freedoms[index]
            else NO_MOTOR,
            block.lag,
            [signal(index, each) for each in neuron.inputs],
            [each.weight * WEIGHT_STEP for each in neuron.inputs],
        )
        for index, block in enumerate(blocks)
        for neuron in block.description.neurons
    ]
    volume = list(accumulate(block.volume for block in blocks))[-1]
    rows = [
        (
            block.halves,
            block.volume / volume,
            1 - 2 * block.mirrored,
            motors[index],
            freedoms[index],
        )
        for index, block in enumerate(blocks)
    ]
    return Wiring(np.array(rows, BLOCK), np.array(neurons, NEURON), frequency)


def blank_mind(wiring: Wiring) -> Mind:
    neurons, motors = len(wiring.neurons), int(wiring.blocks["motors"].sum())
    signals = np.zeros(FIRST_SENSE + SENSES * len(wiring.blocks) + neurons)
    signals[UNITY] = 1.0
    return Mind(signals, *np.zeros((2, neurons)), *np.zeros((2, motors)))
