"""Why cells evolve as they do: the tables of docs/results.md that `benchmarks.results` lacks.

    python -m benchmarks.cell_results FOLDER TABLE ... [--seeds 11 12 13]

It shares FOLDER, and the runs in it, with `benchmarks.results`.
"""

import argparse
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import lollop
from benchmarks.results import SEEDS, evolved, print_heading, print_row, spread
from lollop.numerics.arrays import Floats
from lollop.reading import open_subject
from lollop.replay.subject import Subject
from lollop.settings.resolve import load_settings

EXAMPLES = Path(__file__).parent.parent / "saves" / "examples"
NO_EARLY_END = {"physics.least_speed": 0, "nerves.patience": 0, "light.wrong_way": False}
WEIGHTS = "bias|rhythm|light|contrast|weight"
SPRINT_CHANGES: dict[str, Mapping[str, Any]] = {
    "with Chang's search": {"selection.scheme": "champion"},
    "with tournaments in one population": {"selection.scheme": "tournament"},
    "with Chang's nerves": {"brain.pairs": 0},
    "with the cohesion of `cells-swim`": {"growth.cohesion": 0.27},
}


def champions(folder: Path, preset: str, seeds: Sequence[int]) -> list[Subject]:
    return [open_subject(evolved(folder, preset, seed).path, None, None) for seed in seeds]


def measured(subject: Subject, trait: str, changes: Mapping[str, Any] | None = None) -> float:
    settings = subject.settings.changed(NO_EARLY_END | dict(changes or {}))
    return float(Subject(subject.genome, settings).simulate(False).traits[trait])


def edited(subject: Subject, groups: str, genes: str, change: Callable[[float], float]) -> Subject:
    """Returns the creature with some genes changed. `groups` and `genes` are patterns of names."""
    world = subject.settings.make_world()
    lines = [
        re.sub(rf"\b({genes})=(\S+)", lambda m: f"{m[1]}={change(float(m[2])):.4f}", line)
        if re.match(f"({groups}) ", line)
        else line
        for line in world.to_text(subject.genome).splitlines()
    ]
    return Subject(world.from_text("\n".join(lines), "edited"), subject.settings)


def top_speed(subject: Subject) -> float:
    """Returns the farthest that a creature goes in one second of its first trial."""
    simulation, places = subject.start(False), []
    for _ in range(int(subject.settings.values["physics.seconds"])):
        places.append(simulation.center())
        simulation.advance(round(1 / simulation.time_step))
    return float(np.linalg.norm(np.diff(places, axis=0), axis=1).max())


def follower_tests(own: Subject) -> dict[str, float]:
    def rewired(groups: str, genes: str, change: Callable[[float], float]) -> float:
        return measured(edited(own, groups, genes, change), "approach")

    new_lights = {"light.directions": 7, "light.ahead": 5.66, "light.left": 0}
    pairs = [f"pair{n}" for n in range(own.settings.values["brain.pairs"])]
    return {
        "as evolved": measured(own, "approach"),
        "blinded": measured(own, "approach", {"sensors.blind": True}),
        "seven new lights": measured(own, "approach", new_lights),
        "the same, blinded": measured(own, "approach", new_lights | {"sensors.blind": True}),
        "all nerves silenced": rewired(r"pair\d+", WEIGHTS, lambda _: 0.5),
        "the most needed pair silenced": min(rewired(p, WEIGHTS, lambda _: 0.5) for p in pairs),
        "`contrast` weights cut": rewired(r"pair\d+", "contrast", lambda _: 0.5),
        "`contrast` weights reversed": rewired(r"pair\d+", "contrast", lambda gene: 1 - gene),
        "`sensors.compare_gain` off": measured(own, "approach", {"sensors.compare_gain": 0}),
        "(its nerves that drive muscles)": measured(own, "nerves"),
        "(its top speed in m/s)": top_speed(own),
    }


def followers(folder: Path, seeds: Sequence[int]) -> None:
    print_heading("`approach` of a champion", *(f"seed {seed}" for seed in seeds))
    columns = [follower_tests(own) for own in champions(folder, "cells-follow", seeds)]
    for name in columns[0]:
        print_row(name, *(round(column[name], 2) for column in columns))


def light_paths(preset: str) -> tuple[Floats, float]:
    """Returns the light as x + iy, by trial and frame, and the length of a frame."""
    values = load_settings(preset).values
    frame, count = values["physics.frame"], values["light.directions"]
    times = frame * np.arange(round(values["physics.seconds"] / frame))
    start = complex(values["light.ahead"], values["light.left"])
    if values["light.drift"]:
        return start + np.outer((0, 1j, -1j), values["light.drift"] * times), frame
    return np.outer(start * np.exp(2j * np.pi * np.arange(count) / count), times >= 0), frame


