"""Growing a stick creature: the kernel that turns genes into parts and joint motions."""

import math
from typing import Any, TypeAlias

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.numerics.jit import compiled, no_alloc_kernel
from lollop.numerics.portable import quick_sin_cos
from lollop.worlds.status import Status
from lollop.worlds.sticks import genome
from lollop.worlds.sticks.genome import AMPLITUDE, ANGLE, ON_AMPLITUDE, ON_ANGLE, ON_PHASE, PHASE
from lollop.worlds.sticks.state import BODY, CHAIN, CONSTRAINED, FORKED, Embryology

Body: TypeAlias = Any  # a record of BODY

# In a constrained body, each kind of part takes the genes of the part with this index.
SPINE, NECK, UPPER_LIMB, LOWER_LIMB, TAIL_PART = range(5)
MAX_SEGMENTS, MAX_TAPER = 3, 0.3
HALF_TURN, QUARTER_TURN = 0.5, 0.25
ROTOR_SHARE = 0.1  # of the greatest inertia that a joint's load can have; see `size_rotors`
SHORTEST_PART = 1e-3  # m; a shorter part does not count towards a viable body
_OK, _NOT_VIABLE = Status.OK.value, Status.NOT_VIABLE.value


def grow(genes: Floats, growth: Embryology) -> Records:
    """Returns a `BODY` for each row of genes."""
    bodies = np.zeros(len(genes), BODY)
    grow_all(genes, growth, bodies)
    return bodies


@no_alloc_kernel
def grow_all(genes: Floats, growth: Embryology, bodies: Records) -> None:
    for index in range(len(bodies)):
        body = bodies[index]
        body.frequency = between(growth.frequency, genes[index, genome.FREQUENCY])
        body.lead = growth.lead * genes[index, genome.LEAD]
        if growth.kind == CONSTRAINED:
            grow_constrained(genes[index], growth, body)
        else:
            grow_free(genes[index], growth, body)
        weigh(body)
        size_rotors(body)
        body.quadrature = quadrature(body)


@compiled
def weigh(body: Body) -> None:
    """Adds up the parts, and gives each node the radius of its thickest part."""
    real_parts = 0
    for part in range(body.parts):
        base, radius, mass = body.part_base[part], body.part_radius[part], body.part_mass[part]
        real_parts += body.part_length[part] >= SHORTEST_PART
        body.mass += mass
        body.axial_inertia += 0.5 * mass * radius * radius  # keeps I invertible
        body.node_radius[part + 1] = radius
        body.node_radius[base] = max(body.node_radius[base], radius)
    body.status = _OK if real_parts >= 2 else _NOT_VIABLE


@compiled
def size_rotors(body: Body) -> None:
    """Gives each joint's motor an inertia in proportion to body mass × reach².

    A joint's reach is the longest way from it to a tip of the body, away from the root.
    """
    reach = body.part_rotor_inertia  # holds the reach beyond each part until its turn comes
    for part in range(body.parts - 1, 0, -1):
        own, parent = reach[part] + body.part_length[part], max(body.part_base[part] - 1, 0)
        reach[parent] = max(reach[parent], own)
        body.part_rotor_inertia[part] = ROTOR_SHARE * body.mass * own * own
    body.part_rotor_inertia[0] = 0.0


@compiled
def quadrature(body: Body) -> float:
    """Returns the mean |sin| of the phase between each joint and its parent's, about z."""
    total, count = 0.0, 0
    for part in range(2, body.parts):
        parent = body.part_base[part] - 1
        if parent > 0:
            lag = body.joints[PHASE, 3 * part + 2] - body.joints[PHASE, 3 * parent + 2]
            total, count = total + abs(quick_sin_cos(lag)[0]), count + 1
    return total / max(count, 1)


@compiled
def grow_free(genes: Floats, growth: Embryology, body: Body) -> None:
    """Grows a tree of any shape, a chain, or a trunk that forks into two limbs."""
    count = integer_between(growth.parts[0], growth.parts[1], genes[genome.PARTS])
    for part in range(count):
        gene = genes[genome.FIRST_PART + part * genome.PART_GENES + genome.PARENT]
        base = part if growth.kind == CHAIN else integer_between(0, part, gene)
        if growth.kind == FORKED:
            base = 1 if part == count // 2 + 1 else part
        add_part(genes, part, base, 1.0, growth, body)
        body.node_is_foot[base], body.node_is_foot[part + 1] = 0.0, 1.0  # every free tip is a foot
        if part > 0 and base == 0:
            point_backwards(body)


