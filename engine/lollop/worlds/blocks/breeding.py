"""Making graphs: random founders, and children by Sims's crossover, grafting and mutation."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from lollop.numerics.streams import Stream
from lollop.worlds.blocks import genome
from lollop.worlds.blocks.body import grow, legality
from lollop.worlds.blocks.genome import FACES, Description, Graph, Input, Link, Neuron
from lollop.worlds.blocks.settings import BlocksSettings
from lollop.worlds.offspring import Child, Mutation
from lollop.worlds.status import Status

MATING_KINDS = ("crossover", "graft")
MUTATION_KINDS = (*MATING_KINDS, "size", "weight", "timing", "neuron", "link", "block", "joint")
CROSSOVER, GRAFT, SIZE, WEIGHT, TIMING, NEURON, LINK, BLOCK, JOINT = range(len(MUTATION_KINDS))
FOUNDING_TRIES = 100
MAX_SCALING = 0.3  # the share by which one mutation may resize a whole body
_ANY_CHILD = -1
_SENSE_OF_PART = {
    "ground": genome.GROUND,
    "obstacles": genome.GROUND,
    "objects": genome.OBJECT,
    "targets": genome.TARGET,
}


class GraphBreeder:
    """Makes one founder or child, with random numbers from one stream."""

    def __init__(self, settings: BlocksSettings, stream: Stream) -> None:
        self._settings, self._stream = settings, stream
        self._body_evolves = "body" not in settings.freeze
        self._brain_evolves = "brain" not in settings.freeze
        # A source is listed as often as it should be drawn.
        neurons = [genome.SELF, genome.SELF, genome.PARENT, genome.PARENT, _ANY_CHILD]
        lights = [genome.LIGHT] * 3 if settings.light.distance else []
        self._sources = [genome.ONE, *neurons, genome.ANGLE, genome.TOUCH, *lights]
        if settings.task:
            senses = [_SENSE_OF_PART[part] for part in settings.task.parts]
            self._sources += [genome.HEADING] * 3 + senses
        if settings.cube.senses:
            self._sources += [genome.OBJECT] * 4 + [genome.TARGET]

    def founder(self) -> bytes:
        """Returns the first legal random genome, or the last of `FOUNDING_TRIES` illegal ones."""
        legal, count = self._settings.legal, self._integer(2, 4)
        for _ in range(FOUNDING_TRIES):
            graph = Graph(0, self._integer(40, 100), [self._description() for _ in range(count)])
            for node in graph.descriptions:
                for _ in range(self._integer(0, 2)):
                    self._add_link(node, self._integer(0, count - 1))
            if legality(grow(graph, legal.blocks), legal) == Status.OK:
                break
        return pruned(graph).encode()

    def child(self, parents: Sequence[bytes]) -> Child:
        """Returns the first legal child, or the last of `breeding.tries` illegal ones."""
        legal = self._settings.legal
        for _ in range(self._settings.breeding.tries - 1):
            child = self._any_child(parents)
            if legality(grow(Graph.decode(child.genome), legal.blocks), legal) == Status.OK:
                return child
        return self._any_child(parents)

    def _any_child(self, parents: Sequence[bytes]) -> Child:
        graph, *mates = map(Graph.decode, parents)
        rates, changes = self._settings.breeding, list[tuple[int, int]]()  # kinds and descriptions
        if mates and self._settings.freeze:
            changes.append((CROSSOVER, self._cross_unfrozen(graph, *mates)))
        elif mates and self._chance(rates.grafting):
            changes.append((GRAFT, self._graft(graph, *mates)))
        elif mates:
            changes.append((CROSSOVER, self._cross(graph, *mates)))
        for mean, change in (
            (rates.reshaping * self._body_evolves, self._reshape),
            (rates.rewiring * self._brain_evolves, self._rewire),
            (rates.tuning, self._tune),
        ):
            tries = int(4 * mean) + 1
            for _ in range(sum(self._chance(mean / tries) for _ in range(tries))):
                number = self._stream.pick(reachable(graph))
                changes.append((change(graph, graph.descriptions[number]), number))
        # A mutation's place is where its description begins, among those that are kept.
        kept = reachable(graph)[: genome.MAX_DESCRIPTIONS]
        graph = pruned(graph)
        prefixes = [replace(graph, descriptions=graph.descriptions[:n]) for n in range(len(kept))]
        places = {old: len(prefixes[new].encode()) for new, old in enumerate(sorted(kept))}
        mutations = [Mutation(kind, places.get(number, 0)) for kind, number in changes]
        return Child(graph.encode(), mutations)

    def _integer(self, lowest: int, highest: int) -> int:
        return self._stream.pick(range(lowest, highest + 1))

    def _chance(self, chance: float) -> bool:
        return self._stream.uniform() < chance

    def _nudged(self, value: int, reach: float, lowest: int, highest: int) -> int:
        """Changes a value by at least 1, and usually by far less than `reach`."""
        signed = self._stream.signed()
        step = 1 + int(signed * signed * reach)
        return min(max(value + (step if signed > 0 else -step), lowest), highest)

    def _description(self) -> Description:
        size = [self._integer(15, 55), self._integer(8, 35), self._integer(6, 25)]
        joint, repeat = self._integer(1, len(genome.JOINTS) - 1), self._integer(1, 3)
        node = Description(size, joint, repeat, {}, [])
        for motor in range(len(genome.JOINTS[node.joint])):
            inputs = [Input(genome.ONE, 0, self._integer(-reach, reach)) for reach in (25, 20, 10)]
            if self._chance(0.5):
                inputs[self._stream.pick((0, 2))] = self._input()
            node.neurons.append(Neuron(0, motor + 1, inputs))
        if self._chance(0.5):
            node.neurons.append(self._neuron())
        return node

    def _input(self) -> Input:
        source = self._stream.pick(self._sources)
        source = self._integer(0, len(FACES) - 1) if source == _ANY_CHILD else source
        has_index = source not in (genome.ONE, genome.TOUCH)
        index = self._integer(0, genome.MAX_NEURONS - 1) if has_index else 0
        return Input(source, index, self._integer(-30, 30))

    def _neuron(self) -> Neuron:
        motor = self._integer(1, 3) if self._chance(0.5) else 0
        function = self._integer(0, len(genome.FUNCTIONS) - 1)
        return Neuron(function, motor, [self._input() for _ in range(genome.INPUTS)])

    def _add_link(self, node: Description, to: int) -> None:
        """Adds a link on a random face, and often a twin on the opposite face."""
        face, lag = self._integer(0, len(FACES) - 1), self._integer(0, 99)
        link = node.links[face] = Link(to, self._integer(70, 110), self._integer(0, 1), lag)
        if face in genome.OPPOSITE and self._chance(0.7):
            late = (lag + self._stream.pick((0, 50))) % 100
            mirror = 1 - link.mirror if face in (genome.LEFT, genome.RIGHT) else link.mirror
            node.links[genome.OPPOSITE[face]] = Link(to, link.scale, mirror, late)

    def _cross(self, graph: Graph, mate: Graph) -> int:
        """Replaces a run of descriptions by the mate's at the same place. Returns its start."""
        first = self._integer(0, min(len(graph.descriptions), len(mate.descriptions) - 1))
        last = self._integer(first + 1, len(mate.descriptions))
        graph.descriptions[first:last] = mate.descriptions[first:last]
        for node in graph.descriptions:
            for link in node.links.values():
                if link.to >= len(graph.descriptions):
                    link.to = self._integer(0, len(graph.descriptions) - 1)
        return first

    def _cross_unfrozen(self, graph: Graph, mate: Graph) -> int:
        """Gives one description the mate's neurons or shape, whichever evolves. Returns which."""
        number = self._integer(0, min(len(graph.descriptions), len(mate.descriptions)) - 1)
        node, other = graph.descriptions[number], mate.descriptions[number]
        if self._brain_evolves:
            node.neurons = other.neurons
        else:
            node.size, node.joint, node.repeat = other.size, other.joint, other.repeat
        return number

    def _graft(self, graph: Graph, mate: Graph) -> int:
        """Points a link into a copy of the mate's graph. Returns the link's description."""
        number, shift = self._stream.pick(reachable(graph)), len(graph.descriptions)
        for node in mate.descriptions:
            for link in node.links.values():
                link.to += shift
        graph.descriptions += mate.descriptions
        node, to = graph.descriptions[number], shift + self._integer(0, len(mate.descriptions) - 1)
        if node.links:
            node.links[self._stream.pick(sorted(node.links))].to = to
        else:
            self._add_link(node, to)
        return number

    def _reshape(self, graph: Graph, node: Description) -> int:
        count, faces = len(graph.descriptions), sorted(node.links)
        match self._integer(0, 7):
            case 0:
                graph.descriptions.append(self._description())
                self._add_link(node, count)
                return BLOCK
            case 1:
                node.repeat = self._nudged(node.repeat, 0, 1, 6)
                return BLOCK
            case 2:
                graph.root = self._stream.pick(reachable(graph))
                return BLOCK
            case 3:
                node.joint = self._integer(0, len(genome.JOINTS) - 1)
                return JOINT
            case 4 if faces:
                del node.links[self._stream.pick(faces)]
            case 5 if faces:
                node.links[self._stream.pick(faces)].mirror ^= 1
            case 6 if faces:
                node.links[self._stream.pick(faces)].to = self._integer(0, count - 1)
            case _:
                self._add_link(node, self._integer(0, count - 1))
        return LINK

    def _rewire(self, _: Graph, node: Description) -> int:
        neurons, choice = node.neurons, self._integer(0, 6)
        if not neurons or (choice == 0 and len(neurons) < genome.MAX_NEURONS):
            neurons.append(self._neuron())
        elif choice == 1:
            del neurons[self._integer(0, len(neurons) - 1)]
        elif choice == 2:
            self._stream.pick(neurons).function = self._integer(0, len(genome.FUNCTIONS) - 1)
        elif choice == 3:
            self._stream.pick(neurons).motor = self._integer(0, 3)
        else:
            self._stream.pick(neurons).inputs[self._integer(0, genome.INPUTS - 1)] = self._input()
        return NEURON

    def _tune(self, graph: Graph, node: Description) -> int:
        scaling = self._settings.breeding.scaling * self._body_evolves
        if scaling and self._chance(scaling):
            return self._scale(graph)
        # Choices up to 5 tune the brain, and the rest the body.
        choice = self._integer(0 if self._brain_evolves else 6, 9 if self._body_evolves else 5)
        links = [node.links[face] for face in sorted(node.links)]
        if choice < 5 and node.neurons:
            item = self._stream.pick(self._stream.pick(node.neurons).inputs)
            item.weight = self._nudged(item.weight, 12, -genome.MAX_WEIGHT, genome.MAX_WEIGHT)
            return WEIGHT
        if choice == 5 or not self._body_evolves:
            if links and self._chance(0.6):
                link = self._stream.pick(links)
                link.lag = self._nudged(link.lag, 25, -100, 200) % 100
            else:
                graph.tempo = self._nudged(graph.tempo, 15, 0, 100)
            return TIMING
        if choice == 6 and links:
            link = self._stream.pick(links)
            link.scale = self._nudged(link.scale, 20, 25, 200)
        else:
            side = self._integer(0, 2)
            node.size[side] = self._nudged(node.size[side], 0.35 * node.size[side], 1, 255)
        return SIZE

    def _scale(self, graph: Graph) -> int:
        """Resizes all blocks alike, so that a body can grow and keep its gait."""
        factor = 1 + MAX_SCALING * self._stream.signed()
        sides = range(3) if self._chance(0.5) else [self._integer(0, 2)]
        for node, side in product(graph.descriptions, sides):
            node.size[side] = min(max(round(node.size[side] * factor), 1), 255)
        return SIZE


def reachable(graph: Graph) -> list[int]:
    """Returns the numbers of the descriptions that the root leads to, the nearest first."""
    reached = [graph.root]
    for number in reached:
        links = graph.descriptions[number].links
        targets = dict.fromkeys(links[face].to for face in sorted(links))
        reached += [target for target in targets if target not in reached]
    return reached


def pruned(graph: Graph) -> Graph:
    """Returns the graph without unreachable descriptions, nor any beyond `MAX_DESCRIPTIONS`."""
    survivors = sorted(reachable(graph)[: genome.MAX_DESCRIPTIONS])
    numbers = {old: new for new, old in enumerate(survivors)}
    kept = []
    for node in map(graph.descriptions.__getitem__, numbers):
        valid = [(face, link) for face, link in node.links.items() if link.to in numbers]
        links = {face: replace(link, to=numbers[link.to]) for face, link in valid}
        kept.append(replace(node, links=links))
    return Graph(numbers[graph.root], graph.tempo, kept)
