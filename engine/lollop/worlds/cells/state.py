"""The parameters that the cells' kernels read, and the arrays that they change.

x is ahead, and y is left or, on land, up. A frame is one update of the nervous system.
"""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.worlds.cells.settings import CellsSettings
from lollop.worlds.params import fill_params

STRUCTURE, NERVE, MUSCLE, SENSOR = range(4)
DRIFT_TRIALS = ("ahead", "left", "right")
SPRINGS_PER_CELL = 12  # on average; a body with more is too large
WIDTH = 8  # springs in a bundle, whose forces are computed together with SIMD

CELL = np.dtype(
    [(name, "i4") for name in ("type", "gene", "depth", "parent", "weight", "relaxing", "weights")]
    + [(name, "i4") for name in ("first_synapse", "synapses", "fired_at", "flexed_at")]
    + [("feels_pressure", "i4"), ("pair", "i4")]  # `pair` is the brain's pair that drives a muscle
    + [(name, "f4") for name in ("charge", "threshold", "light", "flexed")]
)
# A nerve of the brain. Pair n is row 2n on the left, and row 2n + 1 on the right. `source` is the
# row that its synapse comes from, and `muscles` counts those that it drives. `sine` and `cosine`
# weigh the rhythm, which gives it the nerve's own phase.
BRAIN_NERVE = np.dtype(
    [(name, "f8") for name in ("x", "y", "bias", "sine", "cosine", "light", "contrast", "weight")]
    + [("activity", "f8"), ("previous", "f8"), ("source", "i8"), ("muscles", "i8")]
)
# A spring joins the cells a and b. `natural` is its length as grown, and `rest` as muscles set it.
# The unused lanes of the last bundle join a spare cell, which is at rest, to itself.
BUNDLE = np.dtype(
    [(name, "u4", WIDTH) for name in ("a", "b")]
    + [(name, "f4", WIDTH) for name in ("natural", "rest", "exposure")]
)
SYNAPSE = np.dtype([("to", "i4"), ("strength", "f4"), ("length", "f4")])  # a spring has two
STATE = np.dtype(  # `held` is the cell that the user drags, or -1
    [(name, "i8") for name in ("status", "cells", "springs", "step", "trial", "frame", "firing")]
    + [(name, "i8") for name in ("twitches", "airborne", "held", "light_held", "interactive")]
    + [(name, "f8") for name in ("light_x", "light_y", "pointer_x", "pointer_y", "gap", "drift")]
    + [(name, "f8") for name in ("start_x", "start_y", "half_x", "half_y", "forward", "aside")]
    + [(name, "f8") for name in ("start_gap", "distance", "late_distance", "approach", "frequency")]
)


class GrowthParams(NamedTuple):
    """The settings that growing a body takes. `settings.py` explains them."""

    distance: tuple[float, float]
    relaxing: tuple[int, int]
    divisions: int
    stop: float
    room: float
    cohesion: float
    depth: int
    cells: int
    stop_at_limit: bool
    pressure: bool
    sheltered: float
    frequency: tuple[float, float]
    weight: float


class Mechanics(NamedTuple):
    """The settings of springs, fluid and ground, per unit of a cell's mass."""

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


class CellParams(NamedTuple):
    """The settings that simulating a body takes."""

    mechanics: Mechanics
    frame: float  # s
    frame_steps: int
    frames: int  # of a trial
    trials: int
    least_speed: float
    cell_radius: float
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
    compare_gain: float
    blind: bool
    pressure_gain: float
    light: tuple[float, float]
    light_range: float
    drift: float
    directions: int
    wrong_way: bool


class CellCreature(NamedTuple):
    """The workspace for simulating one creature of any size."""

    state: Records  # one STATE
    cells: Records
    synapses: Records
    bundles: Records
    start_positions: Floats  # (2, cells): x and y
    motion: Records  # (cells, 4) float32: x, y and their speeds
    lengths: Records  # (cells,) float32: the share of their length that a cell's springs keep
    firing: Ints  # the cells that fired in the last frame
    brain: Records  # its nerves; empty if it has no brain
    by_x: Ints  # the cells in order of x, for finding collisions
    # Recomputed in each step or frame
    stage: Records  # like `motion`: the point at which Runge-Kutta evaluates the rates
    rates: Records
    total: Records
    chains: Ints  # linked lists of cells, by their direction from the light


def growth_of(settings: CellsSettings) -> GrowthParams:
    tables = settings.growth, settings.muscles, settings.sensors, settings.physics, settings.brain
    return fill_params(GrowthParams, *tables)


def params_of(settings: CellsSettings) -> CellParams:
    physics, light = settings.physics, settings.light
    return fill_params(
        CellParams,
        *(physics, light, settings.nerves, settings.muscles, settings.sensors),
        mechanics=fill_params(Mechanics, physics),
        frame_steps=round(physics.frame / physics.time_step),
        frames=max(round(physics.seconds / physics.frame), 2),
        trials=len(DRIFT_TRIALS) if light.drift else light.directions,
        light=(light.ahead, light.left),
        light_range=light.range,
    )


def new_workspace(cells: int, pairs: int = 0) -> CellCreature:
    rows, springs = cells + 2, cells * SPRINGS_PER_CELL  # one cell too many, and the spare
    motion, stage, rates, total = np.zeros((4, rows, 4), np.float32)
    return CellCreature(
        state=np.zeros(1, STATE),
        cells=np.zeros(rows, CELL),
        synapses=np.zeros(2 * springs, SYNAPSE),
        bundles=np.zeros(springs // WIDTH + 1, BUNDLE),
        start_positions=np.zeros((2, rows)),
        motion=motion,
        lengths=np.zeros(rows, np.float32),
        firing=np.zeros(rows, np.int64),
        brain=np.zeros(2 * pairs, BRAIN_NERVE),
        by_x=np.zeros(rows, np.int64),
        stage=stage,
        rates=rates,
        total=total,
        chains=np.zeros((2, 2 * rows + 2), np.int64),
    )