@compiled
def grow_constrained(genes: Floats, growth: Embryology, body: Body) -> None:
    """Grows a spine of equal segments, a head, mirrored pairs of limbs, and perhaps a tail."""
    max_parts = growth.parts[1] - 1  # not counting the head
    segments = min(integer_between(1, MAX_SEGMENTS, genes[genome.SEGMENTS]), max_parts - 2)
    joints = min(integer_between(1, 2, genes[genome.JOINTS]), (max_parts - segments) // 2)
    max_pairs = min((max_parts - segments) // (2 * joints), growth.pairs)
    pairs = min(integer_between(1, segments + 1, genes[genome.PAIRS]), max_pairs)
    taper = 1.0 + MAX_TAPER * (2 * genes[genome.TAPER] - 1)
    for segment in range(segments):
        add_part(genes, SPINE, segment, 1.0, growth, body)
        keep_in_midplane(body, segment * genes[genome.LAG])
    add_part(genes, NECK, 0, 1.0, growth, body)
    keep_in_midplane(body, 0.0)
    point_backwards(body)
    body.head = body.parts
    size = 1.0
    for pair in range(pairs):
        hip = pair * segments // max(pairs - 1, 1)
        if growth.upright and pairs == 1:
            hip = segments  # a lone pair of legs continues the spine, which then stands on end
        for side in range(2):
            for joint in range(joints):
                base = body.parts if joint else hip
                add_part(genes, UPPER_LIMB + joint, base, size, growth, body)
                delay(body, pair * genes[genome.LAG] + side * genes[genome.STAGGER])
                if growth.upright and pairs > 1 and joint == 0:
                    point_down(body)
                if side:
                    mirror(body, growth.has_canals)
            body.node_is_foot[body.parts] = 1.0
        size *= taper
    if genes[genome.TAIL] > 0.5 and body.parts <= max_parts:
        add_part(genes, TAIL_PART, segments, 1.0, growth, body)
        keep_in_midplane(body, 0.0)


@compiled
def between(limits: tuple[float, float], gene: float) -> float:
    return limits[0] + (limits[1] - limits[0]) * gene


@compiled
def integer_between(lowest: int, highest: int, gene: float) -> int:
    return min(lowest + int(gene * (highest - lowest + 1)), highest)


@compiled
def add_part(
    genes: Floats, source: int, base: int, size: float, growth: Embryology, body: Body
) -> None:
    """Attaches a part at the node `base`, using the genes of part number `source`."""
    part_genes = genes[genome.FIRST_PART + source * genome.PART_GENES :]
    index, joints = body.parts, body.joints
    length = min(size * between(growth.length, part_genes[genome.LENGTH]), growth.length[1])
    radius = between(growth.radius, part_genes[genome.THICKNESS])
    body.part_base[index], body.part_length[index], body.part_radius[index] = base, length, radius
    body.part_mass[index] = growth.density * math.pi * radius * radius * length
    body.part_listens_forward[index] = part_genes[genome.LISTENS] > 0.5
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
    body.parts += 1


# The following functions change the part that was added last.


@compiled
def point_backwards(body: Body) -> None:
    body.joints[ANGLE, 3 * body.parts - 1] += HALF_TURN


@compiled
def point_down(body: Body) -> None:
    body.joints[ANGLE, 3 * body.parts - 1] -= QUARTER_TURN


@compiled
def delay(body: Body, turns: float) -> None:
    for column in range(3 * body.parts - 3, 3 * body.parts):
        body.joints[PHASE, column] += turns


@compiled
def keep_in_midplane(body: Body, lag: float) -> None:
    first = 3 * body.parts - 3
    body.joints[ANGLE, first] = body.joints[ANGLE, first + 1] = 0.0
    delay(body, lag)


@compiled
def mirror(body: Body, has_canals: bool) -> None:
    """Reflects in the plane z = 0, which reverses turns about x and y and swaps the sides."""
    joints, first = body.joints, 3 * body.parts - 3
    for column in range(first, first + 3):
        turn_sign = -1.0 if column < first + 2 else 1.0
        sense_sign = 1.0 if body.part_listens_forward[body.parts - 1] else -1.0
        if has_canals:
            sense_sign = turn_sign  # each axis feels the body's rotation about itself
        joints[ANGLE, column] *= turn_sign
        joints[AMPLITUDE, column] *= turn_sign
        joints[ON_AMPLITUDE, column] *= sense_sign
        joints[ON_PHASE, column] *= sense_sign
        joints[ON_ANGLE, column] *= turn_sign * sense_sign
