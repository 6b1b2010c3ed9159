import numpy as np
import pytest

from lollop.numerics.streams import Stream
from lollop.settings.resolve import load_settings
from lollop.worlds.interface import Pull
from lollop.worlds.status import Status
from tests.reference.sticks import Stick
from tests.samples import example, genes_of, traits_of, world_of

PRESETS = ["sticks", "sticks-2d", "sticks-head", "sticks-thick", "sticks-swim", "sticks-balance"]


def rods(simulation):
    """Two masses a part, which together have the rod's own mass and moments: (masses, places)."""
    parts = simulation.frame().layers["parts"]
    a, b = parts.ends.transpose(1, 0, 2)
    masses = parts.radii**2 * np.linalg.norm(b - a, axis=1)
    shares = 0.5 + np.array([-1, 1]) / np.sqrt(12)
    return np.tile(masses, 2), np.concatenate([a + share * (b - a) for share in shares])


def momenta(simulation):
    """From the frames alone, over a step: linear, angular, and the angular's terms in size."""
    masses, before = rods(simulation)
    simulation.advance(1)
    after = rods(simulation)[1]
    arms = (before + after) / 2 - np.average((before + after) / 2, 0, masses)
    moves = masses[:, None] * (after - before) / simulation.time_step
    return (
        moves.sum(0),
        np.cross(arms, moves).sum(0),
        np.linalg.norm(np.cross(arms, moves), axis=1).sum(),
    )


def thin_and_weightless(seed):
    physics = {"gravity": 0, "drop": 100, "time_step": 0.002}
    world = world_of("sticks", physics=physics, body={"radius": [0.005, 0.01]})
    return world.start(world.founder(Stream(seed)))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("thrown", [False, True])
def test_a_wriggling_body_keeps_its_momenta(seed, thrown):
    simulation = thin_and_weightless(seed)
    if thrown:
        simulation.tug(Pull(0, simulation.frame().handles[0] + (0.1, 0.05, 0.02)))
        simulation.advance(10)
        simulation.tug(None)
    linear, angular, sizes = map(
        np.array,
        zip(*[(momenta(simulation), simulation.advance(149))[0] for _ in range(20)], strict=True),
    )
    assert (np.abs(linear[0]).max() > 1e-6) == thrown
    assert np.abs(linear - linear[0]).max() < 1e-9
    assert np.abs(angular - angular[0]).max() < 0.003 * sizes.mean()


@pytest.mark.parametrize("seed", range(8))
def test_a_still_body_comes_to_rest_and_does_not_creep(seed):
    world = world_of("sticks", motor={"amplitude": 0}, physics={"seconds": 120, "drop": 0.5})
    simulation = world.start(world.founder(Stream(seed)))
    simulation.advance(2000)
    rested = simulation.frame()
    simulation.advance(10_000)
    assert np.abs(simulation.frame().handles - rested.handles).max() < 1e-4
    assert rested.handles[:, 1].min() == pytest.approx(0.03, abs=1e-4)


def test_in_the_air_the_centre_of_mass_follows_a_parabola():
    simulation, places = world_of("sticks", physics={"drop": 50}).start(example("sticks")), []
    for _ in range(25):
        masses, points = rods(simulation)
        places.append(np.average(points, 0, masses))
        simulation.advance(10)
    assert np.diff(places, 2, axis=0) / 0.1**2 == pytest.approx(
        np.tile((0, -9.8, 0), (23, 1)), abs=1e-4
    )


@pytest.mark.parametrize(("limit", "status"), [(0, "OK"), (200, "OK"), (1, "DIVERGED")])
def test_a_body_that_spins_past_the_limit_has_diverged(limit, status):
    world = world_of("sticks", physics={"spin_limit": limit, "seconds": 5})
    assert world.start(example("sticks")).finish().status[0] == Status[status]


def test_a_light_tail_does_not_wag_a_heavy_body():
    world = world_of(
        "sticks-2d",
        body={"parts": [2, 2], "radius": [0.01, 0.2]},
        physics={"gravity": 0, "drop": 9},
    )
    text = "part0 thickness=1\npart1 thickness=0\npart1.z amplitude=1"
    simulation, angles = world.start(world.from_text(text, "")), []
    for _ in range(60):
        simulation.advance(10)
        spans = np.diff(simulation.frame().handles, axis=0)
        angles.append(np.arctan2(spans[:, 1], spans[:, 0]))
    body, tail = np.degrees(np.ptp(angles, axis=0))
    assert 0 < body < 2 < 55 < tail


@pytest.mark.parametrize("preset", PRESETS)
def test_half_the_time_step_changes_a_champion_s_speed_little(preset):
    usual, fine = (
        traits_of(world_of(preset, physics={"time_step": step}), example(preset))["distance"]
        for step in (0.01, 0.005)
    )
    assert fine == pytest.approx(usual, rel=0.1)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"physics.water": True},
        {"senses.stimulus": "target", "body.radius": [0.02, 0.1]},
        {"senses.stimulus": "inner-ear"},
        {"senses.stimulus": "canals", "senses.from_birth": True},
    ],
)
@pytest.mark.parametrize("seed", [1, 2])
def test_the_kernel_agrees_with_its_twin(changes, seed):
    settings = load_settings("sticks", changes | {"motor.warm_up": 0.3})
    world = settings.make_world()
    genome = world.founder(Stream(seed))
    simulation, twin = world.start(genome), Stick(genes_of(world.to_text(genome)), settings.values)
    start = twin.nodes()
    simulation.advance(100)
    for _ in range(100):
        twin.step()
    assert np.abs(twin.nodes() - start).max() > 0.15
    assert simulation.frame().handles[: len(start)] == pytest.approx(twin.nodes(), abs=1e-5)
