"""A graph as text."""

import re
from collections.abc import Sequence

from lollop.errors import InputError
from lollop.text import choose, plain, quoted
from lollop.worlds.blocks.genome import (
    FACES,
    FUNCTIONS,
    INPUTS,
    JOINTS,
    MAX_DESCRIPTIONS,
    MAX_NEURONS,
    MAX_REPEAT,
    MAX_WEIGHT,
    ONE,
    SOURCES,
    TOUCH,
    WEIGHT_STEP,
    Description,
    Graph,
    Input,
    Link,
    Neuron,
)

_NUMBER = re.compile(r"[+-]?(\d{1,9}(\.\d*)?|\.\d+)", re.ASCII)
# For each kind of line, its keys: the unit, the lowest and highest in units, and the default.
_KEYS: dict[str, dict[str, tuple[float, int, int, int]]] = {
    "body": {"root": (1, 0, MAX_DESCRIPTIONS - 1, 0), "tempo": (0.01, 0, 100, 60)},
    "block": dict.fromkeys(("length", "width", "height"), (0.01, 1, 255, 20))
    | {"repeat": (1, 1, MAX_REPEAT, 1)},
    "link": {
        "to": (1, 0, MAX_DESCRIPTIONS - 1, 0),
        "scale": (0.01, 25, 200, 100),
        "mirror": (1, 0, 1, 0),
        "lag": (0.01, 0, 99, 0),
    },
    "neuron": {"motor": (1, 0, 3, 0)},
}


def to_text(graph: Graph) -> str:
    def keyed(kind: str, *values: int) -> str:
        pairs = zip(_KEYS[kind].items(), values, strict=True)
        return " ".join(f"{key}={value * rule[0]:g}" for (key, rule), value in pairs)

    lines = ["world blocks", f"body {keyed('body', graph.root, graph.tempo)}"]
    for number, own in enumerate(graph.descriptions):
        lines.append(f"block {number} {JOINTS[own.joint]} {keyed('block', *own.size, own.repeat)}")
        for face, link in sorted(own.links.items()):
            rest = keyed("link", link.to, link.scale, link.mirror, link.lag)
            lines.append(f"  link {FACES[face]} {rest}")
        for neuron in own.neurons:
            inputs = " ".join(map(_input_text, neuron.inputs))
            lines.append(
                f"  neuron {FUNCTIONS[neuron.function]} {inputs} {keyed('neuron', neuron.motor)}"
            )
    return "\n".join(lines) + "\n"


def _input_text(each: Input) -> str:
    index = "" if each.source == TOUCH else f".{each.index}"
    source = "" if each.source == ONE else f"*{SOURCES[each.source]}{index}"
    return f"{each.weight * WEIGHT_STEP:g}{source}"


def from_text(text: str, source: str) -> Graph:
    graph, named = Graph(0, 60, []), list[tuple[int, int]]()  # a line, and the block that it names
    number = 1
    try:
        for number, line in enumerate(plain(text).lower().split("\n"), 1):
            words = re.sub(r" ?([=*]) ?", r"\1", " ".join(line.partition("#")[0].split())).split()
            if words and words != ["world", "blocks"]:
                named += [(number, block) for block in _read(words, graph)]
        if not graph.descriptions:
            raise InputError("There is no block. Begin with: block 0 rigid length=0.4")
        for line_number, block in named:
            if block >= len(graph.descriptions):
                number = line_number
                raise InputError(f"There is no block {block}. Add it, or name another.")
    except InputError as error:
        raise InputError(f"{source}, line {number}: {error}") from None
    return graph


def _read(words: list[str], graph: Graph) -> list[int]:
    """Gives the blocks that the line names."""
    kind, own = choose(words[0], _KEYS, "kind of line"), graph.descriptions[-1:]
    bare, values = [word for word in words[1:] if "=" not in word], _values(kind, words[1:])
    if kind == "body":
        _expect(bare, 0, "body root=0 tempo=0.6")
        graph.root, graph.tempo = values
        return [graph.root]
    if kind == "block":
        count = len(graph.descriptions)
        _expect(bare, 2, f"block {count} yz length=0.4")
        if count == MAX_DESCRIPTIONS:
            raise InputError(f"A genome has {MAX_DESCRIPTIONS} blocks at most.")
        if bare[0] != str(count):
            raise InputError(f"Blocks are numbered in order from 0, so this one is {count}.")
        graph.descriptions.append(
            Description(values[:3], _one_of(bare[1], JOINTS, "joint"), values[3], {}, [])
        )
        return []
    if not own:
        raise InputError(f"A {kind} belongs to a block. Put a block line before it.")
    if kind == "link":
        _expect(bare, 1, "link front to=0")
        if (face := _one_of(bare[0], FACES, "face")) in own[0].links:
            raise InputError(f"This block has two links on its {FACES[face]}. Keep one.")
        own[0].links[face] = Link(*values)
        return values[:1]
    if not 1 <= len(bare) <= 1 + INPUTS:
        raise InputError(f"Give a function and up to {INPUTS} inputs, as in: neuron sum 1 2*self.0")
    if len(own[0].neurons) == MAX_NEURONS:
        raise InputError(f"A block has {MAX_NEURONS} neurons at most.")
    inputs = [_input(word) for word in bare[1:]] + [Input() for _ in range(1 + INPUTS - len(bare))]
    own[0].neurons.append(Neuron(_one_of(bare[0], FUNCTIONS, "function"), values[0], inputs))
    return []


def _expect(bare: Sequence[str], count: int, example: str) -> None:
    if len(bare) != count:
        raise InputError(f"Write this line as in: {example}")


def _one_of(word: str, names: Sequence[str], kind: str) -> int:
    return names.index(choose(word, names, kind))


def _values(kind: str, words: Sequence[str]) -> list[int]:
    given: dict[str, int] = {}
    for name, equals, value in (word.partition("=") for word in words):
        if equals:
            if (key := choose(name, _KEYS[kind], "key")) in given:
                raise InputError(f"{key} is given twice. Keep one.")
            given[key] = _units(key, value, *_KEYS[kind][key][:3])
    return [given.get(key, rule[3]) for key, rule in _KEYS[kind].items()]


def _units(name: str, word: str, unit: float, lowest: int, highest: int) -> int:
    if not (_NUMBER.fullmatch(word) and lowest <= round(float(word) / unit) <= highest):
        raise InputError(
            f"{name} is a number from {lowest * unit:g} to {highest * unit:g}, not {quoted(word)}."
        )
    return round(float(word) / unit)


def _input(word: str) -> Input:
    factor, _, signal = (
        word.partition("*") if "*" in word or _NUMBER.fullmatch(word) else ("1", "", word)
    )
    name, _, index = (signal or "one").partition(".")
    weight = _units("A weight", factor, WEIGHT_STEP, -MAX_WEIGHT, MAX_WEIGHT)
    source = _one_of(name, SOURCES, "source")
    place = _units("An index", index or "0", 1, 0, MAX_NEURONS - 1)
    return Input(source, 0 if source in (ONE, TOUCH) else place, weight)
