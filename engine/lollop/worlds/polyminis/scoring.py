"""Measuring a creature, compiled."""

import math

from lollop.numerics.arrays import Bytes, Floats
from lollop.numerics.jit import compiled, inlined
from lollop.worlds.polyminis.state import RIGHT_TILE, Creature, Rules, Stage
from lollop.worlds.polyminis.translation import COLOR_SENSOR, TOUCH_SENSOR


@compiled
def color_error(stage: Stage, creature: Creature) -> float:
    """Summed over the cells. Each adds from 0 to 1."""
    total = 0.0
    for index in range(creature.pulse[0].cells):
        for channel in range(3):
            total += abs(creature.colors[index, channel] - stage.target_color[channel])
    return total / 3


@compiled
def camouflage(stage: Stage, rules: Rules, creature: Creature) -> float:
    # 1 + decay + decay² + … − weight · error
    reward, share = 0.0, 1.0
    for _ in range(creature.pulse[0].cells):
        reward, share = reward + share, share * rules.size_decay
    return reward - rules.error_weight * color_error(stage, creature)


@inlined
def score_tile(stage: Stage, rules: Rules, creature: Creature) -> None:
    """The streak counts steps in a row on right tiles, or below zero on wrong ones."""
    now = creature.pulse[0]
    right = stage.kinds[now.y, now.x] == RIGHT_TILE
    now.streak = max(now.streak, 0) + 1 if right else min(now.streak, 0) - 1
    worth = now.camouflage if right else -rules.wrong_tile
    now.tile_total += worth * (1.0 + rules.streak_gain * (abs(now.streak) - 1))
    now.scored_steps += 1


@compiled
def visited(creature: Creature, marks: Bytes) -> int:
    """`marks` is a zero for each square, before and after."""
    route, count = creature.route[: creature.pulse[0].moves + 1], 0
    for square in route:
        count += 1 - int(marks[square])
        marks[square] = 1
    for square in route:
        marks[square] = 0
    return count


@compiled
def measure(stage: Stage, rules: Rules, creature: Creature, marks: Bytes, traits: Floats) -> None:
    now, shape = creature.pulse[0], stage.target_shape
    now.camouflage = camouflage(stage, rules, creature)
    while now.scored_steps < rules.steps:  # one that has stopped stays where it is
        score_tile(stage, rules, creature)
    left = right = top = bottom = sensors = shared = 0
    for cell in creature.cells[: now.cells]:
        left, right = min(left, cell.x), max(right, cell.x)
        top, bottom = min(top, cell.y), max(bottom, cell.y)
        sensors += cell.functions & (COLOR_SENSOR | TOUCH_SENSOR) > 0
        for wanted in range(len(shape)):
            shared += shape[wanted, 0] == cell.x and shape[wanted, 1] == cell.y
    across, down, cells = now.x - rules.start_x, now.y - rules.start_y, max(now.cells, 1)
    values = (
        math.sqrt(across * across + down * down),
        float(visited(creature, marks)),
        float(now.moves),
        float(now.turns),
        float(now.collisions),
        float(now.at_goal),
        now.actions / rules.max_speed if now.at_goal else float(rules.steps),
        0.0 if now.at_goal else float(stage.ways_to_goal[now.y, now.x]),
        now.energy,
        float(now.cells),
        float(now.speed),
        float(sensors),
        float(max(right - left, bottom - top) + min(now.cells, 1)),
        (now.cells - color_error(stage, creature)) / cells,
        now.camouflage,
        now.tile_total / max(rules.steps, 1),
        shared / max(now.cells + len(shape) - shared, 1),
    )
    for index in range(len(values)):
        traits[index] = values[index]
