"""Genomes as text: layers of letters for a direct genome, and formulas for a CPPN."""

import math
import re

import numpy as np

from lollop.errors import InputError
from lollop.text import choose, quoted
from lollop.worlds.genome_lines import GenomeLines
from lollop.worlds.voxels import genome as genes
from lollop.worlds.voxels.genome import (
    BIAS,
    CONTROLS,
    FIRST_OUTPUT,
    FULL,
    LETTERS,
    MAX_SIDE,
    PHASE,
    TISSUE,
    UNIT,
    Cppn,
    CppnNode,
    GenomeHeader,
    Voxels,
)

DEFAULT_FREQUENCY = 2500  # mHz
KEYWORDS = ("lattice", "clock", "layer", "muscle", *genes.PARTS)

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?"
_SIGNED = re.compile(rf"[+-]?{_NUMBER}", re.ASCII)
_TERM = re.compile(rf"([+-]) ?({_NUMBER})? ?\*? ?([a-z]\w*)? ?", re.ASCII)
_CALL = re.compile(r"([a-z]+) ?\((.*)\)")
_HIDDEN = re.compile(r"n([1-9]\d{1,3})", re.ASCII)


def to_text(genome: bytes) -> str:
    header = GenomeHeader.of(genome)
    lines = [
        "world voxels",
        f"lattice {header.length} {header.height} {header.width}",
        f"clock {header.frequency / UNIT:g}",
    ]
    if header.encoding == genes.DIRECT:
        lines += _voxel_lines(header, genes.decode_voxels(genome))
    else:
        for part, network in enumerate(genes.decode_networks(genome)):
            lines += [
                genes.PARTS[part],
                *(_formula(part, *item) for item in sorted(network.items())),
            ]
    return "\n".join(lines) + "\n"


def _voxel_lines(header: GenomeHeader, voxels: Voxels) -> list[str]:
    """Each layer is seen from above, with the head to the right."""
    lines = []
    for number, layer in enumerate(voxels[..., TISSUE].transpose(0, 2, 1).tolist(), 1):
        lines += [f"layer {number}", *("  " + "".join(LETTERS[n] for n in row) for row in layer)]
    differs = (voxels != genes.default_voxels(header))[..., PHASE:].any(axis=3)
    for y, x, z in np.argwhere(differs).tolist():
        controls = zip(CONTROLS, voxels[y, x, z, PHASE:].tolist(), strict=True)
        values = [f"{name}={n / FULL:g}" for name, n in controls if n or name in CONTROLS[:2]]
        lines.append(" ".join([f"muscle {x + 1} {y + 1} {z + 1}", *values]))
    return lines


def _formula(part: int, number: int, node: CppnNode) -> str:
    formula = f"{node.weights[BIAS] / UNIT:g}"
    for source, weight in sorted(node.weights.items())[1:]:
        formula += f" {'-' if weight < 0 else '+'} {abs(weight) / UNIT:g} {_name(part, source)}"
    if node.function != genes.LINEAR:
        formula = f"{genes.FUNCTIONS[node.function]}({formula})"
    return f"  {_name(part, number)} = {formula}"


def _name(part: int, number: int) -> str:
    if number >= FIRST_OUTPUT:
        return genes.OUTPUTS[part][number - FIRST_OUTPUT]
    return f"n{number}" if genes.is_hidden(number) else genes.INPUTS[number - 1]


def from_text(text: str, source: str) -> bytes:
    """Returns the genome that `text` describes. Errors begin with `source` and the line."""
    with GenomeLines(text, source, "voxels") as lines:
        parser = _GenomeParser(lines)
        for line in lines:
            parser.read(" ".join(line.lower().split()))
        return parser.genome()


