"""The report's section on genomes without their neutral parts: the thesis's tables 5.2 to 5.4."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from lollop.analysis.comparison import mean_and_margin
from lollop.analysis.epistasis import epistatic_pairs
from lollop.analysis.knockouts import Condensed, can_knock_out, condense
from lollop.analysis.variation import similarity_to, variation
from lollop.numerics.streams import Stream
from lollop.reports.cases import Case
from lollop.reports.parts import ReportPart, ReportTable


class Epistasis(NamedTuple):
    """Epistasis in a population. The shares are of the whole population."""

    share: float
    least_fit: float  # the share that has both epistasis and the lowest fitness
    pairs: Counter[tuple[bytes, bytes]]  # each pair of tokens in the others, and its genomes
    commonest: float  # the share that carries the commonest of those pairs


def count_epistasis(
    case: Case, genomes: Sequence[bytes], condensed: Sequence[Condensed], threads: int
) -> Epistasis:
    """The least fit are counted apart: at a floor of fitness, such as 0, few losses can show."""
    affected = np.array([result.epistasis for result in condensed])
    least_fit = case.living.fitness == case.living.fitness.min()
    least_fit &= not least_fit.all()
    rows = np.flatnonzero(affected & ~least_fit).tolist()
    evaluator = case.settings.make_evaluator()
    by_genome = {genomes[row]: condensed[row] for row in rows}
    pairs = epistatic_pairs(by_genome, evaluator, case.settings.formula, threads)
    carriers = Counter[tuple[bytes, bytes]]()
    for genome in (genomes[row] for row in rows):
        tokens = np.frombuffer(genome, f"V{evaluator.world.token_bytes}").tolist()
        carriers.update({(tokens[first], tokens[second]) for first, second in pairs[genome]})
    commonest = max(carriers.values(), default=0) / len(genomes)
    return Epistasis(affected.mean(), (affected & least_fit).mean(), carriers, commonest)


def condensed_genomes(cases: Sequence[Case], threads: int) -> Iterator[ReportPart]:
    world = cases[0].settings.make_world()
    if not can_knock_out(world, cases[0].champion.genome):
        return
    if any(case.settings.uses_python_fitness for case in cases):
        yield "Condensing genomes needs the Python fitness function, which no file holds."
        return
    yield "A condensed genome lacks all instructions or genes whose loss alone changes no fitness."
    richness: list[list[Any]] = []
    by_cause: list[list[Any]] = []
    within: list[list[Any]] = []
    from_mrca: list[list[Any]] = []
    for case in cases:
        mrca, size, token_bytes = case.summary.mrca_id, len(case.living.ids), world.token_bytes
        whole = case.run.genomes(case.living.ids.tolist() + ([] if mrca is None else [mrca]))
        condensed = condense(whole, case.settings.make_evaluator(), case.settings.formula, threads)
        both = whole, [result.genome for result in condensed]
        epistasis = count_epistasis(case, whole[:size], condensed[:size], threads)
        counts = [len(set(values[:size])) for values in (*both, case.living.fitness.tolist())]
        richness.append([case.name, *counts, f"{epistasis.share:.0%}"])
        shares = [f"{share:.0%}" for share in (epistasis.share, epistasis.least_fit)]
        by_cause.append([case.name, *shares, len(epistasis.pairs), f"{epistasis.commonest:.0%}"])
        before, after = (variation(kind[:size], token_bytes, Stream(0), threads) for kind in both)
        unlike = before.dissimilarity, after.dissimilarity
        within.append([case.name, *unlike, before.similarity, after.similarity])
        if mrca is not None:
            pairs = [similarity_to(genomes[-1], genomes[:size], token_bytes) for genomes in both]
            similarities, dissimilarities = zip(*pairs, strict=True)
            intervals = map(mean_and_margin, dissimilarities + similarities)
            from_mrca.append([case.name, *("{:.3f} ± {:.3f}".format(*pair) for pair in intervals)])
    heading = ["run", "genomes", "condensed genomes", "fitness values", "with epistasis"]
    caption = "Richness of the final population (table 5.2)."
    yield ReportTable("condensed-richness", caption, heading, richness)
    heading = ["run", "with epistasis", "and the lowest fitness", "distinct pairs in the rest"]
    caption = (
        "Epistasis in the final population. Two instructions or genes are a pair if they matter "
        "together but not alone. Relatives inherit a pair, so one pair can be in many genomes."
    )
    yield ReportTable("epistasis", caption, [*heading, "with the commonest pair"], by_cause)
    heading = ["run", "dissimilarity", "dissimilarity, condensed"]
    heading += ["similarity", "similarity, condensed"]
    caption = "Within the final population (table 5.3)."
    yield ReportTable("condensed-variation", caption, heading, within)
    if from_mrca:
        caption = "The final population against its MRCA, with 95% intervals (table 5.4)."
        yield ReportTable("condensed-mrca", caption, heading, from_mrca)
