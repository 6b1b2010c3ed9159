"""The walkers' kernel: a head and two feet as point masses, springy legs, and the fleeing food."""

import math
from typing import Any

from lollop.numerics import vectors as vec
from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.numerics.portable import quick_sin_cos
from lollop.numerics.vectors import add, add_scaled, dot, get_vector, norm, scale, set_vector, sub
from lollop.worlds.walkers import genome
from lollop.worlds.walkers import state as row
from lollop.worlds.walkers.state import FACING, FOOD, HEAD, LEFT, RIGHT, Walker, WalkerParams

STANCE = 0.1  # leg lengths from the middle to each foot at the start
FOOTFALL = 0.02  # leg lengths that a foot must lift for its landing to count
TURNING_SECONDS = 0.3  # to face a new goal
FALL_SECONDS = 1.5  # for which a fall is shown; then it lies still or, if interactive, gets up
LEASH_PULL = 2.0  # as a multiple of the food's pull
_TINY = 1e-12
Tilt = tuple[float, float]


@no_alloc_kernel
def reset(params: WalkerParams, walker: Walker) -> None:
    state = walker.state[0]
    state.step = state.meals = state.airborne = state.footfalls = 0
    state.interactive = state.leashed = state.food_held = 0
    state.ate_at, state.path, state.slip, state.food_speed = -params.pause, 0.0, 0.0, 0.0
    set_vector(walker.positions, FOOD, (params.food_start, 0.0, 0.0))
    set_vector(walker.positions, FACING, (1.0, 0.0, 0.0))
    stand_up(vec.ZERO, params, walker)


@compiled
def stand_up(spot: vec.Vector, params: WalkerParams, walker: Walker) -> None:
    positions, facing = walker.positions, get_vector(walker.positions, FACING)
    aside = scale((-facing[2], 0.0, facing[0]), STANCE * params.leg)
    set_vector(positions, HEAD, add(spot, (0.0, params.leg * math.sqrt(1 - STANCE * STANCE), 0.0)))
    set_vector(positions, LEFT, sub(spot, aside))
    set_vector(positions, RIGHT, add(spot, aside))
    walker.velocities[:] = 0.0
    walker.lifts[:] = 0.0
    walker.state[0].fell_at, walker.state[0].energy = -1, params.full_energy


@no_alloc_kernel
def advance(genes: Floats, params: WalkerParams, walker: Walker, until: int, replay: bool) -> None:
    """Steps until the step `until`. A fall ends the measuring, so only a replay goes on."""
    state = walker.state[0]
    while state.step < until:
        if state.fell_at >= 0:
            fall_is_over = (state.step - state.fell_at) * params.time_step >= FALL_SECONDS
            if fall_is_over and state.interactive:
                stand_up(vec.horizontal(get_vector(walker.positions, HEAD)), params, walker)
            elif fall_is_over or not replay:
                return
        take_step(genes, params, walker)


