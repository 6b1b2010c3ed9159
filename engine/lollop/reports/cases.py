"""Case studies of a few runs, as in the thesis's chapter 5."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from lollop.analysis.ancestry import Ancestry
from lollop.analysis.family_tree import FamilyTree
from lollop.analysis.profile import Profile
from lollop.analysis.relatives import CLUSTER_GENERATIONS, fitness_steps, kin_clusters
from lollop.replay.subject import Subject
from lollop.reports.panels import Curves, Tree
from lollop.reports.parts import Figure, Part, Pictures, Table
from lollop.reports.study import Group, Study
from lollop.settings.resolve import settings_of_run
from lollop.store.history import History
from lollop.store.reader import RunReader

Portraitist: TypeAlias = Callable[[Subject], bytes]
MOST_CHAMPIONS, CLUSTERS_LISTED = 10, 5


class Case:
    def __init__(self, run: Profile) -> None:
        self.run, self.name = run, run.path.stem
        self.history = History(RunReader(run.path, thorough=False))
        self.last = self.history.generation(len(run.series["generation"]) - 1)
        self.settings = settings_of_run(self.history.reader, self.last.number)
        self.fitness = self.history.living_fitness(self.last.number)

    @cached_property
    def ancestry(self) -> Ancestry:
        return Ancestry.of(self.history.reader)

    @cached_property
    def line(self) -> np.ndarray:
        return self.ancestry.line_of_descent(self.last.summary.best_id)

    @cached_property
    def tree(self) -> FamilyTree:
        return FamilyTree(self.ancestry, self.last.living)

    @cached_property
    def champion(self) -> Subject:
        return Subject.from_creature(
            self.history.creature(f"best@{self.last.number}"), self.run.path
        )


def choose_cases(group: Group) -> list[Case]:
    """As the thesis did: the two fittest runs, the two most stagnant, and the two least."""
    by_merit = group.by_merit()
    rest = sorted(by_merit[2:], key=lambda run: -run.outcomes.get("stagnation", 0))
    return [Case(run) for run in by_merit[:2] + rest[:2] + rest[2:][-2:]]


def case_studies(study: Study, cases: Sequence[Case], portrait: Portraitist) -> Iterator[Part]:
    if len(cases) > 2:
        yield "The two fittest runs come first; then the two most stagnant, and the two least."
    kinds = ("best", "lineage", "mean")
    panels = [
        Curves(e.name, {kind: e.run.series[f"{kind}_fitness"][None] for kind in kinds})
        for e in cases
    ]
    yield Figure(
        "case-fitness",
        "Fitness of the best, along the final champion's line, and the mean (5.1).",
        panels,
    )
    shown = [*cases, *(Case(group.by_merit()[0]) for group in study.groups[1:MOST_CHAMPIONS])]
    titles = [f"{e.name}: #{e.champion.id}, fitness {e.fitness.max():.4g}" for e in shown]
    caption = (
        "Champions through their evaluation (5.2 to 5.7)"
        + "; then each other condition's best" * (len(shown) > len(cases))
    )
    yield Pictures(
        f"{caption}.",
        [(title, portrait(e.champion)) for title, e in zip(titles, shown, strict=True)],
    )
    first = cases[0]
    heads = kin_clusters(first.ancestry, first.tree.ids, first.last.number)
    recent = first.tree.generations >= first.last.number - CLUSTER_GENERATIONS
    classes = np.where(recent, np.unique(heads, return_inverse=True)[1] % 9, -1)
    trees = [
        Tree(f"{first.name}: fitness", first.tree),
        Tree("clusters of close relatives", first.tree, classes),
    ]
    yield Figure(
        "phylogeny", "The final population and its ancestors, back to the MRCA (3.2B, 5.8).", trees
    )
    heading = ["run", "MRCA generation", "clusters", "generations since a record"]
    rows = [
        [
            e.name,
            e.run.outcomes["mrca_generation"],
            len(set(_heads(e).tolist())),
            e.run.outcomes.get("stagnation", np.nan),
        ]
        for e in cases
    ]
    yield Table("cases", "Each run's MRCA (table 5.1).", heading, rows)  # type: ignore[arg-type]
    caption = (
        f"The fittest clusters: those with one ancestor within {CLUSTER_GENERATIONS} generations. "
        "Watch a member with: lollop view RUN ID"
    )
    heading = [
        "run",
        "ancestor",
        "members",
        "best",
        "its fitness",
        "about half as fit",
        "that fitness",
    ]
    yield Table("clusters", caption, heading, [row for case in cases for row in _clusters(case)])
    caption = "The champion's ancestors at each 5% of its fitness, up to the MRCA (5.2.2)."
    heading = ["run", "reached", "id", "generation", "fitness"]
    yield Table("ancestors", caption, heading, [row for case in cases for row in _ancestors(case)])


def _heads(case: Case) -> np.ndarray:
    return kin_clusters(case.ancestry, case.last.living, case.last.number)


def _clusters(case: Case) -> Iterator[list[Any]]:
    heads, living, fitness = _heads(case), case.last.living, case.fitness
    by_merit = list(dict.fromkeys(heads[np.argsort(-fitness, kind="stable")].tolist()))
    for head in by_merit[:CLUSTERS_LISTED]:
        rows = np.flatnonzero(heads == head)
        best = rows[fitness[rows].argmax()]
        half = rows[np.abs(fitness[rows] - fitness[best] / 2).argmin()]
        yield [case.name, head, len(rows), living[best], fitness[best], living[half], fitness[half]]


def _ancestors(case: Case) -> Iterator[list[Any]]:
    line, ancestry, mrca = case.line, case.ancestry, case.last.summary.mrca_id
    last = len(line) if mrca is None else int(line.searchsorted(mrca))
    for place, share in fitness_steps(ancestry.fitness[line], last).items():
        yield [
            case.name,
            f"{share:.0%}",
            line[place],
            ancestry.generation[line[place]],
            ancestry.fitness[line[place]],
        ]
