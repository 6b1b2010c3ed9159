"""Pictures of a task's course."""

import dataclasses
import math

import numpy as np
import pytest

from lollop.playback.playlist import Clip
from lollop.reading import open_subject
from lollop.settings.resolve import load_settings
from lollop.tasks.course import make_course
from lollop.tasks.table import Task
from lollop.worlds.frame import Terrain
from lollop_viewer.animation import Animation
from lollop_viewer.scene import Quads, to_solids
from lollop_viewer.software_renderer import rasterize
from lollop_viewer.stage import Stage
from lollop_viewer.terrain import Patch, capsules
from tests.samples import EXAMPLES


def stage_of(*tasks):
    runner = open_subject(EXAMPLES / "blocks.creature", None, None)
    settings = [load_settings("blocks", {"task": task}) for task in tasks]
    subjects = [dataclasses.replace(runner, settings=each, record=None) for each in settings]
    return Stage(Clip("", subjects), math.inf)


def view_at(stage, seconds):
    return next(Animation(stage, (320, 200), seconds, seconds, 1.0, None).views([seconds]))


def test_a_draped_polygon_lies_on_the_ground_and_keeps_its_area():
    course = make_course(Task(ground="hills count=1 length=2\nstairs count=2\ngaps"), 1.0, 1)
    terrain, dice = Terrain(course.ground, 1.0), np.random.default_rng(1)
    polygons = capsules(dice.uniform(0, 12, (50, 2, 2)), dice.uniform(0.01, 1, 50))
    corners, owners = Patch.of(terrain, -2, 14, np.array([-20.0, 20])).drape(polygons, slant=0.4)
    middles = corners.mean(axis=1)
    assert middles[:, 1] == pytest.approx(terrain.height(middles[:, 0]))
    assert (Quads(corners).normals[:, 1] > 0).all()

    def areas(outlines):
        x, z = outlines.transpose(2, 0, 1)
        return np.abs((x * np.roll(z, 1, axis=1) - z * np.roll(x, 1, axis=1)).sum(axis=1)) / 2

    assert np.bincount(owners, areas(corners[..., ::2])) == pytest.approx(areas(polygons), 1e-3)


def test_a_shadow_and_a_trail_show_on_high_ground():
    stage = stage_of({"ground": "slope length=20 rise=3"})
    view = view_at(stage, 6)
    assert stage.leader.center[1] > 0.4
    red, green, blue, _ = rasterize(stage.scene(view), view).image[100:].astype(int).T
    assert ((green < 60) & (green > 30)).sum() > 20  # darker than any square
    assert ((blue > 200) & (red < 80)).sum() > 20  # the trail's cyan


@pytest.mark.parametrize(("task", "name"), [("seek", "target"), ("push", "boxes")])
def test_the_camera_shows_the_target_and_the_object(task, name):
    stage = stage_of(task)
    view = view_at(stage, 0)
    points = stage.leader.to_stage(to_solids([stage.first.frame.scenery[name]]).points())
    pixels = view.to_pixels(view.to_camera(points))
    assert (pixels > 0).all() and (pixels < (320, 200)).all()


def test_each_racer_stands_on_its_own_ground():
    stage = stage_of("stairs", {"ground": "slope length=20 rise=-3"})
    patches = stage.patches(view_at(stage, 6))
    assert patches[0].zs[-1] == patches[1].zs[0]
    for actor, patch in zip(stage.actors, patches, strict=True):
        x, y, _ = actor.body.points().T
        assert abs((y - np.interp(x, *patch.profile.T)).min()) < 0.1 < abs(y.min())
