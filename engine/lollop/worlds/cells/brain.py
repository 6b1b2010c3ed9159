"""A brain: mirrored pairs of nerves with genes of their own, between the sensors and the muscles.

A nerve's activity, from 0 to 1, stands for its rate of firing. `genome.py` explains the genes.
"""

import math

from lollop.numerics.arrays import Floats
from lollop.numerics.jit import compiled, inlined
from lollop.numerics.portable import quick_sin_cos
from lollop.worlds.cells import genome
from lollop.worlds.cells.growth import pick_index
from lollop.worlds.cells.nerves import shorten_springs
from lollop.worlds.cells.senses import squeeze
from lollop.worlds.cells.state import MUSCLE, SENSOR, CellCreature, CellParams, GrowthParams


@compiled
def wire_brain(genes: Floats, growth: GrowthParams, creature: CellCreature) -> None:
    """Sets each nerve's weights, and its place in the box round the muscles of its side."""
    state, positions, brain = creature.state[0], creature.start_positions, creature.brain
    slowest, fastest = growth.frequency
    state.frequency = slowest + (fastest - slowest) * genes[genome.FREQUENCY]
    back, front, edge = math.inf, -math.inf, 0.0
    for index in range(state.cells):
        if creature.cells[index].type == MUSCLE:
            back, front = min(back, positions[0, index]), max(front, positions[0, index])
            edge = max(edge, positions[1, index])
    if back > front:  # there is no muscle
        back = front = 0.0
    for row in range(len(brain)):
        nerve, right = brain[row], row % 2
        gene = genes[genome.FIRST_PAIR + row // 2 * genome.PAIR_SIZE :]
        nerve.x = back + (front - back) * gene[genome.ALONG]
        nerve.y = (1 - 2 * right) * edge * gene[genome.ACROSS]
        rhythm = growth.weight * (2 * gene[genome.RHYTHM] - 1)
        if right and genes[genome.ALTERNATE] > 0.5:
            rhythm = -rhythm
        sine, cosine = quick_sin_cos(gene[genome.PHASE])
        nerve.sine, nerve.cosine = rhythm * cosine, rhythm * sine
        nerve.bias = growth.weight * signed_square(gene[genome.BIAS])
        nerve.light = growth.weight * signed_square(gene[genome.LIGHT])
        nerve.contrast = growth.weight * signed_square(gene[genome.CONTRAST])
        nerve.weight = growth.weight * signed_square(gene[genome.SYNAPSE])
        nerve.source, nerve.muscles = pick_index(len(brain), gene[genome.SOURCE]) ^ right, 0
    join_muscles(creature)


@inlined
def signed_square(gene: float) -> float:
    """Returns a number from −1 to 1. Most are small, so that few inputs drown the rhythm."""
    return (2 * gene - 1) * abs(2 * gene - 1)


@inlined
def join_muscles(creature: CellCreature) -> None:
    """Gives each muscle to the nearest nerve of its side. One on the axis has both of a pair."""
    positions, brain = creature.start_positions, creature.brain
    for index in range(creature.state[0].cells):
        cell, nearest = creature.cells[index], math.inf
        if cell.type == MUSCLE:
            x, y = positions[0, index], positions[1, index]
            for pair in range(len(brain) // 2):
                dx, dy = brain[2 * pair].x - x, brain[2 * pair].y - abs(y)
                if dx * dx + dy * dy < nearest:
                    cell.pair, nearest = pair, dx * dx + dy * dy
            brain[2 * cell.pair].muscles += y >= 0
            brain[2 * cell.pair + 1].muscles += y <= 0


@compiled
def update_brain(params: CellParams, creature: CellCreature) -> None:
    state, brain = creature.state[0], creature.brain
    left, right = read_sensors(params, creature)
    sine, cosine = quick_sin_cos(state.frequency * state.frame * params.frame)
    for nerve in brain:
        nerve.previous = nerve.activity
    for row in range(len(brain)):
        nerve, contrast = brain[row], right - left if row % 2 else left - right
        drive = nerve.bias + nerve.sine * sine + nerve.cosine * cosine
        drive += nerve.light * (left + right) / 2 + nerve.contrast * contrast
        drive += nerve.weight * brain[nerve.source].previous
        nerve.activity = min(max(drive, 0.0), 1.0)
    move_muscles(params, creature)
    shorten_springs(creature)
    state.frame += 1


@inlined
def read_sensors(params: CellParams, creature: CellCreature) -> tuple[float, float]:
    """Returns the mean of the sensors on the left, and on the right. The axis counts for both."""
    left, right, count = 0.0, 0.0, 0
    for index in range(creature.state[0].cells):
        cell, y = creature.cells[index], creature.start_positions[1, index]
        if cell.type == SENSOR:
            reading = float(cell.light)
            if cell.feels_pressure:
                reading = min(params.pressure_gain * squeeze(index, creature), 1.0)
            left, right = left + reading * (y >= 0), right + reading * (y <= 0)
            count += y >= 0
    return left / max(count, 1), right / max(count, 1)


@inlined
def move_muscles(params: CellParams, creature: CellCreature) -> None:
    """A muscle follows its nerve's activity, no faster than it contracts or relaxes in a twitch."""
    state, brain = creature.state[0], creature.brain
    for index in range(state.cells):
        cell, y = creature.cells[index], creature.start_positions[1, index]
        if cell.type == MUSCLE:
            left, right = brain[2 * cell.pair].activity, brain[2 * cell.pair + 1].activity
            target = left if y > 0 else right if y < 0 else (left + right) / 2
            before = cell.flexed
            cell.flexed = min(
                max(target, before - 1 / cell.relaxing), before + 1 / params.contracting
            )
            if cell.flexed > before:
                state.twitches += cell.fired_at < state.frame - 1
                cell.fired_at = state.frame
            creature.lengths[index] = 1 - params.contraction * cell.flexed
