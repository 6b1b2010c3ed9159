"""The kernel: a creature senses, thinks and moves. x runs right, y down, and turns clockwise."""

from typing import Any

from lollop.numerics.arrays import Bytes
from lollop.numerics.jit import compiled, inlined
from lollop.worlds.polyminis.genome import HEADER, WEIGHT_UNIT
from lollop.worlds.polyminis.reading import (
    ABSENT,
    brain_needs,
    decode,
    layout_of,
    weight_at,
    weight_place,
)
from lollop.worlds.polyminis.scoring import camouflage, score_tile
from lollop.worlds.polyminis.settings import MAX_HIDDEN, STIMULI
from lollop.worlds.polyminis.state import BLOCKED, FINISH, Creature, Rules, Stage
from lollop.worlds.polyminis.translation import (
    COLOR_ACTUATOR,
    COLOR_SENSOR,
    HORIZONTAL,
    SPEED,
    TOUCH_SENSOR,
    VERTICAL,
)
from lollop.worlds.status import Status

X, Y, ORIENTATION, LAST_MOVE, GOAL_X, GOAL_Y, CLOCK = range(len(STIMULI))
SHADE_STEP = 0.03  # of brightness, for each of a shade gene's 16 values; 8 changes nothing
_OK, _NOT_VIABLE = Status.OK.value, Status.NOT_VIABLE.value
_TOO_LARGE, _OUT_OF_BOUNDS = Status.TOO_LARGE.value, Status.OUT_OF_BOUNDS.value


@compiled
def hatch(genome: Bytes, stage: Stage, rules: Rules, creature: Creature) -> None:
    """Build it, and put it on the start."""
    now, layout = creature.pulse[0], layout_of(genome)
    now.x, now.y, now.last_move = rules.start_x, rules.start_y, 1
    now.orientation = now.actions = now.idle = now.moved = now.moves = now.turns = 0
    now.collisions = now.streak = now.scored_steps = now.at_goal = now.paints = now.speed = 0
    now.energy = now.tile_total = 0.0
    creature.route[0] = now.y * stage.kinds.shape[1] + now.x
    body = genome[HEADER : HEADER + layout.body_bytes]
    count = decode(body, stage.table, rules.most_cells, creature.cells)
    now.cells = min(count, rules.most_cells)
    for index in range(now.cells):
        cell = creature.cells[index]
        now.speed += cell.functions & SPEED > 0
        now.paints |= cell.functions & COLOR_ACTUATOR
        for channel in range(3):
            shaded = body[channel] / 255 + (cell.shade - 8) * SHADE_STEP
            creature.colors[index, channel] = min(max(shaded, 0.0), 1.0)
    now.camouflage = camouflage(stage, rules, creature)

    # A genome from another scenario may have too few weights, or too many.
    now.inputs, now.outputs = brain_needs(creature.cells[: now.cells], len(stage.stimuli))
    now.hidden = min(layout.hidden, MAX_HIDDEN)
    for neuron in range(-1, now.hidden):
        for slot in range(0 if neuron >= 0 else 1 + now.inputs, 1 + now.inputs + now.outputs):
            place = weight_place(layout, now.inputs, neuron, slot)
            weight = 0 if place == ABSENT else weight_at(genome, place)
            creature.weights[1 + neuron, slot] = weight / WEIGHT_UNIT

    now.status = _NOT_VIABLE if count == 0 else _TOO_LARGE if count > now.cells else _OK
    if now.status == _OK and not settle(stage, creature, now.x, now.y, 0):
        now.status = _OUT_OF_BOUNDS
    now.stopped = now.status != _OK or (rules.ends_at_goal and now.at_goal == 1)


@compiled
def live(stage: Stage, rules: Rules, creature: Creature, until: int) -> None:
    """A step has room for `max_speed` actions. It takes one, and one more for each speed cell."""
    now = creature.pulse[0]
    phase = now.actions % rules.max_speed
    while now.actions < until and not now.stopped:
        if phase <= now.speed:
            sense(stage, rules, creature)
            think(creature)
            act(stage, rules, creature)
        now.actions, phase = now.actions + 1, phase + 1
        if phase == rules.max_speed:
            end_step(stage, rules, creature)
            phase = 0
        if (rules.ends_at_goal and now.at_goal) or 0 < rules.budget <= now.energy:
            now.stopped = 1


@inlined
def end_step(stage: Stage, rules: Rules, creature: Creature) -> None:
    now = creature.pulse[0]
    now.energy += rules.cell_cost * now.cells
    if now.paints:
        now.camouflage = camouflage(stage, rules, creature)
    score_tile(stage, rules, creature)
    now.idle, now.moved = 0 if now.moved else now.idle + 1, 0
    if 0 < rules.stop_after <= now.idle:
        now.stopped = 1


@inlined
def turned(x: Any, y: Any, quarters: int) -> tuple[Any, Any]:
    cosine, sine = (1 - quarters) * (1 - quarters % 2), (2 - quarters) * (quarters % 2)
    return cosine * x - sine * y, sine * x + cosine * y


@inlined
def kind_at(stage: Stage, x: int, y: int) -> int:
    height, width = stage.kinds.shape
    return int(stage.kinds[y, x]) if 0 <= x < width and 0 <= y < height else BLOCKED


