"""Everyone ever born in a run, as named numpy columns."""

from collections.abc import Iterator

import numpy as np

from lollop.analysis.tables import Columns
from lollop.numerics.arrays import Floats
from lollop.reading.run import SavedRun
from lollop.store.generation import Generation
from lollop.worlds.gaits.descriptors import LABEL, gait_name
from lollop.worlds.status import Status


def individuals(run: SavedRun) -> Iterator[Columns]:
    """Returns a table for each generation, with a row for each birth."""
    history = run._history
    # A failure is given the lowest fitness of the whole run, or 0.
    lowest = lowest_jittered = 0.0
    for number in range(run.generations):
        members = history.members(number)
        lowest = members.fitness.min(initial=lowest)
        lowest_jittered = members.jittered_fitness.min(initial=lowest_jittered)
    return (_births(run, generation, lowest, lowest_jittered) for generation in history)


def _births(run: SavedRun, stored: Generation, lowest: float, lowest_jittered: float) -> Columns:
    members, kinds = stored.members, run.info.mutation_kinds
    mutations = [
        " ".join(f"{kinds[kind]}@{place}" for kind, place in of_birth)
        for of_birth in stored.mutations.by_birth()
    ]
    columns: Columns = {
        "id": stored.born,
        "generation": np.full(len(stored.born), stored.number),
        "parent": stored.parents[:, 0],
        "second_parent": stored.parents[:, 1],
        "mutations": np.array(mutations, object),
    }
    labels = np.array([status.label for status in Status], object)
    for prefix, results, fitness, of_failure in (
        ("", stored.clean, members.fitness, lowest),
        ("jittered_", stored.jittered, members.jittered_fitness, lowest_jittered),
    ):
        of_births = fitness[len(members.carried) :]
        columns[f"{prefix}status"] = labels[results.status]
        columns[f"{prefix}fitness"] = np.where(results.ok, of_births, of_failure)
        for trait, values in zip(run.info.traits, results.traits.T, strict=True):
            columns[prefix + trait] = gait_names(values) if trait == LABEL.name else values
    return columns


def gait_names(labels: Floats) -> np.ndarray:
    return np.array(list(map(gait_name, labels)), object)
