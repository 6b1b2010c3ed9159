"""Writes a block creature's genome, which is a graph, as text, and parses that text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lollop.errors import InputError
from lollop.text import choose, quoted
from lollop.worlds.blocks import genome
from lollop.worlds.blocks.genome import FACES, INPUTS, JOINTS, Description, Graph, Input, Link
from lollop.worlds.genome_lines import GenomeLines

_NUMBER = re.compile(r"[+-]?(\d{1,9}(\.\d*)?|\.\d+)", re.ASCII)


class _Key(NamedTuple):
    """What a `key=value` may hold. The limits and the default count units."""

    unit: float
    lowest: int
    highest: int
    default: int = 0


_BLOCK_NUMBER = _Key(1, 0, genome.MAX_DESCRIPTIONS - 1)
_WEIGHT = _Key(genome.WEIGHT_STEP, -genome.MAX_WEIGHT, genome.MAX_WEIGHT)
_KEYS = {  # by kind of line
    "body": {"root": _BLOCK_NUMBER, "tempo": _Key(0.01, 0, 100, 60)},
    "block": dict.fromkeys(("length", "width", "height"), _Key(0.01, 1, 255, 20))
    | {"repeat": _Key(1, 1, genome.MAX_REPEAT, 1)},
    "link": {
        "to": _BLOCK_NUMBER,
        "scale": _Key(0.01, 25, 200, 100),
        "mirror": _Key(1, 0, 1),
        "lag": _Key(0.01, 0, 99),
    },
    "neuron": {"motor": _Key(1, 0, 3)},
}


def to_text(graph: Graph) -> str:
    def keys_text(kind: str, *values: int) -> str:
        pairs = zip(_KEYS[kind].items(), values, strict=True)
        return " ".join(f"{name}={value * key.unit:g}" for (name, key), value in pairs)

    lines = ["world blocks", f"body {keys_text('body', graph.root, graph.tempo)}"]
    for number, block in enumerate(graph.descriptions):
        sizes = keys_text("block", *block.size, block.repeat)
        lines.append(f"block {number} {JOINTS[block.joint]} {sizes}")
        for face, link in sorted(block.links.items()):
            rest = keys_text("link", link.to, link.scale, link.mirror, link.lag)
            lines.append(f"  link {FACES[face]} {rest}")
        for neuron in block.neurons:
            inputs = " ".join(map(_input_text, neuron.inputs))
            motor = keys_text("neuron", neuron.motor)
            lines.append(f"  neuron {genome.FUNCTIONS[neuron.function]} {inputs} {motor}")
    return "\n".join(lines) + "\n"


def _input_text(signal: Input) -> str:
    index = "" if signal.source == genome.TOUCH else f".{signal.index}"
    source = "" if signal.source == genome.ONE else f"*{genome.SOURCES[signal.source]}{index}"
    return f"{signal.weight * genome.WEIGHT_STEP:g}{source}"


def from_text(text: str, source: str) -> Graph:
    graph, references = Graph(0, 60, []), list[tuple[int, int]]()  # (line number, block)
    with GenomeLines(text.lower(), source, "blocks") as lines:
        for line in lines:
            words = re.sub(r" ?([=*]) ?", r"\1", " ".join(line.split())).split()
            references += [(lines.number, block) for block in _read_line(words, graph)]
        if not graph.descriptions:
            raise InputError("There is no block. Begin with: block 0 rigid length=0.4")
        for lines.number, block in references:
            if block >= len(graph.descriptions):
                raise InputError(f"There is no block {block}. Add it, or name another.")
    return graph


def _read_line(words: list[str], graph: Graph) -> list[int]:
    """Adds the line to `graph`. Returns the numbers of the blocks that the line refers to."""
    kind = choose(words[0], _KEYS, "kind of line")
    arguments, values = [word for word in words[1:] if "=" not in word], _read_keys(kind, words[1:])
    if kind == "body":
        _expect_words(arguments, 0, "body root=0 tempo=0.6")
        graph.root, graph.tempo = values
        return [graph.root]
    if kind == "block":
        count = len(graph.descriptions)
        _expect_words(arguments, 2, f"block {count} yz length=0.4")
        if count == genome.MAX_DESCRIPTIONS:
            raise InputError(f"A genome has {genome.MAX_DESCRIPTIONS} blocks at most.")
        if arguments[0] != str(count):
            raise InputError(f"Blocks are numbered in order from 0, so this one is {count}.")
        joint = _index_of(arguments[1], JOINTS, "joint")
        graph.descriptions.append(Description(values[:3], joint, values[3], {}, []))
        return []
    if not graph.descriptions:
        raise InputError(f"A {kind} belongs to a block. Put a block line before it.")
    block = graph.descriptions[-1]
    if kind == "link":
        _expect_words(arguments, 1, "link front to=0")
        if (face := _index_of(arguments[0], FACES, "face")) in block.links:
            raise InputError(f"This block has two links on its {FACES[face]}. Keep one.")
        block.links[face] = Link(*values)
        return values[:1]
    if not 1 <= len(arguments) <= 1 + INPUTS:
        raise InputError(f"Give a function and up to {INPUTS} inputs, as in: neuron sum 1 2*self.0")
    if len(block.neurons) == genome.MAX_NEURONS:
        raise InputError(f"A block has {genome.MAX_NEURONS} neurons at most.")
    inputs = [_read_input(word) for word in arguments[1:]]
    inputs += [Input() for _ in range(INPUTS - len(inputs))]
    function = _index_of(arguments[0], genome.FUNCTIONS, "function")
    block.neurons.append(genome.Neuron(function, values[0], inputs))
    return []


def _expect_words(arguments: Sequence[str], count: int, example: str) -> None:
    if len(arguments) != count:
        raise InputError(f"Write this line as in: {example}")


def _index_of(word: str, names: Sequence[str], kind: str) -> int:
    return names.index(choose(word, names, kind))


def _read_keys(kind: str, words: Sequence[str]) -> list[int]:
    given: dict[str, int] = {}
    for name, equals, value in (word.partition("=") for word in words):
        if equals:
            if (key := choose(name, _KEYS[kind], "key")) in given:
                raise InputError(f"{key} is given twice. Keep one.")
            given[key] = _read_units(key, value, _KEYS[kind][key])
    return [given.get(name, key.default) for name, key in _KEYS[kind].items()]


def _read_units(name: str, word: str, key: _Key) -> int:
    unit, lowest, highest, _ = key
    if not (_NUMBER.fullmatch(word) and lowest <= round(float(word) / unit) <= highest):
        raise InputError(
            f"{name} is a number from {lowest * unit:g} to {highest * unit:g}, not {quoted(word)}."
        )
    return round(float(word) / unit)


def _read_input(word: str) -> Input:
    """Parses a neuron's input: `2*self.0`, `self.0` or a constant."""
    has_factor = "*" in word or _NUMBER.fullmatch(word)
    factor, _, signal = word.partition("*") if has_factor else ("1", "", word)
    name, _, index = (signal or "one").partition(".")
    weight = _read_units("A weight", factor, _WEIGHT)
    source = _index_of(name, genome.SOURCES, "source")
    place = _read_units("An index", index or "0", _Key(1, 0, genome.MAX_NEURONS - 1))
    return Input(source, 0 if source in (genome.ONE, genome.TOUCH) else place, weight)
