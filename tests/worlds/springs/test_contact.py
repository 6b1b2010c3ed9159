"""Coulomb ground, damping and terrain."""

import math

import numpy as np
import pytest

from lollop.contract import WorldChecks, check_replays
from lollop.errors import InputError
from lollop.settings.resolve import load_settings
from lollop.tasks.course import ground_heights, highest_ground, make_course
from lollop.tasks.table import Task
from lollop.worlds.springs.compiled_model import compile_body
from lollop.worlds.springs.contact_batch import TerrainBatch, level_batch
from lollop.worlds.springs.evaluation import CachingEvaluator
from lollop.worlds.springs.packing import BodyInput
from lollop.worlds.springs.settings import GROUNDS, SpringsPhysics
from lollop.worlds.springs.task_trials import run_trials
from lollop.worlds.status import Status
from lollop.worlds.trials import TASK_TRAITS
from tests.samples import CASES, FOUNDER, springs_world
from tests.worlds.springs.test_physics import BLOW_UP, body_of, random_body

G = 9.8
IDEAL = {"ground": "coulomb", "half_step": False, "drag": 0.0, "jitter": 0.0}
TRAIT_NAMES = [trait.name for trait in TASK_TRAITS]


def on_level(body, **settings):
    physics = SpringsPhysics(**IDEAL | settings)
    return level_batch([BodyInput(compile_body(body, physics), None)], physics, 8)


def on_ground(body, pieces, **settings):
    physics = SpringsPhysics(**IDEAL | settings)
    course = make_course(Task(ground=pieces, variation=0.0), 1.0, 0)
    return TerrainBatch([compile_body(body, physics)], [course], physics, 8)


def task_traits(batch):
    return dict(zip(TRAIT_NAMES, batch.changing.traits[0], strict=True))


def place(batch, position, velocity=(0, 0, 0), time_step=0.01):
    batch.state.origin["position"] = 0
    batch.state.points["position"][0, :, 0] = position
    batch.state.points["displacement"][0, :, 0] = np.multiply(velocity, time_step)


@pytest.mark.parametrize("friction", [0.3, 1.0])
@pytest.mark.parametrize("steepness", [0.97, 1.03, 2.0])
def test_a_point_slides_once_the_slope_passes_the_friction_angle(friction, steepness):
    slope = friction * steepness
    batch = on_ground(
        body_of([(0, 0, 0)]), f"slope length=40 rise={-40 * slope}", friction=friction
    )
    place(batch, (2, -slope, 0))
    batch.advance(200)
    angle = math.atan(slope)
    acceleration = max(G * (math.sin(angle) - friction * math.cos(angle)), 0)
    x, y, _ = batch.positions(0)[0]
    slid = (x - 2) / math.cos(angle)
    assert slid == pytest.approx(acceleration * 2 * 2.01 / 2, rel=0.01, abs=1e-4)
    assert y == pytest.approx(-slope * (x - 1), abs=1e-4)


def test_a_thrown_point_stops_where_it_should_and_the_error_shrinks_with_the_step():
    errors = []
    for dt in (0.02, 0.01, 0.005, 0.0025):
        batch = on_level(body_of([(0, 0, 0)]), time_step=dt, friction=0.5)
        place(batch, (0, 0, 0), (3, 0, 4), dt)
        batch.advance(round(2 / dt))
        stop = np.array([0.6, 0, 0.8]) * 5**2 / (2 * 0.5 * G)
        errors.append(np.linalg.norm(batch.positions(0)[0] - stop))
    assert np.divide(errors[:-1], errors[1:]) == pytest.approx(2, rel=0.05)


def test_bodies_on_hills_converge_as_the_step_shrinks():
    rng, errors = np.random.default_rng(3), []
    for body in [random_body(rng) for _ in range(8)]:
        ends = []
        for dt in (0.01, 0.0025, 0.000625):
            batch = on_ground(body, "hills length=3", time_step=dt, damping=0.02)
            batch.state.origin["position"][0, 0, 0] += 2.5
            batch.state.points["position"][:, 1, 0] += 0.6
            batch.advance(round(1.5 / dt))
            ends.append(batch.positions(0))
        errors.append([np.abs(end - ends[-1]).mean() for end in ends[:-1]])
    coarse, fine = np.median(errors, axis=0)
    assert fine < coarse / 3 < 0.02


@pytest.mark.parametrize("ground", GROUNDS)
def test_a_damped_spring_loses_energy_at_the_rate_of_theory(ground):
    body = body_of([(0, 1, 0), (1, 1, 0)], [(0, 1)], (0.1, 0.5, 0))  # its rest length is 1.045
    settings = {"gravity": (0, 0, 0), "time_step": 0.001, "ground": ground}
    batch, energies = on_level(body, damping=0.01, **settings), []
    for _ in range(20):
        batch.advance(100)
        speeds = batch.state.points["displacement"][:, 0, 0] / 0.001
        stretch = np.ptp(batch.positions(0)[:, 0]) - 1.045
        energies.append(0.2 * (speeds**2).sum() / 2 + 9.8 * stretch**2 / 2)
    assert (np.diff(energies) < 0).all()
    rate = -np.polyfit(np.arange(20) / 10, np.log(energies), 1)[0]
    assert rate == pytest.approx(0.01 * 9.8 / 0.1, rel=0.02)  # the damper over the reduced mass