def ideal_scores(preset: str, speed: float) -> tuple[float, float]:
    """Returns the `approach` of a point that homes, and of one on the best straight line."""
    lights, frame = light_paths(preset)
    homing = np.zeros_like(lights)
    for n in range(1, lights.shape[1]):
        way = lights[:, n] - homing[:, n - 1]
        homing[:, n] = homing[:, n - 1] + way * speed * frame / np.maximum(abs(way), speed * frame)

    def approach(path: Floats) -> float:
        return float(np.mean(1 - abs(lights - path).sum(axis=1) / abs(lights).sum(axis=1)))

    travel = speed * frame * np.arange(lights.shape[1])
    headings = np.exp(1j * np.radians(np.arange(360)))
    return approach(homing), max(approach(heading * travel) for heading in headings)


def ideals(folder: Path, seeds: Sequence[int]) -> None:
    presets = ("cells-light", "cells-follow")
    print_heading("m/s", *(f"`{p}`: {way}" for p in presets for way in ("homing", "straight")))
    for speed in (0.2, 0.3, 0.5, 1.0):
        print_row(speed, *(round(e, 2) for p in presets for e in ideal_scores(p, speed)))


def sprinters(folder: Path, seeds: Sequence[int]) -> None:
    print_heading("`speed` of a champion", *(f"seed {seed}" for seed in seeds))
    own = champions(folder, "cells-sprint", seeds)
    long_frames = {"physics.frame": 0.06, "muscles.contracting": 1, "muscles.relaxing": (2, 2)}
    tests: dict[str, Mapping[str, Any]] = {
        "as evolved": {},
        "at half the time step": {"physics.time_step": 0.01},
        "over 60 s": {"physics.seconds": 60},
        "without collisions": {"physics.cell_radius": 0},
        "with frames three times as long": long_frames,
    }
    for name, changes in tests.items():
        print_row(name, *(measured(each, "speed", changes) for each in own))


def changed_run(folder: Path, preset: str, changes: Mapping[str, Any], seed: int) -> lollop.Run:
    path = folder / f"{preset}-{'-'.join(map(str, changes.values()))}-{seed}.msgpack"
    if path.exists():
        return lollop.resume(path, generations=load_settings(preset, changes).generations)
    return lollop.evolve(preset, seed=seed, settings=changes, out=path)


def champion_spread(runs: Sequence[lollop.Run], trait: str) -> str:
    return spread([float(run.statistics()[f"best_{trait}"][-1]) for run in runs])


def ablations(folder: Path, seeds: Sequence[int]) -> None:
    print_heading("`cells-sprint`", "speed", "nerves")

    def report(name: str, runs: Sequence[lollop.Run]) -> None:
        print_row(name, *(champion_spread(runs, trait) for trait in ("speed", "nerves")))

    report("as it is", [evolved(folder, "cells-sprint", seed) for seed in seeds])
    for name, changes in SPRINT_CHANGES.items():
        report(name, [changed_run(folder, "cells-sprint", changes, seed) for seed in seeds])


def brainless(folder: Path, seeds: Sequence[int]) -> None:
    """Evolves followers with Chang's nerves in place of a brain."""
    runs = [changed_run(folder, "cells-follow", {"brain.pairs": 0}, seed) for seed in seeds]
    own = [open_subject(run.path, None, None) for run in runs]
    blinded = [measured(each, "approach", {"sensors.blind": True}) for each in own]
    print_heading("approach", "blinded", "nerve cells")
    print_row(champion_spread(runs, "approach"), spread(blinded), champion_spread(runs, "nerves"))


def examples(folder: Path, seeds: Sequence[int]) -> None:
    """Tests the examples of the presets that keep Chang's nerves."""
    changes: dict[str, Mapping[str, Any]] = {
        "as evolved": {},
        "collisions": {"physics.cell_radius": 0.04},
        "muscles do not relay": {"muscles.relay": False},
        "no shadows": {"sensors.shade": 0},
    }
    print_heading("example", "nerve cells", "trait", *changes, "nerve cells made structure")
    for preset, trait in (("swim", "speed"), ("land", "speed"), ("light", "steering")):
        own = open_subject(EXAMPLES / f"cells-{preset}.creature", None, None)
        numb = edited(own, r"gene\d", "type", lambda gene: 0 if 0.25 <= gene < 0.5 else gene)
        found = [measured(own, trait, change) for change in changes.values()]
        print_row(
            f"`cells-{preset}`", measured(own, "nerves"), trait, *found, measured(numb, trait)
        )


def main() -> None:
    tables = {e.__name__: e for e in (sprinters, ablations, ideals, followers, brainless, examples)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="+", choices=list(tables))
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.tables:
        tables[name](options.folder, options.seeds)


if __name__ == "__main__":
    main()
