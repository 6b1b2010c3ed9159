"""Growing a body: the kernels that turn genes into cells, and join the cells by springs."""

import math

from lollop.numerics.arrays import Floats
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.numerics.portable import quick_sin_cos
from lollop.worlds.cells import genome
from lollop.worlds.cells.state import MUSCLE, NERVE, SENSOR, WIDTH, CellCreature, GrowthParams

WEIGHTS = (-2, -1, 1, 2)
NO_PARENT = -1
IN_LINE = 0.05  # of a spring's length; a cell this near its line is on neither side


@inlined
def pick_index(count: int, gene: float) -> int:
    return min(int(gene * count), count - 1)


@compiled
def grow(genes: Floats, growth: GrowthParams, creature: CellCreature) -> bool:
    """Divides cells in the order of their birth. Returns False if there are too many."""
    state, positions = creature.state[0], creature.start_positions
    state.cells = state.springs = 0
    add_cell(genes, 0, NO_PARENT, 0.0, 0.0, growth, creature)
    mother = 0
    while mother < state.cells:
        cell = creature.cells[mother]
        gene = genes[cell.gene * genome.GENE_SIZE :]
        stops = gene[genome.STOP] < growth.stop and mother > 0
        if positions[1, mother] >= 0 and cell.depth < growth.depth and not stops:
            sine, cosine = quick_sin_cos(gene[genome.ANGLE])
            nearest, farthest = growth.distance
            step = nearest + (farthest - nearest) * gene[genome.DISTANCE]
            child = pick_index(genome.GENE_COUNT, gene[genome.CHILD])
            for number in range(1, 2 + pick_index(growth.divisions, gene[genome.DIVISIONS])):
                x = positions[0, mother] + number * step * cosine
                y = abs(positions[1, mother] + number * step * sine)
                y = y if 2 * y >= growth.room else 0.0  # or it would crowd its own mirror image
                if count_neighbours(x, y, growth.room, creature):
                    continue
                if state.cells + 1 + (y > 0) > growth.cells:
                    return growth.stop_at_limit
                add_cell(genes, child, mother, x, y, growth, creature)
                if y > 0:
                    mirrored_mother = mother + 1 if positions[1, mother] > 0 else mother
                    add_cell(genes, child, mirrored_mother, x, -y, growth, creature)
        mother += 1
    return True


@compiled
def add_cell(
    genes: Floats,
    number: int,
    parent: int,
    x: float,
    y: float,
    growth: GrowthParams,
    creature: CellCreature,
) -> None:
    index, gene = creature.state[0].cells, genes[number * genome.GENE_SIZE :]
    cell = creature.cells[index]
    cell.gene, cell.parent = number, parent
    cell.depth = creature.cells[parent].depth + 1 if index else 0
    cell.type = pick_index(4, gene[genome.TYPE])
    if cell.type == NERVE and len(creature.brain):  # the brain has all the nerves
        cell.type = MUSCLE
    cell.weight = WEIGHTS[pick_index(len(WEIGHTS), gene[genome.WEIGHT])]
    shortest, longest = growth.relaxing
    cell.relaxing = shortest + pick_index(longest - shortest + 1, gene[genome.RELAX])
    cell.feels_pressure = growth.pressure and cell.type == SENSOR and gene[genome.PRESSURE] > 0.5
    creature.start_positions[0, index], creature.start_positions[1, index] = x, y
    creature.state[0].cells += 1


@inlined
def count_neighbours(x: float, y: float, within: float, creature: CellCreature) -> int:
    count, xs, ys = 0, creature.start_positions[0], creature.start_positions[1]
    for other in range(creature.state[0].cells):
        dx, dy = xs[other] - x, ys[other] - y
        count += dx * dx + dy * dy < within * within
    return count


@inlined
def square_gap(positions: Floats, a: int, b: int) -> float:
    dx, dy = positions[0, a] - positions[0, b], positions[1, a] - positions[1, b]
    return float(dx * dx + dy * dy)


