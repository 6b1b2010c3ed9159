"""The kernels that evaluate a multicellular creature: resetting, running trials and measuring."""

import math
from typing import Any

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.numerics.portable import quick_sin_cos
from lollop.worlds.cells.brain import update_brain, wire_brain
from lollop.worlds.cells.collisions import collide
from lollop.worlds.cells.growth import grow, join_cells, shed_loose_pieces
from lollop.worlds.cells.nerves import learn, reset_nerves, update_nerves
from lollop.worlds.cells.physics import take_step
from lollop.worlds.cells.senses import sense_light
from lollop.worlds.cells.state import MUSCLE, NERVE, SENSOR, CellCreature, CellParams, GrowthParams
from lollop.worlds.status import Status

FASTEST = 100.0  # m/s; a cell that is faster has diverged
SIDES = (0.0, 1.0, -1.0)  # the direction in which the light drifts in each trial
_OK, _NOT_VIABLE, _WRONG_WAY, _TOO_LARGE, _DIVERGED = (status.value for status in Status)


@no_alloc_kernel
def reset(genes: Floats, growth: GrowthParams, params: CellParams, creature: CellCreature) -> None:
    state = creature.state[0]
    fits = grow(genes, growth, creature)
    if fits:
        shed_loose_pieces(growth.cohesion, creature)
        fits = join_cells(growth.cohesion, growth.sheltered, creature)
    complete = count_of(MUSCLE, creature) and count_of(SENSOR, creature)
    if len(creature.brain):
        wire_brain(genes, growth, creature)
    reset_state(params, creature)
    state.status = _TOO_LARGE if not fits else _OK if complete else _NOT_VIABLE


@no_alloc_kernel
def reset_state(params: CellParams, creature: CellCreature) -> None:
    state = creature.state[0]
    state.status, state.held = _OK, -1
    state.step = state.trial = state.twitches = state.airborne = 0
    state.light_held = state.interactive = 0
    state.forward = state.aside = state.drift = 0.0
    state.distance = state.late_distance = state.approach = 0.0
    begin_trial(params, creature)


@compiled
def begin_trial(params: CellParams, creature: CellCreature) -> None:
    state, positions, lift = creature.state[0], creature.start_positions, 0.0
    if params.mechanics.gravity > 0:
        for n in range(state.cells):
            lift = max(lift, -positions[1, n])
    for n in range(state.cells):
        row = creature.motion[n]
        row[0], row[1], row[2], row[3] = positions[0, n], positions[1, n] + lift, 0.0, 0.0
        creature.by_x[n] = n
    reset_nerves(params, creature)
    state.start_x, state.start_y = center(creature)
    state.gap = state.start_gap = 0.0
    move_light(params, creature)


@no_alloc_kernel
def advance(params: CellParams, creature: CellCreature, until: int) -> None:
    state = creature.state[0]
    while state.status == _OK and state.step < until:
        if state.step % params.frame_steps == 0:
            begin_frame(params, creature)
        if params.cell_radius > 0:
            collide(params, creature)
        take_step(params.mechanics, creature)
        state.step += 1
        if state.step % params.frame_steps == 0 and not state.interactive:
            accumulate(params, creature)


@inlined
def begin_frame(params: CellParams, creature: CellCreature) -> None:
    state = creature.state[0]
    if state.frame == params.frames and not state.interactive:
        state.trial += 1
        begin_trial(params, creature)
    if not state.light_held:
        move_light(params, creature)
    if not params.blind or state.frame == 0:
        sense_light(params, creature)
    if len(creature.brain):
        update_brain(params, creature)
    else:
        update_nerves(params, creature)
    if params.learning > 0:
        learn(params, creature)


@inlined
def move_light(params: CellParams, creature: CellCreature) -> None:
    state = creature.state[0]
    ahead, left = params.light
    if params.directions > 1:
        sine, cosine = quick_sin_cos(state.trial / params.directions)
        ahead, left = cosine * ahead - sine * left, sine * ahead + cosine * left
    drifted = drift_side(params, state.trial) * params.drift * state.frame * params.frame
    state.light_x = state.start_x + ahead
    state.light_y = state.start_y + left + drifted


@inlined
def drift_side(params: CellParams, trial: int) -> float:
    return SIDES[trial] if params.drift > 0 else 0.0


