"""Writes and parses genomes as text: one instruction a line, such as `split(0, 1, 0)`."""

import re

from lollop.errors import DamagedFileError, InputError
from lollop.text import choose, plain, quoted
from lollop.worlds.genome_lines import GenomeLines
from lollop.worlds.springs import language
from lollop.worlds.springs.language import INSTRUCTION, Op, Parameter, ParameterKind, spelling

_FINAL_SEMICOLON = re.compile(r";(?=[^\S\n]*(#|$))", re.MULTILINE)
_LINE = re.compile(r"([\w-]+)(?:\(([^()]*)\))?")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_NAMES_BY_SPELLING = {spelling(name): name for name in language.NAMES}
_ALLOWED = {
    ParameterKind.NOTHING: (Parameter.NONE,),
    ParameterKind.VECTOR: (Parameter.VECTOR,),
    ParameterKind.STACK: language.STACKS,
    ParameterKind.STACK_OR_NOTHING: (*language.STACKS, Parameter.NONE),
    ParameterKind.VECTOR_OR_NAME: (*language.NAMES, Parameter.VECTOR),
}
_ADVICE = {
    ParameterKind.NOTHING: "no parameter. Write just {0}",
    ParameterKind.VECTOR: "a vector, as in {0}(0.1, 0.5, -0.3)",
    ParameterKind.STACK: "a stack, as in {0}(stack-b)",
    ParameterKind.STACK_OR_NOTHING: "a stack or nothing, as in {0}(stack-b)",
    ParameterKind.VECTOR_OR_NAME: "a vector or a name, as in {0}(0.1, 0.5, -0.3) or {0}(up)",
}


def to_text(genome: bytes) -> str:
    if len(genome) % INSTRUCTION.size:
        raise DamagedFileError("A stored genome ends within an instruction. Use another copy.")
    instructions = INSTRUCTION.iter_unpack(genome)
    return "".join(f"{_format_instruction(*fields)}\n" for fields in instructions)


def _format_instruction(op: int, parameter: int, x: float, y: float, z: float) -> str:
    if op >= len(Op) or parameter not in _ALLOWED[language.PARAMETER_KINDS[Op(op)]]:
        raise DamagedFileError("A stored genome holds an unknown instruction. Use another copy.")
    name = spelling(Op(op))
    if parameter == Parameter.NONE:
        return name
    if parameter == Parameter.VECTOR:
        return f"{name}({x!r}, {y!r}, {z!r})"
    return f"{name}({spelling(Parameter(parameter))})"


def from_text(text: str, source: str) -> bytes:
    genome: list[bytes] = []
    with GenomeLines(_FINAL_SEMICOLON.sub("", plain(text)), source, "springs") as lines:
        for line in lines:
            if len(genome) == (limit := language.MAX_GENOME_LENGTH):
                raise InputError(f"A genome holds {limit:,} instructions at most.")
            genome.append(_parse_instruction(line))
    return b"".join(genome)


def _parse_instruction(code: str) -> bytes:
    head, bracket, tail = code.partition("(")
    match = _LINE.fullmatch(head.strip() + bracket + tail)
    if not match:
        raise InputError(
            f"Cannot read {quoted(code)}. Write one instruction a line, as in split(0, 1, 0)."
        )
    op = language.OPS_BY_NAME[choose(match[1], language.OPS_BY_NAME, "instruction")]
    parts = [part.strip() for part in (match[2] or "").split(",")]
    vector: list[float] = []
    if parts == [""]:
        parameter = Parameter.NONE
    elif len(parts) == 1 and parts[0][0].isalpha():
        parameter = _NAMES_BY_SPELLING[choose(parts[0], _NAMES_BY_SPELLING, "parameter")]
    else:
        parameter = Parameter.VECTOR
    if parameter not in _ALLOWED[kind := language.PARAMETER_KINDS[op]]:
        raise InputError(f"{spelling(op)} takes {_ADVICE[kind].format(spelling(op))}.")
    if parameter == Parameter.VECTOR:
        if len(parts) != 3:
            raise InputError(
                f"A vector is three numbers with commas between, as in (0.1, 0.5, -0.3), "
                f"not {quoted(match[2])}."
            )
        vector = [_parse_component(part) for part in parts]
    return language.instruction(op, parameter, *vector)


def _parse_component(text: str) -> float:
    if not _NUMBER.fullmatch(text) or not -1.0 <= float(text) <= 1.0:
        raise InputError(f"A vector's components are numbers from -1 to 1, not {quoted(text)}.")
    return float(text)
