"""What evolves: `thesis` beside its published figures, and each preset beside random search.

    python -m benchmarks.results FOLDER [PRESET ...] [--seeds 1 2 3] [--traits NAME ...] [--audit]

It prints the tables of docs/results.md. Runs and searches are kept in FOLDER and are not repeated.
"""

import argparse
import hashlib
import itertools
import statistics
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import lollop
from lollop.numerics.arrays import Ints, Keys
from lollop.numerics.streams import Stream, stream_keys
from lollop.numerics.threads import thread_count
from lollop.presets import preset_names
from lollop.reading import open_subject
from lollop.selection.interface import best_first
from lollop.settings.resolve import Settings, load_settings
from lollop.validation.audit import audit
from lollop.worlds.interface import Results

SEEDS, THESIS_SEEDS = range(1, 6), range(1, 11)
# The trait that decides whether a preset beats random search, and others to show beside it.
JUDGED = {
    "voxels": ("speed", "airborne"),
    "walker": ("meals", "time_up", "food_speed", "airborne"),
    "sticks": ("distance", "airborne", "feet"),
    "sticks-2d": ("distance", "airborne", "quadrature"),
    "sticks-balance": ("distance", "head_shake", "head_height", "feet"),
    "sticks-follow": ("target_gap", "airborne", "feet"),
    "sticks-head": ("distance", "head_shake", "head_height", "feet"),
    "sticks-thick": ("distance", "airborne", "feet"),
    "sticks-run": ("distance", "frequency", "airborne", "feet"),
    "sticks-biped": ("distance_up", "time_up"),
    "cells-sprint": ("speed", "nerves", "cells"),
    "cells-follow": ("approach", "nerves", "cells"),
    "blocks-run": ("distance", "late_distance", "airborne"),
    "blocks": ("distance", "late_distance", "strokes", "blocks"),
    "blocks-follow": ("approach", "strokes", "blocks"),
    "blocks-swim": ("distance", "late_distance", "strokes", "blocks"),
    "cells-land": ("speed", "airborne", "cells"),
    "cells-light": ("approach", "steering", "cells"),
    "cells-swim": ("speed", "twitches", "cells"),
    "polyminis": ("visited", "distance"),
    "polyminis-color": ("camouflage", "color_match", "cells"),
    "polyminis-distance": ("distance", "collisions"),
    "polyminis-explore": ("visited", "moves", "turns"),
    "polyminis-maze": ("to_goal", "goal", "distance"),
    "polyminis-race": ("time", "length", "speed_cells"),
    "polyminis-shape": ("shape_match",),
    "polyminis-tiles": ("tile_score", "color_match", "sensors"),
}
# Runs that lack one thing, to show what it brings.
CONTROLS = {"sticks-head": {"fitness": "distance * (1 - airborne)^3"}}
USUALLY_JUDGED = ("distance", "late_distance")
ALSO_JUDGED = {"steering"}
LOWER_IS_BETTER = {"time", "to_goal", "target_gap"}
THESIS_COLUMNS = {
    "genotype_richness": "distinct genomes",
    "phenotype_richness": "distinct fitness values",
    "dissimilarity": "dissimilarity",
    "mrca_generation": "MRCA generation",
    "neutral": "neutral offspring",
    "mean_points": "points",
    "best_fitness": "best fitness",
    "mean_distance": "mean distance (m)",
}


def evolved(folder: Path, preset: str, seed: int, control: bool = False) -> lollop.Run:
    path = folder / f"{Path(preset).stem}{'-control' * control}-{seed}.msgpack"
    if path.exists():
        return lollop.resume(path, generations=load_settings(preset).generations)
    return lollop.evolve(preset, seed=seed, out=path, settings=CONTROLS[preset] if control else {})


def search_keys(settings: Settings, rows: Ints) -> Keys:
    """Returns the keys from which these rows of a random search draw their genomes."""
    return stream_keys(settings.seed, "search", rows)


def random_search(folder: Path, settings: Settings) -> Results:
    """As many random genomes as a run has individuals. Presets of one world setup share them."""
    setup = {key: value for key, value in settings.values.items() if key != "fitness"}
    path = folder / f"random-{hashlib.sha256(repr(setup).encode()).hexdigest()[:12]}.npz"
    if not path.exists():
        evaluator, size, parts = settings.make_evaluator(), settings.values["population"], []
        for generation in range(settings.generations):
            keys = search_keys(settings, generation * size + np.arange(size))
            genomes = [evaluator.world.random_genome(Stream(key)) for key in keys.tolist()]
            parts.append(evaluator.evaluate(genomes, None, thread_count()).clean)
        found = Results.joined(parts)
        np.savez_compressed(path, status=found.status, traits=found.traits)
    with np.load(path) as stored:
        return Results(stored["status"], stored["traits"])