@inlined
def settle(stage: Stage, creature: Creature, x: int, y: int, orientation: int) -> bool:
    """Take up that pose, if the whole body fits there."""
    now, at_goal = creature.pulse[0], False
    for index in range(now.cells):
        across, down = turned(creature.cells[index].x, creature.cells[index].y, orientation)
        kind = kind_at(stage, x + across, y + down)
        if kind == BLOCKED:
            return False
        at_goal |= kind == FINISH
    now.x, now.y, now.orientation, now.at_goal = x, y, orientation, at_goal
    return True


@inlined
def stimulus(which: int, stage: Stage, rules: Rules, now: Any) -> Any:
    """From -1 to 1; the last move is 0 or 1."""
    height, width = stage.kinds.shape
    if which == X:
        return (2 * now.x + 1) / width - 1.0
    if which == Y:
        return (2 * now.y + 1) / height - 1.0
    if which == ORIENTATION:
        return now.orientation / 1.5 - 1.0
    if which == LAST_MOVE:
        return float(now.last_move)
    if which == CLOCK:
        return min(2 * now.actions / max(rules.steps * rules.max_speed, 1) - 1.0, 1.0)
    return (rules.goal_x - now.x) / width if which == GOAL_X else (rules.goal_y - now.y) / height


@inlined
def sense(stage: Stage, rules: Rules, creature: Creature) -> None:
    now, inputs, slot = creature.pulse[0], creature.signals[0], len(stage.stimuli)
    for index in range(slot):
        inputs[index] = stimulus(stage.stimuli[index], stage, rules, now)
    for index in range(now.cells if now.inputs > slot else 0):
        cell = creature.cells[index]
        across, down = turned(cell.x, cell.y, now.orientation)
        x, y = now.x + across, now.y + down
        if cell.functions & COLOR_SENSOR:
            for channel in range(3):
                inputs[slot + channel] = stage.tile_colors[y, x, channel]
            slot += 3
        if cell.functions & TOUCH_SENSOR:
            inputs[slot] = 0.0
            for side in range(4):
                across, down = turned(1, 0, side)
                if kind_at(stage, x + across, y + down) == BLOCKED:
                    inputs[slot] = 1.0
            slot += 1


@inlined
def squash(value: Any) -> Any:
    return value / (1.0 + abs(value))


@inlined
def think(creature: Creature) -> None:
    now = creature.pulse[0]
    weights = creature.weights
    inputs = creature.signals[0]
    outputs = creature.signals[1]
    input_count, output_count = now.inputs, now.outputs
    for output in range(output_count):
        outputs[output] = weights[0, 1 + input_count + output]
    for neuron in range(1, 1 + now.hidden):
        total = weights[neuron, 0]
        for index in range(input_count):
            total += weights[neuron, 1 + index] * inputs[index]
        activity = squash(total)
        for output in range(output_count):
            outputs[output] += weights[neuron, 1 + input_count + output] * activity
    for output in range(output_count):
        outputs[output] = squash(outputs[output])


@inlined
def act(stage: Stage, rules: Rules, creature: Creature) -> None:
    """In the body's own axes, a vertical actuator pushes up and a horizontal one right."""
    now, outputs, slot = creature.pulse[0], creature.signals[1], 0
    right = down = torque = effort = 0.0
    for index in range(now.cells):
        cell = creature.cells[index]
        # torque = x · F_y − y · F_x, about the root
        if cell.functions & VERTICAL:
            down, torque = down - outputs[slot], torque - cell.x * outputs[slot]
            effort, slot = effort + abs(outputs[slot]), slot + 1
        if cell.functions & HORIZONTAL:
            right, torque = right + outputs[slot], torque - cell.y * outputs[slot]
            effort, slot = effort + abs(outputs[slot]), slot + 1
        if cell.functions & COLOR_ACTUATOR:
            for channel in range(3):
                creature.colors[index, channel] = 0.5 + 0.5 * outputs[slot + channel]
            slot += 3
    now.energy += rules.thrust_cost * effort

    tries_move = max(abs(right), abs(down)) > rules.move_threshold
    tries_turn = abs(torque) > rules.turn_threshold
    if tries_move or tries_turn:
        now.last_move = 1
    if tries_move:
        if abs(right) >= abs(down):
            across, along = turned(1 if right > 0 else -1, 0, now.orientation)
        else:
            across, along = turned(0, 1 if down > 0 else -1, now.orientation)
        move(stage, creature, across, along)
    if tries_turn and not (rules.ends_at_goal and now.at_goal):
        orientation = (now.orientation + (1 if torque > 0 else 3)) % 4
        if settle(stage, creature, now.x, now.y, orientation):
            now.turns, now.moved = now.turns + 1, 1
        else:
            now.collisions, now.last_move = now.collisions + 1, 0


@inlined
def move(stage: Stage, creature: Creature, across: int, down: int) -> bool:
    now = creature.pulse[0]
    if not settle(stage, creature, now.x + across, now.y + down, now.orientation):
        now.collisions, now.last_move = now.collisions + 1, 0
        return False
    now.moves, now.moved = now.moves + 1, 1
    if now.moves < len(creature.route):  # a tugged creature may go on for ever
        creature.route[now.moves] = now.y * stage.kinds.shape[1] + now.x
    return True
