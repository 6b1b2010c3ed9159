"""Courses, their surfaces and their scores, without any settings file or run."""

import hashlib
import subprocess
import sys

import numpy as np
import pytest

from lollop.numerics.jit import kernel
from lollop.numerics.lanes import load, store
from lollop.tasks.course import make_course, trial_keys
from lollop.tasks.mjcf import course_mjcf
from lollop.tasks.scoring import new_scores, start_score, update_score, write_traits
from lollop.tasks.surfaces import (
    box_at,
    gather,
    ground_at,
    ground_height,
    height_ahead,
    new_nearby,
    obstacle_at,
)
from lollop.tasks.table import Task
from lollop.tasks.traits import TRAITS
from lollop.worlds.frame import Terrain
from lollop.worlds.interface import Results
from lollop.worlds.status import Status
from lollop.worlds.trials import combine_trials
from lollop_viewer.terrain import Patch
from tests.marbles import PLACE, VELOCITY, take_step, vector

ROUGH = Task(
    ground="""
    slope length=1 rise=0.8
    step height=-1
    stairs count=3 height=0.3 length=0.5
    gaps count=2 length=0.5
    slope length=1 rise=-1.5
    step height=0.7
    hills count=1 length=2 height=1
    profile heights=0.5, -0.5, 0.2 spacing=0.5
    """,
    obstacles="wall x=-2 length=0.1 width=100 height=50",
    objects="ball x=4.5 scatter=1",
    targets="trail count=3 speed=1",
)
ORIGIN = (0.0, 0.0, 0.0)


@kernel
def probe(nearby, course, places, reach, answers):
    for row in range(len(places)):
        x, y, z = vector(places, row)
        gather(nearby, course, ORIGIN, (x, y, z), reach)
        answers[row, 0], answers[row, 1], answers[row, 2] = ground_at(nearby, x, y)
        answers[row, 3] = ground_height(course, x)
        answers[row, 4] = height_ahead(course, ORIGIN, x, z)


def probed(course, places, reach=3.0):
    answers = np.zeros((len(places), 5))
    probe(new_nearby(course), course, np.array(places, float), reach, answers)
    return answers


def places_near(course, count):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, course.ground[-2, 0] + 1, count)
    return np.column_stack([x, np.interp(x, *course.ground.T) + rng.normal(0, 0.2, count), 0 * x])


def test_the_table_and_courses_import_no_numba():
    code = "import sys, lollop.worlds.trials, lollop.worlds.scenery, lollop.tasks.mjcf\n"
    subprocess.run([sys.executable, "-c", f"{code}assert 'numba' not in sys.modules"], check=True)


def test_the_ground_is_laid_piece_by_piece_and_scaled():
    ground = "flat length=1\nslope length=2 rise=1\nstep height=1\nstep height=-0.5\ngaps count=1"
    course = make_course(Task(ground=ground, variation=0, difficulty=2), 0.5, 1)
    corners = [(1, 0), (2, 0), (4, 2), (4, 3), (7, 3), (7, 2), (7.7, 2), (7.7, 3)]
    assert course.ground[1:-1] == pytest.approx(0.5 * np.array(corners))
    assert not make_course(Task(ground="gaps\nstairs", difficulty=0), 1, 1).ground[:, 1].any()


def test_a_course_depends_on_its_key_alone_and_on_no_processor():
    def digest(key):
        arrays = make_course(ROUGH, 0.5, key)[:4]
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]

    assert digest(7) == "be40cabca4443a9b" != digest(8)
    task = Task(trials=4)
    fresh = trial_keys(task, np.arange(100, dtype=np.uint64))
    assert len(np.unique([*fresh.ravel(), *trial_keys(task, None).ravel()])) == 404


def test_objects_start_on_top_of_whatever_is_there_and_never_in_the_creature():
    objects = "box x=3 size=1\nball x=3 size=1\nball x=-1.2 scatter=1"
    task = Task(ground="step height=1", variation=0, obstacles="wall x=3 height=2", objects=objects)
    for key in range(50):
        box, ball, scattered = make_course(task, 1, key).objects
        assert (box["y"], ball["y"]) == (3.5, 4.5)
        assert max(abs(scattered["x"]), abs(scattered["z"])) >= 0.75 + 0.3


def test_the_gap_and_normal_lead_to_the_nearest_point_of_the_ground():
    course = make_course(ROUGH, 0.5, 3)
    places = places_near(course, 3000)
    gap, normal_x, normal_y, height, _ = probed(course, places).T
    corners = course.ground.clip(-100, 100)
    starts, spans = corners[:-1], np.diff(corners, axis=0)
    offsets = places[:, None, :2] - starts
    shares = ((offsets * spans).sum(-1) / (spans * spans).sum(-1)).clip(0, 1)
    offsets -= shares[..., None] * spans
    nearest = offsets[np.arange(len(places)), np.linalg.norm(offsets, axis=2).argmin(axis=1)]
    assert height == pytest.approx(np.interp(places[:, 0], *corners.T))
    assert ((gap < 0) == (places[:, 1] < height)).all()
    assert gap[:, None] * np.column_stack([normal_x, normal_y]) == pytest.approx(nearest, abs=1e-7)
    assert np.hypot(normal_x, normal_y) == pytest.approx(1)


