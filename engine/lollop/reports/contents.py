"""A report's sections, in order, and which of them a report has."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lollop.errors import InputError
from lollop.reading.body_plans import has_body_plans
from lollop.reports import contest, dynamics, ecosystem
from lollop.reports.answer import Comparison, answer_section, compare
from lollop.reports.behaviour import behaviour
from lollop.reports.body_plans import body_plans
from lollop.reports.cases import Case, PoseRenderer, case_studies, choose_cases
from lollop.reports.champions import AncestorsRenderer, champions_section
from lollop.reports.condensed import condensed_genomes
from lollop.reports.exploratory import exploratory_section, summary
from lollop.reports.front import pareto_front
from lollop.reports.measured_run import BODY_PLAN_AGE
from lollop.reports.methods import methods_section
from lollop.reports.parts import ReportPart
from lollop.reports.study import Study
from lollop.text import choose


@dataclass(frozen=True)
class Report:
    """What the sections are made from. Shared results are worked out once, if any needs them."""

    study: Study
    log: bool
    threads: int
    draw_poses: PoseRenderer
    draw_ancestors: AncestorsRenderer

    @cached_property
    def cases(self) -> list[Case]:
        return choose_cases(self.study.groups[0])

    @cached_property
    def answer(self) -> Comparison:
        return compare(self.study, self.study.find_measure(None))


def _has_fitness(study: Study) -> bool:
    return study.has_fitness


def _has_fixed_fitness(study: Study) -> bool:
    """Whether scores from different generations can be compared."""
    return study.has_fitness and not study.has_contest


class Section(NamedTuple):
    title: str
    parts: Callable[[Report], Iterator[ReportPart]]
    applies: Callable[[Study], bool] = _has_fixed_fitness
    in_short_report: bool = False
    explains: str = ""  # a short report also has the section if this is the question's measure


SECTIONS = {
    "answer": Section(
        "Answer",
        lambda report: answer_section(report.study, report.answer),
        applies=lambda study: study.plan is not None,
        in_short_report=True,
    ),
    "summary": Section(
        "Summary",
        lambda report: summary(report.study),
        applies=lambda study: True,
        in_short_report=True,
    ),
    "conditions": Section(
        "Exploratory measures",
        lambda report: exploratory_section(report.study, report.log),
        applies=lambda study: len(study.groups) > 1,
        in_short_report=True,
    ),
    "history": Section(
        "History",
        lambda report: ecosystem.history(report.study),
        applies=lambda study: not study.has_fitness,
        in_short_report=True,
    ),
    "evidence": Section(
        "Evidence of adaptation",
        lambda report: ecosystem.evidence(report.study, report.threads),
        applies=lambda study: not study.has_fitness,
    ),
    "progress": Section(
        "Progress",
        lambda report: contest.progress(report.study, report.threads),
        applies=lambda study: study.has_contest,
        in_short_report=True,
    ),
    "species": Section(
        "Species",
        lambda report: contest.species_section(report.study, report.draw_poses),
        applies=lambda study: study.has_contest,
    ),
    "champions": Section(
        "Champions",
        lambda report: champions_section(report.study, report.draw_poses, report.draw_ancestors),
        applies=_has_fitness,
        in_short_report=True,
    ),
    "front": Section(
        "Pareto front",
        lambda report: pareto_front(report.study),
        _has_fitness,
        in_short_report=True,
    ),
    "convergence": Section("Convergence", lambda report: dynamics.convergence(report.study)),
    "stagnation": Section("Stagnation", lambda report: dynamics.stagnation(report.study)),
    "cases": Section("Case studies", lambda report: case_studies(report.cases, report.draw_poses)),
    "condensed": Section(
        "Condensed genomes", lambda report: condensed_genomes(report.cases, report.threads)
    ),
    "body-plans": Section(
        "Body plans",
        lambda report: body_plans(report.study),
        applies=lambda study: all(has_body_plans(group.settings) for group in study.groups),
        explains=BODY_PLAN_AGE,
    ),
    "behaviour": Section(
        "Behaviour",
        lambda report: behaviour(report.cases, report.threads),
        applies=lambda study: (
            _has_fixed_fitness(study) and study.groups[0].settings.make_world().has_gaits
        ),
    ),
    "methods": Section(
        "Methods",
        lambda report: methods_section(report.study),
        applies=lambda study: True,
        in_short_report=True,
    ),
}


def parse_sections(typed: str) -> list[str]:
    """Returns the names in a list such as "answer,methods". "all" stands for every section."""
    words = typed.replace(",", " ").split() or [""]
    names = [choose(word, ["all", *SECTIONS], "section") for word in words]
    return list(SECTIONS) if "all" in names else names


def chosen_sections(study: Study, asked: list[str] | None, short: bool) -> dict[str, Section]:
    """Returns the sections that were asked for, or else those of a short or a full report."""
    default = [
        name
        for name, section in SECTIONS.items()
        if section.in_short_report or not short or section.explains == study.primary_measure
    ]
    wanted = {name: section for name, section in SECTIONS.items() if name in (asked or default)}
    if not (chosen := {name: one for name, one in wanted.items() if one.applies(study)}):
        possible = [name for name, section in SECTIONS.items() if section.applies(study)]
        raise InputError(f"{study.name} has only the sections {', '.join(possible)}.")
    return chosen
