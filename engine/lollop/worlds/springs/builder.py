"""Running a genome to build its body, in float64."""

from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.jit import compiled, hot_loop
from lollop.numerics.portable import cos_turns, sin_turns
from lollop.worlds.springs import control, shaping
from lollop.worlds.springs.language import (
    INSTRUCTION_DTYPE,
    MAX_GENOME_LENGTH,
    Op,
    Parameter,
)
from lollop.worlds.springs.settings import SpringsSettings
from lollop.worlds.springs.workbench import (
    DILATION,
    FLUCTUATION,
    FORWARD,
    LOCATION,
    PARTIAL,
    POSE_ROWS,
    RIGHT,
    UP,
    ZERO,
    Bench,
    Vector,
    clear,
    copy_rows,
    get,
    new_workbench,
    plus,
    put,
    scaled,
    times,
)

_ALL_SPRINGS = (1.0, 0.0, 0.0)


class Body(NamedTuple):
    """A spring's rest length is the distance between its ends as built."""

    points: Floats  # (points, 3) m
    ends: Ints  # (springs, 2)
    stiffness: Floats  # (springs,) N/m
    fluctuations: Floats  # (springs, 3): delta, start, rate

    def identity(self) -> tuple[bytes, ...]:
        return tuple([array.tobytes() for array in self])


class Builder:
    """For one thread at a time: it reuses its memory."""

    def __init__(self, settings: SpringsSettings) -> None:
        self._benches = new_workbench(settings)
        self._point_count = self._benches["point_count"]
        self._spring_count = self._benches["spring_count"]
        self._built = Body(*(self._benches[name][0] for name in Body._fields))

    def build(self, genome: bytes) -> Body | None:
        """None if the genome passes a limit."""
        program = np.frombuffer(genome, INSTRUCTION_DTYPE)
        if len(program) > MAX_GENOME_LENGTH or not _run(self._benches, program):
            return None
        points, springs, built = self._point_count[0], self._spring_count[0], self._built
        return Body(
            built.points[:points].copy(),
            built.ends[:springs].copy(),
            built.stiffness[:springs].copy(),
            built.fluctuations[:springs].copy(),
        )


@hot_loop
def _run(benches: Records, genome: Records) -> bool:
    bench = benches[0]
    clear(bench)
    control.match_blocks(bench, genome)
    place = 1 if len(genome) > 0 and genome[0].op == Op.LABEL else 0
    steps = 0
    while place != control.HALT:
        if place == len(genome) or genome[place].op == Op.LABEL:
            place = control.leave_section(bench)
            continue
        place = _step(bench, genome, place)
        steps += 1
        if (
            steps > bench.max_steps
            or bench.point_count > bench.max_points
            or bench.spring_count > bench.max_springs
        ):
            return False
    return True


@compiled
def _step(bench: Bench, genome: Records, place: int) -> int:
    gene = genome[place]
    op, value = gene.op, _read(bench, gene.parameter, (gene.x, gene.y, gene.z))
    if op == Op.IF:
        return control.branch(bench, genome, place, value)
    if op == Op.ELSE:
        return control.skip_block(bench, place)
    if op == Op.LOOP:
        return control.enter_loop(bench, place, value)
    if op == Op.END:
        return control.end_block(bench, place)
    if op == Op.JUMP:
        return control.call(bench, genome, place, value)
    # Each of these ignores the instructions of the others.
    _calculate(bench, op, gene.parameter, value)
    _steer(bench, op, value)
    _shape(bench, op, value)
    return place + 1


@compiled
def _read(bench: Bench, parameter: int, vector: Vector) -> Vector:
    if parameter <= Parameter.STACK_D:
        return get(bench.stacks[parameter], bench.tops[parameter])
    if parameter == Parameter.GRAVITY:
        return get(bench.down, 0)
    if parameter == Parameter.DILATION:
        return get(bench.registers, DILATION)
    if parameter == Parameter.POINT_PARAMETERS:
        return bench.mass, 0.0, 0.0
    if parameter == Parameter.SPRING_CONSTANTS:
        return bench.new_stiffness, 0.0, 0.0
    if parameter == Parameter.SPRING_FLUCTUATIONS:
        return get(bench.registers, FLUCTUATION)
    if Parameter.LOCATION <= parameter <= Parameter.FORWARD:
        return get(bench.registers, LOCATION + (parameter - Parameter.LOCATION.value))
    return vector


