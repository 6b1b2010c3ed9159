"""The figures of docs/thesis.md.

lollop experiment thesis-ch4 --replicates 10
python -m benchmarks.thesis saves/thesis-ch4

It also takes the folder of the experiment `thesis-text`.
"""

import itertools
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.stats import mannwhitneyu

from benchmarks.results import print_heading, print_row, spread
from lollop.analysis.comparison import holm, without_nan
from lollop.analysis.knockouts import condense
from lollop.analysis.variation import variation
from lollop.numerics.streams import Stream
from lollop.numerics.threads import thread_count
from lollop.reports.cases import Case
from lollop.reports.condensed import Epistasis, count_epistasis
from lollop.reports.study import Group, Study, study_of_experiment
from lollop.worlds.springs.language import INSTRUCTION_DTYPE

FINAL = (
    *("genotype_richness", "phenotype_richness", "dissimilarity", "mrca_generation", "neutral"),
    *(
        "mean_points",
        "mean_springs",
        "best_fitness",
        "mean_distance",
        "mrca_dissimilarity",
        "mrca_similarity",
    ),
)
TRAVEL = ("mean_distance", "mean_late_distance")
VARIETY = ("genotype_richness", "distance_richness", "dissimilarity", "mrca_generation")
PUBLISHED_DISSIMILARITY = (0.779, 0.806, 0.562, 0.798, 0.823, 0.761)  # its table 5.3


def base(group: Group) -> None:
    print_heading("final population", "median (range)", "mean")
    for name in FINAL:
        own = group.final(name)
        print_row(name, spread(own[~np.isnan(own)].tolist()), float(np.nanmean(own)))
    print_heading("mean of the runs", "highest to 25", "lowest from 10", "at", "last 100", "null")
    for name in ("genotype_richness", "genotype_entropy", "dissimilarity"):
        mean, null = group.series(name).mean(axis=0), group.series(f"null_{name}")
        dip = 10 + int(mean[10:].argmin())
        expected = float(null[:, -100:].mean()) if null.size else ""
        print_row(
            name, float(mean[:25].max()), float(mean[dip]), dip, float(mean[-100:].mean()), expected
        )
    counts = np.sum([last[max(last)] for last in (r.profile.distributions for r in group.runs)], 0)
    print(
        "\nScaled fitness, in fifths:",
        np.round(counts.reshape(5, -1).sum(axis=1) / counts.sum(), 2),
    )


def condensed(group: Group) -> None:
    rows, by_run = [], []
    for case in map(Case, group.runs):
        world, genomes = case.settings.make_world(), case.run.genomes(case.living.ids.tolist())
        found = condense(
            genomes, case.settings.make_evaluator(), case.settings.formula, thread_count()
        )
        short = [each.genome for each in found]
        frame = case.champion.start(False).frame()
        ends = frame.layers["springs"].ends  # type: ignore[union-attr]
        pairs = {frozenset(map(tuple, each)) for each in ends.tolist() if each[0] != each[1]}
        points = len(set(map(tuple, frame.handles.tolist())))
        unlike = variation(short, world.token_bytes, Stream(0), 1).dissimilarity
        epistasis = count_epistasis(case, genomes, found, thread_count())
        by_run.append([case.name, *_epistasis_row(case, genomes, epistasis)])
        rows.append(
            [
                len(set(short)),
                unlike,
                epistasis.share,
                len(pairs) / max(points * (points - 1) / 2, 1),
            ]
        )
    print_heading("condensed richness", "its dissimilarity", "epistasis", "pairs that are joined")
    print_row(*map(spread, zip(*rows, strict=True)))
    causes = "and the lowest fitness", "pairs", "with the commonest", "one instruction twice"
    print_heading("run", "epistasis", *causes, "if every spring counts")
    for row in by_run:
        print_row(*row)


def _epistasis_row(case: Case, genomes: list[bytes], epistasis: Epistasis) -> list[float]:
    """A spring from a point to itself does nothing, so the last column makes its loss show."""
    pairs, settings = epistasis.pairs, case.settings
    twins = sum(count for (one, other), count in pairs.items() if one[0] == other[0])
    counting = settings.changed({"fitness": f"{settings.values['fitness']} + springs / 1000"})
    found = condense(genomes, settings.make_evaluator(), counting.formula, thread_count())
    shares = twins / max(pairs.total(), 1), float(np.mean([each.epistasis for each in found]))
    return [epistasis.share, epistasis.least_fit, len(pairs), epistasis.commonest, *shares]


