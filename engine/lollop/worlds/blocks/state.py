"""The parameters that the blocks' kernels read, and the arrays that they change. z is up."""

import math
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.numerics.portable import cos_turns, sin_turns
from lollop.worlds.blocks.settings import BlocksSettings
from lollop.worlds.params import fill_params
from lollop.worlds.setting_checks import count_steps

TRIALS = ("ahead", "left", "right")
CENTER, VELOCITY, START, HALFWAY, LAMP, POINTER = range(6)  # rows of `TrialProgress.vectors`
FIRST_ANGLE = 7  # in qpos, after the root's position and orientation

STATE = np.dtype(  # `held` is the block that the user drags, or -1
    [(name, "i8") for name in ("status", "step", "trial", "held", "interactive")]
    + [(name, "i8") for name in ("airborne", "reversals")]
    + [(name, "f8") for name in ("gap", "start_gap", "distance", "late_distance", "approach")]
)


class BlockParams(NamedTuple):
    """The settings, as the kernels take them. `settings.py` explains them."""

    time_step: float
    steps: int  # of a trial
    settled: int  # the step at which measuring starts
    brain_steps: int
    trials: int
    following: float  # the share of its error that a motor's aim closes in each brain update
    warm_up: float
    limit: float  # radians
    gravity: float
    water: bool
    light: float  # m
    spread: tuple[float, float]  # cosine and sine


class MujocoViews(NamedTuple):
    """The addresses of `mj_step`, the model and the data, and views of the creature's data."""

    step: int
    model: int
    data: int
    mass: float
    qpos: Floats
    qvel: Floats
    ctrl: Floats
    xpos: Floats
    xmat: Floats
    forces: Floats
    warnings: Records


class TrialProgress(NamedTuple):
    state: Records  # one STATE
    vectors: Floats
    directions: Floats  # for each motor, the direction in which its joint last turned: 1 or -1


def params_of(settings: BlocksSettings) -> BlockParams:
    physics, brain, light = settings.physics, settings.brain, settings.light
    steps = count_steps(physics.seconds, physics.time_step)
    brain_steps = max(round(brain.interval / physics.time_step), 1)
    interval = brain_steps * physics.time_step
    return fill_params(
        BlockParams,
        *(physics, brain),
        steps=steps,
        settled=min(round(physics.settling / physics.time_step), steps // 2),
        brain_steps=brain_steps,
        trials=len(TRIALS) if light.distance and light.spread else 1,
        following=interval / (interval + brain.smoothing),
        limit=math.radians(settings.joints.limit),
        gravity=0.0 if physics.water else physics.gravity,
        light=light.distance,
        spread=(cos_turns(light.spread / 360), sin_turns(light.spread / 360)),
    )


def new_progress(motors: int) -> TrialProgress:
    return TrialProgress(np.zeros(1, STATE), np.zeros((POINTER + 1, 3)), np.zeros(motors))
