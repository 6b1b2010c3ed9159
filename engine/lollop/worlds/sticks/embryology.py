"""Growing a stick creature: the kernel that turns genes into parts and joint motions."""

import math

from lollop.numerics.arrays import Floats
from lollop.numerics.jit import compiled
from lollop.worlds.sticks import genome
from lollop.worlds.sticks import state as row
from lollop.worlds.sticks.genome import AMPLITUDE, ANGLE, ON_AMPLITUDE, ON_ANGLE, ON_PHASE, PHASE
from lollop.worlds.sticks.state import CHAIN, CONSTRAINED, Embryology, StickCreature

# In a constrained body, each kind of part takes the genes of the part with this index.
SPINE, NECK, UPPER_LIMB, LOWER_LIMB, TAIL_PART = range(5)
MAX_SEGMENTS, MAX_TAPER = 3, 0.3
HALF_TURN = 0.5


@compiled
def grow(genes: Floats, growth: Embryology, creature: StickCreature) -> None:
    state = creature.state[0]
    state.parts = state.head = 0
    state.frequency = between(growth.frequency, genes[genome.FREQUENCY])
    state.lead = growth.lead * genes[genome.LEAD]
    if growth.kind == CONSTRAINED:
        grow_constrained(genes, growth, creature)
        return
    for part in range(integer_between(growth.parts[0], growth.parts[1], genes[genome.PARTS])):
        gene = genes[genome.FIRST_PART + part * genome.PART_GENES + genome.PARENT]
        base = part if growth.kind == CHAIN else integer_between(0, part, gene)
        add_part(genes, part, base, 1.0, growth, creature)
        if part > 0 and base == 0:
            point_backwards(creature)


@compiled
def grow_constrained(genes: Floats, growth: Embryology, creature: StickCreature) -> None:
    """Grows a spine of equal segments, a head, mirrored pairs of limbs, and perhaps a tail."""
    max_parts = growth.parts[1] - 1  # not counting the head
    segments = min(integer_between(1, MAX_SEGMENTS, genes[genome.SEGMENTS]), max_parts - 2)
    joints = min(integer_between(1, 2, genes[genome.JOINTS]), (max_parts - segments) // 2)
    max_pairs = (max_parts - segments) // (2 * joints)
    pairs = min(integer_between(1, segments + 1, genes[genome.PAIRS]), max_pairs)
    taper = 1.0 + MAX_TAPER * (2 * genes[genome.TAPER] - 1)
    for segment in range(segments):
        add_part(genes, SPINE, segment, 1.0, growth, creature)
        keep_in_midplane(creature, segment * genes[genome.LAG])
    add_part(genes, NECK, 0, 1.0, growth, creature)
    keep_in_midplane(creature, 0.0)
    point_backwards(creature)
    creature.state[0].head = creature.state[0].parts
    size = 1.0
    for pair in range(pairs):
        hip = pair * segments // (pairs - 1) if pairs > 1 else 0
        for side in range(2):
            for joint in range(joints):
                base = creature.state[0].parts if joint else hip
                add_part(genes, UPPER_LIMB + joint, base, size, growth, creature)
                delay(creature, pair * genes[genome.LAG] + side * genes[genome.STAGGER])
                if side:
                    mirror(creature)
        size *= taper
    if genes[genome.TAIL] > 0.5 and creature.state[0].parts <= max_parts:
        add_part(genes, TAIL_PART, segments, 1.0, growth, creature)
        keep_in_midplane(creature, 0.0)


@compiled
def between(limits: tuple[float, float], gene: float) -> float:
    return limits[0] + (limits[1] - limits[0]) * gene


@compiled
def integer_between(lowest: int, highest: int, gene: float) -> int:
    return min(lowest + int(gene * (highest - lowest + 1)), highest)


@compiled
def add_part(
    genes: Floats, source: int, base: int, size: float, growth: Embryology, creature: StickCreature
) -> None:
    """Attaches a part at the node `base`, using the genes of part number `source`."""
    part_genes = genes[genome.FIRST_PART + source * genome.PART_GENES :]
    index = creature.state[0].parts
    part, joints = creature.parts[index], creature.joints
    part.base, part.parent = base, max(base - 1, 0)
    part.length = min(size * between(growth.length, part_genes[genome.LENGTH]), growth.length[1])
    part.radius = between(growth.radius, part_genes[genome.THICKNESS])
    part.mass = growth.density * math.pi * part.radius * part.radius * part.length
    for axis in range(3):
        column = 3 * index + axis
        axis_genes = part_genes[genome.FIRST_AXIS + axis * genome.AXIS_GENES :]
        free = 0.0 if growth.flat and axis < 2 else 1.0
        jointed = free if index > 0 else 0.0  # the root's angles only orient the body
        joints[ANGLE, column] = free * growth.bend * (2 * axis_genes[ANGLE] - 1)
        joints[AMPLITUDE, column] = jointed * growth.amplitude * axis_genes[AMPLITUDE]
        joints[PHASE, column] = axis_genes[PHASE]
        joints[ON_AMPLITUDE, column] = growth.on_amplitude * (2 * axis_genes[ON_AMPLITUDE] - 1)
        joints[ON_PHASE, column] = growth.on_phase * (2 * axis_genes[ON_PHASE] - 1)
        joints[ON_ANGLE, column] = jointed * growth.on_angle * (2 * axis_genes[ON_ANGLE] - 1)
        joints[row.LISTENS_FORWARD, column] = part_genes[genome.LISTENS] > 0.5
    creature.state[0].parts += 1


# The following functions change the part that was added last.


@compiled
def point_backwards(creature: StickCreature) -> None:
    creature.joints[ANGLE, 3 * creature.state[0].parts - 1] += HALF_TURN


@compiled
def delay(creature: StickCreature, turns: float) -> None:
    for column in range(3 * creature.state[0].parts - 3, 3 * creature.state[0].parts):
        creature.joints[PHASE, column] += turns


@compiled
def keep_in_midplane(creature: StickCreature, lag: float) -> None:
    first = 3 * creature.state[0].parts - 3
    creature.joints[ANGLE, first] = creature.joints[ANGLE, first + 1] = 0.0
    delay(creature, lag)


@compiled
def mirror(creature: StickCreature) -> None:
    """Reflects in the plane z = 0, which reverses turns about x and y and swaps the sides."""
    joints, first = creature.joints, 3 * creature.state[0].parts - 3
    for column in range(first, first + 3):
        turn_sign = -1.0 if column < first + 2 else 1.0
        sense_sign = 1.0 if joints[row.LISTENS_FORWARD, column] else -1.0
        joints[ANGLE, column] *= turn_sign
        joints[AMPLITUDE, column] *= turn_sign
        joints[ON_AMPLITUDE, column] *= sense_sign
        joints[ON_PHASE, column] *= sense_sign
        joints[ON_ANGLE, column] *= turn_sign * sense_sign
