"""The figures of the thesis's chapter 3, on convergence and stagnation; and of 4, on conditions."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lollop.analysis.comparison import contrasts, mean_and_margin
from lollop.analysis.diversity import Diversity
from lollop.analysis.mutation_effects import EFFECTS
from lollop.numerics.arrays import Floats
from lollop.reports.panels import Bars, Boxes, Curves, Sweep
from lollop.reports.parts import Figure, Part, Table
from lollop.reports.study import Group, Study

MOST_CURVES = 10  # conditions in one panel; the tables have them all


def _alone(study: Study, group: Group, measure: str, null: str = "") -> Curves:
    return Curves(
        study.label(measure),
        {group.name: group.series(measure)},
        group.series(null) if null else None,
        zoomed=measure.startswith("genotype"),
    )


def _together(title: str, group: Group, measures: Sequence[str]) -> Curves:
    return Curves(title, {name.replace("_", " "): group.series(name) for name in measures})


def convergence(study: Study) -> Iterator[Part]:
    group = study.groups[0]
    if any(e.settings.values["stagnation_limit"] for e in study.groups) and study.plan:
        yield "In all curves, a run that stopped early keeps its last values."
    if len(study.groups) > 1:
        yield f"This section and the next two are about the first condition, {group.name}."
    panels = [
        _alone(study, group, f"genotype_{e}", f"null_genotype_{e}") for e in Diversity._fields
    ]
    yield Figure(
        "genetic-diversity",
        "Genetic diversity, and that of a null model without selection (3.1).",
        panels,
    )
    shares = _together("share of the offspring", group, EFFECTS)
    yield Figure(
        "offspring", "Offspring that are better than their parent, equal or worse (3.2A).", [shares]
    )
    panels = [
        _alone(study, group, name) for name in ("dissimilarity", "similarity", "mean_fitness")
    ]
    yield Figure(
        "variation", "Mean edit distance between genomes, beside mean fitness (3.3, 3.4).", panels
    )
    if np.isnan(group.outcomes("mrca_generation")).all():
        yield "The living share no ancestor, so there is no MRCA to compare them with."
    else:
        born = Boxes("MRCA generation", {group.name: group.outcomes("mrca_generation")})
        gaps = {name: group.outcomes(f"mrca_{name}") for name in ("dissimilarity", "similarity")}
        caption = "The most recent common ancestor (MRCA) of the final population (3.5)."
        yield Figure("mrca", caption, [born, Boxes("MRCA against the final population", gaps)])


def stagnation(study: Study) -> Iterator[Part]:
    group, measures = study.groups[0], ["fitness", *study.traits]
    for kind, caption in (
        ("best", "The best of each generation (3.6B)."),
        ("lineage", "Along the line of the final champion (3.6A, 3.7)."),
        ("mean", "Means of the population (3.8). Those of traits count only sound creatures."),
    ):
        yield Figure(
            f"{kind}-traits", caption, [_alone(study, group, f"{kind}_{name}") for name in measures]
        )
    classing = f"in bins of {study.bin_width:g}" if study.bin_width else "by exact value"
    panels = [_alone(study, group, f"{name}_richness") for name in measures[:4]]
    yield Figure("phenotype-richness", f"Distinct phenotypes, classed {classing} (3.9).", panels)
    null = "" if study.bin_width else "null_phenotype_{}"
    panels = [_alone(study, group, f"fitness_{e}", null.format(e)) for e in Diversity._fields]
    yield Figure("phenotype-diversity", f"Diversity of fitness, classed {classing} (3.10).", panels)
    panels = [
        _alone(study, group, name) for name in ("inferiority", "scaled_inferiority", "stagnation")
    ]
    caption = (
        "The mean shortfall from the best, also as a share of the best (3.11, 3.12); "
        "and generations since a record."
    )
    yield Figure("inferiority", caption, panels)
    moments = sorted({at for run in group.runs for at in run.distributions})[-8:]
    counts = {
        at: sum(run.distributions[at] for run in group.runs if at in run.distributions)
        for at in moments
    }
    bars = [Bars(f"generation {at}", np.asarray(own)) for at, own in counts.items()]
    yield Figure("distributions", "Scaled fitness, with the runs pooled (3.13).", bars)


def compared_measures(study: Study) -> list[str]:
    travel = [f"mean_{name}" for name in study.traits[:2]]
    variety = ["genotype_richness", f"{study.traits[0]}_richness", "dissimilarity"]
    return ["best_fitness", *travel, *variety, "mrca_generation", "mrca_dissimilarity"]


def conditions(study: Study, log: bool) -> Iterator[Part]:
    groups, measures = study.groups, compared_measures(study)
    keys = dict.fromkeys(key for group in groups for key in group.settings.values)
    differing = [key for key in keys if len({str(e.settings.values.get(key)) for e in groups}) > 1]
    rows: list[list[Any]] = [
        [e.name, len(e.runs), *(str(e.settings.values.get(key, "")) for key in differing)]
        for e in groups
    ]
    yield Table(
        "conditions",
        "How the conditions differ (table 4.1).",
        ["condition", "runs", *differing],
        rows,
    )
    if "fitness" in differing:
        yield "The conditions score by different formulas, so their fitness is not comparable."
        measures.remove("best_fitness")
    shown = groups[:MOST_CURVES]
    over_time = [name for name in measures if not name.startswith("mrca")]
    panels = [
        Curves(study.label(name), {e.name: e.series(name) for e in shown}) for name in over_time
    ]
    which = "each condition" if shown == groups else f"the first {MOST_CURVES} conditions"
    yield Figure(
        "conditions-over-time", f"Means of {which}, with 95% intervals (4.2 to 4.4).", panels
    )
    boxes = [
        Boxes(study.label(name), {e.name: e.outcomes(name) for e in shown}) for name in measures
    ]
    yield Figure(
        "conditions-at-the-end", f"The last generation of {which}, a dot a run (4.5).", boxes
    )
    yield from _sweeps(study, measures, log)
    yield _contrasts(study, measures)


def _contrasts(study: Study, measures: Sequence[str]) -> Table:
    baseline, *others = study.groups
    pairs = [(e.outcomes(name), baseline.outcomes(name)) for name in measures for e in others]
    tests, rows = iter(contrasts(pairs)), list[list[Any]]()
    for name in measures:
        for group in study.groups:
            mean, margin = map(float, mean_and_margin(group.outcomes(name)))
            test = [np.nan] * 3 if group is baseline else list(next(tests))
            interval = mean, mean - margin, mean + margin
            rows.append([study.label(name), group.name, group.count(name), *interval, *test])
    caption = (
        f"The last generation, each condition against {baseline.name}: Student's 95% interval, "
        "a two-sided Mann-Whitney test, Holm's correction over the whole table, and Cliff's delta, "
        "from −1 to 1."
    )
    heading = ["measure", "condition", "runs", "mean", "from", "to", "p", "corrected p", "delta"]
    return Table("comparisons", caption, heading, rows)


def _sweeps(study: Study, measures: Sequence[str], log: bool) -> Iterator[Figure]:
    for key, first in study.groups[0].swept.items():
        if type(first) not in (int, float):
            continue
        panels = []
        for name in measures:
            lines: dict[str, dict[float, Floats]] = {}
            for group in study.groups:
                rest = ", ".join(e for e in group.name.split(", ") if not e.startswith(f"{key}="))
                lines.setdefault(rest or "mean", {})[group.swept[key]] = group.outcomes(name)
            panels.append(
                Sweep(study.label(name), key, dict(list(lines.items())[:MOST_CURVES]), log)
            )
        yield Figure(
            f"sweep-{key}", f"The last generation against {key}, with 95% intervals.", panels
        )
