"""The kernel: point masses and springs in a fluid or on a ground, by fourth-order Runge-Kutta."""

import math

import numpy as np

from lollop.numerics.arrays import Records
from lollop.numerics.gathers import gather, scatter
from lollop.numerics.jit import compiled, hot_loop, inlined
from lollop.numerics.lanes import fma, load, negate, sqrt
from lollop.worlds.cells.state import WIDTH, Creature, Matter

_TINY = 1e-12  # m², so that a spring of no length has no direction
TUG_SECONDS, TUG_SPEED = 0.1, 4.0  # in which a held cell nears the hand, and its most m/s


@hot_loop
def take_step(matter: Matter, creature: Creature) -> None:
    size, dt = 4 * creature.facts[0].cells, np.float32(matter.time_step)
    state, stage = creature.state.reshape(-1), creature.stage.reshape(-1)
    rates, total = creature.rates.reshape(-1), creature.total.reshape(-1)
    half, sixth = dt * np.float32(0.5), dt / np.float32(6)
    # y += (k₁ + 2 k₂ + 2 k₃ + k₄) dt / 6
    find_rates(creature.state, matter, creature)
    for n in range(size):
        total[n], stage[n] = rates[n], state[n] + half * rates[n]
    for reach in (half, dt):
        find_rates(creature.stage, matter, creature)
        for n in range(size):
            total[n], stage[n] = total[n] + (rates[n] + rates[n]), state[n] + reach * rates[n]
    find_rates(creature.stage, matter, creature)
    for n in range(size):
        state[n] += sixth * (total[n] + rates[n])


@compiled
def find_rates(state: Records, matter: Matter, creature: Creature) -> None:
    facts, rates, weight = creature.facts[0], creature.rates, np.float32(-matter.gravity)
    for n in range(facts.cells):
        rates[n, 0], rates[n, 1], rates[n, 2], rates[n, 3] = state[n, 2], state[n, 3], 0.0, weight
    if matter.gravity > 0:
        for n in range(facts.cells):
            if state[n, 1] < 0:
                ground_contact(state, n, matter, rates)
    for number in range((facts.springs + WIDTH - 1) // WIDTH):
        spring_forces(creature.bundles[number], state, matter, rates)
    if facts.held >= 0:
        follow_the_hand(state, creature)


@inlined
def spring_forces(springs: Records, state: Records, matter: Matter, rates: Records) -> None:
    """Of eight springs: their own, and the fluid's on them."""
    ax, ay, avx, avy = gather(state, springs["a"])
    bx, by, bvx, bvy = gather(state, springs["b"])
    dx, dy = bx - ax, by - ay
    length = sqrt(fma(dx, dx, fma(dy, dy, _TINY)))
    share = 1.0 / length
    ux, uy = dx * share, dy * share
    growing = fma(bvx - avx, ux, (bvy - avy) * uy)
    tension = fma(length - load(springs, "rest"), matter.stiffness, growing * matter.damping)
    # F = −l √(v² + v₀²) (c⊥ v⊥ + c∥ v∥), for the velocity v of its middle; half on each end
    vx, vy = (avx + bvx) * 0.5, (avy + bvy) * 0.5
    swept = (
        length
        * load(springs, "wet")
        * sqrt(fma(vx, vx, fma(vy, vy, matter.viscous_speed * matter.viscous_speed)))
    )
    across = swept * (-0.5 * matter.drag_across)
    relief = swept * (0.5 * (matter.drag_across - matter.drag_along)) * fma(vx, ux, vy * uy)
    drag_x, drag_y = fma(across, vx, relief * ux), fma(across, vy, relief * uy)
    scatter(rates, springs["a"], fma(tension, ux, drag_x), fma(tension, uy, drag_y))
    scatter(rates, springs["b"], fma(negate(tension), ux, drag_x), fma(negate(tension), uy, drag_y))


@inlined
def ground_contact(state: Records, n: int, matter: Matter, rates: Records) -> None:
    # N = k · depth · (1 − c v), and friction −μ N v / √(v² + creep²)
    push = -state[n, 1] * matter.ground_stiffness * max(1 - matter.ground_damping * state[n, 3], 0)
    slip = float(state[n, 2])
    rates[n, 2] -= (
        matter.friction * push * slip / math.sqrt(slip * slip + matter.creep * matter.creep)
    )
    rates[n, 3] += push


@compiled
def follow_the_hand(state: Records, creature: Creature) -> None:
    facts, rates = creature.facts[0], creature.rates
    dx, dy = facts.hand_x - state[facts.held, 0], facts.hand_y - state[facts.held, 1]
    pace = min(1 / TUG_SECONDS, TUG_SPEED / math.sqrt(dx * dx + dy * dy + _TINY))
    rates[facts.held, 0], rates[facts.held, 1] = dx * pace, dy * pace
    for axis in range(2):
        rates[facts.held, 2 + axis] = (
            rates[facts.held, axis] - state[facts.held, 2 + axis]
        ) / TUG_SECONDS
