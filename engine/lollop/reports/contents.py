"""A report's sections, in order."""

import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from lollop.analysis.comparison import mean_and_margin
from lollop.experiments.plan import built_in_names
from lollop.exports.export import config_text
from lollop.reports import dynamics
from lollop.reports.behaviour import behaviour
from lollop.reports.cases import Case, Portraitist, case_studies, choose_cases
from lollop.reports.condensed import condensed_genomes
from lollop.reports.parts import Listing, Part, Table
from lollop.reports.study import Group, Study


class Wishes(NamedTuple):
    knockouts: bool
    log: bool
    threads: int


def sections(
    study: Study, wishes: Wishes, portrait: Portraitist
) -> Iterator[tuple[str, Iterator[Part]]]:
    """Numbers in captions are those of the thesis's figures."""
    cases = choose_cases(study.groups[0])
    yield "Summary", _summary(study)
    if len(study.groups) > 1:
        yield "Conditions", dynamics.conditions(study, wishes.log)
    yield "Convergence", dynamics.convergence(study)
    yield "Stagnation", dynamics.stagnation(study)
    yield "Case studies", case_studies(study, cases, portrait)
    if wishes.knockouts:
        yield "Condensed genomes", condensed_genomes(cases, wishes.threads)
    if study.world.has_gaits:
        yield "Behaviour", behaviour(cases, wishes.threads)
    yield "To repeat it", _repeating(study, cases[0])


def _summary(study: Study) -> Iterator[Part]:
    if study.amiss:
        left_out = "These runs are left out" if study.plan else "Mind"
        yield Listing(
            f"{left_out} ({len(study.amiss)})", "\n".join(study.amiss), folded=len(study.amiss) > 20
        )
    if len(models := {run.model for group in study.groups for run in group.runs}) > 1:
        yield f"Mind: these runs were made with different physics: {'; '.join(sorted(models))}."
    measures = dynamics.compared_measures(study)
    rows: list[list[Any]] = []
    for group in study.groups:
        rows.append([group.name, len(group.runs), *(_mean(group, name) for name in measures)])
    caption = "The last generation" + ": means over the runs, with 95% intervals" * bool(study.plan)
    yield Table("summary", f"{caption}.", ["", "runs", *map(study.label, measures)], rows)


def _mean(group: Group, name: str) -> str | float:
    mean, margin = map(float, mean_and_margin(group.outcomes(name)))
    interval = f" ± {_rounded(margin, 2)}" * (margin >= 0)
    few = f" (of {group.count(name)})" * (0 < group.count(name) < len(group.runs))
    return f"{_rounded(mean, 3)}{interval}{few}" if interval or few else mean


def _rounded(value: float, figures: int) -> str:
    """So that 190 is not written 1.9e+02."""
    return f"{float(f'{value:.{figures}g}'):g}"


def _repeating(study: Study, case: Case) -> Iterator[Part]:
    header = case.history.reader.header
    software = ", ".join(
        filter(None, [*(f"{name} {own}" for name, own in header.software.items()), header.platform])
    )
    yield f"It was run with {software}; model version {header.model_version}."
    if plan := study.plan:
        yield Listing(
            "The command",
            shlex.join(
                ["lollop", "experiment", f"--replicates={plan.replicates}", "--", plan.source]
            ),
        )
        yield Listing(plan.source, plan.text, folded=plan.source in built_in_names())
        for group in study.groups[: dynamics.MOST_CURVES]:
            yield Listing(
                f"All settings of {group.name}",
                group.settings.to_toml(with_seed=False),
                folded=True,
            )
    else:
        yield Listing("The command", "lollop run settings.toml")
        yield Listing("settings.toml", config_text(case.history.reader), folded=True)
        yield f"Its digest is {case.last.summary.digest}."
