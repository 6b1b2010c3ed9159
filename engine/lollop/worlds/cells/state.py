"""What the kernel reads, and what it changes. x is ahead, and y is left or, on land, up."""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.worlds.cells.settings import CellsSettings

STRUCTURE, NERVE, MUSCLE, SENSOR = range(4)
TRIALS = ("ahead", "left", "right")
SPRINGS_A_CELL = 12  # on average; a body with more is too large
WIDTH = 8  # springs in a bundle
NOTHING_HELD = -1

CELL = np.dtype(
    [(name, "i4") for name in ("type", "gene", "depth", "parent", "weight", "relaxing", "feels")]
    + [(name, "i4") for name in ("first_synapse", "synapses", "weights", "fired", "flexed")]
    + [(name, "f4") for name in ("charge", "threshold", "light")]
)
# The unused places of the last bundle join a spare cell, which is at rest, to itself.
BUNDLE = np.dtype(
    [(name, "u4", WIDTH) for name in ("a", "b")]
    + [(name, "f4", WIDTH) for name in ("born", "rest", "wet")]
)
SYNAPSE = np.dtype([("to", "i4"), ("strength", "f4"), ("length", "f4")])  # a spring has two
FACTS = np.dtype(
    [(name, "i8") for name in ("status", "cells", "springs", "step", "trial", "frame", "firing")]
    + [(name, "i8") for name in ("twitches", "aloft", "held", "lured", "playing")]
    + [(name, "f8") for name in ("light_x", "light_y", "hand_x", "hand_y", "start_x", "start_y")]
    + [(name, "f8") for name in ("half_x", "half_y", "onward", "gap", "idle_gap", "aside", "drift")]
    + [(name, "f8") for name in ("distance", "late_distance", "approach")]
)


class Plan(NamedTuple):
    distance: tuple[float, float]
    relaxing: tuple[int, int]
    divisions: int
    stop: float
    room: float
    cohesion: float
    depth: int
    cells: int
    pressure: bool
    sheltered: float


class Matter(NamedTuple):
    """All for each unit of a cell's mass."""

    time_step: float
    stiffness: float
    damping: float
    drag_across: float
    drag_along: float
    viscous_speed: float
    gravity: float
    ground_stiffness: float
    ground_damping: float
    friction: float
    creep: float


class Rules(NamedTuple):
    matter: Matter
    frame: float  # s
    frame_steps: int
    frames: int  # of a trial
    trials: int
    patience: int
    signal: float
    leak: float
    threshold: float
    rise: float
    recovery: float
    fatigue: int
    learning: float
    contraction: float
    contracting: int
    relay: bool
    gain: float
    shade: float
    blind: bool
    pressure_gain: float
    light: tuple[float, float]
    light_range: float
    drift: float
    wrong_way: bool


class Creature(NamedTuple):
    """Room for any one creature."""

    facts: Records  # one record
    cells: Records
    synapses: Records
    bundles: Records
    birthplaces: Floats  # (2, cells): x and y
    state: Records  # (cells, 4) float32: x, y and their speeds
    lengths: Records  # (cells,) float32: the share of their length that its springs keep
    firing: Ints  # the cells that fired in the last frame
    # Worked out anew in each step or frame
    stage: Records  # like `state`: where Runge-Kutta looks
    rates: Records
    total: Records
    chains: Ints  # (2, room): lists of cells, by their direction from the light


def plan_of(settings: CellsSettings) -> Plan:
    growth = settings.growth
    return Plan(
        **{name: getattr(growth, name) for name in growth.__struct_fields__},
        relaxing=settings.muscles.relaxing,
        pressure=settings.sensors.pressure,
        sheltered=settings.physics.sheltered,
    )


def rules_of(settings: CellsSettings) -> Rules:
    physics = settings.physics
    nerves = settings.nerves
    sensors = settings.sensors
    light = settings.light
    return Rules(
        matter=Matter(*(getattr(physics, name) for name in Matter._fields)),
        frame=physics.frame,
        frame_steps=round(physics.frame / physics.time_step),
        frames=max(round(physics.seconds / physics.frame), 2),
        trials=len(TRIALS) if light.drift else 1,
        **{name: getattr(nerves, name) for name in nerves.__struct_fields__},
        contraction=settings.muscles.contraction,
        contracting=settings.muscles.contracting,
        relay=settings.muscles.relay,
        gain=sensors.gain,
        shade=sensors.shade,
        blind=sensors.blind,
        pressure_gain=sensors.pressure_gain,
        light=(light.ahead, light.left),
        light_range=light.range,
        drift=light.drift,
        wrong_way=light.wrong_way,
    )


def room_for_a_creature(cells: int) -> Creature:
    rows, springs = cells + 2, cells * SPRINGS_A_CELL  # one cell too many, and the spare
    state, stage, rates, total = np.zeros((4, rows, 4), np.float32)
    return Creature(
        facts=np.zeros(1, FACTS),
        cells=np.zeros(rows, CELL),
        synapses=np.zeros(2 * springs, SYNAPSE),
        bundles=np.zeros(springs // WIDTH + 1, BUNDLE),
        birthplaces=np.zeros((2, rows)),
        state=state,
        lengths=np.zeros(rows, np.float32),
        firing=np.zeros(rows, np.int64),
        stage=stage,
        rates=rates,
        total=total,
        chains=np.zeros((2, 2 * rows + 2), np.int64),
    )
