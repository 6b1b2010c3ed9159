"""Which tokens of a genome matter, and genomes condensed to those: the thesis's section 5.2.3."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Bools, Floats
from lollop.worlds.evaluator import Evaluator
from lollop.worlds.interface import Results, World

AT_ONCE = 4000  # knockouts, which bounds the memory


class Condensed(NamedTuple):
    matters: Bools  # for each token: whether fitness changes without it alone
    genome: bytes  # without all the others
    epistasis: bool  # whether those matter together, though none does alone


def can_knock_out(world: World, genome: bytes) -> bool:
    return world.without(genome, np.zeros(len(genome) // world.token_bytes, bool)) is not None


def condense(
    genomes: Sequence[bytes],
    evaluator: Evaluator,
    formula: Callable[[Results], Floats],
    threads: int,
) -> list[Condensed]:
    world = evaluator.world

    def without(genome: bytes, tokens: Bools) -> bytes:
        return world.without(genome, tokens) or b""

    def differ(pairs: Sequence[tuple[bytes, bytes]]) -> Bools:
        """All are scored together, so that ranks compare."""
        rows = {
            genome: row
            for row, genome in enumerate(dict.fromkeys(e for pair in pairs for e in pair))
        }
        if not rows:
            return np.zeros(0, bool)
        results = evaluator.evaluate(list(rows), None, threads).clean
        fitness = np.where(results.ok, formula(results), -np.inf)
        return np.array([fitness[rows[one]] != fitness[rows[other]] for one, other in pairs], bool)

    places = {
        genome: np.arange(len(genome) // world.token_bytes) for genome in sorted(set(genomes))
    }
    trials = [(genome, place) for genome, own in places.items() for place in own.tolist()]
    changes = [
        differ(
            [
                (genome, without(genome, places[genome] == place))
                for genome, place in trials[at : at + AT_ONCE]
            ]
        )
        for at in range(0, len(trials) + 1, AT_ONCE)
    ]
    ends = np.cumsum([len(own) for own in places.values()])
    matters = dict(zip(places, np.split(np.concatenate(changes), ends[:-1]), strict=True))
    pairs = [(genome, without(genome, ~own)) for genome, own in matters.items()]
    found = {
        genome: Condensed(matters[genome], short, bool(epistasis))
        for (genome, short), epistasis in zip(pairs, differ(pairs), strict=True)
    }
    return [found[genome] for genome in genomes]


def lines_that_matter(genome: bytes, matters: Bools, world: World) -> set[int]:
    """Of its text, counted from 0."""
    lines, tokens = world.to_text(genome).splitlines(), np.flatnonzero(matters).tolist()
    if len(lines) == len(matters):
        return set(tokens)
    texts = (
        world.to_text(world.without(genome, np.arange(len(matters)) == n) or b"") for n in tokens
    )
    return {
        next(
            row
            for row, pair in enumerate(zip_longest(lines, text.splitlines()))
            if len(set(pair)) > 1
        )
        for text in texts
    }
