"""Knockout analysis, after the thesis's section 5.2.3.

Each token of a genome is removed in turn, to see whether fitness changes. The *condensed* genome
keeps only the tokens that matter.
"""

from collections.abc import Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from lollop.analysis.fitness import Scorer
from lollop.numerics.arrays import Bools
from lollop.worlds.evaluator import Evaluator
from lollop.worlds.interface import World

BATCH_SIZE = 4000  # knockouts that are evaluated at once, which bounds the memory


class Condensed(NamedTuple):
    matters: Bools  # for each token: whether fitness changes without it alone
    genome: bytes  # only the tokens that matter
    epistasis: bool  # whether the removed tokens matter together, though none does alone


def can_knock_out(world: World, genome: bytes) -> bool:
    return world.without(genome, np.zeros(len(genome) // world.token_bytes, bool)) is not None


def fitness_differs(
    pairs: Sequence[tuple[bytes, bytes]], evaluator: Evaluator, formula: Scorer, threads: int
) -> list[bool]:
    """Returns for each pair of genomes whether their clean fitness differs."""
    if not pairs:
        return []
    # All are scored together, so that a formula with ranks can compare them.
    distinct = list(dict.fromkeys(chain.from_iterable(pairs)))
    results = evaluator.evaluate(distinct, None, threads).clean
    fitness = dict(zip(distinct, np.where(results.ok, formula(results), -np.inf), strict=True))
    return [bool(fitness[whole] != fitness[reduced]) for whole, reduced in pairs]


def condense(
    genomes: Sequence[bytes], evaluator: Evaluator, formula: Scorer, threads: int
) -> list[Condensed]:
    world = evaluator.world

    def without(genome: bytes, tokens: Bools) -> bytes:
        return world.without(genome, tokens) or b""

    wholes = sorted(set(genomes))
    tokens = {genome: np.arange(len(genome) // world.token_bytes) for genome in wholes}
    pairs_to_try = ((genome, token) for genome in tokens for token in tokens[genome])
    knockouts = ((genome, without(genome, tokens[genome] == n)) for genome, n in pairs_to_try)
    changes: list[bool] = []
    while batch := list(islice(knockouts, BATCH_SIZE)):
        changes += fitness_differs(batch, evaluator, formula, threads)
    ends = np.cumsum([len(of_genome) for of_genome in tokens.values()])
    matters = dict(zip(tokens, np.split(np.array(changes, bool), ends[:-1]), strict=True))
    pairs = [(genome, without(genome, ~matters[genome])) for genome in matters]
    differs = fitness_differs(pairs, evaluator, formula, threads)
    condensed = {
        genome: Condensed(matters[genome], reduced, epistasis)
        for (genome, reduced), epistasis in zip(pairs, differs, strict=True)
    }
    return [condensed[genome] for genome in genomes]


def lines_that_matter(genome: bytes, matters: Bools, world: World) -> set[int]:
    """Returns the lines of the genome's text, counted from 0, whose tokens matter."""
    lines, tokens = world.to_text(genome).splitlines(), np.flatnonzero(matters).tolist()
    if len(lines) == len(matters):
        return set(tokens)

    def first_changed_line(token: int) -> int:
        reduced = world.without(genome, np.arange(len(matters)) == token) or b""
        pairs = zip_longest(lines, world.to_text(reduced).splitlines())
        return next(row for row, (before, after) in enumerate(pairs) if before != after)

    return set(map(first_changed_line, tokens))