def test_the_height_ahead_includes_obstacles():
    task = Task(ground="step height=0.25", variation=0, obstacles="wall x=4 width=1")
    heights = probed(make_course(task, 2, 0), [(1, 0, 0), (3, 0, 0), (8, 0, 0), (8, 0, 2)])[:, 4]
    assert heights.tolist() == [0, 0.25, 1.25, 0.25]


@kernel
def probe_lanes(nearby, course, origin, record, numbers):
    gather(nearby, course, origin, origin, 10.0)
    x, y, z = load(record[0], "x"), load(record[0], "y"), load(record[0], "z")
    gap, normal_x, normal_y = ground_at(nearby, x, y)
    store(record[0], "ground", gap + 2.0 * normal_x + 4.0 * normal_y)
    gap, normal_x, normal_y, normal_z = obstacle_at(nearby, 0, x, y, z)
    store(record[0], "wall", gap + 2.0 * normal_x + 4.0 * normal_y + 8.0 * normal_z)
    for lane in range(len(numbers)):
        a, b, c = record[0].x[lane], record[0].y[lane], record[0].z[lane]
        ground, wall = ground_at(nearby, a, b), obstacle_at(nearby, 0, a, b, c)
        numbers[lane, 0] = ground[0] + 2 * ground[1] + 4 * ground[2]
        numbers[lane, 1] = wall[0] + 2 * wall[1] + 4 * wall[2] + 8 * wall[3]


def test_lanes_agree_with_numbers_even_far_from_the_start():
    task = Task(ground="flat length=900\nstairs\nhills", obstacles="wall x=902", variation=0)
    course, rng = make_course(task, 1, 0), np.random.default_rng(2)
    record = np.zeros(1, [(name, np.float32, 8) for name in ("x", "y", "z", "ground", "wall")])
    numbers, nearby = np.zeros((8, 2)), new_nearby(course, np.float32)
    for _ in range(200):
        record["x"], record["y"], record["z"] = rng.uniform(-1.5, 1.5, (3, 8))
        probe_lanes(nearby, course, (902.0, 0.0, 0.0), record, numbers)
        assert record["ground"][0] == pytest.approx(numbers[:, 0], abs=1e-3)
        assert record["wall"][0] == pytest.approx(numbers[:, 1], abs=1e-3)


@kernel
def cube_at(x, y, z):
    return box_at(1.0, x, y, z)


@pytest.mark.parametrize(
    ("place", "answer"),
    [
        ((0.0, 3.0, 0.5), (2, 0, 1, 0)),
        ((-4.0, 0.0, 5.0), (5, -0.6, 0, 0.8)),
        ((0.2, 0.1, -0.75), (-0.25, 0, 0, -1)),
        ((0.5, -0.75, 0.0), (-0.25, 0, -1, 0)),
        ((1.0, 0.0, 0.0), (0, 1, 0, 0)),
    ],
)
def test_the_gap_and_normal_of_a_box(place, answer):
    assert cube_at(*place) == pytest.approx(answer)


@kernel
def throw(state, nearby, course, path):
    for step in range(len(path)):
        gather(nearby, course, ORIGIN, vector(state, PLACE), 0.1)
        take_step(state, nearby, 0.002)
        path[step, 0], path[step, 1], path[step, 2] = vector(state, PLACE)


def test_no_point_tunnels_through_the_ground_or_the_thinnest_wall():
    rng, path, at_wall = np.random.default_rng(3), np.zeros((600, 3)), 0
    for key in range(300):
        course, state = make_course(ROUGH, 0.5, key), np.zeros((4, 3))
        x = rng.uniform(-0.9, course.ground[-2, 0])
        state[PLACE] = x, np.interp(x, *course.ground.T) + 0.05, 0
        state[VELOCITY] = rng.uniform(-9, 9), rng.uniform(-5, 1), rng.uniform(-1, 1)  # m/s
        throw(state, new_nearby(course), course, path)
        assert probed(course, path)[:, 0].min() > -1e-8
        assert path[:, 0].min() > -0.975 - 1e-8
        at_wall += path[:, 0].min() < -0.97
    assert at_wall > 10