def print_row(*cells: object) -> None:
    print("| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |")


def print_heading(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def spread(values: Sequence[float]) -> str:
    return f"{statistics.median(values):.3g} ({min(values):.3g}–{max(values):.3g})"


def thesis_table(folder: Path) -> None:
    print_heading("seed", *THESIS_COLUMNS.values())
    rows = []
    for seed in THESIS_SEEDS:
        stats = evolved(folder, "thesis", seed).statistics()
        rows.append([float(stats[name][-1]) for name in THESIS_COLUMNS])
        print_row(seed, *rows[-1])
    print_row("median (range)", *map(spread, zip(*rows, strict=True)))


def champions(folder: Path, preset: str, seed: int) -> tuple[dict[str, float], dict[str, float]]:
    """The traits of a run's best, and of a random search's."""
    settings, run = load_settings(preset, seed=seed), evolved(folder, preset, seed)
    found, stats = random_search(folder, settings), run.statistics()
    best = found.traits[best_first(settings.formula(found), found.ok)[0]]
    names = settings.trait_names
    own = {name: float(stats[f"best_{name}"][-1]) for name in names}
    return own, dict(zip(names, best.tolist(), strict=True))


def search_table(
    folder: Path, presets: Sequence[str], seeds: Sequence[int], chosen: Sequence[str]
) -> None:
    print_heading("preset", "individuals", "trait", "evolved", "random", "passes")
    for preset in presets:
        sides = list(zip(*(champions(folder, preset, seed) for seed in seeds), strict=True))
        settings, traits = load_settings(preset), chosen or JUDGED.get(preset, USUALLY_JUDGED)
        for trait in traits:
            ours, theirs = ([champion[trait] for champion in side] for side in sides)
            sign = -1 if trait in LOWER_IS_BETTER else 1
            passes = all(sign * statistics.median(ours) > sign * value for value in theirs)
            row, verdict = (trait, spread(ours), spread(theirs)), "yes" if passes else "**no**"
            if trait == traits[0]:
                individuals = settings.generations * settings.values["population"]
                print_row(f"`{preset}`", f"{individuals:,}", *row, verdict)
            else:
                print_row("", "", *row, verdict * (trait in ALSO_JUDGED))


def audit_table(folder: Path, presets: Sequence[str], seeds: Sequence[int]) -> None:
    print_heading("preset", "seed", "audit", "gait", "% of its fitness at half the time step")
    for preset, seed in itertools.product(presets, seeds):
        found = audit(open_subject(evolved(folder, preset, seed).path, None, None), thread_count())
        usual, finer = found.fresh_jitter.fitness, found.half_time_step.fitness
        kept = round(100 * finer / usual) if usual and finer is not None else ""
        print_row(f"`{preset}`", seed, found.verdict, found.clean.gait, kept)


def control_table(folder: Path, preset: str, seeds: Sequence[int]) -> None:
    print_heading(f"`{preset}` with `{CONTROLS[preset]}`", "evolved")
    runs = [evolved(folder, preset, seed, control=True).statistics() for seed in seeds]
    for trait in JUDGED[preset]:
        print_row(trait, spread([float(stats[f"best_{trait}"][-1]) for stats in runs]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    presets = {name: load_settings(name) for name in preset_names()}
    evolutions = [name for name, own in presets.items() if not (own.is_ecosystem or own.contest)]
    parser.add_argument("presets", nargs="*", default=evolutions)
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    parser.add_argument(
        "--traits", nargs="+", default=(), help="the first decides whether it passes"
    )
    parser.add_argument("--audit", action="store_true", help="audit each champion too")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    if "thesis" in options.presets:
        thesis_table(options.folder)
    search_table(options.folder, options.presets, options.seeds, options.traits)
    if options.audit:
        audit_table(options.folder, options.presets, options.seeds)
    for preset in CONTROLS.keys() & options.presets:
        control_table(options.folder, preset, options.seeds)


if __name__ == "__main__":
    main()
