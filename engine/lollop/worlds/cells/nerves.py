"""One frame of the nervous system and the muscles. All cells take it at once."""

from lollop.numerics.jit import compiled, hot_loop, inlined
from lollop.worlds.cells.senses import squeeze
from lollop.worlds.cells.state import MUSCLE, NERVE, SENSOR, STRUCTURE, WIDTH, Creature, Rules

LONG_AGO = -(10**6)  # a frame
STRONGEST, FORGETTING = 2.0, 0.5  # a learning synapse; its rate of weakening, as a share


@hot_loop
def rest(rules: Rules, creature: Creature) -> None:
    facts = creature.facts[0]
    facts.frame = facts.firing = 0
    for index in range(facts.cells):
        cell = creature.cells[index]
        cell.charge, cell.weights, cell.threshold, cell.light = 0.0, 0, rules.threshold, 0.0
        cell.fired = cell.flexed = LONG_AGO
        creature.lengths[index] = 1.0
    for number in range(2 * facts.springs):
        creature.synapses[number].strength = rules.signal
    shorten_springs(creature)


@hot_loop
def think(rules: Rules, creature: Creature) -> None:
    facts, cells = creature.facts[0], creature.cells
    for sender in creature.firing[: facts.firing]:
        send(sender, rules, creature)
    facts.firing = 0
    for index in range(facts.cells):
        cell = cells[index]
        if cell.type != STRUCTURE and fires(index, rules, creature):
            if cell.type == MUSCLE:
                cell.flexed, facts.twitches = facts.frame, facts.twitches + 1
            if cell.type != MUSCLE or rules.relay:
                creature.firing[facts.firing], facts.firing = index, facts.firing + 1
        if cell.type == MUSCLE:
            # Evenly in, then evenly out.
            since = facts.frame + 1 - cell.flexed
            flexed = min(since / rules.contracting, 1 - (since - rules.contracting) / cell.relaxing)
            creature.lengths[index] = 1 - rules.contraction * max(flexed, 0.0)
    shorten_springs(creature)
    facts.frame += 1


@inlined
def is_ready(index: int, rules: Rules, creature: Creature) -> bool:
    cell, frame = creature.cells[index], creature.facts[0].frame
    relaxed = frame - cell.flexed >= rules.contracting + cell.relaxing
    return bool(frame - cell.fired > rules.fatigue and relaxed)


@inlined
def send(sender: int, rules: Rules, creature: Creature) -> None:
    own = creature.cells[sender]
    for number in range(own.first_synapse, own.first_synapse + own.synapses):
        synapse = creature.synapses[number]
        cell = creature.cells[synapse.to]
        if NERVE <= cell.type <= MUSCLE and is_ready(synapse.to, rules, creature):
            cell.charge += synapse.strength
            cell.weights += own.weight


@inlined
def fires(index: int, rules: Rules, creature: Creature) -> bool:
    cell, fired = creature.cells[index], False
    if cell.type == SENSOR and is_ready(index, rules, creature):
        cell.charge += (
            rules.pressure_gain * squeeze(index, creature)
            if cell.feels
            else rules.gain * cell.light
        )
    if cell.charge > cell.threshold:
        fired = cell.type == SENSOR or cell.weights != 0
        cell.charge, cell.weights = 0.0, 0  # also when weights that cancel have blocked it
    # Cut off, since the processor is slow with numbers very near 0.
    cell.charge = cell.charge * (1 - rules.leak) if cell.charge > 1e-9 else 0.0
    if fired:
        cell.fired, cell.threshold = creature.facts[0].frame, cell.threshold + rules.rise
    else:
        cell.threshold -= rules.recovery * (cell.threshold - rules.threshold)
    return fired


@hot_loop
def learn(rules: Rules, creature: Creature) -> None:
    """Hebb's rule: a synapse grows if its signal was followed by firing, and else it fades."""
    last = creature.facts[0].frame - 1
    for sender in creature.cells[: creature.facts[0].cells]:
        if sender.fired == last - 1:
            for number in range(sender.first_synapse, sender.first_synapse + sender.synapses):
                synapse = creature.synapses[number]
                if creature.cells[synapse.to].fired == last:
                    synapse.strength += rules.learning * (
                        STRONGEST * rules.signal - synapse.strength
                    )
                else:
                    synapse.strength *= 1 - rules.learning * FORGETTING


@compiled
def shorten_springs(creature: Creature) -> None:
    """Between two muscles, the one that is more contracted decides."""
    lengths = creature.lengths
    for springs in creature.bundles[: creature.facts[0].springs // WIDTH + 1]:
        for lane in range(WIDTH):
            shorter = min(lengths[springs.a[lane]], lengths[springs.b[lane]])
            springs.rest[lane] = springs.born[lane] * shorter
