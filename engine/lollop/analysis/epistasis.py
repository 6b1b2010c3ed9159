"""Finding the pairs of tokens behind epistasis: neither matters alone, but they do together."""

from collections.abc import Generator, Mapping

import numpy as np

from lollop.analysis.fitness import Scorer
from lollop.analysis.knockouts import Condensed, fitness_differs
from lollop.worlds.evaluator import Evaluator

Pair = tuple[int, int]  # the places of two tokens, in order
# A search yields the places to knock out, and is sent whether that changes fitness.
_Search = Generator[list[int], bool, list[Pair]]


def epistatic_pairs(
    condensed: Mapping[bytes, Condensed], evaluator: Evaluator, formula: Scorer, threads: int
) -> dict[bytes, list[Pair]]:
    """Returns each genome's pairs. The searches advance together, so that evaluation is batched."""
    found: dict[bytes, list[Pair]] = {genome: [] for genome in condensed}
    searches = {
        genome: _search(np.flatnonzero(~result.matters).tolist())
        for genome, result in condensed.items()
        if result.epistasis
    }
    asked = {genome: next(search) for genome, search in searches.items()}
    world = evaluator.world
    while asked:
        knockouts = []
        for genome, places in asked.items():
            tokens = np.isin(np.arange(len(genome) // world.token_bytes), places)
            knockouts.append((genome, world.without(genome, tokens) or b""))
        answers = fitness_differs(knockouts, evaluator, formula, threads)
        for genome, differs in zip(list(asked), answers, strict=True):
            try:
                asked[genome] = searches[genome].send(differs)
            except StopIteration as end:
                found[genome] = end.value
                del asked[genome]
    return found


def _search(spare: list[int]) -> _Search:
    """Finds a pair, keeps its second token, and repeats until the other spare tokens can all go."""
    pairs = []
    while (yield spare) and len(spare) > 1:
        second = yield from _first_needed(spare, [])
        if earlier := spare[: spare.index(second)]:
            first = yield from _first_needed(earlier, [second])
            if (yield [first, second]):  # otherwise it takes three or more to change fitness
                pairs.append((first, second))
        spare = [place for place in spare if place != second]
    return pairs


def _first_needed(places: list[int], lost: list[int]) -> Generator[list[int], bool, int]:
    """Bisects for a token whose loss changes fitness, once `lost` and those before it are gone."""
    harmless, harmful = 0, len(places)
    while harmful - harmless > 1:
        middle = (harmless + harmful) // 2
        if (yield places[:middle] + lost):
            harmful = middle
        else:
            harmless = middle
    return places[harmless]
