"""The kernel: three point masses, two legs, and the food."""

import math

from lollop.numerics.arrays import Floats, Records
from lollop.numerics.jit import compiled, hot_loop, inlined
from lollop.numerics.portable import quick_sin_cos
from lollop.numerics.vectors import (
    ZERO,
    Vector,
    add,
    along,
    capped,
    dot,
    get,
    level,
    norm,
    put,
    scale,
    sub,
)
from lollop.worlds.walkers.state import (
    AMPLITUDE,
    FACING,
    FIRST_WAVE,
    FOOD,
    FORWARD,
    FREQUENCY,
    HAND,
    HARMONIC,
    HEAD,
    LEAD_FORWARD,
    LEAD_SIDE,
    LEFT,
    LENGTH,
    OFFSET,
    ON_AMPLITUDE,
    ON_OFFSET,
    ON_PHASE,
    PHASE,
    RIGHT,
    SIDE,
    WAVE_GENES,
    Rules,
    Walker,
)

STANCE, FOOTFALL = 0.1, 0.02  # shares of a leg: to each side at birth, and the least lift of a step
TURNING_SECONDS = 0.3  # in which it comes to face its goal
FALL_SECONDS = 1.5  # that a fall is played out, after which it lies still or, in play, gets up
LEASH_PULL = 2.0  # times the food's
_TINY = 1e-12


@hot_loop
def hatch(rules: Rules, walker: Walker) -> None:
    facts = walker.facts[0]
    facts.step = facts.meals = facts.aloft = facts.footfalls = 0
    facts.playing = facts.leashed = facts.lured = 0
    facts.ate, facts.path, facts.slip, facts.food_speed = -rules.pause, 0.0, 0.0, 0.0
    put(walker.places, FOOD, (rules.food_start, 0.0, 0.0))
    put(walker.places, FACING, (1.0, 0.0, 0.0))
    stand(ZERO, rules, walker)


@compiled
def stand(place: Vector, rules: Rules, walker: Walker) -> None:
    facing = get(walker.places, FACING)
    aside = scale((-facing[2], 0.0, facing[0]), STANCE * rules.leg)
    put(walker.places, HEAD, add(place, (0.0, rules.leg * math.sqrt(1 - STANCE * STANCE), 0.0)))
    put(walker.places, LEFT, sub(place, aside))
    put(walker.places, RIGHT, add(place, aside))
    walker.velocities[:] = 0.0
    walker.lifts[:] = 0.0
    walker.facts[0].fell, walker.facts[0].energy = -1, rules.full_energy


@hot_loop
def live(genes: Floats, rules: Rules, walker: Walker, until: int, watched: bool) -> None:
    """A fall ends what is measured, so only one that is `watched` goes on after it."""
    facts = walker.facts[0]
    while facts.step < until:
        if facts.fell >= 0:
            lain = (facts.step - facts.fell) * rules.time_step >= FALL_SECONDS
            if lain and facts.playing:
                stand(level(get(walker.places, HEAD)), rules, walker)
            elif lain or not watched:
                return
        take_step(genes, rules, walker)


@inlined
def take_step(genes: Floats, rules: Rules, walker: Walker) -> None:
    facts = walker.facts[0]
    places = walker.places
    velocities = walker.velocities
    dt = rules.time_step
    head, up = get(places, HEAD), facts.fell < 0
    way = level(sub(get(places, HAND if facts.leashed else FOOD), head))
    facing = along(
        get(places, FACING), capped(scale(way, 1 / rules.reach), 1.0), dt / TURNING_SECONDS
    )
    facing = scale(facing, 1.0 / (norm(facing) + _TINY))
    put(places, FACING, facing)

    on_head = ZERO
    if up:
        on_head = scale(
            capped(scale(way, rules.pull), rules.most_pull), LEASH_PULL if facts.leashed else 1.0
        )
    tilt = sensed_tilt(genes, facing, rules, walker)
    for foot in range(LEFT, RIGHT + 1):
        span, rate = sub(get(places, foot), head), sub(get(velocities, foot), get(velocities, HEAD))
        length = norm(span)
        out = scale(span, 1.0 / (length + _TINY))
        turning, rest = ZERO, rules.leg
        if up and facts.energy > 0:
            aim, rest = leg_aim(genes, foot - LEFT, facing, tilt, facts.step * dt, rules)
            # Tangent to the sphere about the head. As in the text, it acts on the foot alone.
            turning = along(scale(sub(aim, out), rules.turn_stiffness), rate, -rules.turn_damping)
            turning = capped(along(turning, out, -dot(turning, out)), rules.strength)
        tension = rules.leg_stiffness * (length - rest) + rules.leg_damping * dot(rate, out)
        on_head = along(on_head, out, tension)
        put(
            velocities,
            foot,
            along(get(velocities, foot), along(turning, out, -tension), dt / rules.foot_mass),
        )
    put(velocities, HEAD, along(get(velocities, HEAD), on_head, dt / rules.head_mass))

    touching = 0
    for point in range(HEAD, RIGHT + 1):
        touching += move(point, rules, walker)
    facts.step += 1
    if up:
        facts.aloft += touching == 0
        facts.path += norm(level(get(velocities, HEAD))) * dt
        facts.energy = rules.full_energy if facts.playing else max(facts.energy - dt, 0.0)
        chase(rules, walker)
        if places[HEAD, 1] < rules.fallen:
            facts.fell = facts.step


