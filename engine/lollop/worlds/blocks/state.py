"""What the kernel reads, and what it changes. z is up."""

import math
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.numerics.portable import cos_turns, sin_turns
from lollop.worlds.blocks.settings import BlocksSettings
from lollop.worlds.checks import count_steps

TRIALS = ("ahead", "left", "right")
NOTHING_HELD = -1
CENTER, VELOCITY, START, HALFWAY, LAMP, HAND = range(6)  # rows of `Score.places`
FIRST_ANGLE = 7  # in qpos, after the root's place and attitude

FACTS = np.dtype(
    [(name, "i8") for name in ("status", "step", "trial", "held", "playing", "aloft", "reversals")]
    + [(name, "f8") for name in ("gap", "idle_gap", "distance", "late_distance", "approach")]
)


class Rules(NamedTuple):
    time_step: float
    steps: int  # of a trial
    settled: int  # the step at which measuring starts
    brain_steps: int
    trials: int
    following: float  # the share of its way that a motor's aim goes in a step of the brain
    warm_up: float
    limit: float  # radians
    gravity: float
    water: bool
    light: float  # m
    spread: tuple[float, float]  # cosine and sine


class Machine(NamedTuple):
    """MuJoCo's `mj_step`, model and data, and views of that data without the world's body."""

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


class Score(NamedTuple):
    facts: Records  # one record
    places: Floats
    headings: Floats  # a motor each: the way in which its joint last turned, 1 or -1


def rules_of(settings: BlocksSettings) -> Rules:
    physics, brain, light = settings.physics, settings.brain, settings.light
    steps = count_steps(physics.seconds, physics.time_step)
    brain_steps = max(round(brain.interval / physics.time_step), 1)
    interval = brain_steps * physics.time_step
    return Rules(
        time_step=physics.time_step,
        steps=steps,
        settled=min(round(physics.settling / physics.time_step), steps // 2),
        brain_steps=brain_steps,
        trials=len(TRIALS) if light.distance and light.spread else 1,
        following=interval / (interval + brain.smoothing),
        warm_up=brain.warm_up,
        limit=math.radians(settings.joints.limit),
        gravity=0.0 if physics.water else physics.gravity,
        water=physics.water,
        light=light.distance,
        spread=(cos_turns(light.spread / 360), sin_turns(light.spread / 360)),
    )
