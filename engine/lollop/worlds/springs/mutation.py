"""Mutates genomes and draws random instructions, in compiled kernels."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Keys, Records, ragged
from lollop.numerics.draws import integer_below, signed, uniform
from lollop.numerics.jit import compiled, no_alloc_kernel
from lollop.numerics.portable import power
from lollop.numerics.streams import Stream, kernel_state
from lollop.worlds.offspring import Brood, Mutations
from lollop.worlds.springs import language
from lollop.worlds.springs.language import INSTRUCTION_DTYPE, Parameter, ParameterKind
from lollop.worlds.springs.settings import MUTATION_KINDS, SpringsSettings

INSERTION, DUPLICATION, DELETION, REPLACEMENT, PARAMETER = range(len(MUTATION_KINDS))
BEFORE_THE_FIRST = -1  # the position that is logged for an insertion at the very start
ANY_OP = -1
_NAMES, _STACKS = len(language.NAMES), len(language.STACKS)
_NONE, _VECTOR = Parameter.NONE.value, Parameter.VECTOR.value


class MutationOptions(NamedTuple):
    ops: Ints  # the instructions that may be drawn
    parameter_kinds: Ints  # each instruction's `ParameterKind`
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
        self._options = MutationOptions(
            np.array(settings.language.drawn(), np.int64),
            np.array([language.PARAMETER_KINDS[op] for op in language.Op], np.int64),
            totals / totals[-1],
            *(float(getattr(rates, name)) for name in MutationOptions._fields[3:]),
        )

    def mutate(self, parents: Sequence[bytes], keys: Keys) -> Brood:
        data, starts = ragged(parents)
        old, size = data.view(INSTRUCTION_DTYPE), language.INSTRUCTION.size
        new = np.empty(2 * len(old) + len(keys), INSTRUCTION_DTYPE)
        ends, log = np.zeros((2, len(keys) + 1), np.int64), np.empty((len(new), 2), np.int64)
        _mutate_all(old, starts // size, keys.copy(), self._options, new, log, ends)
        joined = new.view(np.uint8).data
        counts, bounds = np.diff(ends[1]), (ends[0] * size).tolist()
        # An unchanged child shares its parent's string, which is already hashed.
        genomes = list(parents)
        for birth in np.flatnonzero(counts).tolist():
            genomes[birth] = joined[bounds[birth] : bounds[birth + 1]].tobytes()
        return Brood(genomes, Mutations(counts, *log[: ends[1, -1]].T.copy()))

    def random_instructions(self, count: int, stream: Stream, op: int = ANY_OP) -> bytes:
        genome = np.empty(count, INSTRUCTION_DTYPE)
        with kernel_state(stream) as state:
            _draw_all(genome, int(op), state, self._options)
        return genome.tobytes()


@no_alloc_kernel
def _mutate_all(
    old: Records,
    starts: Ints,
    streams: Keys,
    options: MutationOptions,
    new: Records,
    log: Ints,
    ends: Ints,
) -> None:
    """Copies each parent from `old` to `new` with mutations, and logs their kinds and positions.

    The two rows of `ends` get the lengths of `new` and of `log` after each birth.
    """
    filled = logged = 0
    for birth in range(len(streams)):
        parent, stream = old[starts[birth] : starts[birth + 1]], streams[birth:]
        chance = min(1.0, options.site_rate + options.genome_rate / (len(parent) + 1))
        space = language.MAX_GENOME_LENGTH - len(parent)
        if uniform(stream) < options.insertion * chance and space > 0:
            _draw(new[filled], ANY_OP, stream, options)
            log[logged, 0], log[logged, 1] = INSERTION, BEFORE_THE_FIRST
            filled, logged, space = filled + 1, logged + 1, space - 1
        # One random number decides how many instructions pass before the next mutation.
        threshold, survival = uniform(stream), 1.0
        for index in range(len(parent)):
            new[filled] = parent[index]
            filled, survival = filled + 1, survival * (1.0 - chance)
            if survival > threshold:
                continue
            kind, share = 0, uniform(stream)
            while options.thresholds[kind] <= share:
                kind += 1
            if kind > DUPLICATION or space > 0:
                growth = _mutate_one(new[filled - 1 :], kind, stream, options)
                log[logged, 0], log[logged, 1] = kind, index
                filled, logged, space = filled + growth, logged + 1, space - max(growth, 0)
            threshold, survival = uniform(stream), 1.0
        ends[0, birth + 1], ends[1, birth + 1] = filled, logged


@compiled
def _mutate_one(rest: Records, kind: int, stream: Keys, options: MutationOptions) -> int:
    """Mutates `rest[0]`, the instruction that was just copied. Returns the change in length."""
    gene = rest[0]
    if kind == DELETION:
        return -1
    if kind == DUPLICATION:
        rest[1] = gene
        return 1
    if kind == PARAMETER and gene.parameter == _VECTOR and uniform(stream) < options.nudge_chance:
        axis = integer_below(stream, 3)
        value = (gene.x, gene.y, gene.z)[axis] * power(options.nudge_factor, signed(stream))
        value = max(-1.0, min(1.0, value)) + 0.0  # -0.0 becomes 0.0
        gene.x = value if axis == 0 else gene.x
        gene.y = value if axis == 1 else gene.y
        gene.z = value if axis == 2 else gene.z
        return 0
    growth = int(kind == INSERTION)
    _draw(rest[growth], gene.op if kind == PARAMETER else ANY_OP, stream, options)
    return growth


@no_alloc_kernel
def _draw_all(genome: Records, op: int, stream: Keys, options: MutationOptions) -> None:
    for index in range(len(genome)):
        _draw(genome[index], op, stream, options)


@compiled
def _draw(gene: Any, op: int, stream: Keys, options: MutationOptions) -> None:
    """Overwrites `gene` with the instruction `op`, or a random one, and a random parameter."""
    gene.op = options.ops[integer_below(stream, len(options.ops))] if op == ANY_OP else op
    kind, gene.parameter = options.parameter_kinds[gene.op], _NONE
    gene.x = gene.y = gene.z = 0.0
    if kind == ParameterKind.STACK or kind == ParameterKind.STACK_OR_NOTHING:
        stack = integer_below(stream, _STACKS + int(kind == ParameterKind.STACK_OR_NOTHING))
        gene.parameter = stack if stack < _STACKS else _NONE
    elif kind == ParameterKind.NOTHING:
        return
    elif kind == ParameterKind.VECTOR or uniform(stream) < options.vector_chance:
        gene.parameter = _VECTOR
        gene.x, gene.y, gene.z = signed(stream), signed(stream), signed(stream)
    else:
        gene.parameter = integer_below(stream, _NAMES)
