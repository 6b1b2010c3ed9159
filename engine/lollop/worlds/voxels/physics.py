"""One time step of one body: damped springs, gravity and the ground, in float32.

Each lane does the same operations in the same order at every vector width, so all widths give the
same bits. Velocities are kept as the move of one step. A spring's `stiffness` is k/2 below.
"""

from typing import Any

import numpy as np

from lollop.numerics.arrays import Records
from lollop.numerics.jit import inlined
from lollop.numerics.lanes import Lanes, Triple, fma, load, negate, store, triple
from lollop.worlds.contact import with_contact
from lollop.worlds.voxels.state import (
    FORCE,
    FORCE_X,
    FORCE_XY,
    FORCE_Y,
    POSITION,
    XY,
    YZ,
    ZX,
    VoxelCreature,
    VoxelParams,
)
from lollop.worlds.voxels.table_access import (
    lane_count,
    read,
    read_triple,
    shifted,
    write,
    zeros_like,
)

TINY = 1e-12  # m², added to squared lengths so that no spring divides by zero


@inlined
def take_steps(creature: VoxelCreature, params: VoxelParams, since_update: int, count: int) -> None:
    """`since_update` counts the steps already taken since the muscles were last updated."""
    damping = np.float32(params.damping)
    for step in range(since_update + 1, since_update + count + 1):
        # Three passes with short chains of dependent operations are faster than one long pass.
        find_tensions(creature, np.float32(step), damping)
        add_up_forces(creature)
        move_points(creature, params)


@inlined
def find_tensions(creature: VoxelCreature, time: np.float32, damping: np.float32) -> None:
    """Store force over length for each point's three edges and six diagonals."""
    table, progress, zero = creature.table[0].rows, creature.progress[0], zeros(creature)
    first, x, y, rising = progress.first, progress.x_stride, progress.y_stride, progress.rising
    for block in range(len(creature.points)):
        at, springs = first + block * lane_count(zero), creature.springs[block]
        here = read_triple(table, POSITION, at, zero)
        at_z = read_triple(table, POSITION, at + 1, zero)
        at_x = read_triple(table, POSITION, at + x, zero)
        far = read_triple(table, POSITION, at + x + 1, zero)
        edge_tension(springs[ZX], at_z - here, time, damping)
        edge_tension(springs[XY], at_x - here, time, damping)
        diagonal_tensions(springs[ZX], far - here, at_z - at_x, time, damping)
        if block < rising:
            at_y = read_triple(table, POSITION, at + y, zero)
            edge_tension(springs[YZ], at_y - here, time, damping)
            far = read_triple(table, POSITION, at + x + y, zero)
            diagonal_tensions(springs[XY], far - here, at_x - at_y, time, damping)
            far = read_triple(table, POSITION, at + y + 1, zero)
            diagonal_tensions(springs[YZ], far - here, at_y - at_z, time, damping)


@inlined
def edge_tension(springs: Any, edge: Triple, time: np.float32, damping: np.float32) -> None:
    square, push = squared(edge), fma(load(springs, "edge_rate"), time, load(springs, "edge_push"))
    stiffness, before = load(springs, "edge_stiffness"), load(springs, "edge_square")
    store(springs, "edge_square", square)
    store(springs, "edge_tension", tension(square, before, stiffness, push, damping))


@inlined
def diagonal_tensions(
    springs: Any, main: Triple, cross: Triple, time: np.float32, damping: np.float32
) -> None:
    push = fma(load(springs, "diagonal_rate"), time, load(springs, "diagonal_push"))
    stiffness = load(springs, "diagonal_stiffness")
    square, before = squared(main), load(springs, "main_square")
    store(springs, "main_square", square)
    store(springs, "main_tension", tension(square, before, stiffness, push, damping))
    square, before = squared(cross), load(springs, "cross_square")
    store(springs, "cross_square", square)
    store(springs, "cross_tension", tension(square, before, stiffness, push, damping))


@inlined
def tension(
    square: Lanes, before: Lanes, stiffness: Lanes, push: Lanes, damping: np.float32
) -> Lanes:
    # With s = l², a spring pulls with F = k/2 · (l − rest²/l) + k · damping · dl/dt, which is
    # F = l · (k/2 · (s + damping · ds/dt) − k/2 · rest²) / s. No square root is needed.
    return fma(stiffness, fma(square - before, damping, square), negate(push)) / square


