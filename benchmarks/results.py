"""What evolves: `thesis` beside its published figures, and each preset beside random search.

    python -m benchmarks.results FOLDER [PRESET ...]

It prints the tables of docs/results.md. Runs and searches are kept in FOLDER and are not repeated.
"""

import argparse
import hashlib
import statistics
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import lollop
from lollop.numerics.streams import Stream, stream_keys
from lollop.numerics.threads import thread_count
from lollop.presets import preset_names
from lollop.run.fields import fill
from lollop.run.settings import Settings, load_settings
from lollop.selection.interface import best_first
from lollop.worlds.interface import Results
from lollop.worlds.springs.mutation import Mutator
from lollop.worlds.springs.settings import SpringsSettings

SEEDS, THESIS_SEEDS = range(1, 6), range(1, 11)
LONGEST_RANDOM_GENOME = 80  # so the mean is 40, about that of evolved genomes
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


def evolved(folder: Path, preset: str, seed: int) -> lollop.Run:
    path = folder / f"{preset}-{seed}.msgpack"
    return lollop.resume(path) if path.exists() else lollop.evolve(preset, seed=seed, out=path)


def random_search(folder: Path, settings: Settings) -> Results:
    """As many random genomes as a run has individuals. Presets of one world setup share them."""
    setup = {key: value for key, value in settings.values.items() if key != "fitness"}
    path = folder / f"random-{hashlib.sha256(repr(setup).encode()).hexdigest()[:12]}.npz"
    if not path.exists():
        world, mutator = settings.make_world(), Mutator(fill(SpringsSettings, settings.values))
        size, parts = settings.values["population"], []
        for generation in range(settings.generations):
            keys = stream_keys(settings.seed, "search", generation * size + np.arange(size))
            genomes = [random_genome(mutator, Stream(key)) for key in keys.tolist()]
            parts.append(world.evaluate(genomes, keys, thread_count()).clean)
        found = Results.joined(parts)
        np.savez_compressed(path, status=found.status, traits=found.traits)
    with np.load(path) as stored:
        return Results(stored["status"], stored["traits"])


def random_genome(mutator: Mutator, stream: Stream) -> bytes:
    length = stream.pick(range(1, LONGEST_RANDOM_GENOME + 1))
    return b"".join(mutator.random_instruction(stream) for _ in range(length))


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


def search_table(folder: Path, presets: Sequence[str]) -> None:
    traits = ("distance", "late_distance")
    names = [f"{who} {what}" for what in ("fitness", *traits) for who in ("evolved", "random")]
    print_heading("preset", "individuals × seconds", *names)
    for preset in presets:
        rows = []
        for seed in SEEDS:
            settings = load_settings(preset, seed=seed)
            stats, found = (
                evolved(folder, preset, seed).statistics(),
                random_search(folder, settings),
            )
            fitness = settings.formula(found)
            best = best_first(fitness, found.ok)[0]
            columns = [trait.name for trait in settings.make_world().traits]
            row = [stats["best_fitness"][-1], fitness[best]]
            for trait in traits:
                row += stats[f"best_{trait}"][-1], found.traits[best, columns.index(trait)]
            rows.append(row)
        effort = f"{len(fitness):,} × {settings.values['physics.seconds']:g}"
        print_row(f"`{preset}`", effort, *map(spread, zip(*rows, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("presets", nargs="*", default=preset_names())
    options = parser.parse_args()
    if "thesis" in options.presets:
        thesis_table(options.folder)
    search_table(options.folder, options.presets)


if __name__ == "__main__":
    main()