@inlined
def sensed_tilt(genes: Floats, facing: Vector, rules: Rules, walker: Walker) -> tuple[float, float]:
    """Forwards and to the right: the head's place over the feet, and some of its speed."""
    feet = scale(add(get(walker.places, LEFT), get(walker.places, RIGHT)), 0.5)
    lean, speed = sub(get(walker.places, HEAD), feet), get(walker.velocities, HEAD)
    right = (-facing[2], 0.0, facing[0])
    return (
        dot(along(lean, speed, rules.lead * genes[LEAD_FORWARD]), facing) / rules.leg,
        dot(along(lean, speed, rules.lead * genes[LEAD_SIDE]), right) / rules.leg,
    )


@inlined
def wave(genes: Floats, leg: int, which: int, cycles: float, tilt: float, rules: Rules) -> float:
    # offset + gain · tilt + amplitude · (1 + gain · tilt) · sin 2π(f t + phase + gain · tilt / 8)
    first, felt = FIRST_WAVE + (3 * leg + which) * WAVE_GENES, rules.response * tilt
    shift = (2 * genes[first + ON_PHASE] - 1) * felt / 8
    amplitude = genes[first + AMPLITUDE] * (1 + (2 * genes[first + ON_AMPLITUDE] - 1) * felt)
    steady = genes[first + OFFSET] - 0.5 + (2 * genes[first + ON_OFFSET] - 1) * felt
    return float(steady + amplitude * quick_sin_cos(cycles + genes[first + PHASE] + shift)[0])


@inlined
def leg_aim(
    genes: Floats, leg: int, facing: Vector, tilt: tuple[float, float], seconds: float, rules: Rules
) -> tuple[Vector, float]:
    """The way in which it is to point, and its length at rest."""
    gene = genes[HARMONIC + leg]
    harmonic = 0.5 if gene < 0.1 else 2.0 if gene > 0.9 else 1.0
    cycles = (
        harmonic * (rules.slowest + (rules.fastest - rules.slowest) * genes[FREQUENCY]) * seconds
    )
    forward = rules.swing * wave(genes, leg, FORWARD, cycles, tilt[0], rules)
    right = rules.swing * wave(genes, leg, SIDE, cycles, tilt[1], rules)
    aim = (facing[0] * forward - facing[2] * right, -1.0, facing[2] * forward + facing[0] * right)
    drawn_up = min(max(wave(genes, leg, LENGTH, cycles, tilt[1], rules), 0.0), 1.0)
    return scale(aim, 1.0 / norm(aim)), rules.leg * (1 - rules.kick * drawn_up)


@inlined
def move(point: int, rules: Rules, walker: Walker) -> bool:
    """Gives whether it touches the ground, which stops it without a bounce."""
    facts, dt, place = walker.facts[0], rules.time_step, get(walker.places, point)
    velocity = add(get(walker.velocities, point), (0.0, -rules.gravity * dt, 0.0))
    push = -place[1] / dt - velocity[1]
    if push > 0:
        # Friction takes up to μ × the push from its slip.
        slip = sub(level(velocity), capped(level(velocity), rules.friction * push))
        velocity = (slip[0], velocity[1] + push, slip[2])
        if facts.fell < 0:
            facts.slip += norm(slip) * dt
            facts.footfalls += walker.lifts[point] > FOOTFALL * rules.leg
    walker.lifts[point] = 0.0 if push > 0 else max(walker.lifts[point], place[1])
    put(walker.velocities, point, velocity)
    put(walker.places, point, along(place, velocity, dt))
    return push > 0


@inlined
def chase(rules: Rules, walker: Walker) -> None:
    facts, dt, food = walker.facts[0], rules.time_step, get(walker.places, FOOD)
    away = level(sub(food, get(walker.places, HEAD)))
    gap, velocity = norm(away), get(walker.velocities, FOOD)
    if gap < rules.reach and facts.step - facts.ate >= rules.pause and facts.energy > 0:
        facts.meals, facts.ate, facts.food_speed = facts.meals + 1, facts.step, norm(velocity)
        facts.energy = min(facts.energy + rules.meal, rules.full_energy)
    if not facts.lured:
        veer = rules.veer_sine if facts.meals % 2 else -rules.veer_sine
        flight = along(scale(away, rules.veer_cosine), (-away[2], 0.0, away[0]), veer)
        # a = repulsion · meals / d², which stops growing within half the reach
        near = max(gap, rules.reach / 2)
        hurry = rules.repulsion * facts.meals / (near * near * (gap + _TINY))
        velocity = scale(along(velocity, flight, hurry * dt), 1 / (1 + rules.food_drag * dt))
        put(walker.velocities, FOOD, velocity)
        put(walker.places, FOOD, along(food, velocity, dt))


@hot_loop
def measure(rules: Rules, walker: Walker, traits: Floats) -> None:
    """In the order of the world's traits."""
    facts = walker.facts[0]
    steps = facts.fell if facts.fell >= 0 else facts.step
    seconds = steps * rules.time_step
    values = (
        seconds,
        float(facts.meals),
        facts.food_speed,
        facts.path,
        facts.path / seconds,
        facts.aloft / steps,
        facts.slip / (2 * facts.path + _TINY),
        facts.footfalls / seconds,
    )
    for index in range(len(values)):
        traits[index] = values[index]


@hot_loop
def evaluate_all(genes: Floats, rules: Rules, walker: Walker, traits: Floats) -> None:
    for row in range(len(genes)):
        hatch(rules, walker)
        live(genes[row], rules, walker, rules.steps, False)
        measure(rules, walker, traits[row])


@hot_loop
def film(
    genes: Floats, rules: Rules, walker: Walker, first: int, every: int, places: Records
) -> None:
    for moment in range(len(places)):
        live(genes, rules, walker, first + (moment - 1) * every if moment else 0, False)
        for point in range(HEAD, RIGHT + 1):
            put(places[moment], point, get(walker.places, point))
