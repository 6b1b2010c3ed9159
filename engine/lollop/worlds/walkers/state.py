"""A walker's genes; what the kernel reads; and what it changes."""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.numerics.portable import cos_turns, sin_turns
from lollop.worlds.checks import count_steps
from lollop.worlds.genes import Genes
from lollop.worlds.walkers.settings import WalkersSettings

BODY = ("frequency", "lead_forward", "lead_side", "left_harmonic", "right_harmonic")
WAVE = ("offset", "amplitude", "phase", "on_offset", "on_amplitude", "on_phase")
WAVES = ("forward", "side", "length")
GENES = Genes(
    "walkers",
    {"body": BODY} | {f"{leg}.{wave}": WAVE for leg in ("left", "right") for wave in WAVES},
)
FREQUENCY, LEAD_FORWARD, LEAD_SIDE, HARMONIC = range(4)
OFFSET, AMPLITUDE, PHASE, ON_OFFSET, ON_AMPLITUDE, ON_PHASE = range(len(WAVE))
FORWARD, SIDE, LENGTH = range(len(WAVES))
FIRST_WAVE, WAVE_GENES = len(BODY), len(WAVE)

HEAD, LEFT, RIGHT, FOOD = range(4)  # rows of places and velocities
FACING, HAND = 4, 5  # further rows of places

FACTS = np.dtype(
    [(name, "i8") for name in ("step", "fell", "meals", "ate", "aloft", "footfalls")]
    + [(name, "i8") for name in ("playing", "leashed", "lured")]
    + [(name, "f8") for name in ("energy", "path", "slip", "food_speed")]
)


class Rules(NamedTuple):
    time_step: float
    steps: int
    gravity: float
    friction: float
    fallen: float  # m
    leg: float
    head_mass: float
    foot_mass: float
    leg_stiffness: float
    leg_damping: float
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
    most_pull: float
    food_start: float
    reach: float
    pause: int  # steps
    repulsion: float
    food_drag: float
    veer_sine: float
    veer_cosine: float
    full_energy: float
    meal: float


class Walker(NamedTuple):
    facts: Records  # one record
    places: Floats  # (6, 3)
    velocities: Floats  # (4, 3)
    lifts: Floats  # (3,) how high each has been since it last touched the ground


def rules_of(settings: WalkersSettings) -> Rules:
    physics, body, motor, food = settings.physics, settings.body, settings.motor, settings.food
    return Rules(
        time_step=physics.time_step,
        steps=count_steps(physics.seconds, physics.time_step),
        gravity=physics.gravity,
        friction=physics.friction,
        fallen=physics.fallen * body.leg,
        leg=body.leg,
        head_mass=body.head_mass,
        foot_mass=body.foot_mass,
        leg_stiffness=body.stiffness,
        leg_damping=body.damping,
        slowest=motor.slowest,
        fastest=motor.fastest,
        swing=motor.swing,
        kick=motor.kick,
        response=motor.response,
        lead=motor.lead,
        turn_stiffness=motor.stiffness,
        turn_damping=motor.damping,
        strength=motor.strength,
        pull=settings.desire.pull,
        most_pull=settings.desire.most,
        food_start=food.start,
        reach=food.reach,
        pause=round(food.pause / physics.time_step),
        repulsion=food.repulsion,
        food_drag=food.drag,
        veer_sine=sin_turns(food.veer / 360),
        veer_cosine=cos_turns(food.veer / 360),
        full_energy=settings.energy.start,
        meal=settings.energy.meal,
    )


def room_for_a_walker() -> Walker:
    return Walker(np.zeros(1, FACTS), np.zeros((6, 3)), np.zeros((4, 3)), np.zeros(3))
