"""Births, compiled: splice the parents' bodies, flip bits, then fit a brain to the new body."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Bytes, Ints, Keys, Records, ragged
from lollop.numerics.draws import below, signed, uniform
from lollop.numerics.jit import compiled, kernel
from lollop.worlds.offspring import Brood, Mutations
from lollop.worlds.polyminis.arena import Arena
from lollop.worlds.polyminis.genome import (
    CELL,
    CELL_ROOM,
    COLOR_BYTES,
    HEADER,
    LARGEST_WEIGHT,
    WEIGHT_UNIT,
    Layout,
)
from lollop.worlds.polyminis.reading import (
    ABSENT,
    brain_needs,
    decode,
    layout_of,
    weight_at,
    weight_place,
)
from lollop.worlds.polyminis.settings import (
    MAX_BODY_BYTES,
    MAX_HIDDEN,
    MUTATION_KINDS,
    PolyminisSettings,
)

SPLICE, FLIP, WEIGHT, HIDDEN, OTHER_BRAIN = range(len(MUTATION_KINDS))
LONGEST_GENOME = HEADER + MAX_BODY_BYTES + 2 * (MAX_HIDDEN + 1) * 511
MOST_OF_A_KIND = 200  # in one birth
BIRTHS_A_CALL = 256  # each needs room for the longest genome


class Rules(NamedTuple):
    """Weights are in thousandths."""

    grafting: bool
    new_weight: float
    flips: float
    weights: float
    weight_step: float
    resize: float
    most_cells: int
    most_bytes: int
    most_hidden: int
    stimuli: int


class Log(NamedTuple):
    entries: Ints  # (n, 2): kind and place
    filled: Ints  # one number


def breed(
    parents: Sequence[Sequence[bytes]], keys: Keys, settings: PolyminisSettings, arena: Arena
) -> Brood:
    own, limits = settings.breeding, settings.limits
    rules = Rules(
        own.grafting,
        own.new_weight * WEIGHT_UNIT,
        own.flips,
        own.weights,
        own.weight_step * WEIGHT_UNIT,
        own.resize,
        limits.cells,
        limits.body_bytes,
        limits.hidden,
        len(arena.stimuli),
    )
    children, mutations, cells = [], [], np.zeros(CELL_ROOM, CELL)
    for first in range(0, len(parents), BIRTHS_A_CALL):
        batch = slice(first, first + BIRTHS_A_CALL)
        pairs = ragged([genome for each in parents[batch] for genome in (*each, b"")[:2]])
        count = len(keys[batch])
        genomes, ends = np.empty(count * LONGEST_GENOME, np.uint8), np.zeros((2, count + 1), int)
        log = Log(np.empty((count * (2 * MOST_OF_A_KIND + 3), 2), int), np.zeros(1, int))
        breed_all(*pairs, keys[batch].copy(), arena.table, rules, cells, genomes, ends, log)
        data = genomes[: ends[0, -1]].tobytes()
        children += [data[start:end] for start, end in pairwise(ends[0].tolist())]
        mutations.append(Mutations(np.diff(ends[1]), *log.entries[: ends[1, -1]].T.copy()))
    return Brood(children, Mutations.joined(mutations))


@kernel
def breed_all(
    parents: Bytes,
    starts: Ints,
    streams: Keys,
    table: Bytes,
    rules: Rules,
    cells: Records,
    genomes: Bytes,
    ends: Ints,
    log: Log,
) -> None:
    """A missing second parent is empty. `ends` gets those of the genomes, and of their logs."""
    for birth in range(len(streams)):
        first = parents[starts[2 * birth] : starts[2 * birth + 1]]
        second = parents[starts[2 * birth + 1] : starts[2 * birth + 2]]
        stream, child = streams[birth : birth + 1], genomes[ends[0, birth] :]
        body = child[HEADER : HEADER + splice(first, second, child, stream, rules, log)]
        flip_bits(body, stream, rules, log)
        count = min(decode(body, table, rules.most_cells, cells), rules.most_cells)
        inputs, outputs = brain_needs(cells[:count], rules.stimuli)
        if len(second) and uniform(stream) < 0.5:
            note(log, OTHER_BRAIN, HEADER + layout_of(first).body_bytes)
            first, second = second, first
        hidden = resized(layout_of(first).hidden, stream, rules, log)
        layout = Layout(len(body), hidden, inputs, outputs)
        length = inherit_brain(first, second, child, layout, stream, rules)
        change_weights(child[:length], HEADER + len(body), stream, rules, log)
        ends[0, birth + 1], ends[1, birth + 1] = ends[0, birth] + length, log.filled[0]


@compiled
def note(log: Log, kind: int, place: int) -> None:
    log.entries[log.filled[0], 0], log.entries[log.filled[0], 1] = kind, place
    log.filled[0] += 1


@compiled
def how_many(mean: float, stream: Keys) -> int:
    """Binomial, and close to Poisson."""
    trials = min(int(4 * mean) + 8, MOST_OF_A_KIND)
    count = 0
    for _ in range(trials):
        count += uniform(stream) * trials < mean
    return count


@compiled
def splice(first: Bytes, second: Bytes, child: Bytes, stream: Keys, rules: Rules, log: Log) -> int:
    """The first's stream up to a cut, then the second's from a cut of its own. Gives the length."""
    head, tail = min(layout_of(first).body_bytes, MAX_BODY_BYTES), layout_of(second).body_bytes
    length, skipped = head, tail
    if tail:
        head, skipped = below(stream, head + 1), below(stream, tail + 1)
        skipped = max(min(skipped, head + tail - COLOR_BYTES), 0)  # a colour is always left
        length = min(head + tail - skipped, rules.most_bytes)
        note(log, SPLICE, HEADER + head)
    for place in range(HEADER, HEADER + length):
        child[place] = first[place] if place < HEADER + head else second[place - head + skipped]
    return length


@compiled
def flip_bits(body: Bytes, stream: Keys, rules: Rules, log: Log) -> None:
    for _ in range(how_many(rules.flips, stream) if len(body) else 0):
        bit = below(stream, 8 * len(body))
        body[bit // 8] ^= 1 << bit % 8
        note(log, FLIP, HEADER + bit // 8)


@compiled
def resized(hidden: int, stream: Keys, rules: Rules, log: Log) -> int:
    hidden = min(max(hidden, 1), MAX_HIDDEN)
    if uniform(stream) < rules.resize:
        wanted = hidden + (1 if uniform(stream) < 0.5 else -1)
        if 1 <= wanted <= max(rules.most_hidden, hidden - 1):
            note(log, HIDDEN, 2)
            return wanted
    return hidden


@compiled
def inherit_brain(
    donor: Bytes, other: Bytes, child: Bytes, layout: Layout, stream: Keys, rules: Rules
) -> int:
    """Write the header and the weights. Gives the child's length."""
    child[0], child[1] = layout.body_bytes % 256, layout.body_bytes // 256
    child[2], child[3], child[4] = layout.hidden, layout.inputs, layout.outputs
    donors, others, slots = layout_of(donor), layout_of(other), 1 + layout.inputs + layout.outputs
    for neuron in range(-1, layout.hidden):
        for slot in range(0 if neuron >= 0 else 1 + layout.inputs, slots):
            given = weight_place(donors, layout.inputs, neuron, slot)
            grafted = weight_place(others, layout.inputs, neuron, slot)
            if given != ABSENT:
                weight = weight_at(donor, given)
            elif rules.grafting and grafted != ABSENT:
                weight = weight_at(other, grafted)
            else:
                weight = int(signed(stream) * rules.new_weight)
            set_weight(child, weight_place(layout, layout.inputs, neuron, slot), weight)
    return HEADER + layout.body_bytes + 2 * (layout.hidden * slots + layout.outputs)


@compiled
def change_weights(child: Bytes, brain: int, stream: Keys, rules: Rules, log: Log) -> None:
    for _ in range(how_many(rules.weights, stream)):
        place = brain + 2 * below(stream, (len(child) - brain) // 2)
        set_weight(child, place, weight_at(child, place) + int(signed(stream) * rules.weight_step))
        note(log, WEIGHT, place)


@compiled
def set_weight(genome: Bytes, place: int, weight: int) -> None:
    weight = min(max(weight, -LARGEST_WEIGHT), LARGEST_WEIGHT)
    genome[place], genome[place + 1] = weight & 255, weight >> 8 & 255
