"""The arrays and numbers that the Polyminis kernel reads, and the state that it changes."""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Bytes, Floats, Ints, Records
from lollop.worlds.params import fill_params
from lollop.worlds.polyminis.arena import Arena
from lollop.worlds.polyminis.genome import CELL, CELL_CAPACITY
from lollop.worlds.polyminis.maps import GOAL, TILES, WALL
from lollop.worlds.polyminis.settings import MAX_CELLS, MAX_HIDDEN, PolyminisSettings

FLOOR_SQUARE, WALL_SQUARE, GOAL_SQUARE, RIGHT_TILE = range(4)  # kinds of square
MAX_SIGNALS = 256  # a brain's inputs, or its outputs

_COUNTS = "status cells hidden inputs outputs speed paints"  # set by `reset`
# `idle` counts steps in a row without a move or turn, and `moved` is 1 if this step had one.
_CHANGING = "x y orientation last_move actions stopped idle moved moves turns collisions streak"
SCALARS = np.dtype(
    [(name, np.int64) for name in f"{_COUNTS} {_CHANGING} scored_steps at_goal".split()]
    + [(name, np.float64) for name in ("energy", "camouflage", "tile_total")]
)


class CompiledScenario(NamedTuple):
    """An `Arena` and the settings, in the form that kernels take. Grids are (height, width)."""

    kinds: Bytes
    tile_colors: Floats
    goal_distances: Ints
    table: Bytes
    stimuli: Ints
    target_color: Floats
    target_shape: Ints
    start: tuple[int, int]
    goal: tuple[float, float]  # its centre
    ends_at_goal: bool
    max_cells: int
    # The rest are the settings of the same name.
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


class PolyminiState(NamedTuple):
    """The state of one creature. The arrays are large enough for any genome."""

    scalars: Records  # one record of SCALARS
    colors: Floats  # (cells, 3)
    route: Ints  # the root's square after each move, as y × width + x
    cells: Records
    weights: Floats  # (1 + hidden, slots): the outputs' biases, then a row for each neuron
    signals: Floats  # (2, n): the inputs, and the outputs
    marks: Bytes  # a zero for each square, except while visited squares are counted


def compile_scenario(settings: PolyminisSettings, arena: Arena) -> CompiledScenario:
    colors, squares = arena.tile_colors(), arena.squares
    kinds = np.full(squares.shape, FLOOR_SQUARE, np.uint8)
    kinds[np.isin(squares, list(TILES)) & (colors == arena.target_color).all(axis=2)] = RIGHT_TILE
    kinds[squares == WALL], kinds[squares == GOAL] = WALL_SQUARE, GOAL_SQUARE
    goal = np.argwhere(squares == GOAL)[:, ::-1]
    goal_x, goal_y = goal.sum(axis=0) / len(goal) if len(goal) else arena.start
    return fill_params(
        CompiledScenario,
        *(settings.scenario, settings.motion, settings.energy, settings.target),
        kinds=kinds,
        tile_colors=colors,
        goal_distances=np.ascontiguousarray(arena.goal_distances()),
        table=arena.table,
        stimuli=arena.stimuli,
        target_color=arena.target_color,
        target_shape=np.ascontiguousarray(arena.target_shape),
        start=arena.start,
        goal=(float(goal_x), float(goal_y)),
        ends_at_goal=len(goal) > 0,
        max_cells=settings.limits.cells,
    )


def new_state(scenario: CompiledScenario) -> PolyminiState:
    return PolyminiState(
        np.zeros(1, SCALARS),
        np.zeros((MAX_CELLS, 3)),
        np.zeros(scenario.steps * scenario.max_speed + 1, np.int64),
        np.zeros(CELL_CAPACITY, CELL),
        np.empty((1 + MAX_HIDDEN, 2 * MAX_SIGNALS)),
        np.zeros((2, MAX_SIGNALS)),
        np.zeros(scenario.kinds.size, np.uint8),
    )
