"""The case studies' genomes without what does not matter: the thesis's tables 5.2 to 5.4."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lollop.analysis.comparison import mean_and_margin
from lollop.analysis.knockouts import can_knock_out, condense
from lollop.analysis.variation import against, variation
from lollop.numerics.streams import Stream
from lollop.reports.cases import Case
from lollop.reports.parts import Part, Table


def condensed_genomes(cases: Sequence[Case], threads: int) -> Iterator[Part]:
    world = cases[0].settings.make_world()
    if not can_knock_out(world, cases[0].champion.genome):
        return
    yield "A condensed genome lacks all instructions or genes whose loss alone changes no fitness."
    richness: list[list[Any]] = []
    within: list[list[Any]] = []
    from_mrca: list[list[Any]] = []
    for case in cases:
        world, mrca, size = case.settings.make_world(), case.last.summary.mrca_id, len(case.fitness)
        whole = case.history.genomes(
            [*case.last.living.tolist(), *[mrca or 0] * (mrca is not None)]
        )
        found = condense(whole, case.settings.make_evaluator(), case.settings.formula, threads)
        both = whole, [each.genome for each in found]
        epistasis = np.mean([each.epistasis for each in found[:size]])
        counts = [len(set(genomes[:size])) for genomes in both]
        richness.append([case.name, *counts, len(set(case.fitness.tolist())), f"{epistasis:.0%}"])
        pairs = [
            variation(genomes[:size], world.token_bytes, Stream(0), threads) for genomes in both
        ]
        within.append(
            [case.name, *(e.dissimilarity for e in pairs), *(e.similarity for e in pairs)]
        )
        if mrca is not None:
            alike, unlike = zip(
                *(against(e[-1], e[:size], world.token_bytes) for e in both), strict=True
            )
            from_mrca.append(
                [
                    case.name,
                    *("{:.3f} ± {:.3f}".format(*mean_and_margin(e)) for e in unlike + alike),
                ]
            )
    heading = ["run", "genomes", "condensed genomes", "fitness values", "with epistasis"]
    yield Table(
        "condensed-richness", "Richness of the final population (table 5.2).", heading, richness
    )
    heading = [
        "run",
        "dissimilarity",
        "dissimilarity, condensed",
        "similarity",
        "similarity, condensed",
    ]
    yield Table("condensed-variation", "Within the final population (table 5.3).", heading, within)
    if from_mrca:
        yield Table(
            "condensed-mrca",
            "The final population against its MRCA, with 95% intervals (table 5.4).",
            heading,
            from_mrca,
        )
