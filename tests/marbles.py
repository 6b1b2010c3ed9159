"""A world that does tasks with a point mass. Its genes say how it drives, steers and hops."""

import math
from typing import Annotated

import numpy as np
from msgspec import field

from lollop import extend as ex
from lollop.numerics.jit import inlined, kernel
from lollop.tasks.course import make_course
from lollop.tasks.mjcf import course_mjcf
from lollop.tasks.scoring import new_scores, start_score, update_score, write_traits
from lollop.tasks.surfaces import (
    OBSTACLES,
    gather,
    ground_at,
    height_ahead,
    may_touch,
    new_nearby,
    obstacle_at,
)
from lollop.tasks.table import PARTS, Task
from lollop.worlds.frame import Boxes
from lollop.worlds.scenery import scenery
from lollop.worlds.trials import TASK_TRAITS, TaskWorld

GENES = ex.Genes("marbles", {"marble": ("drive", "steer", "hop")})
BODY_LENGTH, GRAVITY, TOP_SPEED, CONTROL_STEPS = 0.5, 9.81, 1.5, 4
PLACE, VELOCITY, OBJECT, WORK = range(4)  # the rows of the state


class Physics(ex.Table):
    seconds: Annotated[float, ex.about("In s.", ge=1, le=1000)] = 2.0
    time_step: Annotated[float, ex.about("In s.", ge=0.001, le=0.5)] = 0.005


class Settings(ex.Table):
    physics: Physics = field(default_factory=Physics)
    breeding: ex.Breeding = field(default_factory=ex.Breeding)
    task: Task | None = None


@inlined
def vector(state, row):
    return state[row, 0], state[row, 1], state[row, 2]


@inlined
def push_out(state, gap, normal):
    if gap < 0:
        for axis in range(3):
            state[PLACE, axis] -= gap * normal[axis]
    return gap < 0


@inlined
def take_step(state, nearby, dt):
    before = vector(state, PLACE)
    state[VELOCITY, 1] -= GRAVITY * dt
    for axis in range(3):
        state[PLACE, axis] += state[VELOCITY, axis] * dt
    touching = False
    if may_touch(nearby, state[PLACE, 0], state[PLACE, 1]):
        gap, normal_x, normal_y = ground_at(nearby, state[PLACE, 0], state[PLACE, 1])
        touching = push_out(state, gap, (normal_x, normal_y, 0.0))
        for index in range(nearby.counts[OBSTACLES]):
            x, y, z = vector(state, PLACE)
            gap, normal_x, normal_y, normal_z = obstacle_at(nearby, index, x, y, z)
            touching |= push_out(state, gap, (normal_x, normal_y, normal_z))
    for axis in range(3):
        state[VELOCITY, axis] = (state[PLACE, axis] - before[axis]) / dt
    return touching


@inlined
def control(state, genes, course, score, touching):
    drive, steer, hop = genes
    state[VELOCITY, 0] = TOP_SPEED * drive * (1 - steer + steer * score.heading_x)
    state[VELOCITY, 2] = TOP_SPEED * drive * steer * score.heading_z
    is_uneven = abs(height_ahead(course, vector(state, PLACE), 0.1, 0.0)) > 0.1
    if touching and (is_uneven or drive < 0.5):
        state[VELOCITY, 1] = 3 * hop
        state[WORK, 0] += (3 * hop) ** 2 / 2
    if len(course.objects):  # the object slides out of the marble's way
        x, z = state[OBJECT, 0] - state[PLACE, 0], state[OBJECT, 2] - state[PLACE, 2]
        overlap = max(course.objects[0].radius / math.sqrt(x * x + z * z) - 1, 0.0)
        state[OBJECT, 0] += overlap * x
        state[OBJECT, 2] += overlap * z


@kernel
def roll(state, genes, course, nearby, scores, dt, first, last, traits):
    if first == 0:
        start_score(scores[0], course, vector(state, PLACE), vector(state, OBJECT))
    for step in range(first, last):
        if step % CONTROL_STEPS == 0:
            gather(nearby, course, (0.0, 0.0, 0.0), vector(state, PLACE), BODY_LENGTH)
        touching = take_step(state, nearby, dt)
        if (step + 1) % CONTROL_STEPS == 0:
            place, thing = vector(state, PLACE), vector(state, OBJECT)
            update_score(scores[0], course, CONTROL_STEPS * dt, place, touching, thing)
            control(state, genes, course, scores[0], touching)
    write_traits(scores[0], course, state[WORK, 0], traits)


class Trial(ex.Simulation):
    def __init__(self, genome, physics, course):
        self.time_step, self.steps = physics.time_step, round(physics.seconds / physics.time_step)
        self.genes, self.course, self.step = tuple(GENES.values([genome])[0].tolist()), course, 0
        self.state, self.nearby, self.scores = np.zeros((4, 3)), new_nearby(course), new_scores()
        if len(course.objects):
            self.state[OBJECT] = course.objects[0].tolist()[:3]
        self.traits = np.zeros(len(TASK_TRAITS))
        self.advance(0)

    def advance(self, steps):
        first, self.step = self.step, min(self.step + steps, self.steps)
        state = self.state, self.genes, self.course, self.nearby, self.scores
        roll(*state, self.time_step, first, self.step, self.traits)

    def snapshot(self):
        return self.step, [array.copy() for array in (self.state, self.scores, *self.nearby)]

    def restore(self, snapshot):
        self.step, saved = snapshot
        for array, values in zip((self.state, self.scores, *self.nearby), saved, strict=True):
            array[...] = values

    def frame(self):
        center, halves = self.state[PLACE].copy(), np.full((1, 3), BODY_LENGTH / 2)
        body = Boxes(center + halves * (0, 1, 0), halves, np.eye(3)[None], np.full((1, 3), 0.8))
        objects = self.course.objects
        places = np.column_stack([objects["x"], objects["y"], objects["z"]])
        places[:1] = self.state[OBJECT]
        shapes = scenery(self.course, self.scores[0], places)
        handles = center + np.array([(0, 0, 0), (0, BODY_LENGTH, 0)])
        time = self.step * self.time_step
        return ex.Frame(time, center, {"marble": body}, center[None], handles, shapes)

    def finish(self):
        self.advance(self.steps)
        return ex.Results(np.array([ex.Status.OK]), np.array([[self.genes[0], *self.traits]]))


class Marbles(TaskWorld, ex.GenesWorld):
    model_version, settings_type, default_preset, genes = 1, Settings, "marbles", GENES
    traits = (ex.Trait("drive", "", "the first gene"),)
    task_parts, body_length, export_formats = PARTS, BODY_LENGTH, ("mjcf",)

    def __init__(self, settings):
        super().__init__(settings)
        self.task = settings.task

    def start_trial(self, genome, course):
        return Trial(genome, self.settings.physics, course)

    def start(self, genome, jitter_key=None):
        if self.task:
            return self.start_task(genome, jitter_key)
        return Plain(genome, self.settings.physics, make_course(Task(), BODY_LENGTH, 0))

    def evaluate(self, genomes, jitter_keys, threads):
        if self.task:
            return self.evaluate_task(genomes, jitter_keys, threads)
        return super().evaluate(genomes, jitter_keys, threads)

    def export(self, genome, form):
        return f"<mujoco>\n{course_mjcf(self.courses()[0], 1000.0)}\n</mujoco>\n"


class Plain(Trial):
    """Without a task, the results hold only the world's own trait."""

    def finish(self):
        results = super().finish()
        return ex.Results(results.status, results.traits[:, :1])
