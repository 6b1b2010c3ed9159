"""How long runs will take and how large they will be, from a trial of a moment."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from lollop.evolution.loop import Evolution
from lollop.experiments.folder import RunStatus
from lollop.experiments.plan import Condition
from lollop.numerics.streams import Stream
from lollop.run.creation import header_of
from lollop.settings.resolve import Settings, stored_settings

MOST_TRIED, TRIAL_POPULATION = 6, 64  # conditions; and individuals in each


class Cost(NamedTuple):
    seconds: float  # on one core
    bytes: float


def estimate(unfinished: Sequence[RunStatus]) -> Cost:
    """Conditions that are not tried are taken to cost as much as the mean."""
    births, conditions = Counter[str](), dict[str, Condition]()
    for slot, listing in unfinished:
        left = slot.settings["generations"] - listing.generations
        births[slot.condition.name] += left * slot.settings["population"]
        conditions[slot.condition.name] = slot.condition
    tried = list(conditions)[:: len(conditions) // (MOST_TRIED + 1) + 1]
    costs = {name: _cost_of_a_birth(conditions[name]) for name in tried}
    mean = Cost(*(sum(column) / len(costs) for column in zip(*costs.values(), strict=True)))
    return Cost(
        *(sum(costs.get(name, mean)[n] * count for name, count in births.items()) for n in range(2))
    )


def _cost_of_a_birth(condition: Condition) -> Cost:
    settings = _plain(condition)
    world = settings.make_world()
    header = header_of(settings, "")
    size = settings.values["population"]
    header.founders = [world.mature_genome(Stream(key)) for key in range(size)]
    evolution = Evolution(settings, header, threads=1)
    evolution.next_generation()  # which also loads the kernels
    began = time.thread_time()
    record = evolution.next_generation().to_record()
    seconds = time.thread_time() - began
    columns = sum(len(column.data) for column in record.columns.values())
    fixed = len(msgspec.msgpack.encode(record)) - columns
    return Cost(seconds / size, columns / size + fixed / condition.settings["population"])


def _plain(condition: Condition) -> Settings:
    """A small population, under a scheme that any size suits."""
    values = {
        key: value for key, value in condition.settings.items() if not key.startswith("selection.")
    }
    return stored_settings(
        values | {"population": min(values["population"], TRIAL_POPULATION)}, Path()
    )
