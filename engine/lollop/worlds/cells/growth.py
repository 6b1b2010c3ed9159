"""From genes to cells, and from cells to springs, compiled."""

import math

from lollop.numerics.arrays import Floats
from lollop.numerics.jit import compiled, hot_loop, inlined
from lollop.numerics.portable import quick_sin_cos
from lollop.worlds.cells.genome import (
    ANGLE,
    CHILD,
    DISTANCE,
    DIVISIONS,
    GENE_COUNT,
    GENE_SIZE,
    PRESSURE,
    RELAX,
    STOP,
    TYPE,
    WEIGHT,
)
from lollop.worlds.cells.state import SENSOR, WIDTH, Creature, Plan

WEIGHTS = (-2, -1, 1, 2)
NO_PARENT = -1
IN_LINE = 0.05  # of a spring's length; a cell this near its line is on neither side


@inlined
def one_of(count: int, gene: float) -> int:
    return min(int(gene * count), count - 1)


@compiled
def grow(genes: Floats, plan: Plan, creature: Creature) -> bool:
    """Cells divide in the order of their birth. Gives whether the body keeps within its limit."""
    facts, places = creature.facts[0], creature.birthplaces
    facts.cells = facts.springs = 0
    add_cell(genes, 0, NO_PARENT, 0.0, 0.0, plan, creature)
    mother = 0
    while mother < facts.cells:
        cell = creature.cells[mother]
        gene = genes[cell.gene * GENE_SIZE :]
        stops = gene[STOP] < plan.stop and mother > 0
        if places[1, mother] >= 0 and cell.depth < plan.depth and not stops:
            sine, cosine = quick_sin_cos(gene[ANGLE])
            step = plan.distance[0] + (plan.distance[1] - plan.distance[0]) * gene[DISTANCE]
            child = one_of(GENE_COUNT, gene[CHILD])
            for number in range(1, 2 + one_of(plan.divisions, gene[DIVISIONS])):
                x = places[0, mother] + number * step * cosine
                y = abs(places[1, mother] + number * step * sine)
                y = y if 2 * y >= plan.room else 0.0  # or it would crowd its own mirror image
                if neighbours(x, y, plan.room, creature):
                    continue
                if facts.cells + 1 + (y > 0) > plan.cells:
                    return False
                add_cell(genes, child, mother, x, y, plan, creature)
                if y > 0:
                    add_cell(genes, child, mother + (places[1, mother] > 0), x, -y, plan, creature)
        mother += 1
    return True


@compiled
def add_cell(
    genes: Floats, number: int, parent: int, x: float, y: float, plan: Plan, creature: Creature
) -> None:
    index, gene = creature.facts[0].cells, genes[number * GENE_SIZE :]
    cell = creature.cells[index]
    cell.gene, cell.parent = number, parent
    cell.depth = creature.cells[parent].depth + 1 if index else 0
    cell.type, cell.weight = one_of(4, gene[TYPE]), WEIGHTS[one_of(len(WEIGHTS), gene[WEIGHT])]
    cell.relaxing = plan.relaxing[0] + one_of(plan.relaxing[1] - plan.relaxing[0] + 1, gene[RELAX])
    cell.feels = plan.pressure and cell.type == SENSOR and gene[PRESSURE] > 0.5
    creature.birthplaces[0, index], creature.birthplaces[1, index] = x, y
    creature.facts[0].cells += 1


@inlined
def neighbours(x: float, y: float, within: float, creature: Creature) -> int:
    count, xs, ys = 0, creature.birthplaces[0], creature.birthplaces[1]
    for other in range(creature.facts[0].cells):
        dx, dy = xs[other] - x, ys[other] - y
        count += dx * dx + dy * dy < within * within
    return count


@inlined
def square_gap(places: Floats, a: int, b: int) -> float:
    dx, dy = places[0, a] - places[0, b], places[1, a] - places[1, b]
    return float(dx * dx + dy * dy)


@compiled
def shed_loose_pieces(cohesion: float, creature: Creature) -> None:
    """Only the piece that holds the embryo lives."""
    count, places = creature.facts[0].cells, creature.birthplaces
    queue, renumbered = creature.chains[0], creature.chains[1]
    renumbered[:count] = -1
    queue[0] = renumbered[0] = done = 0
    found = 1
    while done < found < count:
        for other in range(count):
            if (
                renumbered[other] < 0
                and square_gap(places, queue[done], other) < cohesion * cohesion
            ):
                queue[found], renumbered[other], found = other, 0, found + 1
        done += 1
    kept = 0
    for index in range(count):
        if renumbered[index] >= 0:
            creature.cells[kept] = creature.cells[index]
            places[0, kept], places[1, kept] = places[0, index], places[1, index]
            if kept:
                creature.cells[kept].parent = max(renumbered[creature.cells[kept].parent], 0)
            renumbered[index], kept = kept, kept + 1
    creature.facts[0].cells = kept


@hot_loop
def join(cohesion: float, sheltered: float, creature: Creature) -> bool:
    """Gives whether there is room for the springs."""
    count = creature.facts[0].cells
    places = creature.birthplaces
    synapses = creature.synapses
    made = 0
    for index in range(count):
        cell = creature.cells[index]
        cell.first_synapse = made
        for other in range(count):
            square = square_gap(places, index, other)
            if square < cohesion * cohesion and other != index:
                if made == len(synapses):
                    return False
                synapses[made].to, synapses[made].length = other, math.sqrt(square)
                made += 1
        cell.synapses = made - cell.first_synapse
    bundle_springs(made // 2, sheltered, creature)
    return True


@hot_loop
def bundle_springs(springs: int, sheltered: float, creature: Creature) -> None:
    """A spring of each cell in turn, so that those in a row seldom wait for the same cell."""
    count, spare = creature.facts[0].cells, len(creature.cells) - 1
    last = creature.bundles[springs // WIDTH]
    for lane in range(WIDTH):
        last.a[lane] = last.b[lane] = spare
        last.born[lane] = last.wet[lane] = 0.0
    made = turn = 0
    while made < springs:
        for index in range(count):
            cell = creature.cells[index]
            if turn < cell.synapses:
                synapse = creature.synapses[cell.first_synapse + cell.synapses - 1 - turn]
                if synapse.to > index:
                    bundle, lane = creature.bundles[made // WIDTH], made % WIDTH
                    bundle.a[lane], bundle.b[lane] = index, synapse.to
                    bundle.wet[lane] = (
                        1 - (1 - sheltered) * covered_sides(index, synapse.to, creature) / 2
                    )
                    bundle.born[lane], made = synapse.length, made + 1
        turn += 1
    creature.facts[0].springs = springs


@compiled
def covered_sides(a: int, b: int, creature: Creature) -> int:
    """Of the spring between two cells: the sides on which a third cell is joined to both."""
    places, synapses, left, right = creature.birthplaces, creature.synapses, False, False
    ours, theirs = creature.cells[a].first_synapse, creature.cells[b].first_synapse
    our_end, their_end = ours + creature.cells[a].synapses, theirs + creature.cells[b].synapses
    dx, dy = places[0, b] - places[0, a], places[1, b] - places[1, a]
    while ours < our_end and theirs < their_end:  # both lists are in order
        mine, other = synapses[ours].to, synapses[theirs].to
        if mine == other:
            side = dx * (places[1, mine] - places[1, a]) - dy * (places[0, mine] - places[0, a])
            least = IN_LINE * (dx * dx + dy * dy)
            left, right = left or side > least, right or side < -least
        ours, theirs = ours + (mine <= other), theirs + (other <= mine)
    return left + right
