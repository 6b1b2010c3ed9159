"""Warnings that an experiment's results may mislead, for its tests and its figures."""

import functools
from collections.abc import Sequence

import numpy as np

from lollop.analysis.comparison import without_nan
from lollop.experiments import held_out
from lollop.reports.measured_run import MeasuredRun
from lollop.reports.study import Group, Study, charted_traits, fitness_is_comparable
from lollop.settings.resolve import Settings

UNEQUAL_BUDGETS = 1.05  # the ratio of two conditions' evaluations from which a report warns


def data_warnings(study: Study, measure: str, compared: Sequence[str]) -> list[str]:
    """`compared` names the conditions that are set side by side. One run has no such warnings."""
    if not study.plan:
        return []
    counted = sum(len(without_nan(values)) for values in study.results(measure).values())
    missing = study.plan.replicates * len(study.plan.conditions) - counted
    warnings = [
        fitness_warning(measure, [group.settings for group in study.groups]),
        _budget_warning(study, compared),
        _unreached_budget_warning(study),
    ]
    if measure.startswith(held_out.PREFIX) and any(map(_has_old_physics, study.groups)):
        warnings.append(
            "Some runs were made with other physics than this lollop has, so their champions may "
            "do worse on held-out trials than they would have. Compare a recorded measure too."
        )
    if early := sum(len(_ended_early(group, study.budget)) for group in study.groups):
        cause = "stagnated" if study.has_fitness else "died out"
        warnings.append(f"{early:,} of the runs {cause} early, and count with their last values.")
    if missing:
        warnings.append(
            f"Left out: {missing:,} of the planned runs, which are unfinished or have no value of "
            f"{measure}. If the cause depends on how well they did, the result is biased."
        )
    return list(filter(None, warnings))


def fitness_warning(measure: str, conditions: Sequence[Settings]) -> str | None:
    earned = measure.rpartition("_")[2] in ("fitness", "score", "wins")
    if earned and conditions[0].contest and not measure.startswith(held_out.PREFIX):
        return (
            "Each run of a contest is scored against its own opponents, so this measure cannot be "
            f"compared. Choose {held_out.PREFIX}score, for which all runs meet the same opponents."
        )
    if not measure.endswith("_fitness") or fitness_is_comparable(conditions):
        return None
    return (
        "Fitness cannot be compared between these conditions, because their formulas differ or "
        "rank creatures. Choose a trait as the measure, such as "
        f"{held_out.PREFIX}{charted_traits(conditions)[0]}."
    )


def _budget_warning(study: Study, compared: Sequence[str]) -> str | None:
    groups = [group for group in study.groups if group.name in compared and study.has_fitness]
    used = [
        float(np.median([r.evaluations[r.generation_within(study.budget)] for r in group.runs]))
        for group in groups
    ]
    if not used or max(used) < UNEQUAL_BUDGETS * min(used):
        return None
    ends = functools.reduce(np.intersect1d, (run.evaluations for g in groups for run in g.runs))
    ends = ends[ends <= (study.budget or np.inf)]
    example = f", such as {ends[-1]}" if len(ends) else ""
    return _unequal_effort(used, example)


def planned_effort_warning(conditions: Sequence[Settings], budget: int | None) -> str | None:
    """Warns before the runs, so that the user can still change them."""
    if not conditions or conditions[0].is_ecosystem:
        return None
    births = [settings.values["population"] * settings.generations for settings in conditions]
    used = [min(count, budget or count) for count in births]
    return _unequal_effort(used) if max(used) >= UNEQUAL_BUDGETS * min(used) else None


def _unequal_effort(used: Sequence[float], example: str = "") -> str:
    return (
        f"The conditions are compared after unequal numbers of evaluations, from {min(used):,.0f} "
        f"to {max(used):,.0f}. For equal effort, give a smaller population more generations, or "
        f"set evaluations in [question] to a number at which a generation ends in all{example}. "
        "Then run lollop experiment again."
    )


def _unreached_budget_warning(study: Study) -> str | None:
    """Warns of runs that would have had room for another generation within the budget."""
    if not study.budget:
        return None
    short = [
        run.evaluations[-1]
        for group in study.groups
        for run in group.runs
        if run.last + 1 >= group.settings.generations
        and run.evaluations[-1] + np.diff(run.evaluations, prepend=0)[-1] <= study.budget
    ]
    if not short:
        return None
    return (
        f"{len(short):,} of the runs finished before {study.budget:,} evaluations, the shortest "
        f"after {min(short):,}. Lower evaluations in [question], or run more generations."
    )


def _ended_early(group: Group, budget: int | None) -> list[MeasuredRun]:
    short = [run for run in group.runs if run.last + 1 < group.settings.generations]
    return [run for run in short if budget is None or run.evaluations[-1] < budget]


def _has_old_physics(group: Group) -> bool:
    world = group.settings.make_world()
    current = world.model_version, world.platform()
    return any((run.info.model_version, run.info.platform) != current for run in group.runs)
