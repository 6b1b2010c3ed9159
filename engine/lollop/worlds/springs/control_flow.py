"""The builder's conditionals, loops and calls, which are in the extended instruction set.

A function that runs an instruction returns the index of the next instruction, or HALT.
"""

import math

from lollop.numerics.arrays import Records
from lollop.numerics.jit import compiled
from lollop.numerics.vectors import Vector, get_vector, squared_distance
from lollop.worlds.springs import builder_state as memory
from lollop.worlds.springs.body_edits import move_to, nearest_point
from lollop.worlds.springs.builder_state import BuilderState, copy_rows, put_finite
from lollop.worlds.springs.language import Op

UNMATCHED = -1
HALT = -1


@compiled
def match_blocks(state: BuilderState, genome: Records) -> None:
    """Records each block instruction's partner, the instruction that it may jump to.

    That is the `else` or `end` for `if`, the `end` for `else` and `loop`, and the `loop` for `end`.
    """
    depth = 0
    for index in range(len(genome)):
        op = genome[index].op
        state.partner[index] = UNMATCHED
        if op == Op.LABEL:
            depth = 0
        elif op == Op.IF or op == Op.LOOP:
            state.open_blocks[depth] = index
            depth += 1
        elif op == Op.ELSE and depth > 0:
            opener = state.open_blocks[depth - 1]
            if genome[opener].op == Op.IF and state.partner[opener] == UNMATCHED:
                state.partner[opener] = index
        elif op == Op.END and depth > 0:
            depth -= 1
            opener = state.open_blocks[depth]
            divider = state.partner[opener]
            state.partner[opener if divider == UNMATCHED else divider] = index
            if genome[opener].op == Op.LOOP:
                state.partner[index] = opener


@compiled
def is_true(condition: Vector) -> bool:
    x, y, z = condition
    return x >= y if z < 0.0 else x <= y if z > 0.0 else x == y


@compiled
def branch(state: BuilderState, genome: Records, index: int, condition: Vector) -> int:
    partner: int = state.partner[index]
    if partner == UNMATCHED or is_true(condition):
        return index + 1
    if genome[partner].op == Op.ELSE and state.partner[partner] == UNMATCHED:
        return index + 1
    return partner + 1


@compiled
def skip_block(state: BuilderState, index: int) -> int:
    end: int = state.partner[index]
    return index + 1 if end == UNMATCHED else end + 1


@compiled
def enter_loop(state: BuilderState, index: int, condition: Vector) -> int:
    if state.partner[index] == UNMATCHED or not is_true(condition):
        return skip_block(state, index)
    put_finite(state.loop_conditions, state.loop_count, condition)
    state.loop_passes[state.loop_count] = 0
    state.loop_count += 1
    return index + 1


@compiled
def end_block(state: BuilderState, index: int) -> int:
    opener: int = state.partner[index]
    if opener == UNMATCHED:
        return index + 1
    loop = state.loop_count - 1
    x, y, z = get_vector(state.loop_conditions, loop)
    put_finite(state.loop_conditions, loop, (x + z, y, z))
    state.loop_passes[loop] += 1
    condition = get_vector(state.loop_conditions, loop)
    if state.loop_passes[loop] < state.max_passes and is_true(condition):
        return opener + 1
    state.loop_count -= 1
    return index + 1


@compiled
def call(state: BuilderState, genome: Records, index: int, wanted: Vector) -> int:
    """Calls the label that is nearest to `wanted`. The last label wins a tie."""
    label, least = UNMATCHED, math.inf
    for other in range(len(genome)):
        gene = genome[other]
        if gene.op == Op.LABEL:
            distance = squared_distance((gene.x, gene.y, gene.z), wanted)
            if distance <= least:
                label, least = other, distance
    if label == UNMATCHED:
        return index + 1
    depth = state.call_count
    if depth == state.max_calls:
        return HALT
    state.call_returns[depth] = index + 1
    state.call_stacks[depth] = state.stack
    copy_rows(state.registers, state.call_registers[depth], memory.REGISTER_ROWS)
    state.call_count += 1
    return label + 1


@compiled
def return_from_call(state: BuilderState) -> int:
    """Returns from a call and restores the registers. The body and the stacks are kept."""
    if state.call_count == 0:
        return HALT
    state.call_count -= 1
    depth = state.call_count
    state.stack = state.call_stacks[depth]
    copy_rows(state.call_registers[depth], state.registers, memory.REGISTER_ROWS)
    move_to(state, nearest_point(state, get_vector(state.registers, memory.LOCATION)))
    after_jump: int = state.call_returns[depth]
    return after_jump
