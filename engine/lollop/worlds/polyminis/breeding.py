"""Makes genomes: random founders, and children whose brain is fitted to a spliced body."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from lollop.numerics.arrays import Bytes, Ints, Keys, Records, ragged
from lollop.numerics.draws import integer_below, signed, uniform
from lollop.numerics.jit import compiled, kernel, no_alloc_kernel
from lollop.numerics.streams import Stream
from lollop.worlds.offspring import Brood, Mutations
from lollop.worlds.polyminis import compiled_genome
from lollop.worlds.polyminis import genome as layout
from lollop.worlds.polyminis.arena import Arena
from lollop.worlds.polyminis.compiled_genome import ABSENT, read_header, weight_at, weight_offset
from lollop.worlds.polyminis.genome import COLOR_BYTES, HEADER_BYTES, WEIGHT_UNIT, GenomeHeader
from lollop.worlds.polyminis.settings import (
    MAX_BODY_BYTES,
    MAX_HIDDEN,
    MUTATION_KINDS,
    PolyminisSettings,
)

SPLICE, FLIP, WEIGHT, HIDDEN, OTHER_BRAIN = range(len(MUTATION_KINDS))
MAX_GENOME_BYTES = HEADER_BYTES + MAX_BODY_BYTES + 2 * (MAX_HIDDEN + 1) * 511
MAX_MUTATIONS_PER_KIND = 200  # in one birth
BIRTHS_PER_CALL = 256  # limits memory, as each birth gets space for the longest genome


class BirthOptions(NamedTuple):
    """The breeding settings and limits, for the kernel."""

    grafting: bool
    new_weight: float
    self_splice: float
    flips: float
    weights: float
    weight_step: float
    step_halvings: int
    resize: float
    max_cells: int
    max_bytes: int
    max_hidden: int
    stimuli: int
    body_evolves: bool
    brain_evolves: bool


class MutationLog(NamedTuple):
    entries: Ints  # (n, 2): a mutation's kind and byte offset
    filled: Ints  # (1,) the number of entries in use


def founder(stream: Stream, settings: PolyminisSettings, arena: Arena) -> bytes:
    """Returns a body of random bytes, with a random brain of the size that the body needs."""
    founders, limits = settings.founders, settings.limits
    length = COLOR_BYTES + layout.SHORTEST_CELL * stream.pick(range(1, founders.cells + 1))
    body = stream.integers(256, min(length, limits.body_bytes)).astype(np.uint8)
    cells = np.zeros(layout.CELL_CAPACITY, layout.CELL)
    inputs, outputs = needed_brain(body, arena.table, limits.cells, len(arena.stimuli), cells)
    hidden = stream.pick(range(1, founders.hidden + 1))
    draws = 2 * stream.uniforms(hidden * (1 + inputs + outputs) + outputs) - 1
    weights = (draws * founders.weight * WEIGHT_UNIT).astype(int).tolist()
    return layout.assemble(body.tobytes(), hidden, inputs, outputs, weights)


def breed(
    parents: Sequence[Sequence[bytes]], keys: Keys, settings: PolyminisSettings, arena: Arena
) -> Brood:
    limits = settings.limits
    options = BirthOptions(
        **asdict(settings.breeding),
        max_cells=limits.cells,
        max_bytes=limits.body_bytes,
        max_hidden=limits.hidden,
        stimuli=len(arena.stimuli),
        body_evolves="body" not in settings.freeze,
        brain_evolves="brain" not in settings.freeze,
    )
    if not options.body_evolves:
        options = options._replace(flips=0.0)
    if not options.brain_evolves:
        options = options._replace(weights=0.0, resize=0.0)
    children, mutations, cells = [], [], np.zeros(layout.CELL_CAPACITY, layout.CELL)
    for first in range(0, len(parents), BIRTHS_PER_CALL):
        batch = slice(first, first + BIRTHS_PER_CALL)
        pairs = ragged([genome for pair in parents[batch] for genome in (*pair, b"")[:2]])
        count = len(keys[batch])
        genomes, ends = np.empty(count * MAX_GENOME_BYTES, np.uint8), np.zeros((2, count + 1), int)
        entries = np.empty((count * (2 * MAX_MUTATIONS_PER_KIND + 3), 2), int)
        log = MutationLog(entries, np.zeros(1, int))
        breed_all(*pairs, keys[batch].copy(), arena.table, options, cells, genomes, ends, log)
        data = genomes[: ends[0, -1]].tobytes()
        children += [data[start:end] for start, end in pairwise(ends[0].tolist())]
        mutations.append(Mutations(np.diff(ends[1]), *entries[: ends[1, -1]].T.copy()))
    return Brood(children, Mutations.joined(mutations))


@kernel
def breed_all(
    parents: Bytes,
    starts: Ints,
    streams: Keys,
    table: Bytes,
    options: BirthOptions,
    cells: Records,
    genomes: Bytes,
    ends: Ints,
    log: MutationLog,
) -> None:
    """Writes a child of each two parents into `genomes`. A missing second parent is empty.

    The two rows of `ends` get the lengths of `genomes` and of the log after each birth.
    """
    for birth in range(len(streams)):
        first = parents[starts[2 * birth] : starts[2 * birth + 1]]
        second = parents[starts[2 * birth + 1] : starts[2 * birth + 2]]
        stream, child = streams[birth : birth + 1], genomes[ends[0, birth] :]
        mate = second
        if options.self_splice and not len(second) and uniform(stream) < options.self_splice:
            mate = first  # only a splice changes a body's length
        body_bytes = splice(first, mate, child, stream, options, log)
        body = child[HEADER_BYTES : HEADER_BYTES + body_bytes]
        flip_bits(body, stream, options, log)
        inputs, outputs = needed_brain(body, table, options.max_cells, options.stimuli, cells)
        if len(second) and options.brain_evolves and uniform(stream) < 0.5:
            log_mutation(log, OTHER_BRAIN, HEADER_BYTES + read_header(first).body_bytes)
            first, second = second, first
        hidden = mutate_hidden_count(read_header(first).hidden, stream, options, log)
        header = GenomeHeader(len(body), hidden, inputs, outputs)
        length = inherit_brain(first, second, child, header, stream, options)
        change_weights(child[:length], HEADER_BYTES + len(body), stream, options, log)
        ends[0, birth + 1], ends[1, birth + 1] = ends[0, birth] + length, log.filled[0]


@no_alloc_kernel
def needed_brain(
    body: Bytes, table: Bytes, limit: int, stimuli: int, cells: Records
) -> tuple[int, int]:
    count = min(compiled_genome.decode(body, table, limit, cells), limit)
    return compiled_genome.brain_size(cells[:count], stimuli)


@compiled
def log_mutation(log: MutationLog, kind: int, offset: int) -> None:
    log.entries[log.filled[0], 0], log.entries[log.filled[0], 1] = kind, offset
    log.filled[0] += 1


@compiled
def draw_count(mean: float, stream: Keys) -> int:
    """Draws a count with this mean, from a binomial distribution that is close to Poisson."""
    trials = min(int(4 * mean) + 8, MAX_MUTATIONS_PER_KIND)
    count = 0
    for _ in range(trials):
        count += uniform(stream) * trials < mean
    return count


@compiled
def splice(
    first: Bytes, second: Bytes, child: Bytes, stream: Keys, options: BirthOptions, log: MutationLog
) -> int:
    """Joins the start of the first body to the end of the second. Returns the joined length."""
    head, tail = min(read_header(first).body_bytes, MAX_BODY_BYTES), read_header(second).body_bytes
    length, skipped = head, tail
    if tail and options.body_evolves:
        head, skipped = integer_below(stream, head + 1), integer_below(stream, tail + 1)
        skipped = max(min(skipped, head + tail - COLOR_BYTES), 0)  # keep enough for a colour
        length = min(head + tail - skipped, options.max_bytes)
        log_mutation(log, SPLICE, HEADER_BYTES + head)
    for offset in range(HEADER_BYTES, HEADER_BYTES + length):
        from_first = offset < HEADER_BYTES + head
        child[offset] = first[offset] if from_first else second[offset - head + skipped]
    return length


@compiled
def flip_bits(body: Bytes, stream: Keys, options: BirthOptions, log: MutationLog) -> None:
    for _ in range(draw_count(options.flips, stream) if len(body) else 0):
        bit = integer_below(stream, 8 * len(body))
        body[bit // 8] ^= 1 << bit % 8
        log_mutation(log, FLIP, HEADER_BYTES + bit // 8)


@compiled
def mutate_hidden_count(hidden: int, stream: Keys, options: BirthOptions, log: MutationLog) -> int:
    hidden = min(max(hidden, 1), MAX_HIDDEN)
    if uniform(stream) < options.resize:
        wanted = hidden + (1 if uniform(stream) < 0.5 else -1)
        if 1 <= wanted <= max(options.max_hidden, hidden - 1):
            log_mutation(log, HIDDEN, 2)
            return wanted
    return hidden


@compiled
def inherit_brain(
    donor: Bytes,
    other: Bytes,
    child: Bytes,
    header: GenomeHeader,
    stream: Keys,
    options: BirthOptions,
) -> int:
    """Writes the child's header and weights. Returns the child's length.

    A weight that the donor lacks is grafted from the other parent, or else drawn at random.
    """
    child[0], child[1] = header.body_bytes % 256, header.body_bytes // 256
    child[2], child[3], child[4] = header.hidden, header.inputs, header.outputs
    donor_header, other_header = read_header(donor), read_header(other)
    slots = 1 + header.inputs + header.outputs
    for neuron in range(-1, header.hidden):
        for slot in range(0 if neuron >= 0 else 1 + header.inputs, slots):
            inherited = weight_offset(donor_header, header.inputs, neuron, slot)
            grafted = weight_offset(other_header, header.inputs, neuron, slot)
            if inherited != ABSENT:
                weight = weight_at(donor, inherited)
            elif options.grafting and grafted != ABSENT:
                weight = weight_at(other, grafted)
            else:
                weight = int(signed(stream) * (options.new_weight * WEIGHT_UNIT))
            set_weight(child, weight_offset(header, header.inputs, neuron, slot), weight)
    return HEADER_BYTES + header.body_bytes + 2 * (header.hidden * slots + header.outputs)


@compiled
def change_weights(
    child: Bytes, brain_start: int, stream: Keys, options: BirthOptions, log: MutationLog
) -> None:
    step = options.weight_step * WEIGHT_UNIT
    if options.step_halvings:  # one size for the whole birth, or a large change hides the small
        step /= 1 << integer_below(stream, options.step_halvings + 1)
    for _ in range(draw_count(options.weights, stream)):
        offset = brain_start + 2 * integer_below(stream, (len(child) - brain_start) // 2)
        set_weight(child, offset, weight_at(child, offset) + int(signed(stream) * step))
        log_mutation(log, WEIGHT, offset)


@compiled
def set_weight(genome: Bytes, offset: int, weight: int) -> None:
    weight = min(max(weight, -layout.LARGEST_WEIGHT), layout.LARGEST_WEIGHT)
    genome[offset], genome[offset + 1] = weight & 255, weight >> 8 & 255