class _GenomeParser:
    """Builds a genome from its lines, which `read` takes in order."""

    def __init__(self, lines: GenomeLines) -> None:
        self._lines = lines
        self._given: set[object] = set()
        self._lattice: tuple[int, int, int] | None = None
        self._frequency = DEFAULT_FREQUENCY
        self._layers: list[list[tuple[int, str]]] = []  # each row with its line
        self._muscles: list[tuple[int, tuple[int, ...], dict[int, int]]] = []
        self._networks = [genes.blank_network(genes.BODY), genes.blank_network(genes.BRAIN)]
        self._part: int | None = None  # the network whose formulas are being read
        self._terms = sum(map(len, self._networks))

    def read(self, code: str) -> None:
        first, *rest = re.sub("[=,:]", " ", code).split() or [code]
        if self._part is not None and "=" in code:
            self._read_formula(self._part, *(side.strip() for side in code.split("=", 1)))
        elif self._layers and first not in KEYWORDS and "=" not in code:
            self._read_row(code.replace(" ", ""))
        else:
            self._read_statement(choose(first, KEYWORDS, "word"), rest)

    def _check_not_repeated(self, key: object, name: str) -> None:
        if key in self._given:
            raise InputError(f"{name} is given twice. Keep one.")
        self._given.add(key)

    def _read_statement(self, keyword: str, words: list[str]) -> None:
        if keyword == "lattice":
            self._check_not_repeated(keyword, "The lattice")
            self._lattice = _three_counts(
                words, "the length, height and width, as in lattice 5 4 4"
            )
        elif keyword == "clock":
            self._check_not_repeated(keyword, "The clock")
            self._frequency = _scaled(" ".join(words), UNIT, 0, genes.MAX_FREQUENCY, "The clock")
        elif keyword == "muscle":
            self._read_muscle(words)
        elif keyword == "layer":
            if words not in ([], [str(len(self._layers) + 1)]):
                raise InputError(
                    f"Layers count up from the ground. This is {len(self._layers) + 1}."
                )
            if len(self._layers) == MAX_SIDE:
                raise InputError(f"A lattice has at most {MAX_SIDE} layers.")
            self._layers.append([])
        elif words:
            raise InputError(f"Put {quoted(keyword)} on a line of its own, above its formulas.")
        else:
            self._part = genes.PARTS.index(keyword)
        if self._part is not None and (self._layers or self._muscles):
            raise InputError("A genome has either layers and muscles, or a body and a brain.")

    def _read_row(self, letters: str) -> None:
        if unknown := [letter for letter in letters if letter not in LETTERS]:
            key = ", ".join(f"{a} {b}" for a, b in zip(LETTERS, genes.TISSUES, strict=True))
            raise InputError(f"{quoted(unknown[0])} is no tissue. The letters are: {key}.")
        if max(len(letters), len(self._layers[-1]) + 1) > MAX_SIDE:
            raise InputError(f"A layer has at most {MAX_SIDE} rows of {MAX_SIDE} letters.")
        self._layers[-1].append((self._lines.number, letters))

    def _read_muscle(self, words: list[str]) -> None:
        place = _three_counts(words[:3], "the letter, layer and row, as in muscle 2 1 4 phase=0.5")
        self._check_not_repeated(place, "This muscle")
        if len(words) % 2 == 0:
            raise InputError("Write each control as name=value, as in phase=0.5")
        controls = {}
        for word, value in zip(words[3::2], words[4::2], strict=True):
            name = choose(word, CONTROLS, "control")
            self._check_not_repeated((place, name), f"The control {name}")
            amount = _scaled(value, FULL, -1, 1, "A control")
            controls[PHASE + CONTROLS.index(name)] = amount % FULL if name == "phase" else amount
        self._muscles.append((self._lines.number, place, controls))

    def _read_formula(self, part: int, name: str, formula: str) -> None:
        network, function = self._networks[part], genes.LINEAR
        if hidden := _HIDDEN.fullmatch(name):
            number = int(hidden[1])
        elif re.fullmatch(r"n\d*", name):
            raise InputError(f"Hidden nodes are named n10 to n9999, not {quoted(name)}.")
        else:
            output = choose(name, genes.OUTPUTS[part], f"output of the {genes.PARTS[part]}")
            number = FIRST_OUTPUT + genes.OUTPUTS[part].index(output)
        self._check_not_repeated((part, number), f"The node {name}")
        if call := _CALL.fullmatch(formula):
            function = genes.FUNCTIONS.index(choose(call[1], genes.FUNCTIONS, "function"))
            formula = call[2].strip()
        weights = _read_sum(formula, network, number)
        self._terms += len(weights) - (number in network)
        if self._terms > genes.MAX_TERMS:
            raise InputError(f"A CPPN has at most {genes.MAX_TERMS:,} biases and links.")
        network[number] = CppnNode(function, weights)

    def genome(self) -> bytes:
        if self._part is not None:
            header = GenomeHeader(
                genes.CPPN, *(self._lattice or genes.DEFAULT_LATTICE), self._frequency
            )
            return genes.encode_networks(header, self._networks)
        rows = [row for layer in self._layers for _, row in layer]
        if not rows:
            raise InputError("There is no body. Write the line 'layer', and rows such as mmbmm.")
        drawn = max(map(len, rows)), len(self._layers), max(map(len, self._layers))
        length, height, width = self._lattice or drawn
        header = GenomeHeader(genes.DIRECT, length, height, width, self._frequency)
        voxels = genes.default_voxels(header)
        outside = (
            f"lies outside the lattice, which is {length} long, {height} high and {width} wide."
        )
        for y, layer in enumerate(self._layers):
            for z, (line, letters) in enumerate(layer):
                self._lines.number = line
                if len(letters) > length or y >= height or z >= width:
                    raise InputError(f"This row {outside}")
                voxels[y, : len(letters), z, TISSUE] = list(map(LETTERS.index, letters))
        for line, (x, y, z), controls in self._muscles:
            self._lines.number = line
            if x > length or y > height or z > width:
                raise InputError(f"This muscle {outside}")
            voxels[y - 1, x - 1, z - 1, list(controls)] = list(controls.values())
        return genes.encode_voxels(header, voxels)


