"""The voxels kernel against its plain twin, and against physical laws."""

import math

import numpy as np
import pytest

from lollop.numerics.streams import Stream
from lollop.settings.resolve import load_settings
from lollop.worlds.status import Status
from lollop.worlds.voxels import state
from lollop.worlds.voxels.building import cropped
from lollop.worlds.voxels.development import develop
from lollop.worlds.voxels.evaluation import TrialRunner
from lollop.worlds.voxels.genome import GenomeHeader
from lollop.worlds.voxels.simulation import VoxelsSimulation
from tests.reference import voxels as reference

SLAB = "layer\nbbb\nbbb\nbbb"
PASSIVE = "layer\nb.s\ns.b\nlayer\nbsb\nssb"
STRAIGHT = {"trial.first_turn": 1000, "trial.pace": 0}


def settings_with(changes):
    return load_settings("voxels", STRAIGHT | changes)


def founder(key, encoding="direct", lattice=(4, 3, 3)):
    world = settings_with({"body.encoding": encoding, "body.lattice": lattice}).make_world()
    return world.founder(Stream(key))


def pair(genome, changes, heading=0.0):
    """A simulation and its twin. `genome` may be text, and `heading` is in whole turns."""
    settings = settings_with(changes)
    world = settings.make_world()
    genome = world.from_text(genome, "") if isinstance(genome, str) else genome
    simulation, voxels = world.start(genome), reference.listed(cropped(develop(genome)))
    simulation.creature.progress["heading"] = heading
    frequency = GenomeHeader.of(genome).frequency / 1000
    twin = reference.PlainCreature(voxels, frequency, settings.world_settings, math.tau * heading)
    return simulation, twin


def motion(simulation):
    """The positions and velocities of the body's points."""
    creature, progress = simulation.creature, simulation.creature.progress[0]
    table = creature.table["rows"][0, :, progress["first"] : progress["last"]]
    present = table[state.MASS] > 0
    moves = creature.points["move"].transpose(0, 2, 1).reshape(-1, 3)[present].astype(float)
    return table[:3, present].T + creature.vectors[state.ORIGIN], moves / simulation.time_step


def throw(simulation, height, speed, seed=1):
    """Lift the body, and give each point a random velocity."""
    points = simulation.creature.points
    simulation.creature.table["rows"][0, state.POSITION + 1] += height
    draws = np.random.default_rng(seed).normal(0.3, 1, points["move"].shape)
    points["move"] = draws * speed * simulation.time_step * points["present"][:, None]


@pytest.mark.parametrize(
    ("genome", "heading", "changes"),
    [
        (founder(1), 0.05, {}),
        (founder(2), -0.4, {"physics.gravity": [1, -6, 2], "physics.friction": 0.3}),
        (founder(3, "cppn", (5, 4, 4)), 0.1, {"body.voxel_size": 0.2, "brain.lag": 0.05}),
        (founder(4), 0.1, {"brain.blind": True, "physics.time_step": 0.001}),
        (founder(5, lattice=(8, 2, 9)), 0.1, {}),
    ],
    ids=["ahead", "behind", "cppn", "blind", "large"],
)
def test_the_kernel_moves_as_its_twin_does(genome, heading, changes):
    simulation, twin = pair(genome, changes, heading)
    steps = round(0.4 / simulation.time_step)
    simulation.advance(steps)
    for _ in range(steps):
        twin.step()
    assert np.abs(twin.positions - twin.start).max() > 0.02
    assert np.abs(motion(simulation)[0] - twin.positions).max() < 1e-4


def test_muscle_work_is_what_the_twin_adds_up_step_by_step():
    changes = {"physics.seconds": 1.5, "trial.settling": 0, "body.density": 500}
    simulation, twin = pair(founder(1, lattice=(3, 2, 2)), changes)
    for _ in range(simulation.steps):
        twin.step()
    traits = settings_with({}).make_world().traits
    measured = dict(
        zip((trait.name for trait in traits), simulation.finish().traits[0], strict=True)
    )
    assert measured["work"] == pytest.approx(twin.work, rel=0.15)


def test_a_body_in_flight_keeps_its_momentum_and_spin_whatever_its_muscles_do():
    simulation, twin = pair(founder(1), {"physics.gravity": [0, 0, 0]})
    throw(simulation, height=1, speed=1)

    def momenta():
        positions, velocities = motion(simulation)
        arms = positions - np.average(positions, axis=0, weights=twin.masses)
        return twin.masses @ velocities, twin.masses @ np.cross(arms, velocities)

    before = momenta()
    simulation.advance(800)
    for first, last in zip(before, momenta(), strict=True):
        assert np.linalg.norm(last - first) < 2e-3 * np.linalg.norm(first)


def test_a_body_falls_as_gravity_says():
    simulation, _ = pair(founder(1), {})
    throw(simulation, height=6, speed=0)
    start = simulation.center()
    simulation.advance(400)
    assert simulation.center() - start == pytest.approx([0, -9.81 / 2, 0], abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_body_without_muscles_never_gains_energy(seed):
    simulation, twin = pair(PASSIVE, {})
    throw(simulation, height=0.4, speed=1, seed=seed)
    energies = []
    for _ in range(150):
        twin.positions, twin.velocities = motion(simulation)
        energies.append(twin.energy())
        simulation.advance(8)
    assert np.diff(energies).max() < 1e-4 * energies[0]
    assert energies[-1] < energies[0] / 2
    assert twin.positions[:, 1].min() > -1e-6


@pytest.mark.parametrize("time_step", [0.0025, 0.000625])
@pytest.mark.parametrize("degrees", [25, 28, 40])
def test_a_slab_slides_only_on_a_slope_steeper_than_its_friction(degrees, time_step):
    down, into = 9.81 * math.sin(math.radians(degrees)), 9.81 * math.cos(math.radians(degrees))
    gravity = [0.6 * down, -into, 0.8 * down]
    changes = {"physics.gravity": gravity, "physics.friction": 0.5, "physics.time_step": time_step}
    simulation, _ = pair(SLAB, changes)
    places = []
    for _ in range(3):
        simulation.advance(round(0.5 / time_step))
        places.append(simulation.center())
    acceleration = (places[2] - 2 * places[1] + places[0]) / 0.25
    expected = max(down - 0.5 * into, 0)  # friction holds up to 26.6°
    assert acceleration == pytest.approx([0.6 * expected, 0, 0.8 * expected], abs=0.01)
    assert (np.linalg.norm(places[2] - places[1]) < 1e-4) == (expected == 0)


def test_every_vector_width_gives_the_same_bits():
    settings = load_settings("voxels", {"physics.seconds": 4, "trial.pace": 0}).world_settings
    genomes = [founder(n, name, (5, 4, 4)) for n in range(6) for name in ("cppn", "direct")]
    keys = np.arange(len(genomes), dtype=np.uint64)
    wide, narrow = (TrialRunner(settings, width) for width in (16, 8))
    traits = [runner.evaluate(genomes, keys, 1).jittered.traits for runner in (wide, narrow)]
    assert np.array_equal(*traits)
    simulations = [VoxelsSimulation(genomes[1], 1, runner) for runner in (wide, narrow)]
    for simulation in simulations:
        simulation.advance(simulation.steps)
    assert np.array_equal(*map(motion, simulations))


def test_a_body_that_blows_up_has_that_status_and_can_still_be_drawn():
    simulation, _ = pair(founder(1), {})
    throw(simulation, height=1, speed=1e30)
    assert simulation.finish().status[0] == Status.DIVERGED
    assert np.isfinite(simulation.frame().layers["skin"].vertices).all()