@inlined
def take_step(genes: Floats, params: WalkerParams, walker: Walker) -> None:
    state, positions, velocities = walker.state[0], walker.positions, walker.velocities
    head, standing, dt = get_vector(positions, HEAD), state.fell_at < 0, params.time_step
    goal = get_vector(positions, row.POINTER if state.leashed else FOOD)
    to_goal = vec.horizontal(sub(goal, head))
    wanted_facing = vec.limit_length(scale(to_goal, 1 / params.reach), 1.0)
    facing = add_scaled(get_vector(positions, FACING), wanted_facing, dt / TURNING_SECONDS)
    facing = scale(facing, 1.0 / (norm(facing) + _TINY))
    set_vector(positions, FACING, facing)

    head_force = vec.ZERO
    if standing:
        pull = vec.limit_length(scale(to_goal, params.pull), params.max_pull)
        head_force = scale(pull, LEASH_PULL if state.leashed else 1.0)
    tilt = sensed_tilt(genes, facing, params, walker)
    for foot in range(LEFT, RIGHT + 1):
        span = sub(get_vector(positions, foot), head)
        rate, length = sub(get_vector(velocities, foot), get_vector(velocities, HEAD)), norm(span)
        axis = scale(span, 1.0 / (length + _TINY))
        turning, rest_length = vec.ZERO, params.leg
        if standing and state.energy > 0:
            aim, rest_length = leg_aim(genes, foot - LEFT, facing, tilt, state.step * dt, params)
            # Tangent to the sphere about the head. As Ventrella has it, it acts on the foot alone.
            turning = scale(sub(aim, axis), params.turn_stiffness)
            turning = add_scaled(turning, rate, -params.turn_damping)
            turning = add_scaled(turning, axis, -dot(turning, axis))
            turning = vec.limit_length(turning, params.strength)
        tension = params.stiffness * (length - rest_length) + params.damping * dot(rate, axis)
        head_force = add_scaled(head_force, axis, tension)
        accelerate(velocities, foot, add_scaled(turning, axis, -tension), dt / params.foot_mass)
    accelerate(velocities, HEAD, head_force, dt / params.head_mass)

    touching = 0
    for point in range(HEAD, RIGHT + 1):
        touching += move_point(point, params, walker)
    state.step += 1
    if standing:
        state.airborne += touching == 0
        state.path += norm(vec.horizontal(get_vector(velocities, HEAD))) * dt
        state.energy = params.full_energy if state.interactive else max(state.energy - dt, 0.0)
        eat_and_move_food(params, walker)
        if positions[HEAD, 1] < params.fallen_height:
            state.fell_at = state.step


@inlined
def accelerate(velocities: Floats, point: int, force: vec.Vector, dt_over_mass: float) -> None:
    set_vector(velocities, point, add_scaled(get_vector(velocities, point), force, dt_over_mass))


@inlined
def sensed_tilt(genes: Floats, facing: vec.Vector, params: WalkerParams, walker: Walker) -> Tilt:
    """Returns the head's lean over the feet, plus some of its speed: forwards and to the right."""
    feet = scale(add(get_vector(walker.positions, LEFT), get_vector(walker.positions, RIGHT)), 0.5)
    lean, speed = sub(get_vector(walker.positions, HEAD), feet), get_vector(walker.velocities, HEAD)
    right = (-facing[2], 0.0, facing[0])
    return (
        dot(add_scaled(lean, speed, params.lead * genes[genome.LEAD_FORWARD]), facing) / params.leg,
        dot(add_scaled(lean, speed, params.lead * genes[genome.LEAD_SIDE]), right) / params.leg,
    )


@inlined
def wave(genes: Floats, leg: int, kind: int, cycles: float, tilt: float) -> float:
    # offset + gain · tilt + amplitude · (1 + gain · tilt) · sin 2π(f t + phase + gain · tilt / 8)
    first = genome.FIRST_WAVE + (3 * leg + kind) * genome.WAVE_GENES
    shift = (2 * genes[first + genome.ON_PHASE] - 1) * tilt / 8
    boost = 1 + (2 * genes[first + genome.ON_AMPLITUDE] - 1) * tilt
    offset = genes[first + genome.OFFSET] - 0.5 + (2 * genes[first + genome.ON_OFFSET] - 1) * tilt
    sine = quick_sin_cos(cycles + genes[first + genome.PHASE] + shift)[0]
    return float(offset + genes[first + genome.AMPLITUDE] * boost * sine)


@inlined
def leg_aim(
    genes: Floats, leg: int, facing: vec.Vector, tilt: Tilt, time: float, params: WalkerParams
) -> tuple[vec.Vector, float]:
    """Returns the direction in which a leg should point, and its rest length."""
    gene = genes[genome.HARMONIC + leg]
    harmonic = 0.5 if gene < 0.1 else 2.0 if gene > 0.9 else 1.0
    frequency = params.slowest + (params.fastest - params.slowest) * genes[genome.FREQUENCY]
    cycles = harmonic * frequency * time
    pitch, roll = params.response * tilt[0], params.response * tilt[1]
    forward = params.swing * wave(genes, leg, genome.FORWARD, cycles, pitch)
    right = params.swing * wave(genes, leg, genome.SIDE, cycles, roll)
    aim = (facing[0] * forward - facing[2] * right, -1.0, facing[2] * forward + facing[0] * right)
    drawn_up = min(max(wave(genes, leg, genome.LENGTH, cycles, roll), 0.0), 1.0)
    return scale(aim, 1.0 / norm(aim)), params.leg * (1 - params.kick * drawn_up)