def test_damping_does_not_slow_a_spinning_body():
    batch = on_level(body_of([(0, 1, 0), (1, 1, 0)], [(0, 1)]), damping=0.1, gravity=(0, 0, 0))
    batch.state.points["displacement"][:, 2, 0] = -0.01, 0.01
    batch.advance(1000)
    moves = batch.state.points["displacement"][:, :, 0]
    momentum = np.cross(np.diff(batch.positions(0), axis=0), np.diff(moves, axis=0))[0]
    assert momentum == pytest.approx((0, -0.02, 0), abs=1e-5)


@pytest.mark.parametrize("ground", GROUNDS)
def test_a_level_course_is_the_level_ground(ground):
    """For the thesis's law, this compares the terrain's kernel with the thesis's kernel."""
    rng, settings = np.random.default_rng(1), {"ground": ground, "half_step": True, "drag": 0.01}
    for body in [random_body(rng) for _ in range(20)]:
        level, course = on_level(body, **settings), on_ground(body, "flat", **settings)
        shift = course.positions(0) - level.positions(0)
        level.advance(50)
        course.advance(50)
        np.testing.assert_allclose(course.positions(0) - shift, level.positions(0), atol=1e-4)


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize(
    "pieces", ["stairs height=0.4 length=0.7", "gaps length=1", "hills length=2"]
)
def test_no_point_tunnels_through_the_ground(ground, pieces):
    rng, physics = np.random.default_rng(5), SpringsPhysics(ground=ground, gravity=(6, -9.8, 0))
    courses = [make_course(Task(ground=pieces), 1.0, key) for key in range(8)]
    models = [compile_body(random_body(rng), physics) for _ in courses]
    batch = TerrainBatch(models, courses, physics, 8)
    batch.state.points["displacement"][:, :2] = [[0.08], [0.03]]  # thrown at 8 m/s
    for _ in range(300):
        batch.advance(1)
        for lane, course in enumerate(courses):
            x, y, _ = batch.positions(lane).T
            beside = ground_heights(course.ground, x + np.array([[-1e-4], [1e-4]]))
            assert (y > beside.min(axis=0) - 1e-4).all()
    assert min(batch.positions(lane)[:, 0].max() for lane in range(8)) > 1.2


def test_muscle_work_is_the_energy_that_a_driven_spring_stores():
    # The slow wave lengthens a spring that holds up a weight, for a quarter of a turn.
    body = body_of([(0, 0, 0), (0, 1, 0)], [(0, 1)], (1, 0, 0.1))
    batch = on_ground(body, "flat", damping=0.2, seconds=15)
    batch.finish()
    lift = 0.45 * math.sin(1.5)
    assert task_traits(batch)["muscle_work"] == pytest.approx(0.2 * G * lift, rel=0.03)
    assert task_traits(batch)["climb"] == pytest.approx((lift - 0.2) / 2, abs=0.002)


def test_a_long_body_is_born_on_the_level_and_a_climb_is_not_out_of_bounds():
    world = springs_world(task={"ground": "step height=50", "seconds": 1})
    simulation = world.start(world.from_text("split(right)\n" * 12, ""))
    assert 1.9 < simulation.frame().handles[:, 0].max() < world.body_length
    simulation._batch.state.origin["position"][0, 0] += 30
    simulation._batch.state.points["position"][:, 1] += highest_ground(
        simulation._course.ground, 30
    )
    assert simulation.finish().status[0] == Status.OK
    frame = simulation.frame()
    assert frame.center[1] > 30
    assert len(frame.contacts) == 12
    assert "ground" in frame.scenery


@pytest.mark.parametrize("task", [{}, {"task": "stairs"}], ids=["level", "stairs"])
@pytest.mark.parametrize("ground", GROUNDS)
def test_every_vector_width_gives_the_same_bits(task, ground):
    physics = {"seconds": 4, "ground": ground, "damping": 0.005}
    settings = load_settings("thesis", task | {"physics": physics})
    world, tables = settings.make_world(), settings.world_settings
    texts = [path.read_text() for path in sorted(CASES.glob("*.genome"))] + [BLOW_UP, ""]
    genomes = [world.from_text(text, "") for text in texts]
    keys = np.arange(len(genomes), dtype=np.uint64)

    def results(width):
        evaluator = CachingEvaluator(tables, width)
        if not task:
            return evaluator.evaluate(genomes, keys, 1).jittered
        courses = [world.courses(key)[0] for key in keys.tolist()]
        return run_trials(genomes, evaluator.phenotypes(genomes), courses, tables, 1, width)

    narrow, *others = map(results, (4, 8, 16))
    assert narrow.status[-2:].tolist() == [Status.DIVERGED, Status.NOT_VIABLE]
    assert narrow.ok.sum() > len(genomes) / 2
    for wider in others:
        assert wider.traits.tobytes() == narrow.traits.tobytes()
        assert wider.status.tolist() == narrow.status.tolist()


@pytest.mark.parametrize(
    "changes",
    [
        {"task": "hills", "descriptors": True},
        {"physics.ground": "coulomb", "physics.damping": 0.005, "descriptors": True},
    ],
    ids=["hills", "coulomb"],
)
def test_the_contract_holds(changes, tmp_path):
    checks = WorldChecks("thesis", changes, FOUNDER)
    checks.check_batches()
    checks.check_repeats()
    check_replays(checks.run(tmp_path / "run.msgpack", 2).path)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"task": "seek"}, "no senses.*or a preset of.* sticks"),
        ({"task": "push"}, "loose objects. Only its points collide"),
        ({"task.obstacles": "wall x=3"}, "obstacles. Only its points collide"),
        ({"physics.ground": "colomb"}, "coulomb"),
    ],
)
def test_a_refusal_gives_the_reason(changes, reason):
    with pytest.raises(InputError, match=reason):
        load_settings("thesis", changes)
