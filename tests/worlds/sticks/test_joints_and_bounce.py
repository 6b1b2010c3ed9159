"""Joints of limited strength, and the bounce, against the laws of mechanics."""

import numpy as np
import pytest

from lollop.numerics.streams import Stream
from lollop.worlds.sticks.embryology import ROTOR_SHARE
from tests.samples import world_of

LENGTH, GRAVITY = 0.5, 9.8  # of a part in `sticks-2d`
STILL = {"amplitude": 0}


def mass_of(radius):
    return 1000 * np.pi * radius**2 * LENGTH


def trunk_and_arm(arm="", **tables):
    """Two parts in a straight, level line. The arm has a 25th of the trunk's mass."""
    world = world_of("sticks-2d", body={"parts": [2, 2], "radius": [0.04, 0.2]}, **tables)
    text = f"part0 thickness=1\npart1 thickness=0\npart1.z phase=0 {arm or 'amplitude=0'}"
    return world.start(world.from_text(text, ""))


def joint_angles(simulation, samples, steps):
    return np.array(
        [(simulation.advance(steps), simulation.sample().activations)[1] for _ in range(samples)]
    )


@pytest.mark.parametrize("task", [{}, {"task": "run"}])
@pytest.mark.parametrize(("share", "holds"), [(1.03, True), (0.97, False)])
def test_a_joint_holds_out_an_arm_only_if_it_is_stronger_than_the_arm_s_moment(share, holds, task):
    moment = mass_of(0.04) * GRAVITY * LENGTH / 2
    simulation = trunk_and_arm(motor={"strength": share * moment}, **task)
    sag = -joint_angles(simulation, 1, 300)[0, 2]
    assert abs(sag) < 1e-6 if holds else sag > 0.1


def test_a_motor_at_its_limit_accelerates_by_its_torque_over_the_inertia():
    motor = {"strength": 1, "amplitude": 180, "frequency": [0.5, 0.5], "warm_up": 1e-3}
    simulation = trunk_and_arm(
        "amplitude=1", motor=motor, physics={"gravity": 0, "drop": 9, "time_step": 0.001}
    )
    angles = joint_angles(simulation, 3, 100)[:, 2]
    # Two free rods in a line, with equal and opposite torques at their hinge
    trunk, arm = mass_of(0.2), mass_of(0.04)
    shared = trunk * arm / (trunk + arm) * LENGTH**2 / 4
    own = np.array([trunk, arm]) * LENGTH**2 / 12
    own[0] += (trunk * 0.2**2 + arm * 0.04**2) / 2
    torques = np.array([-1, 1])
    inertia = 1 / (torques @ np.linalg.solve(np.diag(own) + shared, torques))
    rotor = ROTOR_SHARE * (trunk + arm) * LENGTH**2
    assert inertia > 0.05 * rotor
    assert np.diff(angles, 2)[0] / 0.1**2 == pytest.approx(1 / (rotor + inertia), rel=0.005)


@pytest.mark.parametrize("physics", [{}, {"water": True}])
def test_very_strong_joints_move_as_unlimited_ones_do(physics):
    strong, unlimited = (
        world_of("sticks", motor={"strength": strength}, physics=physics) for strength in (1e6, 0)
    )
    for seed in range(3):
        simulations = [world.start(world.founder(Stream(seed))) for world in (strong, unlimited)]
        first, second = (joint_angles(simulation, 10, 20) for simulation in simulations)
        assert first == pytest.approx(second, abs=1e-9)


def test_in_water_a_weak_joint_moves_its_arm_as_fast_as_the_drag_allows():
    motor = {"strength": 0.05, "amplitude": 180, "frequency": [0.1, 0.1], "warm_up": 1e-3}
    body = {"parts": [2, 2], "radius": [0.02, 0.05], "density": 100}
    physics = {"water": True, "time_step": 0.001, "drag_along": 0}
    world = world_of("sticks-2d", body=body, motor=motor, physics=physics)
    text = "part0 thickness=1\npart1 thickness=0\npart1.z phase=0 amplitude=1"
    simulation = world.start(world.from_text(text, ""))
    simulation.advance(1000)
    before = simulation.frame().handles
    simulation.advance(10)
    arm, velocity = before[2] - before[1], (simulation.frame().handles - before)[1:].mean(0) / 0.01
    speed_across = np.cross(arm, velocity)[2] / LENGTH
    drag = 1000 * 1.2 * 0.02 * LENGTH * speed_across**2  # ½ ρ C · 2 r l · v², at its middle
    assert drag * LENGTH / 2 == pytest.approx(0.05, rel=0.1)


@pytest.mark.parametrize("seed", range(6))
def test_a_limp_body_collapses_and_never_gains_height(seed):
    world = world_of("sticks-head", body={"upright": True}, motor=STILL | {"strength": 1})
    simulation = world.start(world.founder(Stream(seed)))
    start = simulation.center()[1]
    heights = [(simulation.advance(10), simulation.center()[1])[1] for _ in range(200)]
    assert max(heights) < start + 1e-3
    assert max(heights[100:]) < 0.15


@pytest.mark.parametrize("task", [{}, {"task": "run"}])
@pytest.mark.parametrize("bounce", [0.5, 0.8, 1])
def test_a_dropped_body_rebounds_to_the_square_of_the_bounce_times_its_height(bounce, task):
    physics = {"bounce": bounce, "drop": 1, "time_step": 0.002, "iterations": 30}
    simulation = trunk_and_arm(physics=physics, **task)
    resting = simulation.center()[1] - 1
    heights = [(simulation.advance(5), simulation.center()[1])[1] for _ in range(95)]
    assert max(heights[50:]) - resting == pytest.approx(bounce**2, abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_a_bouncing_body_comes_to_rest(seed):
    world = world_of("sticks", motor=STILL, physics={"drop": 0.5, "bounce": 0.6})
    simulation = world.start(world.founder(Stream(seed)))
    simulation.advance(2000)
    rested = simulation.frame().handles
    simulation.advance(500)
    assert np.abs(simulation.frame().handles - rested).max() < 1e-4