@kernel
def follow(scores, course, path, touching, object_path, traits):
    start_score(scores[0], course, vector(path, 0), vector(object_path, 0))
    for row in range(1, len(path)):
        place, thing = vector(path, row), vector(object_path, row)
        update_score(scores[0], course, 1.0, place, touching[row], thing)
    write_traits(scores[0], course, 7.0, traits)


def scored(task, path, touching=None, object_path=None):
    scores, traits, path = new_scores(), np.zeros(len(TRAITS)), 2 * np.array(path, float)
    object_path = 0 * path if object_path is None else 2 * np.array(object_path, float)
    touching = np.array(touching or [1] * len(path), bool)
    follow(scores, make_course(task, 2, 0), path, touching, object_path, traits)
    return {name: value for (name, *_), value in zip(TRAITS, traits, strict=True) if value}, scores


def test_progress_has_a_sign_and_the_drop_at_birth_is_no_jump():
    path = [(0, 1, 0), (0, 0.75, 0), (0, 0.5, 0), (-1, 1.5, 0), (-2, 1.25, 0), (-3, 0.5, 9)]
    traits, _ = scored(Task(), path, [0, 0, 1, 0, 0, 1])
    heights = {"climb": -0.5, "peak_height": 0.5, "jump_height": 1}
    assert traits == {"progress": -3, "air_time": 2, "muscle_work": 7, **heights}


def test_targets_count_in_order_and_scoring_ends_with_the_last():
    task = Task(targets="point x=3 radius=0.5\npoint x=3 z=4 radius=0.5")
    traits, _ = scored(task, [(0, 0, 0), (3, 0, 4), (3, 0, 0), (3, 0, 4), (50, 0, 0)])
    assert traits == {"progress": 7, "targets_reached": 2, "time_left": 7, "muscle_work": 7}


def test_a_target_that_comes_nearer_earns_no_progress():
    traits, scores = scored(Task(targets="point x=0 z=9 speed=2 heading=-90"), [(0, 0, 0)] * 4)
    assert traits == {"muscle_work": 7}
    assert scores[["target_x", "target_z", "heading_z"]][0].tolist() == pytest.approx((0, 6, 1))


def test_the_creature_is_sent_round_behind_an_object():
    task = Task(objects="ball x=2", targets="point x=2 z=9", reached_by="object")
    traits, scores = scored(task, [(0, 0, 0), (1, 0, 0)], object_path=[(2, 0, 0), (2, 0, 1)])
    assert traits == {"progress": 1, "object_travel": 1, "object_progress": 1, "muscle_work": 7}
    _, scores = scored(task, [(0, 0, 0)], object_path=[(2, 0, 0)])
    assert scores[["heading_x", "heading_z"]][0].tolist() == pytest.approx((0.5**0.5, -(0.5**0.5)))


@pytest.mark.parametrize(("how", "value"), [("mean", 4), ("minimum", 1), ("median", 2.5)])
def test_trials_are_combined_and_one_failure_fails_all(how, value):
    status = np.array([Status.OK] * 6 + [Status.DIVERGED, Status.OK])
    combined = combine_trials(Results(status, np.array([[3.0], [10], [1], [2]] * 2)), 4, how)
    assert combined.status.tolist() == [Status.OK, Status.DIVERGED]
    assert combined.traits[0].tolist() == [value]


def test_the_drawn_patch_lies_on_the_ground_and_faces_out():
    course = make_course(ROUGH, 0.5, 3)
    patch = Patch.of(Terrain(course.ground, 0.5), -2, 8, np.arange(-1.0, 2))
    a, b, c, _ = patch.quads()[0].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    on_top = np.abs(normals[:, 2]) < 0.5
    gaps = probed(course, ((a + b + c) / 3 + 1e-4 * normals)[on_top])[:, 0]
    assert gaps == pytest.approx(1e-4, rel=0.01)


def test_mujoco_has_the_same_ground():
    mujoco = pytest.importorskip("mujoco")
    course = make_course(ROUGH, 0.5, 3)
    model = mujoco.MjModel.from_xml_string(f"<mujoco>{course_mjcf(course, 1000)}</mujoco>")
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    ball = course.objects[0]
    assert data.body("object0").xpos == pytest.approx([ball["x"], -ball["z"], ball["y"]])
    xs, down, geom = np.linspace(0.013, 8, 800), np.array([0.0, 0, -1]), np.zeros(1, np.int32)
    drops = [mujoco.mj_ray(model, data, [x, 9, 9], down, None, 1, -1, geom) for x in xs]
    assert 9 - np.array(drops) == pytest.approx(np.interp(xs, *course.ground.T), abs=1e-4)
    for _ in range(1000):  # the ball drops onto the ground, and stays above it
        mujoco.mj_step(model, data)
        x, _, y = data.body("object0").xpos
        assert probed(course, [(x, y, 0)])[0, 0] > 0.8 * ball["radius"]
