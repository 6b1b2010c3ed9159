"""One step of point masses and springs, in a fluid or on land, by fourth-order Runge-Kutta."""

import math

import numpy as np

from lollop.numerics.arrays import Records
from lollop.numerics.gathers import gather, scatter
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.numerics.lanes import fma, load, negate, sqrt
from lollop.worlds.cells.state import WIDTH, CellCreature, Mechanics

_TINY = 1e-12  # m², so that a spring of no length has no direction
PULL_SECONDS, PULL_SPEED = 0.1, 4.0  # a held cell's time to reach the pointer, and its most m/s


@no_alloc_kernel
def take_step(mechanics: Mechanics, creature: CellCreature) -> None:
    size, dt = 4 * creature.state[0].cells, np.float32(mechanics.time_step)
    motion, stage = creature.motion.reshape(-1), creature.stage.reshape(-1)
    rates, total = creature.rates.reshape(-1), creature.total.reshape(-1)
    half, sixth = dt * np.float32(0.5), dt / np.float32(6)
    # y += (k₁ + 2 k₂ + 2 k₃ + k₄) dt / 6
    compute_rates(creature.motion, mechanics, creature)
    for n in range(size):
        total[n], stage[n] = rates[n], motion[n] + half * rates[n]
    for lead in (half, dt):
        compute_rates(creature.stage, mechanics, creature)
        for n in range(size):
            total[n], stage[n] = total[n] + (rates[n] + rates[n]), motion[n] + lead * rates[n]
    compute_rates(creature.stage, mechanics, creature)
    for n in range(size):
        motion[n] += sixth * (total[n] + rates[n])


@compiled
def compute_rates(motion: Records, mechanics: Mechanics, creature: CellCreature) -> None:
    state, rates, weight = creature.state[0], creature.rates, np.float32(-mechanics.gravity)
    for n in range(state.cells):
        rates[n, 0], rates[n, 1] = motion[n, 2], motion[n, 3]
        rates[n, 2], rates[n, 3] = 0.0, weight
    if mechanics.gravity > 0:
        for n in range(state.cells):
            if motion[n, 1] < 0:
                ground_contact(motion, n, mechanics, rates)
    for number in range((state.springs + WIDTH - 1) // WIDTH):
        spring_forces(creature.bundles[number], motion, mechanics, rates)
    if state.held >= 0:
        pull_held_cell(motion, creature)


@inlined
def spring_forces(springs: Records, motion: Records, mechanics: Mechanics, rates: Records) -> None:
    """Adds the elastic forces and the fluid's drag, for a bundle of eight springs at once."""
    ax, ay, avx, avy = gather(motion, springs["a"])
    bx, by, bvx, bvy = gather(motion, springs["b"])
    dx, dy = bx - ax, by - ay
    length = sqrt(fma(dx, dx, fma(dy, dy, _TINY)))
    inv_length = 1.0 / length
    ux, uy = dx * inv_length, dy * inv_length
    stretch_rate = fma(bvx - avx, ux, (bvy - avy) * uy)
    stretch = length - load(springs, "rest")
    tension = fma(stretch, mechanics.stiffness, stretch_rate * mechanics.damping)
    # F = −l √(v² + v₀²) (c⊥ v⊥ + c∥ v∥), for the velocity v of its middle; half on each end
    vx, vy = (avx + bvx) * 0.5, (avy + bvy) * 0.5
    speed = sqrt(fma(vx, vx, fma(vy, vy, mechanics.viscous_speed * mechanics.viscous_speed)))
    swept = length * load(springs, "exposure") * speed
    across = swept * (-0.5 * mechanics.drag_across)
    relief = swept * (0.5 * (mechanics.drag_across - mechanics.drag_along)) * fma(vx, ux, vy * uy)
    drag_x, drag_y = fma(across, vx, relief * ux), fma(across, vy, relief * uy)
    scatter(rates, springs["a"], fma(tension, ux, drag_x), fma(tension, uy, drag_y))
    scatter(rates, springs["b"], fma(negate(tension), ux, drag_x), fma(negate(tension), uy, drag_y))


@inlined
def ground_contact(motion: Records, n: int, mechanics: Mechanics, rates: Records) -> None:
    # N = k · depth · (1 − c v), and friction −μ N v / √(v² + creep²)
    elastic = -motion[n, 1] * mechanics.ground_stiffness
    push = elastic * max(1 - mechanics.ground_damping * motion[n, 3], 0)
    slip = float(motion[n, 2])
    speed = math.sqrt(slip * slip + mechanics.creep * mechanics.creep)
    rates[n, 2] -= mechanics.friction * push * slip / speed
    rates[n, 3] += push


@compiled
def pull_held_cell(motion: Records, creature: CellCreature) -> None:
    state, rates, held = creature.state[0], creature.rates, creature.state[0].held
    dx, dy = state.pointer_x - motion[held, 0], state.pointer_y - motion[held, 1]
    pace = min(1 / PULL_SECONDS, PULL_SPEED / math.sqrt(dx * dx + dy * dy + _TINY))
    rates[held, 0], rates[held, 1] = dx * pace, dy * pace
    for axis in range(2):
        rates[held, 2 + axis] = (rates[held, axis] - motion[held, 2 + axis]) / PULL_SECONDS
