"""The inner ear. `test_physics.py` also compares each sense with the slow twin."""

import numpy as np
import pytest

from lollop.numerics.streams import Stream
from tests.samples import example, genes_of, traits_of, world_of

WEIGHTLESS = {"gravity": 0, "drop": 9}


def spinning(world, genome, momentum):
    simulation = world.start(genome)
    simulation._state["momentum"].T[:] = momentum
    return simulation


@pytest.mark.parametrize(("stimulus", "feels"), [("inner-ear", False), ("canals", True)])
def test_only_three_canals_feel_a_turn_about_the_vertical(stimulus, feels):
    senses = {"stimulus": stimulus, "from_birth": True}
    world = world_of("sticks", senses=senses, motor={"amplitude": 0}, physics=WEIGHTLESS)
    # A level, straight body, whose first joint would bend about the vertical
    genome = world.from_text("body parts=0\npart1.y on_angle=1", "")
    simulation = spinning(world, genome, (0, 1, 0))
    simulation.advance(50)
    assert (abs(simulation.sample().activations[1]) > 0.01) == feels


@pytest.mark.parametrize("seed", range(4))
def test_a_symmetric_body_answers_a_mirrored_spin_with_mirrored_motion(seed):
    world = world_of("sticks-biped", physics=WEIGHTLESS, senses={"lag": 0.3})
    genes = genes_of(world.to_text(world.founder(Stream(seed))))
    genes["plan"]["stagger"] = 0
    for group in (f"part{part}.{axis}" for part in (0, 1, 4) for axis in "xy"):
        genes[group]["amplitude"] = 0  # the spine, neck and tail do not swing sideways
    lines = (f"{group} {name}={own[name]}" for group, own in genes.items() for name in own)
    genome = world.from_text("\n".join(lines), "")
    first, second = (spinning(world, genome, (side, side, 0.5)) for side in (1, -1))
    first.advance(60)
    second.advance(60)
    gaps = np.linalg.norm(
        first.frame().handles[:, None] - second.frame().handles * (1, 1, -1), axis=2
    )
    assert gaps.min(axis=1).max() < 1e-6


def test_the_example_biped_falls_without_its_inner_ear():
    hearing, deaf = (
        traits_of(world_of("sticks-biped", senses={"stimulus": stimulus}), example("sticks-biped"))
        for stimulus in ("canals", "none")
    )
    assert deaf["time_up"] < 5 < 15 < hearing["time_up"]
