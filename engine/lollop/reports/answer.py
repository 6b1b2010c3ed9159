"""The answer to an experiment's question: its tests, and the section that opens the report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lollop.analysis import comparison
from lollop.analysis.comparison import ALPHA, FamilyTest, without_nan
from lollop.analysis.tables import Columns, from_records
from lollop.errors import InputError
from lollop.experiments import held_out
from lollop.experiments.estimate import recorded_measures
from lollop.experiments.plan import ExperimentPlan
from lollop.experiments.question import too_few_runs_warning
from lollop.numerics.arrays import Floats
from lollop.reports import plots
from lollop.reports.data_warnings import data_warnings, fitness_warning, planned_effort_warning
from lollop.reports.labels import rounded
from lollop.reports.measured_run import profile_measures
from lollop.reports.parts import Caution, Finding, ReportPart, ReportTable
from lollop.reports.study import (
    MAX_CLASSED_TRAITS,
    Study,
    charted_traits,
)
from lollop.settings.resolve import Settings, stored_settings
from lollop.text import choose

MAX_PAIRS_IN_A_SENTENCE = 3


@dataclass(frozen=True)
class Comparison:
    """The result of comparing an experiment's conditions in one measure."""

    measure: str
    sentence: str  # the result in words
    p: float  # of the omnibus test; NaN if there is nothing to compare
    conditions: Columns  # a row for each condition: its median, quartiles and interval
    pairs: Columns  # a row for each compared pair: its difference, interval and test
    warnings: list[str]


def check_question(plan: ExperimentPlan) -> list[str]:
    """Raises InputError if the runs could not answer the plan's question. Returns warnings."""
    conditions = [stored_settings(condition.settings, Path()) for condition in plan.conditions]
    if plan.question.evaluations and conditions[0].is_ecosystem:
        raise InputError(f"{plan.source}: An ecosystem has no evaluations. Leave that key out.")
    founders = max(settings.values["population"] for settings in conditions)
    if (plan.question.evaluations or founders) < founders:
        raise InputError(
            f"{plan.source}: The first generation alone takes {founders:,} evaluations. "
            "Raise evaluations in [question]."
        )
    warnings = []
    if measure := plan.question.measure:
        _check_measure(plan, measure, conditions)
        warnings = [fitness_warning(measure, conditions)]
    names = {name for pair in plan.pairs for name in pair}
    compared = [own for c, own in zip(plan.conditions, conditions, strict=True) if c.name in names]
    warnings.append(planned_effort_warning(compared, plan.question.evaluations))
    runs = {condition.name: plan.replicates for condition in plan.conditions}
    return list(filter(None, [too_few_runs_warning(plan.pairs, runs), *warnings]))


def _check_measure(plan: ExperimentPlan, measure: str, conditions: Sequence[Settings]) -> None:
    classed, checked = charted_traits(conditions)[:MAX_CLASSED_TRAITS], set()
    for condition, settings in zip(plan.conditions, conditions, strict=True):
        known = [*held_out.held_out_measures(settings), *profile_measures(settings, classed)]
        if measure in known or (kind := (settings.values["world"], *known)) in checked:
            continue
        checked.add(kind)
        try:
            choose(measure, [*known, *recorded_measures(condition)], "measure")
        except InputError as error:
            raise InputError(f"{plan.source}, [question], for {condition.name}: {error}") from None


def compare(study: Study, measure: str) -> Comparison:
    """Compares the pairs of conditions that the experiment's file names."""
    assert study.plan
    samples = {name: without_nan(values) for name, values in study.results(measure).items()}
    samples = {name: values for name, values in samples.items() if len(values)}
    tests = comparison.compare_samples(samples, study.plan.pairs)
    tested = [(test.first, test.second) for test in tests.pairs]
    counts = {name: len(values) for name, values in samples.items()}
    significant = any(test.significant for test in tests.pairs)
    warnings = [
        None if significant else too_few_runs_warning(tested, counts),
        *data_warnings(study, measure, [name for pair in tested for name in pair]),
    ]
    conditions = from_records([_condition_row(*sample) for sample in samples.items()])
    pairs = from_records([_pair_row(test, samples) for test in tests.pairs])
    sentence = _sentence(study, measure, samples, tests)
    return Comparison(measure, sentence, tests.p, conditions, pairs, list(filter(None, warnings)))


