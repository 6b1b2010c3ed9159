"""The extended set's flow of control: blocks, loops and calls.

Each instruction here returns the place of the instruction to run next.
"""

import math

from lollop.numerics.arrays import Records
from lollop.numerics.jit import compiled
from lollop.worlds.springs.language import Op
from lollop.worlds.springs.shaping import move_to, nearest_point
from lollop.worlds.springs.workbench import (
    LOCATION,
    REGISTER_ROWS,
    Bench,
    Vector,
    copy_rows,
    get,
    put,
    squared_distance,
)

UNMATCHED = -1
HALT = -1


@compiled
def match_blocks(bench: Bench, genome: Records) -> None:
    """Point `if` at its `else` or `end`, `else` and `loop` at their `end`, `end` at its `loop`."""
    depth = 0
    for place in range(len(genome)):
        op = genome[place].op
        bench.partner[place] = UNMATCHED
        if op == Op.LABEL:
            depth = 0
        elif op == Op.IF or op == Op.LOOP:
            bench.open_blocks[depth] = place
            depth += 1
        elif op == Op.ELSE and depth > 0:
            opener = bench.open_blocks[depth - 1]
            if genome[opener].op == Op.IF and bench.partner[opener] == UNMATCHED:
                bench.partner[opener] = place
        elif op == Op.END and depth > 0:
            depth -= 1
            opener = bench.open_blocks[depth]
            divider = bench.partner[opener]
            bench.partner[opener if divider == UNMATCHED else divider] = place
            if genome[opener].op == Op.LOOP:
                bench.partner[place] = opener


@compiled
def holds(condition: Vector) -> bool:
    x, y, z = condition
    return x >= y if z < 0.0 else x <= y if z > 0.0 else x == y


@compiled
def branch(bench: Bench, genome: Records, place: int, condition: Vector) -> int:
    partner: int = bench.partner[place]
    if partner == UNMATCHED or holds(condition):
        return place + 1
    if genome[partner].op == Op.ELSE and bench.partner[partner] == UNMATCHED:
        return place + 1
    return partner + 1


@compiled
def skip_block(bench: Bench, place: int) -> int:
    end: int = bench.partner[place]
    return place + 1 if end == UNMATCHED else end + 1


@compiled
def enter_loop(bench: Bench, place: int, condition: Vector) -> int:
    if bench.partner[place] == UNMATCHED or not holds(condition):
        return skip_block(bench, place)
    put(bench.loop_conditions, bench.loop_count, condition)
    bench.loop_passes[bench.loop_count] = 0
    bench.loop_count += 1
    return place + 1


@compiled
def end_block(bench: Bench, place: int) -> int:
    opener: int = bench.partner[place]
    if opener == UNMATCHED:
        return place + 1
    loop = bench.loop_count - 1
    x, y, z = get(bench.loop_conditions, loop)
    put(bench.loop_conditions, loop, (x + z, y, z))
    bench.loop_passes[loop] += 1
    if bench.loop_passes[loop] < bench.max_passes and holds(get(bench.loop_conditions, loop)):
        return opener + 1
    bench.loop_count -= 1
    return place + 1


@compiled
def call(bench: Bench, genome: Records, place: int, wanted: Vector) -> int:
    """Go to the label nearest to `wanted`; ties go to the last."""
    label, least = UNMATCHED, math.inf
    for other in range(len(genome)):
        gene = genome[other]
        if gene.op == Op.LABEL:
            distance = squared_distance((gene.x, gene.y, gene.z), wanted)
            if distance <= least:
                label, least = other, distance
    if label == UNMATCHED:
        return place + 1
    depth = bench.call_count
    if depth == bench.max_calls:
        return HALT
    bench.call_returns[depth] = place + 1
    bench.call_stacks[depth] = bench.stack
    copy_rows(bench.registers, bench.call_registers[depth], REGISTER_ROWS)
    bench.call_count += 1
    return label + 1


@compiled
def leave_section(bench: Bench) -> int:
    """Return to the last jump, with the builder as it was then. Body and stacks stay."""
    if bench.call_count == 0:
        return HALT
    bench.call_count -= 1
    depth = bench.call_count
    bench.stack = bench.call_stacks[depth]
    copy_rows(bench.call_registers[depth], bench.registers, REGISTER_ROWS)
    move_to(bench, nearest_point(bench, get(bench.registers, LOCATION)))
    after_jump: int = bench.call_returns[depth]
    return after_jump
