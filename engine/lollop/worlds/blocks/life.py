"""A trial, compiled: sensing, thinking, MuJoCo's step, and being measured."""

from lollop.numerics.jit import compiled, hot_loop, inlined
from lollop.numerics.vectors import ZERO, Vector, add, along, capped, get, norm, put, scale, sub
from lollop.worlds.blocks.brain import think, within
from lollop.worlds.blocks.library import call
from lollop.worlds.blocks.state import (
    CENTER,
    FIRST_ANGLE,
    HALFWAY,
    HAND,
    LAMP,
    START,
    VELOCITY,
    Machine,
    Rules,
    Score,
)
from lollop.worlds.blocks.wiring import ANGLES, FIRST_SENSE, LIGHTS, SENSES, TOUCHES, Mind, Wiring
from lollop.worlds.status import Status

TOUCHING = 0.005  # m from the ground
FASTEST = 200.0  # m/s or radians/s; anything faster has blown up
TURNING = 0.3  # radians/s; a slower joint is not counted as turning
TUG_RATE, TUG_MOST = 5.0, 30.0  # 1/s, and m/s²
SIDES = (0.0, 1.0, -1.0)  # of the light, by trial
_DIVERGED = Status.DIVERGED.value


@hot_loop
def begin_trial(rules: Rules, wiring: Wiring, machine: Machine, score: Score) -> None:
    facts, middle = score.facts[0], center(wiring, machine)
    facts.step, facts.gap, facts.idle_gap = 0, 0.0, 0.0
    score.places[:] = score.headings[:] = 0.0
    put(score.places, CENTER, middle)
    put(score.places, START, middle)
    side = SIDES[facts.trial]
    way = (rules.spread[0] if side else 1.0, side * rules.spread[1], 0.0)
    put(score.places, LAMP, along(middle, way, rules.light))


@hot_loop
def live(
    rules: Rules, wiring: Wiring, mind: Mind, machine: Machine, score: Score, until: int
) -> None:
    facts, places, interval = score.facts[0], score.places, rules.brain_steps * rules.time_step
    while not facts.status and facts.step < until:
        if facts.step % rules.brain_steps == 0:
            seconds = facts.step * rules.time_step
            sense(rules, wiring, mind, machine, get(places, LAMP))
            think(wiring, mind, seconds, interval)
            for motor in range(len(mind.aims)):
                mind.aims[motor] += rules.following * (
                    within(mind.drives[motor], 1.0) - mind.aims[motor]
                )
                machine.ctrl[motor] = (
                    rules.limit * min(seconds / rules.warm_up, 1.0) * mind.aims[motor]
                )
        if facts.playing:
            tug(rules, machine, score)
        call(machine.step, machine.model, machine.data)
        facts.step += 1
        middle = center(wiring, machine)
        put(places, VELOCITY, scale(sub(middle, get(places, CENTER)), 1 / rules.time_step))
        put(places, CENTER, middle)
        if blown_up(machine):
            facts.status = _DIVERGED
        elif not facts.playing:
            keep_count(rules, wiring, machine, score)


@inlined
def center(wiring: Wiring, machine: Machine) -> Vector:
    total = ZERO
    for index in range(len(wiring.blocks)):
        total = along(total, get(machine.xpos, index), wiring.blocks[index].share)
    return total


@inlined
def touches(index: int, rules: Rules, wiring: Wiring, machine: Machine) -> bool:
    lowest = machine.xpos[index, 2]
    for axis in range(3):
        lowest -= abs(machine.xmat[index, 6 + axis]) * wiring.blocks[index].halves[axis]
    return bool(lowest < TOUCHING and not rules.water)


@inlined
def sense(rules: Rules, wiring: Wiring, mind: Mind, machine: Machine, lamp: Vector) -> None:
    for index in range(len(wiring.blocks)):
        block, first, turn = wiring.blocks[index], FIRST_SENSE + SENSES * index, machine.xmat[index]
        for motor in range(block.motors):
            angle = machine.qpos[FIRST_ANGLE + block.first_motor + motor]
            mind.signals[first + ANGLES + motor] = angle / rules.limit
        mind.signals[first + TOUCHES] = touches(index, rules, wiring, machine)
        if rules.light > 0:
            way = sub(lamp, get(machine.xpos, index))
            x, y, z = scale(way, 1 / (norm(way) + 1e-9))
            for axis in range(3):
                mind.signals[first + LIGHTS + axis] = (
                    turn[axis] * x + turn[3 + axis] * y + turn[6 + axis] * z
                )
            mind.signals[first + LIGHTS + 1] *= block.handed


@inlined
def blown_up(machine: Machine) -> bool:
    """MuJoCo does not raise an error then. It counts a warning, and starts afresh."""
    wrong = 0
    for count in machine.warnings:
        wrong += count
    for speed in machine.qvel:
        wrong += not abs(speed) < FASTEST
    return wrong > 0


@inlined
def keep_count(rules: Rules, wiring: Wiring, machine: Machine, score: Score) -> None:
    facts, places = score.facts[0], score.places
    middle = get(places, CENTER)
    if facts.step == rules.steps // 2:
        put(places, HALFWAY, middle)
    if facts.step <= rules.settled:
        put(places, START, middle)
        return
    touching = rules.water
    for index in range(len(wiring.blocks)):
        touching = touching or touches(index, rules, wiring, machine)
    facts.aloft += not touching
    for motor in range(len(score.headings)):
        speed = machine.qvel[FIRST_ANGLE - 1 + motor]
        if abs(speed) > TURNING:
            facts.reversals += speed * score.headings[motor] < 0
            score.headings[motor] = 1.0 if speed > 0 else -1.0
    if rules.light > 0:
        facts.gap += norm(sub(get(places, LAMP), middle))
        facts.idle_gap += norm(sub(get(places, LAMP), get(places, START)))
    if facts.step == rules.steps:
        facts.distance += travel(get(places, START), middle)
        facts.late_distance += travel(get(places, HALFWAY), middle)
        facts.approach += 1 - facts.gap / max(facts.idle_gap, 1e-9) if rules.light > 0 else 0.0


@inlined
def travel(start: Vector, end: Vector) -> float:
    x, y, _ = sub(end, start)
    return norm((x, y, 0.0))


@compiled
def tug(rules: Rules, machine: Machine, score: Score) -> None:
    held = score.facts[0].held
    machine.forces[:] = 0.0
    if held >= 0:
        way = sub(get(score.places, HAND), get(machine.xpos, held))
        hurry = along(scale(way, TUG_RATE * TUG_RATE), get(score.places, VELOCITY), -2 * TUG_RATE)
        put(
            machine.forces,
            held,
            scale(add(capped(hurry, TUG_MOST), (0.0, 0.0, 0.8 * rules.gravity)), machine.mass),
        )
