"""From genes to parts and their swings, compiled."""

import math

from lollop.numerics.arrays import Floats
from lollop.numerics.jit import compiled
from lollop.worlds.sticks.genome import (
    AMPLITUDE,
    ANGLE,
    AXIS_GENES,
    FIRST_AXIS,
    FIRST_PART,
    FREQUENCY,
    JOINTS,
    LAG,
    LEAD,
    LENGTH,
    LISTENS,
    ON_AMPLITUDE,
    ON_ANGLE,
    ON_PHASE,
    PAIRS,
    PARENT,
    PART_GENES,
    PARTS,
    PHASE,
    SEGMENTS,
    STAGGER,
    TAIL,
    TAPER,
    THICKNESS,
)
from lollop.worlds.sticks.state import CHAIN, CONSTRAINED, LISTENS_FORWARD, Creature, Embryology

# In a constrained body, the part whose genes each kind of part takes.
SPINE, NECK, UPPER_LIMB, LOWER_LIMB, TAIL_PART = range(5)
MOST_SEGMENTS, MOST_TAPER = 3, 0.3
HALF_TURN = 0.5


@compiled
def grow(genes: Floats, plan: Embryology, creature: Creature) -> None:
    facts = creature.facts[0]
    facts.parts = facts.head = 0
    facts.frequency, facts.lead = between(plan.frequency, genes[FREQUENCY]), plan.lead * genes[LEAD]
    if plan.kind == CONSTRAINED:
        grow_constrained(genes, plan, creature)
        return
    for part in range(one_of(plan.parts[0], plan.parts[1], genes[PARTS])):
        gene = genes[FIRST_PART + part * PART_GENES + PARENT]
        base = part if plan.kind == CHAIN else one_of(0, part, gene)
        add_part(genes, part, base, 1.0, plan, creature)
        if part > 0 and base == 0:
            turn_about(creature)


@compiled
def grow_constrained(genes: Floats, plan: Embryology, creature: Creature) -> None:
    """A spine of like segments, a head, mirrored pairs of like limbs, and perhaps a tail."""
    room = plan.parts[1] - 1  # besides the head
    segments = min(one_of(1, MOST_SEGMENTS, genes[SEGMENTS]), room - 2)
    joints = min(one_of(1, 2, genes[JOINTS]), (room - segments) // 2)
    pairs = min(one_of(1, segments + 1, genes[PAIRS]), (room - segments) // (2 * joints))
    taper = 1.0 + MOST_TAPER * (2 * genes[TAPER] - 1)
    for segment in range(segments):
        add_part(genes, SPINE, segment, 1.0, plan, creature)
        keep_to_the_middle(creature, segment * genes[LAG])
    add_part(genes, NECK, 0, 1.0, plan, creature)
    keep_to_the_middle(creature, 0.0)
    turn_about(creature)
    creature.facts[0].head = creature.facts[0].parts
    size = 1.0
    for pair in range(pairs):
        hip = pair * segments // (pairs - 1) if pairs > 1 else 0
        for side in range(2):
            for joint in range(joints):
                base = creature.facts[0].parts if joint else hip
                add_part(genes, UPPER_LIMB + joint, base, size, plan, creature)
                delay(creature, pair * genes[LAG] + side * genes[STAGGER])
                if side:
                    mirror(creature)
        size *= taper
    if genes[TAIL] > 0.5 and creature.facts[0].parts <= room:
        add_part(genes, TAIL_PART, segments, 1.0, plan, creature)
        keep_to_the_middle(creature, 0.0)


@compiled
def between(limits: tuple[float, float], gene: float) -> float:
    return limits[0] + (limits[1] - limits[0]) * gene


@compiled
def one_of(lowest: int, highest: int, gene: float) -> int:
    return min(lowest + int(gene * (highest - lowest + 1)), highest)


@compiled
def add_part(
    genes: Floats, source: int, base: int, size: float, plan: Embryology, creature: Creature
) -> None:
    """At the node `base`, from the genes of part `source`."""
    own, index = genes[FIRST_PART + source * PART_GENES :], creature.facts[0].parts
    part, swings = creature.parts[index], creature.swings
    part.base, part.parent = base, max(base - 1, 0)
    part.length = min(size * between(plan.length, own[LENGTH]), plan.length[1])
    part.radius = between(plan.radius, own[THICKNESS])
    part.mass = plan.density * math.pi * part.radius * part.radius * part.length
    for axis in range(3):
        column, first = 3 * index + axis, FIRST_AXIS + axis * AXIS_GENES
        free = 0.0 if plan.flat and axis < 2 else 1.0
        jointed = free if index > 0 else 0.0  # the root's angles only give its first attitude
        swings[ANGLE, column] = free * plan.bend * (2 * own[first + ANGLE] - 1)
        swings[AMPLITUDE, column] = jointed * plan.amplitude * own[first + AMPLITUDE]
        swings[PHASE, column] = own[first + PHASE]
        swings[ON_AMPLITUDE, column] = plan.on_amplitude * (2 * own[first + ON_AMPLITUDE] - 1)
        swings[ON_PHASE, column] = plan.on_phase * (2 * own[first + ON_PHASE] - 1)
        swings[ON_ANGLE, column] = jointed * plan.on_angle * (2 * own[first + ON_ANGLE] - 1)
        swings[LISTENS_FORWARD, column] = own[LISTENS] > 0.5
    creature.facts[0].parts += 1


# These change the part that was added last.


@compiled
def turn_about(creature: Creature) -> None:
    creature.swings[ANGLE, 3 * creature.facts[0].parts - 1] += HALF_TURN


@compiled
def delay(creature: Creature, turns: float) -> None:
    for column in range(3 * creature.facts[0].parts - 3, 3 * creature.facts[0].parts):
        creature.swings[PHASE, column] += turns


@compiled
def keep_to_the_middle(creature: Creature, later: float) -> None:
    first = 3 * creature.facts[0].parts - 3
    creature.swings[ANGLE, first] = creature.swings[ANGLE, first + 1] = 0.0
    delay(creature, later)


@compiled
def mirror(creature: Creature) -> None:
    """In the plane z = 0. That reverses turns about x and y, and swaps left and right."""
    swings, first = creature.swings, 3 * creature.facts[0].parts - 3
    for column in range(first, first + 3):
        turning = -1.0 if column < first + 2 else 1.0
        hearing = 1.0 if swings[LISTENS_FORWARD, column] else -1.0
        swings[ANGLE, column] *= turning
        swings[AMPLITUDE, column] *= turning
        swings[ON_AMPLITUDE, column] *= hearing
        swings[ON_PHASE, column] *= hearing
        swings[ON_ANGLE, column] *= turning * hearing
