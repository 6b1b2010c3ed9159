"""Kernels that score a Polymini's colour and compute its traits."""

import math
from typing import Any

from lollop.numerics.arrays import Ints
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.worlds.polyminis.state import RIGHT_TILE, CompiledScenario, PolyminiState
from lollop.worlds.polyminis.translation import COLOR_SENSOR, TOUCH_SENSOR


@compiled
def color_error(scenario: CompiledScenario, creature: PolyminiState) -> float:
    """Returns the sum of the cells' differences from the target colour, each from 0 to 1."""
    total = 0.0
    for index in range(creature.scalars[0].cells):
        for channel in range(3):
            total += abs(creature.colors[index, channel] - scenario.target_color[channel])
    return total / 3


@compiled
def camouflage(scenario: CompiledScenario, creature: PolyminiState) -> float:
    # 1 + decay + decay² + … − weight · error
    reward, share = 0.0, 1.0
    for _ in range(creature.scalars[0].cells):
        reward, share = reward + share, share * scenario.size_decay
    return reward - scenario.error_weight * color_error(scenario, creature)


@inlined
def score_tile(scenario: CompiledScenario, creature: PolyminiState) -> None:
    """Scores one step. A streak of right tiles counts up from 0, and of wrong tiles down."""
    state = creature.scalars[0]
    right = scenario.kinds[state.y, state.x] == RIGHT_TILE
    state.streak = max(state.streak, 0) + 1 if right else min(state.streak, 0) - 1
    worth = state.camouflage if right else -scenario.wrong_tile
    state.tile_total += worth * (1.0 + scenario.streak_gain * (abs(state.streak) - 1))
    state.scored_steps += 1


@compiled
def count_visited(creature: PolyminiState) -> tuple[int, int]:
    """Counts the distinct squares of the route, and those before it first meets itself."""
    route, marks = creature.route[: creature.scalars[0].moves + 1], creature.marks
    count = before_meeting = 0
    for index, square in enumerate(route):
        count += 1 - int(marks[square])
        before_meeting += count > index
        marks[square] = 1
    for square in route:
        marks[square] = 0
    return count, before_meeting


@compiled
def winding(route: Ints) -> float:
    """Returns the most laps that a route has bent through at any point, with left against right.

    A route that never meets itself can bend through several laps only by being a spiral.
    """
    quarters = most = 0
    for index in range(1, len(route) - 1):
        before, after = route[index] - route[index - 1], route[index + 1] - route[index]
        if before != after:  # a move along x is ±1, and one along y is ± the map's width
            is_clockwise = (before * after > 0) == (abs(before) == 1)
            quarters += 1 if is_clockwise else -1
            most = max(most, abs(quarters))
    return most / 4


@no_alloc_kernel
def measure(scenario: CompiledScenario, creature: PolyminiState, result: Any) -> None:
    """Writes the status and the traits into `result`, one of `blank_records`."""
    state, shape = creature.scalars[0], scenario.target_shape
    state.camouflage = camouflage(scenario, creature)
    while state.scored_steps < scenario.steps:  # a stopped creature stays on its tile
        score_tile(scenario, creature)
    left = right = top = bottom = sensors = shared = 0
    for cell in creature.cells[: state.cells]:
        left, right = min(left, cell.x), max(right, cell.x)
        top, bottom = min(top, cell.y), max(bottom, cell.y)
        sensors += cell.functions & (COLOR_SENSOR | TOUCH_SENSOR) > 0
        for wanted in range(len(shape)):
            shared += shape[wanted, 0] == cell.x and shape[wanted, 1] == cell.y
    dx, dy = state.x - scenario.start[0], state.y - scenario.start[1]
    result.status = state.status
    result.distance = math.sqrt(dx * dx + dy * dy)
    visited, before_meeting = count_visited(creature)
    result.visited, result.winding = visited, winding(creature.route[:before_meeting])
    result.moves, result.turns, result.collisions = state.moves, state.turns, state.collisions
    result.goal = state.at_goal
    result.time = state.actions / scenario.max_speed if state.at_goal else scenario.steps
    result.to_goal = 0 if state.at_goal else scenario.goal_distances[state.y, state.x]
    result.energy = state.energy
    result.cells, result.speed_cells, result.sensors = state.cells, state.speed, sensors
    result.length = max(right - left, bottom - top) + min(state.cells, 1)
    result.color_match = (state.cells - color_error(scenario, creature)) / max(state.cells, 1)
    result.camouflage = state.camouflage
    result.tile_score = state.tile_total / max(scenario.steps, 1)
    result.shape_match = shared / max(state.cells + len(shape) - shared, 1)
