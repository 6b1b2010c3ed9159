"""What the thesis could only judge by eye: gaits, and whether a champion is real."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lollop.analysis.measures import gait_measures
from lollop.analysis.relatives import settled_from
from lollop.replay.gaits import footfalls, gaits_of
from lollop.reports.cases import Case
from lollop.reports.panels import Curves, Footfalls, Tree
from lollop.reports.parts import Figure, Part, Table
from lollop.validation.audit import audit
from lollop.worlds.gaits.descriptors import PERIOD, Gait, gait_name
from lollop.worlds.gaits.likeness import clusters

SAMPLED_GENERATIONS, MOST_SAMPLED = 11, 120  # where a run did not record them; individuals in each
MOST_IN_A_TREE = 4000
SAME_BODY = 0.1  # the share by which the counts of a body's parts may differ


def behaviour(cases: Sequence[Case], threads: int) -> Iterator[Part]:
    first = cases[0]
    yield _diversity(first, threads)
    if len(first.tree.ids) <= MOST_IN_A_TREE:
        labels = gaits_of(first.history, first.tree.ids, threads)[:, -1].astype(int)
        tree = Tree(first.name, first.tree, labels, [gait.label for gait in Gait])
        yield Figure("gait-phylogeny", "The final population and its ancestors, by gait.", [tree])
    steps = [(case.name, footfalls(case.champion)) for case in cases]
    if panels := [Footfalls(name, *own) for name, own in steps if len(own[0])]:
        yield Figure("footfalls", "When each part of a champion is on the ground.", panels)
    heading = [
        "run",
        "gait",
        "period (s)",
        "body plan since",
        "gait since",
        "gaits in the population",
        "clusters",
    ]
    caption = (
        "Each champion, and the generations since which all its ancestors had its body plan "
        f"(its counts of parts, within {SAME_BODY:.0%}) and its gait."
    )
    yield Table("gaits", caption, heading, [_gaits(case, threads) for case in cases])
    rows: list[list[Any]] = []
    for case in cases:
        found = audit(case.champion, threads)
        trials = found.clean, found.fresh_jitter, found.half_time_step
        speeds = found.fresh_jitter.speed, found.twice_as_long.late_speed
        rows.append([case.name, found.verdict, *(trial.fitness for trial in trials), *speeds])
    heading = [
        "run",
        "verdict",
        "fitness",
        "with fresh jitter",
        "at half the step",
        "speed (m/s)",
        "speed much later",
    ]
    yield Table("audit", "The audit of each champion; see lollop audit.", heading, rows)


def _diversity(case: Case, threads: int) -> Figure:
    series, at, how = case.run.series, None, ""
    if "behaviour_richness" not in series:
        at = np.unique(np.linspace(0, case.last.number, SAMPLED_GENERATIONS).astype(int))
        rows = []
        for number in at.tolist():
            living = case.history.generation(number).living
            sample = living[:: -(-len(living) // MOST_SAMPLED)]
            rows.append(
                gait_measures(
                    gaits_of(case.history, sample, threads)[case.history.results(sample)[0].ok]
                )
            )
        series = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        how = f" It is measured on up to {MOST_SAMPLED} of each of {len(at)} generations."
    shares = {gait: series[f"{gait.name.lower()}_share"][None] for gait in Gait}
    seen = [gait for gait in Gait if shares[gait].any()]
    panels = [
        Curves(
            "share of the population",
            {gait.label: shares[gait] for gait in seen},
            generations=at,
            colors=[gait + 1 for gait in seen],  # as in the tree
        ),
        Curves(
            "clusters of like gaits",
            {"clusters": series["behaviour_richness"][None]},
            generations=at,
        ),
    ]
    return Figure("behaviour", f"Behavioural diversity in {case.name}.{how}", panels)


def _gaits(case: Case, threads: int) -> list[Any]:
    line, born, world = case.line, case.ancestry.generation, case.settings.make_world()
    along, traits = gaits_of(case.history, line, threads), case.history.results(line)[0].traits
    body = traits[:, [name in world.body_traits for name in case.history.reader.header.traits]]
    same_body = (np.abs(body - body[-1]) <= SAME_BODY * body[-1]).all(axis=1)
    since = [born[line[settled_from(same)]] for same in (same_body, along[:, -1] == along[-1, -1])]
    living = gaits_of(case.history, case.last.living, threads)[
        case.history.results(case.last.living)[0].ok
    ]
    counts = np.bincount(living[:, -1].astype(int), minlength=len(Gait))
    mix = ", ".join(
        f"{gait_name(gait)} {counts[gait]}" for gait in np.argsort(-counts) if counts[gait]
    )
    return [
        case.name,
        gait_name(along[-1, -1]),
        along[-1, PERIOD],
        *since,
        mix,
        len(set(clusters(living).tolist())),
    ]
