"""The parameters that the walkers' kernel reads, and the arrays that it changes."""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.numerics.portable import cos_turns, sin_turns
from lollop.worlds.params import fill_params
from lollop.worlds.setting_checks import count_steps
from lollop.worlds.walkers.settings import WalkersSettings

HEAD, LEFT, RIGHT, FOOD = range(4)  # rows of positions and velocities
FACING, POINTER = 4, 5  # further rows of positions: its heading, and where the user leads it

STATE = np.dtype(
    [(name, "i8") for name in ("step", "fell_at", "meals", "ate_at", "airborne", "footfalls")]
    + [(name, "i8") for name in ("interactive", "leashed", "food_held")]
    + [(name, "f8") for name in ("energy", "path", "slip", "food_speed")]
)


class WalkerParams(NamedTuple):
    """The settings, as the kernel takes them. `settings.py` explains them."""

    time_step: float
    steps: int
    gravity: float
    friction: float
    fallen_height: float  # m
    leg: float
    head_mass: float
    foot_mass: float
    stiffness: float
    damping: float
    slowest: float
    fastest: float
    swing: float
    kick: float
    response: float
    lead: float
    turn_stiffness: float
    turn_damping: float
    strength: float
    pull: float
    max_pull: float
    food_start: float
    reach: float
    pause: int  # steps
    repulsion: float
    drag: float
    veer_sine: float
    veer_cosine: float
    full_energy: float
    meal: float


class Walker(NamedTuple):
    """The workspace for simulating one walker."""

    state: Records  # one STATE
    positions: Floats  # (6, 3)
    velocities: Floats  # (4, 3)
    lifts: Floats  # (3,) how high each point has been since it last touched the ground


def params_of(settings: WalkersSettings) -> WalkerParams:
    physics, motor, food = settings.physics, settings.motor, settings.food
    return fill_params(
        WalkerParams,
        *(physics, motor, food, settings.desire, settings.energy, settings.body),
        steps=count_steps(physics.seconds, physics.time_step),
        fallen_height=physics.fallen * settings.body.leg,
        turn_stiffness=motor.stiffness,
        turn_damping=motor.damping,
        max_pull=settings.desire.most,
        food_start=food.start,
        pause=round(food.pause / physics.time_step),
        veer_sine=sin_turns(food.veer / 360),
        veer_cosine=cos_turns(food.veer / 360),
        full_energy=settings.energy.start,
    )


def new_workspace() -> Walker:
    return Walker(np.zeros(1, STATE), np.zeros((6, 3)), np.zeros((4, 3)), np.zeros(3))
