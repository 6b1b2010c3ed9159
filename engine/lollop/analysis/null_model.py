"""A null model: the diversity to expect from drift and mutation alone, without selection.

Beside the run, a few populations of mere class labels are simulated. Parents are drawn uniformly,
and an offspring founds a new class as often as the real offspring differed from their parents.
"""

from functools import partial

import numpy as np

from lollop.analysis.diversity import Diversity
from lollop.analysis.mutation_effects import MutationEffects
from lollop.numerics.arrays import Ints, Keys
from lollop.numerics.draws import integer_below, uniform
from lollop.numerics.jit import kernel
from lollop.numerics.streams import Stream, kernel_state
from lollop.store.generation import NullState

# Enough populations to hold this many labels in all, so that their mean is steady.
TOTAL_LABELS, MAX_POPULATIONS = 4000, 8


def next_state(
    null: NullState | None,
    genotypes: Ints,
    phenotypes: Ints,
    offspring: MutationEffects,
    stream: Stream,
) -> NullState:
    """`genotypes` and `phenotypes` are the run's own class sizes. `null` is None at first."""
    if null is None:
        return NullState(initial_state(genotypes), initial_state(phenotypes))
    individuals, births = int(genotypes.sum()), max(len(offspring.effects), 1)
    new_genotypes = offspring.new_genome.sum() / births
    new_phenotypes = offspring.new_phenotype.sum() / births
    return NullState(
        drift(null.genotypes, individuals, new_genotypes, stream),
        drift(null.phenotypes, individuals, new_phenotypes, stream),
    )


def initial_state(sizes: Ints) -> Ints:
    """Returns a row for each simulated population: its class sizes, padded with zeros."""
    individuals = int(sizes.sum())
    populations = min(max(TOTAL_LABELS // individuals, 1), MAX_POPULATIONS)
    return np.tile(_padded(sizes, individuals), (populations, 1))


def drift(state: Ints, individuals: int, novelty: float, stream: Stream) -> Ints:
    """Returns the next generation's state. `novelty` is the chance of founding a new class."""
    after = np.zeros((len(state), state.shape[1] + individuals), np.int64)
    labels = np.empty(state[0].sum(), np.int64)
    with kernel_state(stream) as draws:
        _reproduce(np.ascontiguousarray(state), individuals, novelty, draws, labels, after)
    after.sort()
    return after[:, ::-1][:, :individuals].copy()


@partial(kernel, boundscheck=True)  # a resumed run's state comes from its file
def _reproduce(
    state: Ints, births: int, novelty: float, stream: Keys, labels: Ints, after: Ints
) -> None:
    """Counts the births of each class into `after`, where the new classes follow the old."""
    populations, classes = state.shape
    for row in range(populations):
        parents = copies = 0
        for label in range(classes):
            for _ in range(state[row, label]):
                labels[parents], parents = label, parents + 1
        for birth in range(births):
            is_new = uniform(stream) < novelty
            after[row, classes + birth], copies = is_new, copies + (not is_new)
        for _ in range(copies):
            after[row, labels[integer_below(stream, parents)]] += 1


def expected_diversity(state: Ints) -> Diversity:
    """Returns the mean of `diversity` over the populations, which all have the same size."""
    total = int(state[0].sum())
    if total < 2:
        return Diversity(float(total), 0.0, 0.0, 0.0)
    squares, shares = (state * state).sum(axis=1), state[state > 0] / total
    return Diversity(
        richness=len(shares) / len(state),
        entropy=abs(float(shares @ np.log(shares) / np.log(total))) / len(state),
        simpson=1.0 - float(squares.mean() - total) / (total * (total - 1)),
        mcintosh=float(total - np.sqrt(squares).mean()) / (total - total**0.5),
    )


def _padded(sizes: Ints, length: int) -> Ints:
    return np.sort(np.concatenate([sizes, np.zeros(length, np.int64)]))[::-1][:length]