def _condition_row(name: str, sample: Floats) -> dict[str, Any]:
    lower, median, upper = comparison.quartiles(sample)
    row = {"condition": name, "runs": len(sample), "median": median}
    row |= {"lower_quartile": lower, "upper_quartile": upper}
    return row | comparison.median_interval(sample)._asdict()


def _pair_row(test: comparison.PairTest, samples: dict[str, Floats]) -> dict[str, Any]:
    first, second = samples[test.first], samples[test.second]
    row: dict[str, Any] = {"first": test.first, "second": test.second}
    row["difference"] = np.median(second) - np.median(first)
    row |= comparison.difference_interval(first, second)._asdict()
    return row | {"delta": test.delta, "p": test.p, "corrected_p": test.corrected_p}


def _sentence(study: Study, measure: str, samples: dict[str, Floats], tests: FamilyTest) -> str:
    subject = f"{study.label(measure)} {study.when}"
    medians = {name: float(np.median(values)) for name, values in samples.items()}
    if not samples:
        return f"No run has a value of {subject}."
    if not tests.pairs:
        name, values = next(iter(samples.items()))
        where = "" if name == "all" else f" with {name}"  # a file without conditions has only "all"
        text = f"The median of {subject} is {rounded(medians[name])}{where} (n = {len(values)})."
        assert study.plan
        return f"No pair can be tested. {text}" if study.plan.pairs else text
    count = len({name for test in tests.pairs for name in (test.first, test.second)})
    conditions = f"The {count} {'compared ' if count < len(study.conditions) else ''}conditions"
    if count == 2:
        conditions = f"The conditions {tests.pairs[0].first} and {tests.pairs[0].second}"
    omnibus = f"{'Kruskal–Wallis' if count > 2 else 'Mann–Whitney'} test, {_p_text(tests.p)}"
    if tests.p > ALPHA:
        return (
            f"{conditions} do not differ significantly in {subject} ({omnibus}). "
            "That does not show that they are equal."
        )
    opening = f"{conditions} differ in {subject} ({omnibus})"
    significant = [test for test in tests.pairs if test.significant]
    if not significant:
        return f"{opening}, but none of the compared pairs does once the tests are corrected."
    if len(significant) > MAX_PAIRS_IN_A_SENTENCE:
        return f"{opening}, and so do {len(significant)} of the {len(tests.pairs)} compared pairs."
    findings = []
    for test in significant:
        low, high = (test.first, test.second) if test.delta > 0 else (test.second, test.first)
        corrected = f", corrected {_p_text(test.corrected_p)}" if count > 2 else ""
        numbers = f"medians {_told_apart(medians[high], medians[low])}{corrected}"
        findings.append(f"higher with {high} than with {low} ({numbers})")
    return f"{opening}: it is {', and '.join(findings)}."


def _told_apart(first: float, second: float) -> str:
    """Writes two numbers, with more digits than usual if they would otherwise look equal."""
    if first == second or rounded(first) != rounded(second):
        return f"{rounded(first)} and {rounded(second)}"
    digits = next(n for n in range(4, 18) if f"{first:.{n}g}" != f"{second:.{n}g}")
    return f"{first:.{digits}g} and {second:.{digits}g}"


def _p_text(p: float) -> str:
    if p < 0.001:
        return "p < 0.001"
    return f"p = {p:.{3 if round(p, 3) == ALPHA else 2}g}"


def answer_section(study: Study, result: Comparison) -> Iterator[ReportPart]:
    assert study.plan
    yield Finding(result.sentence)
    yield from map(Caution, result.warnings)
    if not study.plan.question.measure:
        yield (
            f"The experiment's file names no measure under [question], so this is the default, "
            f"{result.measure}."
        )
    if not result.conditions:
        return
    yield plots.answer_figure(study, result.measure)
    if result.pairs:
        caption = (
            "The compared pairs. The difference is the second's median minus the first's, with a "
            "bootstrap interval that is not corrected for the number of pairs. Cliff's delta is 1 "
            "if every run of the second is higher, and −1 if every run is lower. p is from a "
            "two-sided Mann–Whitney test. The corrected p is by Holm's method over this table, "
            "and is never below the p of the test of all compared conditions together."
        )
        yield ReportTable.of_columns("answer-pairs", caption, result.pairs)
    caption = f"Each condition's {study.label(result.measure)}, with an interval for the median."
    yield ReportTable.of_columns("answer-conditions", caption, result.conditions)
