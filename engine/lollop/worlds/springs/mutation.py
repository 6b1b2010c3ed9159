"""Copying a genome with errors."""

import bisect
from collections.abc import Iterator
from itertools import accumulate

from lollop.numerics.portable import power
from lollop.numerics.streams import Stream
from lollop.worlds.brood import Child, Mutation
from lollop.worlds.springs.language import (
    INSTRUCTION,
    MAX_GENOME_LENGTH,
    NAMES,
    STACKS,
    TAKES,
    Op,
    Parameter,
    Takes,
    instruction,
)
from lollop.worlds.springs.settings import MUTATION_KINDS, SpringsSettings

INSERTION, DUPLICATION, DELETION, REPLACEMENT, PARAMETER = range(len(MUTATION_KINDS))
BEFORE_THE_FIRST = -1


class Mutator:
    def __init__(self, settings: SpringsSettings) -> None:
        self._rates = settings.mutation
        self._ops = settings.language.drawn()
        totals = list(accumulate(self._rates.shares()))
        self._kind_thresholds = [total / totals[-1] for total in totals]

    def mutate(self, parent: bytes, stream: Stream) -> Child:
        size = INSTRUCTION.size
        length = len(parent) // size
        chance = min(1.0, self._rates.site_rate + self._rates.genome_rate / (length + 1))
        room = MAX_GENOME_LENGTH - length
        pieces, mutations, copied = [], [], 0
        if stream.uniform() < self._rates.insertion * chance and room > 0:
            pieces.append(self.random_instruction(stream))
            mutations.append(Mutation(INSERTION, BEFORE_THE_FIRST))
            room -= 1
        for place in _struck_places(length, chance, stream):
            kind = bisect.bisect(self._kind_thresholds, stream.uniform())
            if kind in (INSERTION, DUPLICATION):
                if room <= 0:
                    continue
                room -= 1
            start, end = place * size, (place + 1) * size
            pieces += parent[copied:start], self._miscopy(parent[start:end], kind, stream)
            mutations.append(Mutation(kind, place))
            copied = end
        return Child(b"".join(pieces) + parent[copied:], mutations)

    def random_instruction(self, stream: Stream) -> bytes:
        return self.random_of(stream.pick(self._ops), stream)

    def _miscopy(self, original: bytes, kind: int, stream: Stream) -> bytes:
        if kind == INSERTION:
            return original + self.random_instruction(stream)
        if kind == DUPLICATION:
            return original + original
        if kind == DELETION:
            return b""
        if kind == REPLACEMENT:
            return self.random_instruction(stream)
        op, parameter, *vector = INSTRUCTION.unpack(original)
        if parameter == Parameter.VECTOR and stream.uniform() < self._rates.nudge_chance:
            axis = stream.pick((0, 1, 2))
            nudged = vector[axis] * power(self._rates.nudge_factor, stream.signed())
            vector[axis] = max(-1.0, min(1.0, nudged))
            return instruction(op, parameter, *vector)
        return self.random_of(Op(op), stream)

    def random_of(self, op: Op, stream: Stream) -> bytes:
        takes = TAKES[op]
        if takes is Takes.NOTHING:
            return instruction(op)
        if takes is Takes.STACK:
            return instruction(op, stream.pick(STACKS))
        if takes is Takes.STACK_OR_NOTHING:
            return instruction(op, stream.pick((*STACKS, Parameter.NONE)))
        if takes is Takes.VECTOR or stream.uniform() < self._rates.vector_chance:
            x, y, z = stream.signed(), stream.signed(), stream.signed()
            return instruction(op, Parameter.VECTOR, x, y, z)
        return instruction(op, stream.pick(NAMES))


def _struck_places(length: int, chance: float, stream: Stream) -> Iterator[int]:
    """Each place with the given chance. It costs a draw for each place struck, not for all."""
    spared = 1.0 - chance
    threshold, all_spared = stream.uniform(), 1.0
    for place in range(length):
        all_spared *= spared
        if all_spared <= threshold:
            yield place
            threshold, all_spared = stream.uniform(), 1.0
