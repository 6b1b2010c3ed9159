"""An evaluation, compiled: growing, passing the early tests, the trials, and being measured."""

import math

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.jit import compiled, hot_loop, inlined
from lollop.worlds.cells.growth import grow, join, shed_loose_pieces
from lollop.worlds.cells.nerves import learn, rest, think
from lollop.worlds.cells.physics import take_step
from lollop.worlds.cells.senses import look
from lollop.worlds.cells.state import MUSCLE, NERVE, NOTHING_HELD, SENSOR, Creature, Plan, Rules
from lollop.worlds.status import Status

FASTEST = 100.0  # m/s; a cell that is faster has exploded
SIDES = (0.0, 1.0, -1.0)  # to which the light drifts, by trial
_OK, _NOT_VIABLE, _WRONG_WAY, _TOO_LARGE, _DIVERGED = (status.value for status in Status)


@hot_loop
def hatch(genes: Floats, plan: Plan, rules: Rules, creature: Creature) -> None:
    facts = creature.facts[0]
    fits = grow(genes, plan, creature)
    if fits:
        shed_loose_pieces(plan.cohesion, creature)
        fits = join(plan.cohesion, plan.sheltered, creature)
    whole = count_of(MUSCLE, creature) and count_of(SENSOR, creature)
    begin(rules, creature)
    facts.status = _TOO_LARGE if not fits else _OK if whole else _NOT_VIABLE


@hot_loop
def begin(rules: Rules, creature: Creature) -> None:
    facts = creature.facts[0]
    facts.status, facts.held = _OK, NOTHING_HELD
    facts.step = facts.trial = facts.twitches = facts.aloft = facts.lured = facts.playing = 0
    facts.onward = facts.aside = facts.drift = 0.0
    facts.distance = facts.late_distance = facts.approach = 0.0
    begin_trial(rules, creature)


@compiled
def begin_trial(rules: Rules, creature: Creature) -> None:
    facts, places, lift = creature.facts[0], creature.birthplaces, 0.0
    if rules.matter.gravity > 0:
        for n in range(facts.cells):
            lift = max(lift, -places[1, n])
    for n in range(facts.cells):
        row = creature.state[n]
        row[0], row[1], row[2], row[3] = places[0, n], places[1, n] + lift, 0.0, 0.0
    rest(rules, creature)
    facts.start_x, facts.start_y = center(creature)
    facts.gap = facts.idle_gap = 0.0
    move_light(rules, creature)


@hot_loop
def live(rules: Rules, creature: Creature, until: int) -> None:
    facts = creature.facts[0]
    while facts.status == _OK and facts.step < until:
        if facts.step % rules.frame_steps == 0:
            begin_frame(rules, creature)
        take_step(rules.matter, creature)
        facts.step += 1
        if facts.step % rules.frame_steps == 0 and not facts.playing:
            keep_count(rules, creature)


@inlined
def begin_frame(rules: Rules, creature: Creature) -> None:
    facts = creature.facts[0]
    if facts.frame == rules.frames and not facts.playing:
        facts.trial += 1
        begin_trial(rules, creature)
    if not facts.lured:
        move_light(rules, creature)
    if not rules.blind or facts.frame == 0:
        look(rules, creature)
    think(rules, creature)
    if rules.learning > 0:
        learn(rules, creature)


@inlined
def move_light(rules: Rules, creature: Creature) -> None:
    facts = creature.facts[0]
    drifted = SIDES[facts.trial] * rules.drift * facts.frame * rules.frame
    facts.light_x = facts.start_x + rules.light[0]
    facts.light_y = facts.start_y + rules.light[1] + drifted


@compiled
def center(creature: Creature) -> tuple[float, float]:
    x = y = 0.0
    for n in range(creature.facts[0].cells):
        x, y = x + creature.state[n, 0], y + creature.state[n, 1]
    return x / creature.facts[0].cells, y / creature.facts[0].cells


@inlined
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@compiled
def keep_count(rules: Rules, creature: Creature) -> None:
    facts, state, on_land = creature.facts[0], creature.state, rules.matter.gravity > 0
    calm = grounded = 0
    for n in range(facts.cells):
        calm += abs(state[n, 2]) + abs(state[n, 3]) < FASTEST
        grounded += state[n, 1] < 0
    x, y = center(creature)
    facts.aloft += on_land and grounded == 0
    facts.onward += x - facts.start_x
    facts.aside += SIDES[facts.trial] * (y - facts.start_y)
    facts.drift += abs(SIDES[facts.trial]) * rules.drift * facts.frame * rules.frame
    facts.gap += length(facts.light_x - x, facts.light_y - y)
    facts.idle_gap += length(facts.light_x - facts.start_x, facts.light_y - facts.start_y)
    if facts.frame == rules.frames // 2:
        facts.half_x, facts.half_y = x, y
    if facts.frame == rules.frames:
        level = 0.0 if on_land else 1.0
        facts.distance += length(x - facts.start_x, level * (y - facts.start_y))
        facts.late_distance += length(x - facts.half_x, level * (y - facts.half_y))
        facts.approach += 1 - facts.gap / max(facts.idle_gap, 1e-9)
        if rules.wrong_way and facts.trial == 0 and facts.onward * rules.light[0] <= 0:
            facts.status = _WRONG_WAY
    if facts.frame == rules.patience and facts.twitches == 0:
        facts.status = _NOT_VIABLE
    if calm < facts.cells:
        facts.status = _DIVERGED


@compiled
def count_of(kind: int, creature: Creature) -> int:
    count = 0
    for cell in creature.cells[: creature.facts[0].cells]:
        count += cell.type == kind
    return count


@hot_loop
def measure(rules: Rules, creature: Creature, traits: Floats) -> None:
    """In the order of the world's traits."""
    facts, seconds = creature.facts[0], rules.frames * rules.frame
    share = 1 / rules.trials if facts.status == _OK else 0.0
    muscles = count_of(MUSCLE, creature)
    values = (
        facts.distance * share,
        facts.late_distance * share,
        facts.distance * share / seconds,
        facts.approach * share,
        facts.aside / facts.drift if facts.drift * share > 0 else 0.0,
        facts.aloft * share / rules.frames,
        facts.twitches * share / seconds / max(muscles, 1),
        float(facts.cells),
        float(facts.springs),
        float(count_of(NERVE, creature)),
        float(muscles),
        float(count_of(SENSOR, creature)),
    )
    for index in range(len(values)):
        traits[index] = values[index]


@hot_loop
def evaluate_all(
    genes: Floats, plan: Plan, rules: Rules, creature: Creature, status: Ints, traits: Floats
) -> None:
    for row in range(len(genes)):
        hatch(genes[row], plan, rules, creature)
        live(rules, creature, rules.trials * rules.frames * rules.frame_steps)
        measure(rules, creature, traits[row])
        status[row] = creature.facts[0].status


@hot_loop
def film(rules: Rules, creature: Creature, first: int, every: int, places: Records) -> None:
    across = 1 if rules.matter.gravity > 0 else 2
    for moment in range(len(places)):
        live(rules, creature, first + (moment - 1) * every if moment else 0)
        if creature.facts[0].status != _OK:
            return
        for n in range(places.shape[1]):
            places[moment, n, 0] = creature.state[n, 0]
            places[moment, n, across] = creature.state[n, 1]