@compiled
def center(creature: CellCreature) -> tuple[float, float]:
    x = y = 0.0
    for n in range(creature.state[0].cells):
        x, y = x + creature.motion[n, 0], y + creature.motion[n, 1]
    return x / creature.state[0].cells, y / creature.state[0].cells


@inlined
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@compiled
def accumulate(params: CellParams, creature: CellCreature) -> None:
    """Adds this frame to the sums that `measure` uses, and fails a creature that breaks a rule."""
    state, motion, on_land = creature.state[0], creature.motion, params.mechanics.gravity > 0
    stable = grounded = 0
    for n in range(state.cells):
        stable += abs(motion[n, 2]) + abs(motion[n, 3]) < FASTEST
        grounded += motion[n, 1] < 0
    x, y = center(creature)
    state.airborne += on_land and grounded == 0
    state.forward += x - state.start_x
    side, y_weight = drift_side(params, state.trial), 0.0 if on_land else 1.0
    state.aside += side * (y - state.start_y)
    state.drift += abs(side) * params.drift * state.frame * params.frame
    state.gap += length(state.light_x - x, state.light_y - y)
    state.start_gap += length(state.light_x - state.start_x, state.light_y - state.start_y)
    if state.frame == params.frames // 2:
        state.half_x, state.half_y = x, y
    if state.frame == params.frames:
        state.distance += length(x - state.start_x, y_weight * (y - state.start_y))
        state.late_distance += length(x - state.half_x, y_weight * (y - state.half_y))
        state.approach += 1 - state.gap / max(state.start_gap, 1e-9)
        if params.wrong_way and state.trial == 0 and state.forward * params.light[0] <= 0:
            state.status = _WRONG_WAY
    if state.frame == params.patience and state.twitches == 0:
        state.status = _NOT_VIABLE
    if state.frame == params.frames // 4 and state.trial == 0:
        travel = length(x - state.start_x, y_weight * (y - state.start_y))
        if travel < params.least_speed * state.frame * params.frame:
            state.status = _NOT_VIABLE
    if stable < state.cells:
        state.status = _DIVERGED


@compiled
def count_of(kind: int, creature: CellCreature) -> int:
    count = 0
    for cell in creature.cells[: creature.state[0].cells]:
        count += cell.type == kind
    return count


@compiled
def extent(axis: int, creature: CellCreature) -> float:
    lowest = highest = 0.0  # the first cell is at the origin
    for place in creature.start_positions[axis, : creature.state[0].cells]:
        lowest, highest = min(lowest, place), max(highest, place)
    return highest - lowest


@no_alloc_kernel
def measure(params: CellParams, creature: CellCreature, result: Any) -> None:
    state, seconds = creature.state[0], params.frames * params.frame
    share = 1 / params.trials if state.status == _OK else 0.0
    result.status, result.cells, result.springs = state.status, state.cells, state.springs
    result.nerves, result.sensors = count_of(NERVE, creature), count_of(SENSOR, creature)
    for nerve in creature.brain:
        result.nerves += nerve.muscles > 0
    result.muscles = muscles = count_of(MUSCLE, creature)
    result.length, result.width = extent(0, creature), extent(1, creature)
    result.distance, result.late_distance = state.distance * share, state.late_distance * share
    result.speed, result.approach = state.distance * share / seconds, state.approach * share
    result.steering = state.aside / state.drift if state.drift * share > 0 else 0.0
    result.airborne = state.airborne * share / params.frames
    result.twitches = state.twitches * share / seconds / max(muscles, 1)


@no_alloc_kernel
def evaluate_batch(
    genes: Floats, growth: GrowthParams, params: CellParams, creature: CellCreature, out: Records
) -> None:
    for row in range(len(genes)):
        reset(genes[row], growth, params, creature)
        advance(params, creature, params.trials * params.frames * params.frame_steps)
        measure(params, creature, out[row])


@no_alloc_kernel
def record(params: CellParams, creature: CellCreature, steps: Ints, film: Records) -> None:
    second_axis = 1 if params.mechanics.gravity > 0 else 2
    for sample in range(len(steps)):
        advance(params, creature, steps[sample])
        for n in range(film.shape[1]):
            film[sample, n, 0] = creature.motion[n, 0]
            film[sample, n, second_axis] = creature.motion[n, 1]
