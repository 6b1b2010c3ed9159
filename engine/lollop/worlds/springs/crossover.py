"""One-point crossover of two genomes that may differ in length."""

from collections.abc import Sequence

import numpy as np

from lollop.numerics.arrays import Keys
from lollop.numerics.streams import Stream
from lollop.tasks.course import split_keys
from lollop.worlds.offspring import Brood, Child, Mutation, Mutations
from lollop.worlds.springs.language import INSTRUCTION, MAX_GENOME_LENGTH
from lollop.worlds.springs.settings import MUTATION_KINDS

KINDS_WITH_CROSSOVER = (*MUTATION_KINDS, "crossover")
CROSSOVER = len(MUTATION_KINDS)


def cross_all(parents: Sequence[Sequence[bytes]], keys: Keys) -> list[Child]:
    """Crosses each pair of parents. A lone parent's genome is returned as it is."""
    own_keys = split_keys(keys, 2)[:, 1].tolist()  # mutation draws from `keys` themselves
    return [
        cross(first, mates[0], Stream(key)) if mates else Child(first)
        for (first, *mates), key in zip(parents, own_keys, strict=True)
    ]


def cross(first: bytes, second: bytes, stream: Stream) -> Child:
    """Joins the start of `first` to the end of `second`. The place is that of the join.

    The cut is at an instruction that both have, so that relatives lose and double nothing that they
    share. Without one, both are cut at the same share of their lengths.
    """
    size = INSTRUCTION.size
    ones, others = (np.frombuffer(genome, f"V{size}").tolist() for genome in (first, second))
    places: dict[bytes, list[int]] = {}
    for place, instruction in enumerate(others):
        places.setdefault(instruction, []).append(place)
    if shared := [place for place, instruction in enumerate(ones) if instruction in places]:
        cut = stream.pick(shared)
        # Repeats of an instruction are paired in order.
        matches, earlier = places[ones[cut]], ones[:cut].count(ones[cut])
        other_cut = matches[min(earlier, len(matches) - 1)]
    else:
        share = stream.uniform()
        cut, other_cut = round(share * len(ones)), round(share * len(others))
    genome = first[: cut * size] + second[other_cut * size :]
    return Child(genome[: MAX_GENOME_LENGTH * size], [Mutation(CROSSOVER, cut)])


def with_crossovers(crossed: Sequence[Child], mutated: Brood) -> Brood:
    """Returns the mutated children, with each one's crossover recorded before its mutations."""
    both = zip(crossed, mutated.mutations.by_birth(), strict=True)
    return Brood(mutated.genomes, Mutations.of([[*one.mutations, *later] for one, later in both]))
