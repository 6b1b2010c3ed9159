"""How well the preset `voxels` runs: champions on long, unseen trials, beside random searches.

    python -m benchmarks.voxel_results FOLDER SEED [SEED ...]

Runs and searches are kept in FOLDER and are not repeated. Speeds are in lattice lengths a second.
`held out` is what `lollop simulate RUN --seconds 60` gives. Evolution never saw its turns, but its
first 20 s pick the champion from the last generation. The next three are means over fresh turns.
`random` is the held-out speed of a random search's champion, picked in the same way. `finalist` is
the highest held-out speed among that search's best 50, which is a harder rival.
"""

import argparse
import json
import statistics
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.results import evolved, print_heading, print_row
from lollop.numerics.ranks import best_first
from lollop.numerics.streams import Stream, stream_keys
from lollop.numerics.threads import thread_count
from lollop.reading import open_subject
from lollop.replay.subject import Subject
from lollop.settings.resolve import Settings
from lollop.validation.audit import audit
from lollop.worlds.voxels.traits import TRAITS

SECONDS, TRIALS = 60, 10
FINALISTS = 50  # of a random search, which all get the long trial
SPEED = [trait.name for trait in TRAITS].index("speed")
LEAST_SPEED, LEAST_LEAD, LEAST_KEPT = 2.0, 2.5, 0.9


def speeds(subject: Subject, changes: dict[str, Any]) -> tuple[float, float]:
    """On the held-out turns, and the mean on fresh turns."""
    world = subject.lasting(SECONDS).settings.changed(changes).make_world()
    keys = stream_keys(subject.settings.seed, "benchmark", np.arange(TRIALS))
    results = world.evaluate([subject.genome] * TRIALS, keys, thread_count())
    return float(results.clean.traits[0, SPEED]), float(results.jittered.traits[:, SPEED].mean())


def random_finalists(folder: Path, settings: Settings) -> list[bytes]:
    """The fittest of as many random genomes as a run has individuals, best first."""
    path, world = folder / f"voxels-random-{settings.seed}.json", settings.make_world()
    if not path.exists():
        count = settings.generations * settings.values["population"]
        keys = stream_keys(settings.seed, "search", np.arange(count))
        genomes = [world.random_genome(Stream(key)) for key in keys.tolist()]
        results = world.evaluate(genomes, None, thread_count()).clean
        best = best_first(settings.formula(results), results.ok)[:FINALISTS]
        path.write_text(json.dumps([world.to_text(genomes[row]) for row in best]))
    return [world.from_text(text, str(path)) for text in json.loads(path.read_text())]


def random_speeds(folder: Path, settings: Settings) -> tuple[float, float]:
    """On the long held-out trial: of the search's champion, and of its fastest finalist."""
    world = settings.changed(settings.make_world().lasting(SECONDS)).make_world()
    results = world.evaluate(random_finalists(folder, settings), None, thread_count()).clean
    return float(results.traits[0, SPEED]), float(results.traits[:, SPEED].max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seeds", type=int, nargs="+")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    print_heading("seed", "held out", "fresh", "half step", "blind", "audit", "random", "finalist")
    held_out, searched, sound = [], [], 0
    for seed in options.seeds:
        champion = open_subject(evolved(options.folder, "voxels", seed).path, None, None)
        settings, verdict = champion.settings, audit(champion, thread_count())
        speed, fresh = speeds(champion, {})
        finer = speeds(champion, {"physics.time_step": settings.values["physics.time_step"] / 2})[1]
        blind = speeds(champion, {"brain.blind": True})[1]
        rivals = random_speeds(options.folder, settings)
        print_row(seed, speed, fresh, finer, blind, verdict.verdict, *rivals)
        held_out.append(speed)
        searched.append(rivals)
        sound += verdict.passes and finer >= LEAST_KEPT * fresh
    median, (best, luckiest) = statistics.median(held_out), np.max(searched, axis=0)
    print(
        f"\nThe median champion holds {median:.2f}. The target is {LEAST_SPEED:g}.\n"
        f"{LEAST_LEAD:g} × the best random champion is {LEAST_LEAD * best:.2f}, "
        f"and {LEAST_LEAD:g} × the fastest finalist is {LEAST_LEAD * luckiest:.2f}.\n"
        f"{sound} of {len(held_out)} pass the audit and keep {LEAST_KEPT:.0%} at half the step."
    )


if __name__ == "__main__":
    main()