@compiled
def _calculate(bench: Bench, op: int, parameter: int, value: Vector) -> None:
    """The instructions that work on the four stacks."""
    stack = bench.stack
    if Op.SHIFT_DATA_LEFT <= op <= Op.SHIFT_DATA_RIGHT and parameter <= Parameter.STACK_D:
        stack = parameter
    top = get(bench.stacks[stack], bench.tops[stack])
    x, y, z = value
    if op == Op.ADD:
        top = plus(top, value)
    elif op == Op.SUB:
        top = plus(top, (-x, -y, -z))
    elif op == Op.MULT:
        top = times(top, value)
    elif op == Op.DIV:  # a zero divisor gives an infinity or a NaN, which is stored as 0
        top = top[0] / x, top[1] / y, top[2] / z
    elif op == Op.MOD:
        top = np.fmod(top[0], x), np.fmod(top[1], y), np.fmod(top[2], z)
    elif op == Op.SHIFT_DATA_LEFT:
        top = top[1], top[2], top[0]
    elif op == Op.SHIFT_DATA_RIGHT:
        top = top[2], top[0], top[1]
    elif Op.PUSH <= op <= Op.PUSH_3:
        bench.tops[stack] += 1
        top = (
            x if op == Op.PUSH or op == Op.PUSH_1 else 0.0,
            y if op == Op.PUSH or op == Op.PUSH_2 else 0.0,
            z if op == Op.PUSH or op == Op.PUSH_3 else 0.0,
        )
    elif op == Op.POP and bench.tops[stack] > 0:
        bench.tops[stack] -= 1
        return
    elif op == Op.POP:
        top = ZERO
    elif op == Op.SWITCH_STACK and parameter <= Parameter.STACK_D:
        bench.stack = parameter
    put(bench.stacks[stack], bench.tops[stack], top)


@compiled
def _steer(bench: Bench, op: int, value: Vector) -> None:
    """The instructions that set the builder's own state."""
    if op == Op.ROTATE:
        _rotate(bench, value)
    elif op == Op.SET_SPRING_FLUCTUATIONS:
        x, y, z = value
        put(bench.registers, FLUCTUATION, (_clamped(x), _clamped(y), _clamped(z)))
    elif op == Op.SET_DILATION:
        put(bench.registers, DILATION, value)
    elif op == Op.PARTIAL:
        put(bench.registers, PARTIAL, (abs(value[0]), abs(value[1]), abs(value[2])))
    elif op == Op.PUSH_D:
        copy_rows(bench.registers, bench.poses[bench.pose_count], POSE_ROWS)
        bench.pose_count += 1
    elif (op == Op.POP_D or op == Op.TOP_D or op == Op.POP_LINE_D) and bench.pose_count > 0:
        copy_rows(bench.poses[bench.pose_count - 1], bench.registers, POSE_ROWS)
        if op != Op.TOP_D:
            bench.pose_count -= 1
        point = shaping.nearest_point(bench, get(bench.registers, LOCATION))
        if op == Op.POP_LINE_D:
            shaping.add_line(bench, point)
        shaping.move_to(bench, point)


@compiled
def _shape(bench: Bench, op: int, value: Vector) -> None:
    """The instructions that change the body, or move about it."""
    if op == Op.SPLIT_ORIENTED or op == Op.SPLIT_DUP_ORIENTED or op == Op.SPLIT_PARTIAL_ORIENTED:
        _rotate(bench, value)
        value = get(bench.registers, FORWARD)
    if op == Op.SPLIT or op == Op.SPLIT_ORIENTED:
        shaping.split(bench, value, ZERO)
    elif op == Op.SPLIT_DUP or op == Op.SPLIT_DUP_ORIENTED:
        shaping.split(bench, value, _ALL_SPRINGS)
    elif op == Op.SPLIT_PARTIAL or op == Op.SPLIT_PARTIAL_ORIENTED:
        shaping.split(bench, value, get(bench.registers, PARTIAL))
    elif op == Op.ADD_LINE:
        shaping.add_line(bench, shaping.target_point(bench, value))
    elif op == Op.REMOVE_LINE and bench.point_count > 0:
        shaping.remove_line(bench, shaping.target_point(bench, value))
    elif op == Op.MOVE_TO:
        shaping.move_to(bench, shaping.target_point(bench, value))
    elif op == Op.MERGE:
        shaping.merge(bench, shaping.target_point(bench, value))
    elif op == Op.REMOVE_POINT:
        shaping.remove_point(bench, value)


@compiled
def _rotate(bench: Bench, turns: Vector) -> None:
    planes = (FORWARD, RIGHT), (FORWARD, UP), (RIGHT, UP)
    for axis in range(3):
        turning, towards = planes[axis]
        sine, cosine = sin_turns(turns[axis]), cos_turns(turns[axis])
        a, b = get(bench.registers, turning), get(bench.registers, towards)
        put(bench.registers, turning, plus(scaled(a, cosine), scaled(b, sine)))
        put(bench.registers, towards, plus(scaled(b, cosine), scaled(a, -sine)))


@compiled
def _clamped(component: float) -> float:
    return max(-1.0, min(1.0, component))
