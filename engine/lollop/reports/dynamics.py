"""The report's sections on convergence, stagnation and conditions (thesis, chapters 3 and 4)."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lollop.analysis.comparison import contrasts, mean_and_margin
from lollop.analysis.diversity import Diversity
from lollop.analysis.mutation_effects import EFFECTS
from lollop.numerics.arrays import Floats
from lollop.reports.panels import BoxPlot, Histogram, LinePlot, SweepPlot
from lollop.reports.parts import Figure, ReportPart, ReportTable
from lollop.reports.study import Study

MAX_CURVES = 10  # conditions in one panel; the tables have them all


def _plot(study: Study, measure: str, null_measure: str = "") -> LinePlot:
    """Plots a measure of the first condition."""
    group, zoomed = study.groups[0], measure.startswith("genotype")
    null = group.series(null_measure) if null_measure else None
    return LinePlot(study.label(measure), {group.name: group.series(measure)}, null, zoomed=zoomed)


def convergence(study: Study) -> Iterator[ReportPart]:
    group = study.groups[0]
    if study.plan and any(other.settings.values["stagnation_limit"] for other in study.groups):
        yield "In all curves, a run that stopped early keeps its last values."
    if len(study.groups) > 1:
        yield f"This section and the next two are about the first condition, {group.name}."
    plots = [_plot(study, f"genotype_{key}", f"null_genotype_{key}") for key in Diversity._fields]
    caption = "Genetic diversity, and that of a null model without selection (3.1)."
    yield Figure("genetic-diversity", caption, plots)
    shares = {name.replace("_", " "): group.series(name) for name in EFFECTS}
    caption = "Offspring that are better than their parent, equal or worse (3.2A)."
    yield Figure("offspring", caption, [LinePlot("share of the offspring", shares)])
    plots = [_plot(study, name) for name in ("dissimilarity", "similarity", "mean_fitness")]
    caption = "Mean edit distance between genomes, beside mean fitness (3.3, 3.4)."
    yield Figure("variation", caption, plots)
    if np.isnan(group.final("mrca_generation")).all():
        yield "The living share no ancestor, so there is no MRCA to compare them with."
    else:
        born = BoxPlot("MRCA generation", {group.name: group.final("mrca_generation")})
        gaps = {name: group.final(f"mrca_{name}") for name in ("dissimilarity", "similarity")}
        caption = "The most recent common ancestor (MRCA) of the final population (3.5)."
        yield Figure("mrca", caption, [born, BoxPlot("MRCA against the final population", gaps)])


def stagnation(study: Study) -> Iterator[ReportPart]:
    runs, measures = study.groups[0].runs, ["fitness", *study.traits]
    for kind, caption in (
        ("best", "The best of each generation (3.6B)."),
        ("lineage", "Along the line of the final champion (3.6A, 3.7)."),
        ("mean", "Means of the population (3.8). Those of traits leave out failed creatures."),
    ):
        plots = [_plot(study, f"{kind}_{name}") for name in measures]
        yield Figure(f"{kind}-traits", caption, plots)
    classing = f"in bins of {study.bin_width:g}" if study.bin_width else "by exact value"
    plots = [_plot(study, f"{name}_richness") for name in measures[:4]]
    yield Figure("phenotype-richness", f"Distinct phenotypes, classed {classing} (3.9).", plots)
    null = "" if study.bin_width else "null_phenotype_{}"
    plots = [_plot(study, f"fitness_{name}", null.format(name)) for name in Diversity._fields]
    yield Figure("phenotype-diversity", f"Diversity of fitness, classed {classing} (3.10).", plots)
    plots = [_plot(study, name) for name in ("inferiority", "scaled_inferiority", "stagnation")]
    caption = (
        "The mean shortfall from the best, also as a share of the best (3.11, 3.12); "
        "and generations since a record."
    )
    yield Figure("inferiority", caption, plots)
    histograms = []
    for generation in sorted({generation for run in runs for generation in run.distributions})[-8:]:
        counts = sum(run.distributions.get(generation, 0) for run in runs)
        histograms.append(Histogram(f"generation {generation}", np.asarray(counts)))
    yield Figure("distributions", "Scaled fitness, with the runs pooled (3.13).", histograms)


def compared_measures(study: Study) -> list[str]:
    travel = [f"mean_{name}" for name in study.traits[:2]]
    variety = ["genotype_richness", f"{study.traits[0]}_richness", "dissimilarity"]
    return ["best_fitness", *travel, *variety, "mrca_generation", "mrca_dissimilarity"]


def conditions(study: Study, log: bool) -> Iterator[ReportPart]:
    groups, measures = study.groups, compared_measures(study)
    settings = [group.settings.values for group in groups]
    keys = dict.fromkeys(key for values in settings for key in values)
    differing = [key for key in keys if len({str(values.get(key)) for values in settings}) > 1]
    rows = [
        [group.name, len(group.runs), *(str(values.get(key, "")) for key in differing)]
        for group, values in zip(groups, settings, strict=True)
    ]
    heading = ["condition", "runs", *differing]
    yield ReportTable("conditions", "How the conditions differ (table 4.1).", heading, rows)
    if "fitness" in differing:
        yield "The conditions score by different formulas, so their fitness is not comparable."
        measures.remove("best_fitness")
    shown, lines, boxes = groups[:MAX_CURVES], [], []
    for name in measures:
        title = study.label(name)
        boxes.append(BoxPlot(title, {group.name: group.final(name) for group in shown}))
        if not name.startswith("mrca"):
            lines.append(LinePlot(title, {group.name: group.series(name) for group in shown}))
    which = "each condition" if shown == groups else f"the first {MAX_CURVES} conditions"
    caption = f"Means of {which}, with 95% intervals (4.2 to 4.4)."
    yield Figure("conditions-over-time", caption, lines)
    caption = f"The last generation of {which}, a dot a run (4.5)."
    yield Figure("conditions-at-the-end", caption, boxes)
    yield from _sweep_figures(study, measures, log)
    yield _comparison_table(study, measures)


def _comparison_table(study: Study, measures: Sequence[str]) -> ReportTable:
    baseline, *others = study.groups
    pairs = [(group.final(key), baseline.final(key)) for key in measures for group in others]
    tests, rows = iter(contrasts(pairs)), list[list[Any]]()
    for name in measures:
        for group in study.groups:
            mean, margin = map(float, mean_and_margin(group.final(name)))
            test = [np.nan] * 3 if group is baseline else list(next(tests))
            interval = mean, mean - margin, mean + margin
            rows.append([study.label(name), group.name, group.count(name), *interval, *test])
    caption = (
        f"The last generation, each condition against {baseline.name}: Student's 95% interval, "
        "a two-sided Mann-Whitney test, Holm's correction over the whole table, and Cliff's delta, "
        "from −1 to 1."
    )
    heading = ["measure", "condition", "runs", "mean", "from", "to", "p", "corrected p", "delta"]
    return ReportTable("comparisons", caption, heading, rows)


def _sweep_figures(study: Study, measures: Sequence[str], log: bool) -> Iterator[Figure]:
    for key, first in study.groups[0].swept.items():
        if type(first) not in (int, float):
            continue
        panels = []
        for name in measures:
            lines: dict[str, dict[float, Floats]] = {}
            for group in study.groups:
                rest = [part for part in group.name.split(", ") if not part.startswith(f"{key}=")]
                line = lines.setdefault(", ".join(rest) or "mean", {})
                line[group.swept[key]] = group.final(name)
            shown = dict(list(lines.items())[:MAX_CURVES])
            panels.append(SweepPlot(study.label(name), key, shown, log))
        caption = f"The last generation against {key}, with 95% intervals."
        yield Figure(f"sweep-{key}", caption, panels)