def _read_sum(formula: str, network: Cppn, number: int) -> dict[int, int]:
    """Returns the weights in text such as `0.5 + 2 x - n40`, by source."""
    weights, at = dict[int, int](), 0
    formula = formula if formula.startswith(("+", "-")) else f"+{formula}"
    while at < len(formula):
        term = _TERM.match(formula, at)
        if not term or not (term[2] or term[3]):
            raise InputError("Write a sum, bare or in one function, as in sin(0.5 + 2 x - 1 n40).")
        source, at = _source(term[3], network, number) if term[3] else BIAS, term.end()
        if source in weights:
            raise InputError(f"The sum has {term[3] or 'a plain number'} twice. Add them up.")
        most = genes.MAX_WEIGHT / UNIT
        weights[source] = _scaled(term[1] + (term[2] or "1"), UNIT, -most, most, "A weight")
    return {BIAS: 0} | weights


def _source(name: str, network: Cppn, reader: int) -> int:
    if name in genes.INPUTS:
        return 1 + genes.INPUTS.index(name)
    if (hidden := _HIDDEN.fullmatch(name)) and genes.can_read(network, reader, int(hidden[1])):
        return int(hidden[1])
    raise InputError(
        f"A node reads {', '.join(genes.INPUTS)} and the nodes above it that have lower numbers, "
        f"but not {quoted(name)}."
    )


def _three_counts(words: list[str], meaning: str) -> tuple[int, int, int]:
    counts = [int(word) if re.fullmatch("[0-9]{1,3}", word) else 0 for word in words]
    if len(counts) != 3 or not all(1 <= count <= MAX_SIDE for count in counts):
        raise InputError(f"Give three whole numbers from 1 to {MAX_SIDE}: {meaning}")
    return counts[0], counts[1], counts[2]


def _scaled(word: str, unit: int, low: float, high: float, what: str) -> int:
    value = float(word) if _SIGNED.fullmatch(word) else math.nan
    if not low <= value <= high:
        raise InputError(f"{what} is a number from {low:g} to {high:g}, not {quoted(word)}.")
    return round(value * unit)
