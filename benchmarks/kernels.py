"""The kernels of sticks, cells and blocks, each beside its yardstick. Sides take turns.

python -m benchmarks.kernels [sticks] [cells] [blocks]
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.scalar import call, compiled
from lollop.numerics.streams import Stream
from lollop.reading import open_subject
from lollop.settings.resolve import load_settings

EXAMPLES = Path(__file__).parent.parent / "saves" / "examples"
TURNS = 7
# A sheet of muscles behind columns of sensors. It grows until `growth.depth` stops it.
SHEET = """
gene0 type=0.9 stop=1 divisions=1 angle=0.25 distance=0.2 child=0.15
gene1 type=0.6 stop=1 divisions=1 angle=0.5 distance=0.2 child=0.25
gene2 type=0.3 stop=1 divisions=1 angle=0.25 distance=0.2 child=0.35
gene3 type=0.9 stop=1 divisions=1 angle=0.0 distance=0.2 child=0.05
"""


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians(*sides: Callable[[], float]) -> list[float]:
    turns = [[side() for side in sides] for _ in range(TURNS)]
    return [statistics.median(own) for own in zip(*turns, strict=True)]


def sticks() -> None:
    for preset in ("sticks", "sticks-swim"):
        settings = load_settings(preset, {"body.parts": [10, 10]})
        world, steps = settings.make_world(), 3000
        genomes = [world.founder(Stream(key)) for key in range(50)]
        (took,) = medians(partial(seconds, partial(world.evaluate, genomes, np.zeros(50, "u8"), 1)))
        pace, real = took / 50 / steps / 10 * 1e9, 50 * settings.values["physics.seconds"] / took
        print(f"{preset}, ten parts: {pace:.0f} ns a part and step, {real:,.0f} × real time")


def cells() -> None:
    simulate = compiled("cells.c").simulate
    for divisions, depth in ((7, 4), (10, 7), (16, 7)):
        changes = {"growth.cells": 5000, "growth.divisions": divisions, "growth.depth": depth}
        settings = load_settings(
            "cells-swim", changes | {"muscles.contraction": 0.2, "physics.seconds": 4}
        )
        world = settings.make_world()
        _cells_beside_c(world.start(world.from_text(SHEET, "")), simulate)


def _cells_beside_c(simulation: Any, simulate: Any) -> None:
    """Ours also sees, thinks and measures. The C has the physics alone."""
    from lollop.worlds.cells.physics import take_step

    simulation.advance(30)
    start, body, steps = simulation.snapshot(), simulation._creature, 150
    count, springs = (int(body.state[0][name]) for name in ("cells", "springs"))
    columns = [body.bundles[name].ravel()[:springs] for name in ("a", "b", "rest", "exposure")]
    table, first = np.rec.fromarrays(columns), np.tile(body.motion[:count], (4, 1))
    matter = np.array(simulation._params.mechanics[:6], np.float32)

    def ours() -> float:
        simulation.restore(start)
        return seconds(lambda: simulation.advance(steps))

    def theirs(state: Any, steps: int) -> float:
        return seconds(lambda: call(simulate, state, count, table, springs, matter, steps))

    checked = first.copy()
    theirs(checked, 5)
    for _ in range(5):
        take_step(simulation._params.mechanics, body)
    if np.abs(checked[:count] - body.motion[:count]).max() > 1e-3:
        sys.exit("The C does not compute what the kernel does.")
    own, c = (e / springs / steps * 1e9 for e in medians(ours, lambda: theirs(first.copy(), steps)))
    if body.state[0]["status"]:
        sys.exit("The body did not live.")
    print(f"{count} cells, {springs} springs: {own:.1f} ns a spring and step; C {c:.1f} ns")


def blocks() -> None:
    for preset in ("blocks", "blocks-swim"):
        subject = open_subject(EXAMPLES / f"{preset}.creature", None, None)
        _blocks_beside_mujoco(preset, subject.settings.make_world(), subject.genome)


def _blocks_beside_mujoco(preset: str, world: Any, champion: bytes) -> None:
    """A champion's children. Bare MuJoCo is given their recorded controls, so it moves alike."""
    from lollop.numerics.jit import no_alloc_kernel
    from lollop.worlds.blocks.physics import call_c as step

    keys = np.arange(60, dtype="u8")
    genomes, bare = list(set(world.breed([[champion]] * 60, keys).genomes)), []
    for simulation in map(world.start, genomes):
        if simulation.body:
            controls = []
            for _ in range(simulation.steps):
                simulation.advance(1)
                controls.append(simulation.body.views.ctrl.copy())
            bare.append((simulation.body, np.array(controls)))

    def stepping() -> float:
        total = 0.0
        for body, controls in bare:
            body.reset()
            views = body.views
            total += seconds(
                partial(_replay, views.mj_step, views.model, views.data, views.ctrl, controls)
            )
        return total

    @no_alloc_kernel
    def _replay(function: int, model: int, data: int, ctrl: Any, controls: Any) -> None:
        for row in controls:
            for motor in range(len(row)):
                ctrl[motor] = row[motor]
            step(function, model, data)

    sides = [partial(seconds, partial(world.evaluate, genomes, keys, n)) for n in (1, 2)]
    one, two, alone = medians(*sides, stepping)
    print(f"{preset}: {one / alone:.2f} × bare mj_step; two threads {one / two:.2f} × one")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("sticks", "cells", "blocks"):
        {"sticks": sticks, "cells": cells, "blocks": blocks}[name]()