@inlined
def add_up_forces(creature: VoxelCreature) -> None:
    """Add up the forces that each point's nine springs exert on their ends."""
    table, progress, zero = creature.table[0].rows, creature.progress[0], zeros(creature)
    first, x, y, rising = progress.first, progress.x_stride, progress.y_stride, progress.rising
    carry_x = carry_y = carry_z = triple(zero, zero, zero)
    for block in range(len(creature.points)):
        at, springs = first + block * lane_count(zero), creature.springs[block]
        square_tensions = tensions(springs[ZX]), tensions(springs[XY]), tensions(springs[YZ])
        carry_x = add_up_component(table, 0, at, x, y, square_tensions, block < rising, carry_x)
        carry_y = add_up_component(table, 1, at, x, y, square_tensions, block < rising, carry_y)
        carry_z = add_up_component(table, 2, at, x, y, square_tensions, block < rising, carry_z)


@inlined
def tensions(springs: Any) -> tuple[Lanes, Lanes, Lanes]:
    return (
        load(springs, "edge_tension"),
        load(springs, "main_tension"),
        load(springs, "cross_tension"),
    )


@inlined
def add_up_component(
    table: Records,
    axis: int,
    at: int,
    x: int,
    y: int,
    square_tensions: Any,
    rises: bool,
    carry: Triple,
) -> Triple:
    """Adds up one block's forces along one axis. Returns those that spill into the next block."""
    (edge_z, main_zx, cross_zx), (edge_x, main_xy, cross_xy), (edge_y, main_yz, cross_yz) = (
        square_tensions
    )
    row = POSITION + axis
    here, at_z = read(table, row, at, carry), read(table, row, at + 1, carry)
    at_x = read(table, row, at + x, carry)
    on_xz = (here - read(table, row, at + x + 1, carry)) * main_zx
    on_z, on_x = (here - at_z) * edge_z, (here - at_x) * edge_x
    from_here, on_y, on_yz = on_z + on_x + on_xz, zeros_like(here), zeros_like(here)
    on_z, on_x = pulled(on_z, on_x, at_x - at_z, cross_zx)
    if rises:
        at_y = read(table, row, at + y, carry)
        on_y = (here - at_y) * edge_y
        on_xy = (here - read(table, row, at + x + y, carry)) * main_xy
        on_yz = (here - read(table, row, at + y + 1, carry)) * main_yz
        from_here = from_here + (on_y + on_xy + on_yz)
        on_z, on_y = pulled(on_z, on_y, at_y - at_z, cross_yz)
        on_x, on_y = pulled(on_x, on_y, at_y - at_x, cross_xy)
        write(table, FORCE_XY + axis, at, on_xy)
    # A force on the next point along z moves up one lane, and so needs no row of its own.
    beside = triple(on_z, on_xz, on_yz)
    arriving = shifted(carry, beside)
    write(table, FORCE + axis, at, arriving.x - from_here)
    write(table, FORCE_X + axis, at, arriving.y + on_x)
    write(table, FORCE_Y + axis, at, arriving.z + on_y)
    return beside


@inlined
def pulled(on_first: Lanes, on_second: Lanes, span: Lanes, tension: Lanes) -> tuple[Lanes, Lanes]:
    """Returns the forces on two points, with those of a spring between them added."""
    return fma(span, tension, on_first), fma(negate(span), tension, on_second)


@inlined
def move_points(creature: VoxelCreature, params: VoxelParams) -> None:
    """Semi-implicit Euler: forces change the move, the ground corrects it, and then it is made."""
    table, progress, zero = creature.table[0].rows, creature.progress[0], zeros(creature)
    first, x, y = progress.first, progress.x_stride, progress.y_stride
    gravity = triple(zero + params.gravity_x, zero + params.gravity_y, zero + params.gravity_z)
    up = triple(zero, zero + 1.0, zero)
    for block in range(len(creature.points)):
        at, points = first + block * lane_count(zero), creature.points[block]
        move = free_move(table, points, at, x, y, gravity)
        position = read_triple(table, POSITION, at, zero)
        move = with_contact(move, position.y, up, params.friction)
        store(points, "move", move)
        write(table, POSITION, at, position + move)


@inlined
def free_move(table: Records, points: Any, at: int, x: int, y: int, gravity: Triple) -> Triple:
    """Returns a block's next move under its springs and gravity alone."""
    force = read_triple(table, FORCE, at, gravity) + read_triple(table, FORCE_X, at - x, gravity)
    force = force + (
        read_triple(table, FORCE_Y, at - y, gravity)
        + read_triple(table, FORCE_XY, at - x - y, gravity)
    )
    move = fma(gravity, load(points, "present"), load(points, "move"))
    return fma(force, load(points, "inverse_mass"), move)


@inlined
def zeros(creature: VoxelCreature) -> Lanes:
    """Returns a vector of zeros, with as many lanes as the creature's arrays have."""
    return zeros_like(load(creature.points[0], "inverse_mass"))


@inlined
def squared(span: Triple) -> Lanes:
    return fma(span.z, span.z, fma(span.y, span.y, fma(span.x, span.x, TINY)))
