"""What evolves on tasks: champions on unseen trials, beside random search and `run` champions.

    python -m benchmarks.tasks FOLDER PRESET [TASK ...] [--seeds 1 2 3] [--set KEY=VALUE ...]
        [--causes]

A score is the task's fitness, as a mean over 40 trials that no search has met.
A task passes if its median champion beats the champion of every random search of as many genomes.
`--causes` also tries each champion of blocks without its senses, for longer, and on level ground.
Runs and searches are kept in FOLDER and are not repeated.
"""

import argparse
import hashlib
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import lollop
from benchmarks.results import SEEDS, print_heading, print_row, random_search, search_keys, spread
from lollop.numerics.streams import Stream, stream_keys
from lollop.numerics.threads import thread_count
from lollop.selection.interface import best_first
from lollop.settings.resolve import Settings, load_settings
from lollop.tasks import BUILT_IN
from lollop.worlds.blocks.genome import HEADING, Graph
from lollop.worlds.interface import Results

UNSEEN_TRIALS = 40
LONG_TRIALS, LONG_SECONDS = 10, 30
COLUMNS = ("task", "individuals", "evolved", "random", "`run` champions", "% at half step")


def evolved_champion(folder: Path, preset: str, changes: dict[str, Any]) -> bytes:
    settings = load_settings(preset, changes)
    digest = hashlib.sha256(repr(settings.values).encode()).hexdigest()[:6]
    name = f"{Path(preset).stem}-{settings.values['task.name']}-{settings.seed}-{digest}"
    if (path := folder / f"{name}.msgpack").exists():
        run = lollop.resume(path, generations=settings.generations)
    else:
        run = lollop.evolve(preset, out=path, settings=changes)
    return settings.make_world().from_text(run.genome(), name)


def random_champion(folder: Path, settings: Settings) -> bytes:
    results = random_search(folder, settings)
    best = best_first(settings.formula(results), results.ok)[:1]
    return settings.make_world().random_genome(Stream(int(search_keys(settings, best)[0])))


def unseen_results(settings: Settings, genome: bytes, trials: int) -> Results:
    keys = stream_keys(0, "unseen trials", np.arange(max(trials // settings.values["trials"], 1)))
    return settings.make_evaluator().evaluate([genome] * len(keys), keys, thread_count()).jittered


def unseen_score(settings: Settings, genome: bytes) -> float:
    results = unseen_results(settings, genome, UNSEEN_TRIALS)
    return float(np.mean(settings.formula(results) * results.ok))


def unseen_traits(settings: Settings, genome: bytes, trials: int) -> dict[str, float]:
    means = unseen_results(settings, genome, trials).traits.mean(axis=0)
    return dict(zip(settings.trait_names, means.tolist(), strict=True))


def without_senses(genome: bytes) -> bytes:
    """Cuts a blocks genome's connections to the senses that tasks add."""
    graph = Graph.decode(genome)
    for neuron in (neuron for block in graph.descriptions for neuron in block.neurons):
        for connection in neuron.inputs:
            if connection.source >= HEADING:
                connection.weight = 0
    return graph.encode()


def seed_scores(folder: Path, preset: str, changes: dict[str, Any]) -> tuple[float, ...]:
    """Returns the scores of the three champions, and the % kept at half the time step."""
    settings = load_settings(preset, changes)
    finer = settings.changed({"physics.time_step": settings.values["physics.time_step"] / 2})
    champion = evolved_champion(folder, preset, changes)
    runner = evolved_champion(folder, preset, changes | {"task": "run"})
    genomes = champion, random_champion(folder, settings), runner
    scores = [unseen_score(settings, genome) for genome in genomes]
    return *scores, 100 * unseen_score(finer, champion) / scores[0] if scores[0] else 0.0


def task_table(
    folder: Path, preset: str, tasks: Sequence[str], seeds: Sequence[int], budget: dict[str, str]
) -> None:
    settings = load_settings(preset, budget)
    individuals = settings.generations * settings.values["population"]
    print_heading(*COLUMNS, "passes")
    for task in tasks:
        rows = [seed_scores(folder, preset, {"task": task, "seed": n, **budget}) for n in seeds]
        columns = list(zip(*rows, strict=True))
        verdict = "yes" if statistics.median(columns[0]) > max(columns[1]) else "**no**"
        print_row(f"`{task}`", f"{individuals:,}", *map(spread, columns), verdict)


def cause_table(
    folder: Path, preset: str, task: str, seeds: Sequence[int], budget: dict[str, str]
) -> None:
    """Prints each champion's means over unseen trials, of the usual length and then longer."""
    shown = ("distance", "targets_reached", "object_progress")
    names = (*shown, "distance on level ground")
    longer = (f"{name} in {LONG_SECONDS} s" for name in names)
    print_heading(f"`{task}`", "score", "without senses", *names, *longer)
    for seed in seeds:
        changes = {"task": task, "seed": seed, **budget}
        settings, genome = load_settings(preset, changes), evolved_champion(folder, preset, changes)
        cells: list[object] = [unseen_score(settings, g) for g in (genome, without_senses(genome))]
        for length, trials in ({}, UNSEEN_TRIALS), ({"task.seconds": LONG_SECONDS}, LONG_TRIALS):
            traits = unseen_traits(settings.changed(length), genome, trials)
            level = load_settings(preset, changes | {"task": "run"}).changed(length)
            cells += [traits.get(name, "") for name in shown]
            cells.append(unseen_traits(level, genome, 1)["distance"])
        print_row(seed, *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("preset")
    parser.add_argument("tasks", nargs="*", default=BUILT_IN, help="names or files")
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="other settings")
    parser.add_argument("--causes", action="store_true", help="for blocks only")
    options = parser.parse_args()
    if options.causes and load_settings(options.preset).values["world"] != "blocks":
        parser.error("--causes needs a preset of blocks.")
    budget = dict(change.split("=", 1) for change in options.set)
    options.folder.mkdir(parents=True, exist_ok=True)
    task_table(options.folder, options.preset, options.tasks, options.seeds, budget)
    for task in options.tasks if options.causes else ():
        cause_table(options.folder, options.preset, task, options.seeds, budget)


if __name__ == "__main__":
    main()
