"""A run as tables: named numpy columns, and CSV."""

import csv
import io
import math
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lollop.analysis.statistics import Statistics
from lollop.store.generation import Generation
from lollop.store.history import History
from lollop.store.reader import RunReader
from lollop.store.records import Header
from lollop.text import printable
from lollop.worlds.gaits.descriptors import LABEL, gait_name
from lollop.worlds.status import Status

Columns: TypeAlias = dict[str, NDArray[Any]]


def statistics(reader: RunReader) -> Columns:
    """A row a generation. A measure with no value is NaN."""
    found = Statistics(reader)
    found.catch_up()
    return found.table()


def individuals(history: History) -> Iterator[Columns]:
    """A row a birth, a generation at a time."""
    failed = {"": 0.0, "jittered_": 0.0}  # the fitness of a failure; see `failures_last`
    for number in range(history.reader.generations):
        members = history.members(number)
        failed[""] = members.fitness.min(initial=failed[""])
        failed["jittered_"] = members.jittered_fitness.min(initial=failed["jittered_"])
    return (_births(generation, history.reader.header, failed) for generation in history)


def _births(generation: Generation, header: Header, failed: dict[str, float]) -> Columns:
    members, born = generation.members, slice(len(generation.members.carried), None)
    mutations = [
        " ".join(f"{header.mutation_kinds[kind]}@{place}" for kind, place in own)
        for own in generation.mutations.by_birth()
    ]
    columns: Columns = {
        "id": generation.born,
        "generation": np.full(len(generation.born), generation.number),
        "parent": generation.parents[:, 0],
        "second_parent": generation.parents[:, 1],
        "mutations": np.array(mutations, object),
    }
    labels = np.array([status.label for status in Status], object)
    for prefix, results, fitness in (
        ("", generation.clean, members.fitness),
        ("jittered_", generation.jittered, members.jittered_fitness),
    ):
        columns[f"{prefix}status"] = labels[results.status]
        columns[f"{prefix}fitness"] = np.where(results.ok, fitness[born], failed[prefix])
        for trait, values in zip(header.traits, results.traits.T, strict=True):
            named = trait == LABEL.name
            columns[prefix + trait] = (
                np.array(list(map(gait_name, values)), object) if named else values
            )
    return columns


def joined(parts: Iterable[Columns]) -> Columns:
    tables = list(parts)
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def to_csv(parts: Iterable[Columns]) -> Iterator[bytes]:
    """Writes the parts as one table. Numbers read back exactly, and NaN is an empty cell."""
    for index, columns in enumerate(parts):
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        if index == 0:
            writer.writerow(map(_cell, columns))
        cells = [map(_cell, column.tolist()) for column in columns.values()]
        writer.writerows(zip(*cells, strict=True))
        yield text.getvalue().encode()


def _cell(value: float | str) -> float | str:
    if isinstance(value, str):
        # A spreadsheet would run text that starts like a formula.
        return printable(f"'{value}" if value.lstrip().startswith(tuple("=+-@")) else value)
    if math.isnan(value):
        return ""
    return int(value) if abs(value) < 1e15 and value == int(value) else value
