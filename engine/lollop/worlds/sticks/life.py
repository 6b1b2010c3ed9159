"""An evaluation, compiled: being born, sensing, moving and being measured."""

import math

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.jit import compiled, hot_loop, inlined
from lollop.numerics.portable import quick_sin_cos
from lollop.numerics.vectors import (
    ZERO,
    add,
    along,
    apply,
    capped,
    cross,
    dot,
    get,
    level,
    norm,
    put,
    scale,
    sub,
    unapply,
)
from lollop.worlds.status import Status
from lollop.worlds.sticks.embryology import grow
from lollop.worlds.sticks.genome import ANGLE, PHASE
from lollop.worlds.sticks.physics import clearance, take_step
from lollop.worlds.sticks.pose import attitude_of, axes_of, find_shape, set_attitude, then
from lollop.worlds.sticks.state import (
    CENTER,
    HALFWAY,
    HEAD_TRAVEL,
    INNER_EAR,
    LURE,
    NO_STIMULUS,
    NOTHING_HELD,
    SENSES,
    SPIN,
    START,
    UPRIGHT,
    VELOCITY,
    Creature,
    Embryology,
    Rules,
)

FOOT_SHARE = 0.1  # of all the ground's push, that a node must bear to count as a foot
SHORTEST_PART = 1e-3  # m; a shorter one is no part
_OK, _NOT_VIABLE = Status.OK.value, Status.NOT_VIABLE.value


@hot_loop
def hatch(genes: Floats, plan: Embryology, rules: Rules, creature: Creature) -> None:
    facts = creature.facts[0]
    grow(genes, plan, creature)
    facts.step, facts.held, facts.lured = 0, NOTHING_HELD, 0
    facts.aloft = facts.head_down = facts.head_height = facts.head_speed = facts.gap = 0.0
    facts.mass = facts.rotor = facts.tilt = 0.0
    creature.motion[:] = 0.0
    creature.impulses[:] = creature.shape[:] = 0.0
    creature.loads[:] = creature.radii[:] = 0.0
    real_parts = 0
    for index in range(facts.parts):
        part = creature.parts[index]
        real_parts += part.length >= SHORTEST_PART
        facts.mass += part.mass
        facts.rotor += 0.5 * part.mass * part.radius * part.radius  # so even a line has inertia
        creature.radii[index + 1] = part.radius
        creature.radii[part.base] = max(creature.radii[part.base], part.radius)
    facts.status = _OK if real_parts >= 2 else _NOT_VIABLE

    attitude = 1.0, ZERO
    for axis in range(2, -1, -1):
        sine, cosine = quick_sin_cos(creature.swings[ANGLE, axis] / 2)
        attitude = then(
            attitude, (cosine, (sine * (axis == 0), sine * (axis == 1), sine * (axis == 2)))
        )
    set_attitude(creature, attitude)
    put(creature.motion, UPRIGHT, unapply(axes_of(attitude), (0.0, 1.0, 0.0)))
    if facts.mass > 0:
        find_shape(0.0, rules, creature)
        for node in range(facts.parts + 1):
            put(creature.shape, node, get(creature.next_shape, node))
    creature.motion[CENTER, 1] = rules.drop - (0.0 if rules.water else clearance(creature))
    move_target(rules, creature)


@hot_loop
def live(rules: Rules, creature: Creature, until: int) -> None:
    facts = creature.facts[0]
    while facts.status == _OK and facts.step < until:
        if facts.step == rules.settled:
            put(creature.motion, START, get(creature.motion, CENTER))
        if facts.step == rules.steps // 2:
            put(creature.motion, HALFWAY, get(creature.motion, CENTER))
        if rules.stimulus != NO_STIMULUS:
            sense(rules, creature)
        take_step(rules, creature)
        if not facts.lured:
            move_target(rules, creature)
        if facts.step > rules.settled:
            keep_count(creature)


@inlined
def move_target(rules: Rules, creature: Creature) -> None:
    seconds = creature.facts[0].step * rules.time_step
    aside = rules.target_weave * quick_sin_cos(seconds / rules.target_period)[0]
    height = rules.drop if rules.water else 0.0
    put(creature.motion, LURE, (rules.target_start + rules.target_speed * seconds, height, aside))


