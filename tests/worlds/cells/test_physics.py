import numpy as np
import pytest

from lollop.numerics.streams import Stream
from lollop.settings.resolve import load_settings
from lollop.worlds.cells import collisions, physics
from lollop.worlds.cells.state import STRUCTURE
from tests.reference.cells import Animal
from tests.samples import example, genes_of, traits_of, world_of
from tests.worlds.cells.bench import assembled

SHEET = [(0.2 * x + 0.1 * (y % 2), 0.17 * y) for x in range(4) for y in range(3)]


def shaken(**mechanics):
    params, creature = assembled([STRUCTURE] * len(SHEET), SHEET, physics=mechanics)
    creature.motion[: len(SHEET), 2:] = Stream(1).uniforms(2 * len(SHEET)).reshape(-1, 2) - 0.3
    return params.mechanics, creature


def test_halving_the_step_divides_the_error_by_sixteen():
    ends = []
    for steps in (16, 32, 64, 640):
        mechanics, creature = shaken(time_step=0.2 / steps, frame=0.2)
        for _ in range(steps):
            physics.take_step(mechanics, creature)
        ends.append(creature.motion.astype(float))
    errors = np.array([np.linalg.norm(end - ends[-1]) for end in ends[:-1]])
    assert np.log2(errors[:-1] / errors[1:]) == pytest.approx([4, 4], abs=0.3)


@pytest.mark.parametrize("ground", [{}, {"gravity": 4, "time_step": 0.002}])
def test_without_muscles_energy_only_falls(ground):
    (mechanics, creature), energies = shaken(**ground), []
    a, b, rest = (creature.bundles[name].ravel() for name in ("a", "b", "rest"))
    for _ in range(150):
        state = creature.motion.astype(float)
        stretch = np.linalg.norm(state[a, :2] - state[b, :2], axis=1) - rest
        sunk = np.minimum(state[:, 1], 0) * bool(ground)
        elastic = mechanics.stiffness * stretch @ stretch + mechanics.ground_stiffness * sunk @ sunk
        energies.append(
            (elastic + (state[:, 2:] ** 2).sum()) / 2 + mechanics.gravity * state[:, 1].sum()
        )
        physics.take_step(mechanics, creature)
    assert (np.diff(energies) < 0).all()


@pytest.mark.parametrize("radius", [0, 0.045])
def test_cells_that_meet_head_on_bounce_if_they_have_a_radius(radius):
    params, creature = assembled(
        [STRUCTURE] * 2, [(0, 0), (0.4, 0)], physics={"cell_radius": radius}
    )
    creature.motion[0, 2] = 1
    for _ in range(40):
        collisions.collide(params, creature)
        physics.take_step(params.mechanics, creature)
    assert creature.motion[:2, 2] == pytest.approx([0, 1] if radius else [1, 0], abs=0.06)


def test_the_sweep_finds_the_collisions_that_testing_every_pair_does():
    grid = [(x, y) for x in range(8) for y in range(8)]
    params, creature = assembled([STRUCTURE] * 64, grid, physics={"cell_radius": 0.04})
    for key in range(5):
        creature.motion[:64] = Stream(key).uniforms(256).reshape(64, 4) * (0.6, 0.6, 0, 0)
        offsets = creature.motion[:64, None, :2] - creature.motion[:64, :2]
        gaps = np.linalg.norm(offsets, axis=2, keepdims=True) + np.eye(64)[..., None]
        expected = 600 * 0.02 * (offsets / gaps * np.maximum(0.08 - gaps, 0)).sum(axis=1)
        collisions.collide(params, creature)
        assert creature.motion[:64, 2:] == pytest.approx(expected, abs=1e-5)
        assert expected.any()


def test_without_a_fluid_a_swimmer_goes_nowhere():
    dry = world_of("cells-swim", physics={"drag_across": 0, "drag_along": 0, "seconds": 5})
    traits = traits_of(dry, example("cells-swim"))
    assert traits["twitches"] > 0.5
    assert traits["distance"] < 1e-4


def test_half_the_time_step_changes_the_champion_swimmer_s_speed_little():
    usual, fine = (
        traits_of(world_of("cells-swim", physics={"time_step": step}), example("cells-swim"))[
            "speed"
        ]
        for step in (0.02, 0.01)
    )
    assert fine == pytest.approx(usual, rel=0.25)


@pytest.mark.parametrize("preset", ["cells-swim", "cells-land", "cells-light"])
def test_the_kernel_agrees_with_its_twin(preset):
    settings = load_settings(preset)
    world, genome = settings.make_world(), example(preset)
    simulation, twin = world.start(genome), Animal(genes_of(world.to_text(genome)), settings.values)
    start = twin.state[0].copy()
    for _ in range(20):
        twin.live_a_frame()
    simulation.advance(round(0.4 / simulation.time_step))
    x, y, z = simulation.frame().handles[:-1].T
    ours = np.column_stack([x, y - 0.04 if preset == "cells-land" else -z])
    assert np.abs(twin.state[0] - start).max() > 0.02
    assert ours == pytest.approx(twin.state[0], abs=2e-4)
