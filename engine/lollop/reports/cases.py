"""The report's case studies of a few runs, as in the thesis's chapter 5."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from lollop.analysis.family_tree import FamilyTree
from lollop.analysis.relatives import CLUSTER_GENERATIONS, fitness_steps, kin_clusters
from lollop.reading import SavedRun
from lollop.replay.subject import Subject
from lollop.reports.measured_run import MeasuredRun
from lollop.reports.panels import LinePlot, TreePlot
from lollop.reports.parts import Figure, Gallery, ReportPart, ReportTable
from lollop.reports.study import Group

PoseRenderer: TypeAlias = Callable[[Subject], bytes]  # draws a creature's poses as a PNG
CLUSTERS_LISTED = 5


class Case:
    """A run that is studied in detail, at the last generation that was measured."""

    def __init__(self, measured: MeasuredRun) -> None:
        self.measured, self.name = measured, measured.path.stem
        self.run = run = SavedRun(measured.path, check_all=False)
        self.last = last = measured.last
        self.summary, self.living = run.summary(last), run.living(last)
        self.settings, self.champion = run.settings(last), run.subject(f"best@{last}")

    @cached_property
    def line(self) -> np.ndarray:
        """The champion's ancestors from its founder on, and the champion."""
        return self.run.ancestry().line_of_descent(self.summary.best_id)

    @cached_property
    def tree(self) -> FamilyTree:
        return FamilyTree(self.run.ancestry(), self.living.ids)

    def cluster_ancestors(self, ids: np.ndarray) -> np.ndarray:
        """Returns for each individual the ancestor that defines its cluster of close relatives."""
        return kin_clusters(self.run.ancestry(), ids, self.last)


def choose_cases(group: Group) -> list[Case]:
    """Chooses as the thesis did: the two fittest runs, the two most stagnant, the two least."""
    best_first = group.best_first()
    rest = sorted(best_first[2:], key=lambda run: -run.final("stagnation"))
    return [Case(run) for run in best_first[:2] + rest[:2] + rest[2:][-2:]]


def case_studies(cases: Sequence[Case], draw_poses: PoseRenderer) -> Iterator[ReportPart]:
    if len(cases) > 2:
        yield "The two fittest runs come first; then the two most stagnant, and the two least."
    caption = "Fitness of the best, along the final champion's line, and the mean (5.1)."
    yield Figure("case-fitness", caption, [_fitness_plot(case) for case in cases])

    pictures = []
    for case in cases:
        title = f"{case.name}: #{case.champion.id}, fitness {case.living.fitness.max():.4g}"
        pictures.append((title, draw_poses(case.champion)))
    yield Gallery("Champions through their evaluation (5.2 to 5.7).", pictures)

    caption = "The final population and its ancestors, back to the MRCA (3.2B, 5.8)."
    yield Figure("phylogeny", caption, _tree_plots(cases[0]))
    mrcas = [_mrca_row(case) for case in cases]
    yield ReportTable.of_records("cases", "Each run's MRCA (table 5.1).", mrcas)
    caption = (
        f"The fittest clusters: those with one ancestor within {CLUSTER_GENERATIONS} generations. "
        "Watch a member with: lollop view RUN ID"
    )
    clusters = [row for case in cases for row in _clusters(case)]
    yield ReportTable.of_records("clusters", caption, clusters)
    caption = "The champion's ancestors at each 5% of its fitness, up to the MRCA (5.2.2)."
    heading = ["run", "reached", "id", "generation", "fitness"]
    ancestors = [row for case in cases for row in _ancestors(case)]
    yield ReportTable("ancestors", caption, heading, ancestors)


def _fitness_plot(case: Case) -> LinePlot:
    series, kinds = case.measured.series, ("best", "lineage", "mean")
    return LinePlot(case.name, {kind: series(f"{kind}_fitness")[None] for kind in kinds})


def _tree_plots(case: Case) -> list[TreePlot]:
    clusters = np.unique(case.cluster_ancestors(case.tree.ids), return_inverse=True)[1]
    recent = case.tree.generations >= case.last - CLUSTER_GENERATIONS
    return [
        TreePlot(f"{case.name}: fitness", case.tree),
        TreePlot("clusters of close relatives", case.tree, np.where(recent, clusters % 9, -1)),
    ]


def _mrca_row(case: Case) -> dict[str, Any]:
    return {
        "run": case.name,
        "MRCA generation": case.measured.final("mrca_generation"),
        "clusters": len(np.unique(case.cluster_ancestors(case.living.ids))),
        "generations since a record": case.measured.final("stagnation"),
    }


def _clusters(case: Case) -> Iterator[dict[str, Any]]:
    ids, fitness = case.living.ids, case.living.fitness
    ancestors = case.cluster_ancestors(ids)
    fittest_first = dict.fromkeys(ancestors[np.argsort(-fitness, kind="stable")].tolist())
    for ancestor in list(fittest_first)[:CLUSTERS_LISTED]:
        members = np.flatnonzero(ancestors == ancestor)
        best = members[fitness[members].argmax()]
        half = members[np.abs(fitness[members] - fitness[best] / 2).argmin()]
        row = {"run": case.name, "ancestor": ancestor, "members": len(members)}
        row |= {"best": ids[best], "its fitness": fitness[best]}
        yield row | {"about half as fit": ids[half], "that fitness": fitness[half]}


def _ancestors(case: Case) -> Iterator[list[Any]]:
    line, ancestry, mrca = case.line, case.run.ancestry(), case.summary.mrca_id
    fitness, born = ancestry.fitness_of_line(line), ancestry.generation[line]
    last = len(line) if mrca is None else int(line.searchsorted(mrca))
    for index, share in fitness_steps(fitness, last).items():
        yield [case.name, f"{share:.0%}", line[index], born[index], fitness[index]]
