"""The data of a report: the measured runs of each condition, and warnings about the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from lollop.analysis.comparison import stack_runs
from lollop.errors import InputError, LollopError
from lollop.experiments.folder import read_plan, statuses, unplanned_runs_warning
from lollop.experiments.plan import ExperimentPlan
from lollop.numerics.arrays import Floats
from lollop.reading import RunStatus, SavedRun
from lollop.reading.profile import Profile, profile
from lollop.settings.resolve import Settings, stored_settings

THESIS_TRAITS = ("distance", "late_distance", "height")
MAX_TRAITS = 5


@dataclass(frozen=True)
class Group:
    """The runs of one condition."""

    name: str
    settings: Settings
    swept: dict[str, Any]  # the condition's values of the settings in the grid
    runs: list[Profile]

    def series(self, name: str) -> Floats:
        """Returns a measure as an array of shape (runs, generations)."""
        return stack_runs([run.series.get(name, np.zeros(0)) for run in self.runs])

    def final(self, name: str) -> Floats:
        """Returns each run's final value of a measure, or NaN."""
        return np.array([run.final.get(name, np.nan) for run in self.runs])

    def count(self, name: str) -> int:
        """Returns how many runs have a final value. A run may have no MRCA, for example."""
        return int(np.count_nonzero(~np.isnan(self.final(name))))

    def best_first(self) -> list[Profile]:
        return sorted(self.runs, key=lambda run: -run.final["best_fitness"])


@dataclass(frozen=True)
class Study:
    """A single run, or an experiment."""

    name: str
    plan: ExperimentPlan | None  # for an experiment
    groups: list[Group]  # only those with a finished run; the first is the baseline
    warnings: list[str]
    bin_width: float

    @property
    def traits(self) -> list[str]:
        return charted_traits(self.groups[0].settings)

    def label(self, measure: str) -> str:
        """Returns a measure's name in words, with its unit."""
        units = {trait.name: trait.unit for trait in self.groups[0].settings.traits}
        unit = units.get(measure.partition("_")[2])
        words = measure.replace("_", " ").replace("mrca", "MRCA")
        return f"{words} ({unit})" if unit else words


def charted_traits(settings: Settings) -> list[str]:
    """Returns the first few of: the thesis's traits, the body's, and those that fitness uses."""
    world = settings.make_world()
    names = settings.trait_names
    wanted = [*THESIS_TRAITS, *world.body_traits, *settings.formula.traits_used]
    return [name for name in dict.fromkeys([*wanted, names[0]]) if name in names][:MAX_TRAITS]


def _profile(run: SavedRun, settings: Settings, bin_width: float) -> Profile:
    return profile(run, settings.make_world().token_bytes, charted_traits(settings)[:3], bin_width)


def study_of_run(path: Path, bin_width: float) -> Study:
    run = SavedRun(path)
    settings, status = run.settings(), run.status()
    warnings = [] if status.state == "finished" else [_describe_unfinished(status)]
    group = Group(path.stem, settings, {}, [_profile(run, settings, bin_width)])
    return Study(path.stem, None, [group], warnings, bin_width)


def study_of_experiment(
    folder: Path, bin_width: float, on_progress: Callable[[int, int], None]
) -> Study:
    plan, warnings, groups = read_plan(folder), [], {}
    for condition in plan.conditions:
        settings = stored_settings(condition.settings, folder)
        groups[condition.name] = Group(condition.name, settings, condition.swept, [])
    baseline, runs = groups[plan.conditions[0].name].settings, statuses(plan, folder)
    for done, (planned, status) in enumerate(runs, 1):
        try:
            if status.state == "finished":
                run = SavedRun(Path(status.path), check_all=False)
                groups[planned.condition.name].runs.append(_profile(run, baseline, bin_width))
            else:
                warnings.append(_describe_unfinished(status))
        except LollopError as error:
            warnings.append(str(error))
        on_progress(done, len(runs))
    if len(warnings) == len(runs):
        raise InputError(f"No run of {folder} is finished yet. Wait, or report on a single run.")
    warnings += filter(None, [unplanned_runs_warning(plan, folder)])
    measured = [group for group in groups.values() if group.runs]
    _put_failures_last(measured)
    return Study(plan.name, plan, measured, warnings, bin_width)


def _put_failures_last(groups: list[Group]) -> None:
    """Gives a generation of failures the lowest fitness of any run with the same formula, or 0."""
    lowest = dict[str, float]()
    runs = [(group.settings.values["fitness"], run) for group in groups for run in group.runs]
    for formula, run in runs:
        lowest[formula] = run.series["worst_fitness"].min(initial=lowest.get(formula, 0.0))
    for (formula, run), kind in product(runs, ("best", "mean", "lineage")):
        series = run.series[name := f"{kind}_fitness"]
        series[run.series["ok_count"] == 0] = lowest[formula]
        run.final[name] = float(series[-1])


def _describe_unfinished(status: RunStatus) -> str:
    progress = f" at {status.generations} of {status.planned_generations} generations"
    return f"{status.name} is {status.state}{progress if status.generations else ''}."
