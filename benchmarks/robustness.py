"""The champions of `benchmarks.results`, in conditions that they did not evolve in.

python -m benchmarks.robustness FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.results import SEEDS, print_heading, print_row
from lollop.reading import open_subject
from lollop.replay.subject import Subject
from lollop.worlds.interface import Pull

HALVED = {
    "walker": "speed",
    "sticks": "distance",
    "cells-swim": "distance",
    "cells-land": "distance",
    "blocks": "distance",
    "blocks-swim": "distance",
}


def champions(folder: Path, preset: str, **changes: object) -> list[Subject]:
    found = [open_subject(folder / f"{preset}-{seed}.msgpack", None, None) for seed in SEEDS]
    return [Subject(each.genome, each.settings.changed(changes)) for each in found]


def aside(follower: Subject, side: int) -> float:
    """Its travel towards one side, after a light that starts ahead and closes in along a curve."""
    simulation = follower.start(False)
    lure = len(simulation.frame().handles) - 1
    for step in range(60):
        angle = side * step / 60
        simulation.tug(Pull(lure, (5 - step / 40) * np.array([np.cos(angle), 0, np.sin(angle)])))
        simulation.advance(10)
    return float(side * simulation.center()[2])


def main(folder: Path) -> None:
    print_heading("preset", "its speed at half the time step, as a share, by seed")
    for preset, trait in HALVED.items():
        usual = champions(folder, preset)
        step = usual[0].settings.values["physics.time_step"]
        pairs = zip(
            champions(folder, preset, **{"physics.time_step": step / 2}), usual, strict=True
        )
        shares = [
            a.simulate(False).traits[trait] / b.simulate(False).traits[trait] for a, b in pairs
        ]
        print_row(f"`{preset}`", ", ".join(f"{share:.2f}" for share in shares))
    print_heading(
        "`cells-light`", "m towards the light's side, by seed", "`approach` in its own trials"
    )
    for blind in (False, True):
        own = champions(folder, "cells-light", **{"sensors.blind": blind})
        turns = [(aside(each, 1) + aside(each, -1)) / 2 for each in own]
        scores = [each.simulate(False).traits["approach"] for each in own]
        print_row(
            "blinded" if blind else "seeing",
            *(", ".join(f"{e:.2f}" for e in row) for row in (turns, scores)),
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
