"""Genomes as text: a line for the colour, for each cell and for each hidden neuron."""

import re
from dataclasses import dataclass, field

import numpy as np

from lollop.errors import DamagedFileError, InputError
from lollop.numerics.arrays import Bytes
from lollop.text import choose, quoted
from lollop.worlds.genome_lines import GenomeLines
from lollop.worlds.polyminis.genome import (
    COLOR_BYTES,
    HEADER,
    LARGEST_WEIGHT,
    LINKS,
    WEIGHT_UNIT,
    assemble,
    cells_of,
    layout_of,
)
from lollop.worlds.polyminis.lines import whole
from lollop.worlds.polyminis.settings import MAX_BODY_BYTES, MAX_HIDDEN
from lollop.worlds.polyminis.translation import describe

SPARE_A_LINE = 12
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE | re.ASCII)


def to_text(genome: bytes, table: Bytes) -> str:
    """The table only decides where lines break, and what their comments say."""
    body_bytes, hidden, inputs, outputs = layout_of(np.frombuffer(genome, np.uint8))
    if body_bytes < COLOR_BYTES:
        raise DamagedFileError("A stored genome does not fit its header. Use another copy.")
    body, read = genome[HEADER : HEADER + body_bytes], COLOR_BYTES
    lines = ["world polyminis", _line("color", *body[:COLOR_BYTES])]
    for x, y, functions, shade, u, v, begins, read in cells_of(body, table).tolist():
        links = "".join(link for bit, link in enumerate(LINKS) if body[begins] >> bit & 1)
        words = _line("cell", f"{links or '-':4}", shade, u, v, *body[begins + 2 : read])
        lines.append(f"{words:25} # {x},{y} {describe(functions)}")
    for first in range(read, body_bytes, SPARE_A_LINE):
        lines.append(_line("spare", *body[first : first + SPARE_A_LINE]))
    weights = [f"{n / WEIGHT_UNIT:g}" for n in np.frombuffer(genome[HEADER + body_bytes :], "<i2")]
    for neuron in range(hidden):
        own = weights[neuron * (1 + inputs + outputs) :][: 1 + inputs + outputs]
        lines.append(_line("neuron", *own[: 1 + inputs], "->", *own[1 + inputs :]))
    lines.append(_line("biases", *weights[len(weights) - outputs :]))
    return "\n".join(lines) + "\n"


def _line(*words: object) -> str:
    return " ".join(map(str, words))


@dataclass
class _Parts:
    color: list[int] = field(default_factory=lambda: [128] * COLOR_BYTES)
    stream: list[int] = field(default_factory=list)
    neurons: list[list[int]] = field(default_factory=list)
    biases: list[int] | None = None
    inputs: int | None = None
    outputs: int | None = None

    def take(self, name: str, words: list[str]) -> None:
        if name == "color":
            if len(words) != COLOR_BYTES:
                raise InputError("Give red, green and blue, as in: color 200 120 40")
            self.color = _bytes(words)
        elif name == "cell":
            self.stream += _cell(words)
        elif name == "spare":
            self.stream += _bytes(words)
        elif name == "neuron":
            self._take_neuron(words)
        elif name == "biases":
            self.biases = _weights(words)
            self.outputs = _as_before(self.outputs, len(words), "outputs")
        elif [word.lower() for word in words] != ["polyminis"]:
            raise InputError("A genome is of one world. Keep only the line: world polyminis")
        if COLOR_BYTES + len(self.stream) > MAX_BODY_BYTES or len(self.neurons) > MAX_HIDDEN:
            raise InputError(
                f"A genome holds {MAX_BODY_BYTES:,} bytes of body and {MAX_HIDDEN} neurons at most."
            )

    def _take_neuron(self, words: list[str]) -> None:
        before, arrow, after = (part.split() for part in " ".join(words).partition("->"))
        if not (before and arrow):
            raise InputError("Give its bias, its inputs, -> and its outputs: neuron 0 1 -1 -> 2")
        self.inputs = _as_before(self.inputs, len(before) - 1, "inputs")
        self.outputs = _as_before(self.outputs, len(after), "outputs")
        self.neurons.append(_weights(before + after))


def from_text(text: str, source: str) -> bytes:
    parts, kinds = _Parts(), ("world", "color", "cell", "spare", "neuron", "biases")
    with GenomeLines(text.replace(",", " "), source, "polyminis") as lines:
        for name, *words in map(str.split, lines):
            parts.take(choose(name.lower().replace("colour", "color"), kinds, "line"), words)
    sizes = len(parts.neurons), parts.inputs or 0, parts.outputs or 0
    weights = [weight for neuron in parts.neurons for weight in neuron]
    return assemble(
        bytes(parts.color + parts.stream), *sizes, weights + (parts.biases or [0] * sizes[2])
    )


def _cell(words: list[str]) -> list[int]:
    if len(words) < 5 or not set(links := words[0].lower()) <= set(LINKS + "-"):
        raise InputError(
            "Give its links (of u r d l, or -), shade, texture and genes, as in: cell ur 8 0 0 2"
        )
    shade, u, v = (whole(word, "A shade or texture coordinate", 0, 15) for word in words[1:4])
    bits = sum(1 << bit for bit, link in enumerate(LINKS) if link in links)
    return [shade << 4 | bits, u << 4 | v, *_bytes(words[4:])]


def _bytes(words: list[str]) -> list[int]:
    return [whole(word, "A byte", 0, 255) for word in words]


def _weights(words: list[str]) -> list[int]:
    limit = LARGEST_WEIGHT // WEIGHT_UNIT
    for word in words:
        if not _NUMBER.fullmatch(word) or abs(float(word)) > limit:
            raise InputError(f"A weight is a number from -{limit} to {limit}, not {quoted(word)}.")
    return [round(float(word) * WEIGHT_UNIT) for word in words]


def _as_before(known: int | None, count: int, what: str) -> int:
    if count > 255:
        raise InputError(f"A brain has 255 {what} at most.")
    if known not in (None, count):
        raise InputError(f"This line has {count} {what}, and those before it {known}. Match them.")
    return count
