"""The fittest creature that a run has had, though it may since have been lost."""

import re
from typing import Any, NamedTuple

import numpy as np

from lollop.store.columns import unpack
from lollop.store.reader import RunReader
from lollop.worlds.status import Status

# Settings that steer the search, but leave each creature's fitness as it is.
_SEARCH_SETTINGS = re.compile(
    r"seed|population|generations|stagnation_limit|freeze|(selection|mutation|breeding|founders)\..*"
)
_RANKED = re.compile(r"^[^#]*\b(rank|place)\s*\(", re.IGNORECASE | re.MULTILINE)


class BestEver(NamedTuple):
    id: int
    generation: int
    fitness: float
    since: int  # the first generation whose fitness is comparable, after a change of settings


def best_ever_in(reader: RunReader, number: int, before: BestEver | None) -> BestEver | None:
    """The record at the end of a generation, given the record before it. None until one is ok."""
    record, settings = reader.record(number), reader.settings_at(number)
    summary, since = record.summary, before.since if before else 0
    if number and not _comparable(reader.settings_at(number - 1), settings):
        before, since = None, number
    best = BestEver(summary.best_id, number, summary.best.fitness, since)
    rivals = [before] * (before is not None) + [best] * (summary.best.status == Status.OK.label)
    if _RANKED.search(settings["fitness"]):
        # Ranks say nothing across generations, but the engine has compared the two directly.
        return rivals[-1 if record.measures.get("stagnation") == 0 else 0] if rivals else None

    # A newborn may not have lived to the generation's end, as selection sees jittered fitness.
    fitness = unpack(record.columns["members.fitness"])
    fitness = fitness[len(fitness) - summary.births :]
    if not before or fitness.max(initial=-np.inf) > before.fitness:
        ok = np.flatnonzero(unpack(record.columns["clean.status"]) == Status.OK)
        if len(ok):
            row = int(ok[fitness[ok].argmax()])
            rivals.append(BestEver(summary.first_id + row, number, float(fitness[row]), since))
    return max(filter(None, rivals), key=lambda rival: rival.fitness, default=None)


def _comparable(old: dict[str, Any], new: dict[str, Any]) -> bool:
    shared = () if old is new else old.keys() & new.keys()
    return all(old[key] == new[key] or _SEARCH_SETTINGS.fullmatch(key) for key in shared)
