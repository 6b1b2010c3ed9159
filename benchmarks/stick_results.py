"""Experiments on stick creatures, which test why they differ from Ventrella's.

    python -m benchmarks.stick_results FOLDER [EXPERIMENT ...] [--seeds 1 2 3]

It prints a table for each experiment. Runs are kept in FOLDER and are not repeated.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import mannwhitneyu

import lollop
from benchmarks.results import print_heading, print_row, random_search, search_keys, spread
from lollop.numerics.streams import Stream
from lollop.reading import SavedRun
from lollop.selection.interface import best_first
from lollop.settings.resolve import load_settings
from lollop.worlds.sticks.embryology import grow
from lollop.worlds.sticks.genome import GENES
from lollop.worlds.sticks.state import embryology_of

SEEDS = range(201, 206)


class Variant(NamedTuple):
    preset: str
    name: str = ""  # for the run's file; without changes it is shared with `benchmarks.results`
    changes: dict[str, Any] | None = None


FORKED = {"body.embryology": "forked"}
HEAVY = {"physics.gravity": 160}  # the same motion as with joints four times as slow
UPRIGHT = {
    "fitness": "distance * (1 - airborne)^3 * (1 - head_contact)^8 * head_height"
    " / (0.3 + head_shake)",
    "body.upright": True,
    "senses.stimulus": "canals",
    "senses.from_birth": True,
    "senses.lag": 0.05,
}
# The traits to show, and the variants to compare.
EXPERIMENTS = {
    "phases": (
        ("distance", "quadrature"),
        [
            Variant("sticks-2d"),
            Variant("sticks-2d", "forked", FORKED),
            Variant("sticks-2d", "heavy", HEAVY),
            Variant("sticks-2d", "forked-heavy", FORKED | HEAVY),
            Variant("sticks-2d", "straight", {"body.bend": 0}),
            Variant("sticks-2d", "slippery", {"physics.friction": 0.3}),
            Variant("sticks-2d", "bouncing", {"physics.bounce": 0.5, "fitness": "distance"}),
        ],
    ),
    "frequency": (
        ("distance", "frequency", "airborne"),
        [
            Variant("sticks"),
            Variant("sticks", "faster", {"motor.frequency": [0.4, 3]}),
            Variant("sticks-run"),
        ],
    ),
    "feet": (
        ("distance", "head_height", "feet"),
        [
            Variant("sticks-head", "upright", UPRIGHT),
            Variant("sticks-head", "one-pair", {"body.pairs": 1}),
        ],
    ),
    "biped": (
        ("time_up", "distance_up"),
        [
            Variant("sticks-biped"),
            Variant("sticks-biped", "no-ear", {"senses.stimulus": "none"}),
        ],
    ),
}
# Thickness brings large round ends and uneven masses. The last variant has only the first.
THICKNESSES = [
    Variant("sticks"),
    Variant("sticks-thick"),
    Variant("sticks-thick", "even", {"body.radius": [0.08, 0.08]}),
]


def evolved(folder: Path, variant: Variant, seed: int) -> lollop.Run:
    stem = "-".join(filter(None, (variant.preset, variant.name, str(seed))))
    if (path := folder / f"{stem}.msgpack").exists():
        run, generations = lollop.open_run(path), load_settings(variant.preset).generations
        return (
            run if run.generations >= generations else lollop.resume(path, generations=generations)
        )
    return lollop.evolve(variant.preset, seed=seed, out=path, settings=variant.changes or {})


def diversity(run: lollop.Run, generation: int) -> tuple[float, float]:
    """Returns how much the living differ in their genes, and the commonest body plan's share.

    The first is the mean difference of a gene between two creatures, with 1 for random genomes.
    Unlike `dissimilarity`, it counts a small mutation as small. A body plan is a tree of parts.
    """
    saved = SavedRun(run.path)
    genes = GENES.values(saved.genomes(saved.living(generation).ids.tolist()))
    total = sum(np.abs(genes - own).mean(axis=1).sum() for own in genes)
    world: Any = saved.subject("best").settings.make_world()
    bodies = grow(genes, embryology_of(world.settings))
    plans = Counter((body["parts"], *body["part_base"]) for body in bodies)
    pairs = len(genes) * (len(genes) - 1)
    # Two uniform draws differ by a third on average.
    return float(3 * total / pairs), max(plans.values()) / len(genes)


def print_experiment(folder: Path, name: str, seeds: Sequence[int]) -> None:
    """Prints the traits of each seed's champion."""
    traits, variants = EXPERIMENTS[name]
    print_heading(name, *traits)
    for variant in variants:
        statistics = [evolved(folder, variant, seed).statistics() for seed in seeds]
        columns = [[own[f"best_{trait}"][-1] for own in statistics] for trait in traits]
        cells = (", ".join(f"{value:.3g}" for value in column) for column in columns)
        print_row(f"`{variant.preset}` {variant.name}", *cells)


def print_diversity(folder: Path, seeds: Sequence[int]) -> None:
    print_heading("preset", "generations", "difference between genomes", "commonest body plan")
    for preset in ("sticks", "sticks-run"):
        runs = [evolved(folder, Variant(preset), seed) for seed in seeds]
        for count in sorted({60, runs[0].generations}):
            measures = zip(*(diversity(run, count - 1) for run in runs), strict=True)
            print_row(f"`{preset}`", count, *map(spread, measures))


def print_endurance(folder: Path, seeds: Sequence[int]) -> None:
    """Compares `sticks-run` with random search over a minute, three times their trial."""
    print_heading("seed", "champion: m in 60 s", "random champion", "farthest random creature")
    for seed in seeds:
        settings = load_settings("sticks-run", seed=seed)
        run, found = evolved(folder, Variant("sticks-run"), seed), random_search(folder, settings)
        scores = settings.formula(found), found.traits[:, settings.trait_names.index("distance")]
        rows = np.array([best_first(score, found.ok)[0] for score in scores])
        longer = settings.changed({"physics.seconds": 60 + settings.values["physics.settling"]})
        world = longer.make_world()
        genomes = [world.from_text(run.genome(f"best@{settings.generations - 1}"), "")]
        genomes += [
            world.random_genome(Stream(key)) for key in search_keys(settings, rows).tolist()
        ]
        traits = longer.make_evaluator().evaluate(genomes, None, 1).clean.traits
        print_row(seed, *traits[:, longer.trait_names.index("distance")].tolist())


def print_thickness(folder: Path, seeds: Sequence[int]) -> None:
    """Counts the champions that have each number of feet, and tests them against thin bodies."""
    print_heading("body", "2 feet or fewer", "3", "4", "5 or more", "mean", "p against the first")
    feet = [
        [int(evolved(folder, variant, seed).statistics()["best_feet"][-1]) for seed in seeds]
        for variant in THICKNESSES
    ]
    for variant, own in zip(THICKNESSES, feet, strict=True):
        counts = np.bincount(np.clip(own, 2, 5), minlength=6)[2:]
        p = float(mannwhitneyu(own, feet[0]).pvalue)
        print_row(f"`{variant.preset}` {variant.name}", *counts, float(np.mean(own)), p)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    others = {"endurance": print_endurance, "thickness": print_thickness}
    parser.add_argument("experiments", nargs="*", default=[*EXPERIMENTS, *others])
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.experiments:
        if name in others:
            others[name](options.folder, options.seeds)
        else:
            print_experiment(options.folder, name, options.seeds)
    if "frequency" in options.experiments:
        print_diversity(options.folder, options.seeds)


if __name__ == "__main__":
    main()
