"""What the kernel reads, and what it changes."""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Bytes, Floats, Ints, Records
from lollop.worlds.polyminis.arena import Arena
from lollop.worlds.polyminis.genome import CELL, CELL_ROOM
from lollop.worlds.polyminis.maps import GOAL, TILES, WALL
from lollop.worlds.polyminis.settings import MAX_CELLS, MAX_HIDDEN, PolyminisSettings

OPEN, BLOCKED, FINISH, RIGHT_TILE = range(4)  # kinds of square
MOST_SIGNALS = 256  # inputs, or outputs

_COUNTS = "status cells hidden inputs outputs speed paints"  # fixed at birth
_CHANGING = "x y orientation last_move actions stopped idle moved moves turns collisions streak"
PULSE = np.dtype(
    [(name, np.int64) for name in f"{_COUNTS} {_CHANGING} scored_steps at_goal".split()]
    + [(name, np.float64) for name in ("energy", "camouflage", "tile_total")]
)


class Rules(NamedTuple):
    start_x: int
    start_y: int
    goal_x: float  # the middle of the goal
    goal_y: float
    ends_at_goal: bool
    steps: int
    stop_after: int
    max_speed: int
    move_threshold: float
    turn_threshold: float
    cell_cost: float
    thrust_cost: float
    budget: float
    error_weight: float
    size_decay: float
    wrong_tile: float
    streak_gain: float
    most_cells: int


class Stage(NamedTuple):
    """The scenario. Grids are (height, width)."""

    kinds: Bytes
    tile_colors: Floats
    ways_to_goal: Ints
    table: Bytes
    stimuli: Ints
    target_color: Floats
    target_shape: Ints


class Creature(NamedTuple):
    """Room for any one creature."""

    pulse: Records  # one record
    colors: Floats  # (cells, 3)
    route: Ints  # the root's square after each move, as y × width + x
    cells: Records
    weights: Floats  # (1 + hidden, slots): the outputs' biases, then a row a neuron
    signals: Floats  # (2, n): the inputs, and the outputs


def stage_of(arena: Arena) -> Stage:
    colors, squares = arena.tile_colors(), arena.squares
    right = np.isin(squares, list(TILES)) & (colors == arena.target_color).all(axis=2)
    kinds = np.select(
        [squares == WALL, squares == GOAL, right], [BLOCKED, FINISH, RIGHT_TILE], OPEN
    )
    ways, shape = map(np.ascontiguousarray, (arena.ways_to_goal(), arena.target_shape))
    return Stage(
        kinds.astype(np.uint8), colors, ways, arena.table, arena.stimuli, arena.target_color, shape
    )


def rules_of(settings: PolyminisSettings, arena: Arena) -> Rules:
    goal = np.argwhere(arena.squares == GOAL)[:, ::-1]
    goal_x, goal_y = (goal.sum(axis=0) / len(goal)).tolist() if len(goal) else arena.start
    scenario, motion, energy, target = (
        settings.scenario, settings.motion, settings.energy, settings.target
    )  # fmt: skip
    return Rules(
        start_x=arena.start[0],
        start_y=arena.start[1],
        goal_x=float(goal_x),
        goal_y=float(goal_y),
        ends_at_goal=len(goal) > 0,
        steps=scenario.steps,
        stop_after=scenario.stop_after,
        max_speed=motion.max_speed,
        move_threshold=motion.move_threshold,
        turn_threshold=motion.turn_threshold,
        cell_cost=energy.cell_cost,
        thrust_cost=energy.thrust_cost,
        budget=energy.budget,
        error_weight=target.error_weight,
        size_decay=target.size_decay,
        wrong_tile=target.wrong_tile,
        streak_gain=target.streak_gain,
        most_cells=settings.limits.cells,
    )


def room_for_a_creature(rules: Rules) -> Creature:
    return Creature(
        np.zeros(1, PULSE),
        np.zeros((MAX_CELLS, 3)),
        np.zeros(rules.steps * rules.max_speed + 1, np.int64),
        np.zeros(CELL_ROOM, CELL),
        np.empty((1 + MAX_HIDDEN, 2 * MOST_SIGNALS)),
        np.zeros((2, MOST_SIGNALS)),
    )
