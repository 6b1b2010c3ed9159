"""Chang's nerves, which signal along the springs. All cells are updated together, once a frame."""

from lollop.numerics.gathers import WIDTH
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.worlds.cells.senses import squeeze
from lollop.worlds.cells.state import MUSCLE, NERVE, SENSOR, STRUCTURE, CellCreature, CellParams

LONG_AGO = -(10**6)  # a frame number
STRONGEST = 2.0  # a synapse's limit, as a multiple of its first strength
FORGETTING = 0.5  # the rate of weakening, as a share of the rate of learning


@no_alloc_kernel
def reset_nerves(params: CellParams, creature: CellCreature) -> None:
    state = creature.state[0]
    state.frame = state.firing = 0
    for index in range(state.cells):
        cell = creature.cells[index]
        cell.charge, cell.weights, cell.threshold, cell.light = 0.0, 0, params.threshold, 0.0
        cell.fired_at = cell.flexed_at = LONG_AGO
        cell.flexed, creature.lengths[index] = 0.0, 1.0
    for nerve in creature.brain:
        nerve.activity = 0.0
    for number in range(2 * state.springs):
        creature.synapses[number].strength = params.signal
    shorten_springs(creature)


@no_alloc_kernel
def update_nerves(params: CellParams, creature: CellCreature) -> None:
    state, cells = creature.state[0], creature.cells
    for sender in creature.firing[: state.firing]:
        send(sender, params, creature)
    state.firing = 0
    for index in range(state.cells):
        cell = cells[index]
        if cell.type != STRUCTURE and fires(index, params, creature):
            if cell.type == MUSCLE:
                cell.flexed_at, state.twitches = state.frame, state.twitches + 1
            if cell.type != MUSCLE or params.relay:
                creature.firing[state.firing], state.firing = index, state.firing + 1
        if cell.type == MUSCLE:
            # A muscle contracts linearly, and then relaxes linearly.
            since = state.frame + 1 - cell.flexed_at
            released = (since - params.contracting) / cell.relaxing
            flexed = min(since / params.contracting, 1 - released)
            creature.lengths[index] = 1 - params.contraction * max(flexed, 0.0)
    shorten_springs(creature)
    state.frame += 1


@inlined
def is_ready(index: int, params: CellParams, creature: CellCreature) -> bool:
    cell, frame = creature.cells[index], creature.state[0].frame
    relaxed = frame - cell.flexed_at >= params.contracting + cell.relaxing
    return bool(frame - cell.fired_at > params.fatigue and relaxed)


@inlined
def send(sender: int, params: CellParams, creature: CellCreature) -> None:
    source = creature.cells[sender]
    for number in range(source.first_synapse, source.first_synapse + source.synapses):
        synapse = creature.synapses[number]
        cell = creature.cells[synapse.to]
        if NERVE <= cell.type <= MUSCLE and is_ready(synapse.to, params, creature):
            cell.charge += synapse.strength
            cell.weights += source.weight


@inlined
def fires(index: int, params: CellParams, creature: CellCreature) -> bool:
    cell, fired = creature.cells[index], False
    if cell.type == SENSOR and is_ready(index, params, creature):
        if cell.feels_pressure:
            cell.charge += params.pressure_gain * squeeze(index, creature)
        else:
            cell.charge += params.gain * cell.light
    if cell.charge > cell.threshold:
        fired = cell.type == SENSOR or cell.weights != 0
        cell.charge, cell.weights = 0.0, 0  # also when weights that cancel have blocked it
    # Tiny charges become 0, since the processor is slow with numbers very near 0.
    cell.charge = cell.charge * (1 - params.leak) if cell.charge > 1e-9 else 0.0
    if fired:
        cell.fired_at, cell.threshold = creature.state[0].frame, cell.threshold + params.rise
    else:
        cell.threshold -= params.recovery * (cell.threshold - params.threshold)
    return fired


@no_alloc_kernel
def learn(params: CellParams, creature: CellCreature) -> None:
    """Hebb's rule: a synapse grows if its signal was followed by firing, and else it fades."""
    last = creature.state[0].frame - 1
    for sender in creature.cells[: creature.state[0].cells]:
        if sender.fired_at == last - 1:
            for number in range(sender.first_synapse, sender.first_synapse + sender.synapses):
                synapse = creature.synapses[number]
                if creature.cells[synapse.to].fired_at == last:
                    headroom = STRONGEST * params.signal - synapse.strength
                    synapse.strength += params.learning * headroom
                else:
                    synapse.strength *= 1 - params.learning * FORGETTING


@compiled
def shorten_springs(creature: CellCreature) -> None:
    """Between two muscles, a spring follows the muscle that is more contracted."""
    lengths = creature.lengths
    for springs in creature.bundles[: creature.state[0].springs // WIDTH + 1]:
        for lane in range(WIDTH):
            shorter = min(lengths[springs.a[lane]], lengths[springs.b[lane]])
            springs.rest[lane] = springs.natural[lane] * shorter