@inlined
def sense(rules: Rules, creature: Creature) -> None:
    """Two signals from -1 to 1: forwards and sideways, as the body stood at birth."""
    state, axes = creature.motion, axes_of(attitude_of(creature))
    if rules.stimulus == INNER_EAR:
        up = apply(axes, get(state, UPRIGHT))
        # Where its top is heading: the tilt, and what the canals feel of its turning.
        way = level(along(up, cross(get(state, SPIN), up), creature.facts[0].lead))
    else:
        way = level(sub(get(state, LURE), get(state, CENTER)))
    side = axes[2]
    ahead = cross(apply(axes, get(state, UPRIGHT)), side)
    way = capped(way, 1.0)
    felt, share = (dot(way, ahead), dot(way, side), 0.0), min(rules.time_step / rules.lag, 1.0)
    put(state, SENSES, along(get(state, SENSES), sub(capped(felt, 1.0), get(state, SENSES)), share))


@inlined
def keep_count(creature: Creature) -> None:
    facts, state, borne = creature.facts[0], creature.motion, 0.0
    for node in range(facts.parts + 1):
        creature.loads[node] += creature.impulses[node, 1]
        borne += creature.impulses[node, 1]
    arm = get(creature.arms, facts.head)
    head = add(
        add(get(state, VELOCITY), cross(get(state, SPIN), arm)), get(creature.strides, facts.head)
    )
    put(state, HEAD_TRAVEL, add(get(state, HEAD_TRAVEL), head))
    facts.head_speed += dot(head, head)
    facts.head_height += state[CENTER, 1] + arm[1]
    facts.head_down += creature.impulses[facts.head, 1] > 0
    facts.aloft += borne == 0
    facts.gap += norm(level(sub(get(state, LURE), get(state, CENTER))))
    facts.tilt += (1 - apply(axes_of(attitude_of(creature)), get(state, UPRIGHT))[1]) / 2


@compiled
def quadrature(creature: Creature) -> float:
    """The mean |sin| of the phase between each joint and its parent's, about z."""
    total, count, phases = 0.0, 0, creature.swings[PHASE]
    for index in range(2, creature.facts[0].parts):
        parent = creature.parts[index].parent
        if parent > 0:
            total += abs(quick_sin_cos(phases[3 * index + 2] - phases[3 * parent + 2])[0])
            count += 1
    return total / max(count, 1)


@hot_loop
def measure(rules: Rules, creature: Creature, traits: Floats) -> None:
    """In the order of the world's traits."""
    facts, state, share = creature.facts[0], creature.motion, 1.0 / (rules.steps - rules.settled)
    borne, feet, roots = 0.0, 0, 0.0
    for load in creature.loads:
        borne += load
    for load in creature.loads:
        feet += load > FOOT_SHARE * borne
        roots += math.sqrt(load)
    drift = scale(get(state, HEAD_TRAVEL), share)
    values = (
        norm(level(sub(get(state, CENTER), get(state, START)))),
        norm(level(sub(get(state, CENTER), get(state, HALFWAY)))),
        facts.aloft * share,
        float(feet),
        facts.tilt * share,
        facts.head_height * share,
        facts.head_down * share,
        math.sqrt(max(facts.head_speed * share - dot(drift, drift), 0.0)),
        facts.gap * share,
        quadrature(creature),
        facts.frequency,
        float(facts.parts),
        facts.mass,
        roots * roots / borne if borne else 0.0,  # (Σ √share)², which is n for n equal loads
    )
    for index in range(len(values)):
        traits[index] = values[index]


@hot_loop
def evaluate_all(
    genes: Floats, plan: Embryology, rules: Rules, creature: Creature, status: Ints, traits: Floats
) -> None:
    for row in range(len(genes)):
        hatch(genes[row], plan, rules, creature)
        live(rules, creature, rules.steps)
        measure(rules, creature, traits[row])
        status[row] = creature.facts[0].status


@hot_loop
def film(rules: Rules, creature: Creature, first: int, every: int, places: Records) -> None:
    for moment in range(len(places)):
        live(rules, creature, first + (moment - 1) * every if moment else 0)
        axes, middle = axes_of(attitude_of(creature)), get(creature.motion, CENTER)
        for node in range(places.shape[1]):
            put(places[moment], node, add(middle, apply(axes, get(creature.shape, node))))
