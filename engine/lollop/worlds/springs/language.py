"""The genetic language: its instructions, their parameters, and how a genome is laid out."""

import struct
from enum import IntEnum, auto

import numpy as np


class Op(IntEnum):
    """The instructions. Genomes store these numbers."""

    # The default set
    ADD = 0
    ADD_LINE = 1
    DIV = 2
    MERGE = 3
    MOD = 4
    MOVE_TO = 5
    MULT = 6
    NOP = 7
    POP = 8
    PUSH = 9
    PUSH_1 = 10
    PUSH_2 = 11
    PUSH_3 = 12
    REMOVE_LINE = 13
    REMOVE_POINT = 14
    ROTATE = 15
    SET_POINT_PARAMETERS = 16
    SET_SPRING_CONSTANTS = 17
    SET_SPRING_FLUCTUATIONS = 18
    SHIFT_DATA_LEFT = 19
    SHIFT_DATA_RIGHT = 20
    SPLIT = 21
    SPLIT_DUP = 22
    SUB = 23
    SWITCH_STACK = 24
    # The extended set
    ELSE = 25
    END = 26
    IF = 27
    JUMP = 28
    LABEL = 29
    LOOP = 30
    PARTIAL = 31
    POP_D = 32
    POP_LINE_D = 33
    PUSH_D = 34
    SET_DILATION = 35
    SPLIT_DUP_ORIENTED = 36
    SPLIT_ORIENTED = 37
    SPLIT_PARTIAL = 38
    SPLIT_PARTIAL_ORIENTED = 39
    TOP_D = 40


class Parameter(IntEnum):
    """An instruction's parameter: a name, a vector or nothing. Genomes store these numbers."""

    STACK_A = 0
    STACK_B = 1
    STACK_C = 2
    STACK_D = 3
    GRAVITY = 4
    DILATION = 5
    POINT_PARAMETERS = 6
    SPRING_CONSTANTS = 7
    SPRING_FLUCTUATIONS = 8
    LOCATION = 9
    RIGHT = 10
    UP = 11
    FORWARD = 12
    VECTOR = 13
    NONE = 14


class ParameterKind(IntEnum):
    """The parameters that an instruction accepts."""

    NOTHING = auto()
    VECTOR = auto()
    STACK = auto()
    STACK_OR_NOTHING = auto()
    VECTOR_OR_NAME = auto()


DEFAULT_SET = tuple(op for op in Op if op <= Op.SWITCH_STACK)
NAMES = tuple(name for name in Parameter if name <= Parameter.FORWARD)
STACKS = NAMES[:4]

PARAMETER_KINDS = (
    dict.fromkeys(Op, ParameterKind.VECTOR_OR_NAME)
    | dict.fromkeys((Op.NOP, Op.POP, Op.ELSE, Op.END), ParameterKind.NOTHING)
    | dict.fromkeys((Op.PUSH_D, Op.POP_D, Op.TOP_D, Op.POP_LINE_D), ParameterKind.NOTHING)
    | dict.fromkeys((Op.SHIFT_DATA_LEFT, Op.SHIFT_DATA_RIGHT), ParameterKind.STACK_OR_NOTHING)
    | {Op.LABEL: ParameterKind.VECTOR, Op.SWITCH_STACK: ParameterKind.STACK}
)

# A genome is a sequence of these records. x, y and z are 0 unless the parameter is VECTOR.
INSTRUCTION = struct.Struct("<BB3d")
INSTRUCTION_DTYPE = np.dtype(
    [("op", "u1"), ("parameter", "u1"), ("x", "<f8"), ("y", "<f8"), ("z", "<f8")]
)
MAX_GENOME_LENGTH = 10_000


def instruction(
    op: int, parameter: int = Parameter.NONE, x: float = 0.0, y: float = 0.0, z: float = 0.0
) -> bytes:
    # Adding zero turns -0.0 into 0.0, so that equal instructions have equal bytes.
    return INSTRUCTION.pack(op, parameter, x + 0.0, y + 0.0, z + 0.0)


def spelling(word: Op | Parameter) -> str:
    return word.name.lower().replace("_", "-")


OPS_BY_NAME = {spelling(op): op for op in Op}