@compiled
def shed_loose_pieces(cohesion: float, creature: CellCreature) -> None:
    """Removes the cells that are not connected to the first cell."""
    count, positions = creature.state[0].cells, creature.start_positions
    queue, renumbered = creature.chains[0], creature.chains[1]
    renumbered[:count] = -1
    queue[0] = renumbered[0] = done = 0
    queued, limit = 1, cohesion * cohesion
    while done < queued < count:
        for other in range(count):
            if renumbered[other] < 0 and square_gap(positions, queue[done], other) < limit:
                queue[queued], renumbered[other], queued = other, 0, queued + 1
        done += 1
    kept = 0
    for index in range(count):
        if renumbered[index] >= 0:
            creature.cells[kept] = creature.cells[index]
            positions[0, kept], positions[1, kept] = positions[0, index], positions[1, index]
            if kept:
                creature.cells[kept].parent = max(renumbered[creature.cells[kept].parent], 0)
            renumbered[index], kept = kept, kept + 1
    creature.state[0].cells = kept


@no_alloc_kernel
def join_cells(cohesion: float, sheltered: float, creature: CellCreature) -> bool:
    """Joins near cells by springs and synapses. Returns False if there are too many springs."""
    count = creature.state[0].cells
    positions = creature.start_positions
    synapses = creature.synapses
    added = 0
    for index in range(count):
        cell = creature.cells[index]
        cell.first_synapse = added
        for other in range(count):
            square = square_gap(positions, index, other)
            if square < cohesion * cohesion and other != index:
                if added == len(synapses):
                    return False
                synapses[added].to, synapses[added].length = other, math.sqrt(square)
                added += 1
        cell.synapses = added - cell.first_synapse
    bundle_springs(added // 2, sheltered, creature)
    return True


@no_alloc_kernel
def bundle_springs(springs: int, sheltered: float, creature: CellCreature) -> None:
    """Takes a spring of each cell in turn, so that a bundle's springs seldom share a cell."""
    count, spare = creature.state[0].cells, len(creature.cells) - 1
    last = creature.bundles[springs // WIDTH]
    for lane in range(WIDTH):
        last.a[lane] = last.b[lane] = spare
        last.natural[lane] = last.exposure[lane] = 0.0
    added = turn = 0
    while added < springs:
        for index in range(count):
            cell = creature.cells[index]
            if turn < cell.synapses:
                synapse = creature.synapses[cell.first_synapse + cell.synapses - 1 - turn]
                if synapse.to > index:
                    bundle, lane = creature.bundles[added // WIDTH], added % WIDTH
                    bundle.a[lane], bundle.b[lane] = index, synapse.to
                    covered = covered_sides(index, synapse.to, creature)
                    bundle.exposure[lane] = 1 - (1 - sheltered) * covered / 2
                    bundle.natural[lane], added = synapse.length, added + 1
        turn += 1
    creature.state[0].springs = springs


@compiled
def covered_sides(a: int, b: int, creature: CellCreature) -> int:
    """Counts the sides of the spring from a to b on which a third cell is joined to both."""
    positions, synapses, left, right = creature.start_positions, creature.synapses, False, False
    a_next, b_next = creature.cells[a].first_synapse, creature.cells[b].first_synapse
    a_end, b_end = a_next + creature.cells[a].synapses, b_next + creature.cells[b].synapses
    dx, dy = positions[0, b] - positions[0, a], positions[1, b] - positions[1, a]
    while a_next < a_end and b_next < b_end:  # both lists are in order
        a_to, b_to = synapses[a_next].to, synapses[b_next].to
        if a_to == b_to:
            x, y = positions[0, a_to] - positions[0, a], positions[1, a_to] - positions[1, a]
            side = dx * y - dy * x
            least = IN_LINE * (dx * dx + dy * dy)
            left, right = left or side > least, right or side < -least
        a_next, b_next = a_next + (a_to <= b_to), b_next + (b_to <= a_to)
    return left + right
