"""What a report is about: the finished runs of each condition, and what is amiss."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lollop.analysis.comparison import stacked
from lollop.analysis.profile import Profile, profile
from lollop.errors import InputError, LollopError
from lollop.experiments.folder import read_plan, statuses, strays
from lollop.experiments.plan import Plan
from lollop.numerics.arrays import Floats
from lollop.settings.resolve import Settings, settings_of_run, stored_settings
from lollop.store.history import History
from lollop.store.reader import RunReader
from lollop.store.saves import Listing, describe
from lollop.worlds.interface import World

FAMILIAR_TRAITS = ("distance", "late_distance", "height")  # those that the thesis charts
MOST_TRAITS = 5


@dataclass(frozen=True)
class Group:
    name: str
    settings: Settings
    swept: dict[str, Any]
    runs: list[Profile]

    def series(self, name: str) -> Floats:
        """(runs, generations)"""
        return stacked([run.series.get(name, np.zeros(0)) for run in self.runs])

    def outcomes(self, name: str) -> Floats:
        return np.array([run.outcomes.get(name, np.nan) for run in self.runs])

    def count(self, name: str) -> int:
        """Of the runs that have this outcome. Some have no MRCA, say."""
        return int(np.count_nonzero(~np.isnan(self.outcomes(name))))

    def by_merit(self) -> list[Profile]:
        return sorted(self.runs, key=lambda run: -run.outcomes["best_fitness"])


@dataclass(frozen=True)
class Study:
    name: str
    plan: Plan | None  # for an experiment
    groups: list[Group]  # those with a run; the first is the baseline
    amiss: list[str]
    bin_width: float

    @property
    def world(self) -> World:
        return self.groups[0].settings.make_world()

    @property
    def traits(self) -> list[str]:
        return charted_traits(self.groups[0].settings)

    def label(self, measure: str) -> str:
        """With its unit."""
        units = {trait.name: trait.unit for trait in self.groups[0].settings.traits}
        unit = units.get(measure.partition("_")[2])
        words = measure.replace("_", " ").replace("mrca", "MRCA")
        return f"{words} ({unit})" if unit else words


def charted_traits(settings: Settings) -> list[str]:
    """Those of the thesis that the world has; then those that fitness uses; then its body's."""
    world = settings.make_world()
    names = settings.trait_names
    wanted = [*FAMILIAR_TRAITS, *world.body_traits, *settings.formula.traits_used]
    return [name for name in dict.fromkeys([*wanted, names[0]]) if name in names][:MOST_TRAITS]


def _profile(reader: RunReader, settings: Settings, bin_width: float) -> Profile:
    token_bytes = settings.make_world().token_bytes
    return profile(History(reader), token_bytes, charted_traits(settings)[:3], bin_width)


def study_of_run(path: Path, bin_width: float) -> Study:
    reader = RunReader(path)
    settings, listing = settings_of_run(reader), describe(reader)
    amiss = [_complaint(listing)] * (listing.state != "finished")
    group = Group(path.stem, settings, {}, [_profile(reader, settings, bin_width)])
    return Study(path.stem, None, [group], amiss, bin_width)


def study_of_experiment(
    folder: Path, bin_width: float, report: Callable[[int, int], None]
) -> Study:
    plan, amiss = read_plan(folder), []
    groups = {
        e.name: Group(e.name, stored_settings(e.settings, folder), e.swept, [])
        for e in plan.conditions
    }
    baseline, found = groups[plan.conditions[0].name].settings, statuses(plan, folder)
    for done, standing in enumerate(found, 1):
        try:
            if standing.finished:
                reader = RunReader(Path(standing.listing.path), thorough=False)
                groups[standing.slot.condition.name].runs.append(
                    _profile(reader, baseline, bin_width)
                )
            else:
                amiss.append(_complaint(standing.listing))
        except LollopError as error:
            amiss.append(str(error))
        report(done, len(found))
    if len(amiss) == len(found):
        raise InputError(f"No run of {folder} is finished yet. Wait, or report on a single run.")
    amiss += filter(None, [strays(plan, folder)])
    return Study(
        plan.name, plan, [group for group in groups.values() if group.runs], amiss, bin_width
    )


def _complaint(listing: Listing) -> str:
    progress = f" at {listing.generations} of {listing.planned_generations} generations"
    return f"{listing.name} is {listing.state}{progress * bool(listing.generations)}."