@inlined
def move_point(point: int, params: WalkerParams, walker: Walker) -> bool:
    """Returns whether the point touches the ground, which stops it without a bounce."""
    state, dt, position = walker.state[0], params.time_step, get_vector(walker.positions, point)
    velocity = add(get_vector(walker.velocities, point), (0.0, -params.gravity * dt, 0.0))
    push = -position[1] / dt - velocity[1]
    if push > 0:
        # Friction slows the slip by up to μ × the push.
        slip = vec.horizontal(velocity)
        slip = sub(slip, vec.limit_length(slip, params.friction * push))
        velocity = (slip[0], velocity[1] + push, slip[2])
        if state.fell_at < 0:
            state.slip += norm(slip) * dt
            state.footfalls += walker.lifts[point] > FOOTFALL * params.leg
    walker.lifts[point] = 0.0 if push > 0 else max(walker.lifts[point], position[1])
    set_vector(walker.velocities, point, velocity)
    set_vector(walker.positions, point, add_scaled(position, velocity, dt))
    return push > 0


@inlined
def eat_and_move_food(params: WalkerParams, walker: Walker) -> None:
    state, dt, food = walker.state[0], params.time_step, get_vector(walker.positions, FOOD)
    away = vec.horizontal(sub(food, get_vector(walker.positions, HEAD)))
    gap, velocity = norm(away), get_vector(walker.velocities, FOOD)
    if gap < params.reach and state.step - state.ate_at >= params.pause and state.energy > 0:
        state.meals, state.ate_at, state.food_speed = state.meals + 1, state.step, norm(velocity)
        state.energy = min(state.energy + params.meal, params.full_energy)
    if not state.food_held:
        veer = params.veer_sine if state.meals % 2 else -params.veer_sine
        flight = add_scaled(scale(away, params.veer_cosine), (-away[2], 0.0, away[0]), veer)
        # a = repulsion · meals / d², which stops growing within half the reach
        near = max(gap, params.reach / 2)
        acceleration = params.repulsion * state.meals / (near * near * (gap + _TINY))
        velocity = add_scaled(velocity, flight, acceleration * dt)
        velocity = scale(velocity, 1 / (1 + params.drag * dt))
        set_vector(walker.velocities, FOOD, velocity)
        set_vector(walker.positions, FOOD, add_scaled(food, velocity, dt))


@no_alloc_kernel
def measure(params: WalkerParams, walker: Walker, result: Any) -> None:
    state = walker.state[0]
    steps = state.fell_at if state.fell_at >= 0 else state.step
    result.time_up = seconds = steps * params.time_step
    result.meals, result.food_speed = state.meals, state.food_speed
    result.path, result.speed = state.path, state.path / seconds
    result.airborne = state.airborne / steps
    result.slip = state.slip / (2 * state.path + _TINY)
    result.cadence = state.footfalls / seconds


@no_alloc_kernel
def evaluate_batch(genes: Floats, params: WalkerParams, walker: Walker, results: Records) -> None:
    for index in range(len(genes)):
        reset(params, walker)
        advance(genes[index], params, walker, params.steps, False)
        measure(params, walker, results[index])


@no_alloc_kernel
def record(genes: Floats, params: WalkerParams, walker: Walker, steps: Ints, film: Records) -> None:
    for sample in range(len(steps)):
        advance(genes, params, walker, steps[sample], False)
        for point in range(HEAD, RIGHT + 1):
            set_vector(film[sample], point, get_vector(walker.positions, point))
