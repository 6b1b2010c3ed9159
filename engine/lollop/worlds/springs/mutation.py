"""Copying genomes with errors, compiled."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Keys, Records, ragged
from lollop.numerics.draws import below, signed, uniform
from lollop.numerics.jit import compiled, hot_loop
from lollop.numerics.portable import power
from lollop.numerics.streams import Stream, kernel_state
from lollop.worlds.offspring import Brood, Mutations
from lollop.worlds.springs.language import (
    INSTRUCTION,
    INSTRUCTION_DTYPE,
    MAX_GENOME_LENGTH,
    NAMES,
    STACKS,
    TAKES,
    Op,
    Parameter,
    Takes,
)
from lollop.worlds.springs.settings import MUTATION_KINDS, SpringsSettings

INSERTION, DUPLICATION, DELETION, REPLACEMENT, PARAMETER = range(len(MUTATION_KINDS))
BEFORE_THE_FIRST = ANY = -1  # a place; an instruction
_NAMES, _STACKS = len(NAMES), len(STACKS)
_NONE, _VECTOR = Parameter.NONE.value, Parameter.VECTOR.value


class Rules(NamedTuple):
    ops: Ints  # those that may be drawn
    takes: Ints  # by instruction
    thresholds: Floats  # the running totals of the kinds' shares
    site_rate: float
    genome_rate: float
    insertion: float
    vector_chance: float
    nudge_chance: float
    nudge_factor: float


class Mutator:
    def __init__(self, settings: SpringsSettings) -> None:
        rates = settings.mutation
        totals = np.array(list(accumulate(rates.shares())))
        self._rules = Rules(
            np.array(settings.language.drawn(), np.int64),
            np.array([TAKES[op] for op in Op], np.int64),
            totals / totals[-1],
            *(float(getattr(rates, name)) for name in Rules._fields[3:]),
        )

    def mutate(self, parents: Sequence[bytes], keys: Keys) -> Brood:
        data, starts = ragged(parents)
        old, size = data.view(INSTRUCTION_DTYPE), INSTRUCTION.size
        new = np.empty(2 * len(old) + len(keys), INSTRUCTION_DTYPE)
        ends, log = np.zeros((2, len(keys) + 1), np.int64), np.empty((len(new), 2), np.int64)
        _mutate_all(old, starts // size, keys.copy(), self._rules, new, log, ends)
        whole = new.view(np.uint8)[: ends[0, -1] * size].tobytes()
        genomes = [whole[start:end] for start, end in pairwise((ends[0] * size).tolist())]
        return Brood(genomes, Mutations(np.diff(ends[1]), *log[: ends[1, -1]].T.copy()))

    def random_instructions(self, count: int, stream: Stream, op: int = ANY) -> bytes:
        genome = np.empty(count, INSTRUCTION_DTYPE)
        with kernel_state(stream) as state:
            _draw_all(genome, int(op), state, self._rules)
        return genome.tobytes()


@hot_loop
def _mutate_all(
    old: Records, starts: Ints, streams: Keys, rules: Rules, new: Records, log: Ints, ends: Ints
) -> None:
    """`log` gets kinds and places; and `ends`, how far `new` and `log` are filled by each birth."""
    filled = logged = 0
    for birth in range(len(streams)):
        parent, stream = old[starts[birth] : starts[birth + 1]], streams[birth:]
        chance = min(1.0, rules.site_rate + rules.genome_rate / (len(parent) + 1))
        room = MAX_GENOME_LENGTH - len(parent)
        if uniform(stream) < rules.insertion * chance and room > 0:
            _draw(new[filled], ANY, stream, rules)
            log[logged, 0], log[logged, 1] = INSERTION, BEFORE_THE_FIRST
            filled, logged, room = filled + 1, logged + 1, room - 1
        # One draw finds the next place that is struck.
        threshold, all_spared = uniform(stream), 1.0
        for place in range(len(parent)):
            new[filled] = parent[place]
            filled, all_spared = filled + 1, all_spared * (1.0 - chance)
            if all_spared > threshold:
                continue
            kind, share = 0, uniform(stream)
            while rules.thresholds[kind] <= share:
                kind += 1
            if kind > DUPLICATION or room > 0:
                growth = _miscopy(new[filled - 1 :], kind, stream, rules)
                log[logged, 0], log[logged, 1] = kind, place
                filled, logged, room = filled + growth, logged + 1, room - max(growth, 0)
            threshold, all_spared = uniform(stream), 1.0
        ends[0, birth + 1], ends[1, birth + 1] = filled, logged


@compiled
def _miscopy(rest: Records, kind: int, stream: Keys, rules: Rules) -> int:
    """The first of `rest` has just been copied. Gives the change in length."""
    own = rest[0]
    if kind == DELETION:
        return -1
    if kind == DUPLICATION:
        rest[1] = own
        return 1
    if kind == PARAMETER and own.parameter == _VECTOR and uniform(stream) < rules.nudge_chance:
        axis = below(stream, 3)
        value = (own.x, own.y, own.z)[axis] * power(rules.nudge_factor, signed(stream))
        value = max(-1.0, min(1.0, value)) + 0.0  # -0.0 becomes 0.0
        own.x = value if axis == 0 else own.x
        own.y = value if axis == 1 else own.y
        own.z = value if axis == 2 else own.z
        return 0
    growth = int(kind == INSERTION)
    _draw(rest[growth], own.op if kind == PARAMETER else ANY, stream, rules)
    return growth


@hot_loop
def _draw_all(genome: Records, op: int, stream: Keys, rules: Rules) -> None:
    for place in range(len(genome)):
        _draw(genome[place], op, stream, rules)


@compiled
def _draw(own: Any, op: int, stream: Keys, rules: Rules) -> None:
    own.op = rules.ops[below(stream, len(rules.ops))] if op == ANY else op
    takes, own.parameter = rules.takes[own.op], _NONE
    own.x = own.y = own.z = 0.0
    if takes == Takes.STACK or takes == Takes.STACK_OR_NOTHING:
        stack = below(stream, _STACKS + int(takes == Takes.STACK_OR_NOTHING))
        own.parameter = stack if stack < _STACKS else _NONE
    elif takes == Takes.NOTHING:
        return
    elif takes == Takes.VECTOR or uniform(stream) < rules.vector_chance:
        own.parameter = _VECTOR
        own.x, own.y, own.z = signed(stream), signed(stream), signed(stream)
    else:
        own.parameter = below(stream, _NAMES)
