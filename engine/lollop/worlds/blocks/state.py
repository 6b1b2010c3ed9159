"""The parameters that the blocks' kernels read, and the arrays that they change. z is up."""

import math
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.numerics.portable import cos_turns, sin_turns
from lollop.worlds.blocks.settings import BlocksSettings
from lollop.worlds.params import fill_params
from lollop.worlds.setting_checks import count_steps

TRIALS = ("ahead", "left", "right")  # where the light stands
# Rows of `TrialProgress.vectors`: the centre of mass and its velocity, the centre when measuring
# started and at half time, the light, and the point towards which the user drags.
CENTER, VELOCITY, START, HALFWAY, LIGHT, POINTER = range(6)
FIRST_ANGLE = 7  # in qpos, after the root's position and orientation

# `held` is the block that the user drags, or -1; after a first drag it is `interactive`, and the
# trial never ends. `airborne` counts steps off the ground, and `reversals` the joints' changes of
# direction. A `gap` is a mean distance from the light. The rest are traits, summed over trials.
STATE = np.dtype(
    [(name, "i8") for name in ("status", "step", "trial", "held", "interactive")]
    + [(name, "i8") for name in ("airborne", "reversals")]
    + [(name, "f8") for name in ("gap", "start_gap", "distance", "late_distance", "approach")]
    + [("work", "f8")]
)


class BlockParams(NamedTuple):
    """The settings, as the kernels take them."""

    time_step: float
    steps: int  # of a trial
    settling_steps: int  # before measuring starts
    steps_per_brain_update: int
    trials: int
    smoothing_factor: float  # how far a motor's target moves to the brain's output in one update
    warm_up: float  # s in which the motors come to their full range
    joint_limit: float  # radians
    gravity: float
    water: bool
    light_distance: float  # m; 0 if there is no light
    light_direction: tuple[float, float]  # the cosine and sine of a side light's angle


class MujocoViews(NamedTuple):
    """The addresses of `mj_step`, the model and the data, and views of the data.

    In each view a course's loose objects follow the creature.
    """

    mj_step: int
    model: int
    data: int
    mass: float
    qpos: Floats
    qvel: Floats
    ctrl: Floats
    xpos: Floats
    xmat: Floats
    forces: Floats  # xfrc_applied, through which the user drags a block
    warnings: Records
    sensors: Floats  # sensordata, in the order of `mjcf._sensors`; empty without a course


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
        settling_steps=min(round(physics.settling / physics.time_step), steps // 2),
        steps_per_brain_update=brain_steps,
        trials=len(TRIALS) if light.distance and light.spread else 1,
        smoothing_factor=interval / (interval + brain.smoothing),
        joint_limit=math.radians(settings.joints.limit),
        gravity=0.0 if physics.water else physics.gravity,
        light_distance=light.distance,
        light_direction=(cos_turns(light.spread / 360), sin_turns(light.spread / 360)),
    )


def new_progress(motors: int) -> TrialProgress:
    return TrialProgress(np.zeros(1, STATE), np.zeros((POINTER + 1, 3)), np.zeros(motors))
