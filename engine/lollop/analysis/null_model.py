"""A null model: the diversity to expect from drift and mutation alone, without selection.

Beside the run, a few populations of mere class labels are simulated. Parents are drawn uniformly,
and an offspring founds a new class as often as the real offspring differed from their parents.
"""

from copy import copy

import numpy as np

from lollop.analysis.diversity import Diversity
from lollop.numerics.arrays import Ints
from lollop.numerics.streams import Stream

# Enough populations to hold this many labels in all, so that their mean is steady.
TOTAL_LABELS, MAX_POPULATIONS = 4000, 8


def initial_state(sizes: Ints) -> Ints:
    """Returns a row for each simulated population: its class sizes, padded with zeros."""
    individuals = int(sizes.sum())
    populations = min(max(TOTAL_LABELS // individuals, 1), MAX_POPULATIONS)
    return np.tile(_padded(sizes, individuals), (populations, 1))


def drift(state: Ints, individuals: int, novelty: float, stream: Stream) -> Ints:
    """Returns the next generation's state. `novelty` is the chance of founding a new class."""
    # Each population uses a draw for each birth, and then one for each copy's parent.
    draws, used = copy(stream).uniforms(2 * individuals * len(state)), 0
    after = np.zeros((len(state), state.shape[1] + individuals), np.int64)
    for sizes, row in zip(state, after, strict=True):
        labels = np.arange(len(sizes)).repeat(sizes)
        copies = int(np.count_nonzero(draws[used : used + individuals] >= novelty))
        used += individuals + copies
        parents = (draws[used - copies : used] * len(labels)).astype(np.int64)
        row[: len(sizes)] = np.bincount(labels[parents], minlength=len(sizes))
        row[len(sizes) + copies :] = 1
    stream.uniforms(used)  # so that it goes on after those
    return np.sort(after)[:, ::-1][:, :individuals].copy()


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
