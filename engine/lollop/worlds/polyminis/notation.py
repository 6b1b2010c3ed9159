"""Writes and parses genomes as text, with a line for the colour, each cell and each neuron."""

import re
from dataclasses import dataclass, field

import numpy as np

from lollop.errors import DamagedFileError, InputError
from lollop.numerics.arrays import Bytes
from lollop.text import choose, quoted
from lollop.worlds.genome_lines import GenomeLines
from lollop.worlds.polyminis import genome as layout
from lollop.worlds.polyminis.genome import COLOR_BYTES, HEADER_BYTES, LINKS, WEIGHT_UNIT
from lollop.worlds.polyminis.setting_lines import read_integer
from lollop.worlds.polyminis.settings import MAX_BODY_BYTES, MAX_HIDDEN
from lollop.worlds.polyminis.translation import describe

SPARE_BYTES_PER_LINE = 12
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE | re.ASCII)


def to_text(genome: bytes, table: Bytes) -> str:
    """The translation `table` decides only where lines break and what their comments say."""
    body_bytes, hidden, inputs, outputs = layout.read_header(np.frombuffer(genome, np.uint8))
    if body_bytes < COLOR_BYTES:
        raise DamagedFileError("A stored genome does not fit its header. Use another copy.")
    body, end = genome[HEADER_BYTES : HEADER_BYTES + body_bytes], COLOR_BYTES
    lines = ["world polyminis", _join("color", *body[:COLOR_BYTES])]
    for x, y, functions, shade, u, v, begins, end in layout.cells_of(body, table).tolist():
        links = "".join(link for bit, link in enumerate(LINKS) if body[begins] >> bit & 1)
        words = _join("cell", f"{links or '-':4}", shade, u, v, *body[begins + 2 : end])
        lines.append(f"{words:25} # {x},{y} {describe(functions)}")
    for first in range(end, body_bytes, SPARE_BYTES_PER_LINE):
        lines.append(_join("spare", *body[first : first + SPARE_BYTES_PER_LINE]))
    brain = np.frombuffer(genome[HEADER_BYTES + body_bytes :], "<i2")
    weights, slots = [f"{weight / WEIGHT_UNIT:g}" for weight in brain], 1 + inputs + outputs
    for neuron in range(hidden):
        row = weights[neuron * slots : (neuron + 1) * slots]
        lines.append(_join("neuron", *row[: 1 + inputs], "->", *row[1 + inputs :]))
    lines.append(_join("biases", *weights[len(weights) - outputs :]))
    return "\n".join(lines) + "\n"


def _join(*words: object) -> str:
    return " ".join(map(str, words))


@dataclass
class _Parts:
    """The parts of a genome that have been read so far."""

    color: list[int] = field(default_factory=lambda: [128] * COLOR_BYTES)
    cell_bytes: list[int] = field(default_factory=list)
    neurons: list[list[int]] = field(default_factory=list)
    biases: list[int] | None = None
    inputs: int | None = None
    outputs: int | None = None

    def read_line(self, name: str, words: list[str]) -> None:
        if name == "color":
            if len(words) != COLOR_BYTES:
                raise InputError("Give red, green and blue, as in: color 200 120 40")
            self.color = _read_bytes(words)
        elif name == "cell":
            self.cell_bytes += _read_cell(words)
        elif name == "spare":
            self.cell_bytes += _read_bytes(words)
        elif name == "neuron":
            self._read_neuron(words)
        elif name == "biases":
            self.biases = _read_weights(words)
            self.outputs = _matching_count(self.outputs, len(words), "outputs")
        elif [word.lower() for word in words] != ["polyminis"]:
            raise InputError("A genome is of one world. Keep only the line: world polyminis")
        if COLOR_BYTES + len(self.cell_bytes) > MAX_BODY_BYTES or len(self.neurons) > MAX_HIDDEN:
            raise InputError(
                f"A genome holds {MAX_BODY_BYTES:,} bytes of body and {MAX_HIDDEN} neurons at most."
            )

    def _read_neuron(self, words: list[str]) -> None:
        before, arrow, after = (part.split() for part in " ".join(words).partition("->"))
        if not (before and arrow):
            raise InputError("Give its bias, its inputs, -> and its outputs: neuron 0 1 -1 -> 2")
        self.inputs = _matching_count(self.inputs, len(before) - 1, "inputs")
        self.outputs = _matching_count(self.outputs, len(after), "outputs")
        self.neurons.append(_read_weights(before + after))


def from_text(text: str, source: str) -> bytes:
    parts, kinds = _Parts(), ("world", "color", "cell", "spare", "neuron", "biases")
    with GenomeLines(text.replace(",", " "), source, "polyminis") as lines:
        for name, *words in map(str.split, lines):
            parts.read_line(choose(name.lower().replace("colour", "color"), kinds, "line"), words)
    sizes = len(parts.neurons), parts.inputs or 0, parts.outputs or 0
    weights = [weight for neuron in parts.neurons for weight in neuron]
    weights += parts.biases or [0] * sizes[2]
    return layout.assemble(bytes(parts.color + parts.cell_bytes), *sizes, weights)


def _read_cell(words: list[str]) -> list[int]:
    if len(words) < 5 or not set(links := words[0].lower()) <= set(LINKS + "-"):
        raise InputError(
            "Give its links (of u r d l, or -), shade, texture and genes, as in: cell ur 8 0 0 2"
        )
    shade, u, v = (
        read_integer(word, "A shade or texture coordinate", 0, 15) for word in words[1:4]
    )
    bits = sum(1 << bit for bit, link in enumerate(LINKS) if link in links)
    return [shade << 4 | bits, u << 4 | v, *_read_bytes(words[4:])]


def _read_bytes(words: list[str]) -> list[int]:
    return [read_integer(word, "A byte", 0, 255) for word in words]


def _read_weights(words: list[str]) -> list[int]:
    limit = layout.LARGEST_WEIGHT // WEIGHT_UNIT
    for word in words:
        if not _NUMBER.fullmatch(word) or abs(float(word)) > limit:
            raise InputError(f"A weight is a number from -{limit} to {limit}, not {quoted(word)}.")
    return [round(float(word) * WEIGHT_UNIT) for word in words]


def _matching_count(known: int | None, count: int, what: str) -> int:
    """Returns `count`, after checking that it equals the count of earlier lines."""
    if count > 255:
        raise InputError(f"A brain has 255 {what} at most.")
    if known not in (None, count):
        raise InputError(f"This line has {count} {what}, and those before it {known}. Match them.")
    return count