def printed(genome: bytes) -> bytes:
    """Rounds vectors to the six digits with which the original program wrote genomes."""
    instructions = np.frombuffer(genome, INSTRUCTION_DTYPE).copy()
    for axis in "xyz":
        instructions[axis] = [float(f"{value:.6g}") for value in instructions[axis]]
    return instructions.tobytes()


def without_parameters(genome: bytes) -> bytes:
    instructions = np.frombuffer(genome, INSTRUCTION_DTYPE).copy()
    for name in ("parameter", "x", "y", "z"):
        instructions[name] = 0
    return instructions.tobytes()


def dissimilarity(group: Group) -> None:
    """Tests each way to read the thesis's measure against its six values."""
    readings: dict[str, Callable[[list[bytes]], list[bytes]]] = {
        "as recorded": list,
        "distinct genomes only": lambda genomes: sorted(set(genomes)),
        "six digits": lambda genomes: list(map(printed, genomes)),
        "without parameters": lambda genomes: list(map(without_parameters, genomes)),
    }
    populations = [case.run.genomes(case.living.ids.tolist()) for case in map(Case, group.runs)]
    print_heading("reading", "dissimilarity", "plus similarity", "p against the published")
    for name, read in readings.items():
        found = [
            variation(read(own), INSTRUCTION_DTYPE.itemsize, Stream(0), 1) for own in populations
        ]
        values = [each.dissimilarity for each in found]
        sums = [each.dissimilarity + each.similarity for each in found]
        p = float(mannwhitneyu(values, PUBLISHED_DISSIMILARITY).pvalue)
        print_row(name, spread(values), f"{min(sums):.3f}–{max(sums):.3f}", p)
    print_heading("generation", "dissimilarity", "p against the published")
    series = group.series("dissimilarity")
    for generation in range(series.shape[1] - 101, series.shape[1], 10):
        p = float(mannwhitneyu(series[:, generation], PUBLISHED_DISSIMILARITY).pvalue)
        print_row(generation, spread(series[:, generation].tolist()), p)


def power(group: Group, factor: float = 1.5, studies: int = 2000) -> None:
    """Prints how often a set that goes `factor` times as far as Base would be seen to differ."""
    distances, rng = group.final("mean_distance"), np.random.default_rng(0)
    print_heading("runs of each", f"share of studies that detect {factor} × the distance")
    for runs in (5, 10, 50):
        ones, others = rng.choice(distances, (2, studies, runs))
        p = mannwhitneyu(ones, factor * others, axis=1, method="asymptotic").pvalue
        print_row(runs, float((p < 0.05).mean()))


def sets(study: Study, measures: tuple[str, ...]) -> None:
    """Compares each set with Base. Holm's correction is over the whole table."""
    first, *others = study.groups
    tests = {}
    for group, name in itertools.product(others, measures):
        sample, baseline = without_nan(group.final(name)), without_nan(first.final(name))
        delta = np.sign(sample[:, None] - baseline).mean()
        tests[group.name, name] = delta, float(mannwhitneyu(sample, baseline).pvalue)
    corrected = holm([p for _, p in tests.values()])
    notes = {
        cell: f" (δ {delta:+.2f}, p {p:.2g})"
        for (cell, (delta, _)), p in zip(tests.items(), corrected, strict=True)
    }
    print_heading("set", *measures)
    for group in study.groups:
        means = {name: f"{np.nanmean(group.final(name)):.3g}" for name in measures}
        print_row(group.name, *(means[n] + notes.get((group.name, n), "") for n in measures))


def medians(study: Study) -> None:
    measures = ("dissimilarity", "best_fitness", "mean_distance", "mean_springs")
    print_heading("set", *measures)
    for group in study.groups:
        print_row(group.name, *(spread(without_nan(group.final(n)).tolist()) for n in measures))


if __name__ == "__main__":
    whole = study_of_experiment(Path(sys.argv[1]), 0, lambda *_: None)
    print(*whole.warnings, sep="\n")
    base(whole.groups[0])
    condensed(whole.groups[0])
    dissimilarity(whole.groups[0])
    power(whole.groups[0])
    sets(whole, TRAVEL)
    sets(whole, VARIETY)
    medians(whole)
