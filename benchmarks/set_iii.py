"""How long the thesis's set III waits for a body that stands, for docs/thesis.md.

    python -m benchmarks.set_iii [VARIANT ...]

Nothing is saved or measured, and only the bodies that are still up after 15 s get the whole trial.
That makes a run about five times as cheap as one of `thesis-iii`.
"""

import sys
from typing import Any, NamedTuple

import numpy as np

from benchmarks.results import print_heading, print_row
from lollop.numerics.streams import Stream, stream_keys
from lollop.selection.generational import spin_wheel
from lollop.settings.resolve import load_settings

SEEDS, GENERATIONS, SECONDS = range(101, 111), 500, 15
STANDING_HEIGHT, STANDING_SHARE = 0.0762, 0.25  # m, as for `upright`; and of the population
BASE, SET_III = (load_settings(preset).values["fitness"] for preset in ("thesis", "thesis-iii"))


class Variant(NamedTuple):
    changes: dict[str, Any] = {}  # noqa: RUF012
    preset: str = "thesis"
    first_instruction: str = ""  # runs before every genome


VARIANTS = {
    "base": Variant({"fitness": BASE}),
    "set-iii": Variant(),
    "mass-0.1": Variant({"physics.mass": 0.1}),
    "mass-0.05": Variant({"physics.mass": 0.05}),
    "text": Variant(preset="thesis-text"),
    "pulsing": Variant(first_instruction="set-spring-fluctuations(0.5, 0, 1)"),
    "no-buzzing": Variant({"fitness": f"(height > 0.01) * {SET_III}"}),
}


class Ending(NamedTuple):
    stood_in: int | None  # the generation in which a quarter of the population stood
    points: float  # the population's means at that time, or at the end
    genome_length: float


def evolve_until_standing(variant: Variant, seed: int) -> Ending:
    settings = load_settings(variant.preset, {"fitness": SET_III} | variant.changes)
    screening = settings.changed({"physics.seconds": SECONDS}).make_world()
    world, size = settings.make_world(), settings.values["population"]
    start, genomes = world.from_text(variant.first_instruction, ""), [b""] * size
    for generation in range(GENERATIONS):
        ids = generation * size + np.arange(size)
        programs = [start + genome for genome in genomes]
        keys = stream_keys(seed, "jitter", ids)
        results = screening.evaluate(programs, keys, 1).jittered
        traits = dict(zip(settings.trait_names, results.traits.T, strict=True))
        if len(up := np.flatnonzero(traits["height"] > STANDING_HEIGHT)):
            whole = world.evaluate([programs[row] for row in up], keys[up], 1).jittered
            results.traits[up], results.status[up] = whole.traits, whole.status
        if stands := (traits["height"] > STANDING_HEIGHT).mean() > STANDING_SHARE:
            break
        fitness = np.where(results.ok, settings.formula(results), 0)
        rows = spin_wheel(fitness, size - 1, Stream.of(seed, "selection", generation))
        brood = world.breed([[genomes[row]] for row in rows], stream_keys(seed, "birth", ids[1:]))
        genomes = [genomes[fitness.argmax()], *brood.genomes]
    means = (float(traits[name].mean()) for name in ("points", "genome_length"))
    return Ending(generation if stands else None, *means)


if __name__ == "__main__":
    print_heading("variant", "runs that stood", "in generations", "the others' points", "length")
    for name in sys.argv[1:] or VARIANTS:
        endings = [evolve_until_standing(VARIANTS[name], seed) for seed in SEEDS]
        times = sorted(ending.stood_in for ending in endings if ending.stood_in is not None)
        stuck = [ending[1:] for ending in endings if ending.stood_in is None]
        medians = np.median(stuck, axis=0).tolist() if stuck else ["", ""]
        print_row(name, len(times), ", ".join(map(str, times)), *medians)
