"""Random graphs; crossover and grafting after Sims; mutation; collecting the unreachable."""

from dataclasses import replace

from lollop.numerics.streams import Stream
from lollop.worlds.blocks.body import grow, legality
from lollop.worlds.blocks.genome import (
    ANGLE,
    BOTTOM,
    FACES,
    FUNCTIONS,
    INPUTS,
    JOINTS,
    LEFT,
    LIGHT,
    MAX_DESCRIPTIONS,
    MAX_NEURONS,
    MAX_WEIGHT,
    ONE,
    PARENT,
    RIGHT,
    SELF,
    TOP,
    TOUCH,
    Description,
    Graph,
    Input,
    Link,
    Neuron,
)
from lollop.worlds.blocks.settings import BlocksSettings
from lollop.worlds.offspring import Child, Mutation
from lollop.worlds.status import Status

MUTATION_KINDS = (
    "crossover",
    "graft",
    "size",
    "weight",
    "timing",
    "neuron",
    "link",
    "block",
    "joint",
)
CROSSOVER, GRAFT, SIZE, WEIGHT, TIMING, NEURON, LINK, BLOCK, JOINT = range(len(MUTATION_KINDS))
FOUNDING_TRIES = 100
_ANY_CHILD = -1
OPPOSITE = {LEFT: RIGHT, RIGHT: LEFT, TOP: BOTTOM, BOTTOM: TOP}


class Breeder:
    """Of one child."""

    def __init__(self, settings: BlocksSettings, stream: Stream) -> None:
        self._settings, self._stream = settings, stream
        senses = (ANGLE, TOUCH, *[LIGHT] * (3 if settings.light.distance else 0))
        self._sources = (ONE, SELF, SELF, PARENT, PARENT, _ANY_CHILD, *senses)

    def founder(self) -> bytes:
        """The first legal one, if a few tries give one."""
        legal, count = self._settings.legal, self._whole(2, 4)
        for _ in range(FOUNDING_TRIES):
            graph = Graph(0, self._whole(40, 100), [self._description() for _ in range(count)])
            for own in graph.descriptions:
                for _ in range(self._whole(0, 2)):
                    self._add_link(own, self._whole(0, count - 1))
            if legality(grow(graph, legal.blocks), legal) == Status.OK:
                break
        return collected(graph).encode()

    def child(self, parents: list[Graph]) -> Child:
        graph, rules, struck = parents[0], self._settings.breeding, list[tuple[int, int]]()
        if len(parents) > 1:
            grafts = self._chance(rules.grafting)
            struck.append(
                (GRAFT, self._graft(*parents)) if grafts else (CROSSOVER, self._cross(*parents))
            )
        for mean, change in (
            (rules.reshaping, self._reshape),
            (rules.rewiring, self._rewire),
            (rules.tuning, self._tune),
        ):
            tries = int(4 * mean) + 1
            for _ in range(sum(self._chance(mean / tries) for _ in range(tries))):
                number = self._stream.pick(reachable(graph))
                struck.append((change(graph, graph.descriptions[number]), number))
        # A mutation's place is where its description begins, among those that are kept.
        kept = reachable(graph)[:MAX_DESCRIPTIONS]
        graph = collected(graph)
        starts = [
            len(replace(graph, descriptions=graph.descriptions[:n]).encode())
            for n in range(len(kept))
        ]
        places = dict(zip(sorted(kept), starts, strict=True))
        return Child(
            graph.encode(), [Mutation(kind, places.get(number, 0)) for kind, number in struck]
        )

    def _whole(self, lowest: int, highest: int) -> int:
        return self._stream.pick(range(lowest, highest + 1))

    def _chance(self, chance: float) -> bool:
        return self._stream.uniform() < chance

    def _nudged(self, value: int, reach: float, lowest: int, highest: int) -> int:
        """Mostly by a little, and by 1 at least."""
        signed = self._stream.signed()
        step = 1 + int(signed * signed * reach)
        return min(max(value + (step if signed > 0 else -step), lowest), highest)

    def _description(self) -> Description:
        size = [self._whole(15, 55), self._whole(8, 35), self._whole(6, 25)]
        own = Description(size, self._whole(1, len(JOINTS) - 1), self._whole(1, 3), {}, [])
        for motor in range(len(JOINTS[own.joint])):
            inputs = [Input(ONE, 0, self._whole(-reach, reach)) for reach in (25, 20, 10)]
            if self._chance(0.5):
                inputs[self._stream.pick((0, 2))] = self._input()
            own.neurons.append(Neuron(0, motor + 1, inputs))
        if self._chance(0.5):
            own.neurons.append(self._neuron())
        return own

    def _input(self) -> Input:
        source = self._stream.pick(self._sources)
        source = self._whole(0, len(FACES) - 1) if source == _ANY_CHILD else source
        index = 0 if source in (ONE, TOUCH) else self._whole(0, MAX_NEURONS - 1)
        return Input(source, index, self._whole(-30, 30))

    def _neuron(self) -> Neuron:
        motor = self._whole(1, 3) if self._chance(0.5) else 0
        return Neuron(
            self._whole(0, len(FUNCTIONS) - 1), motor, [self._input() for _ in range(INPUTS)]
        )

    def _add_link(self, own: Description, to: int) -> None:
        """Often with its twin on the opposite face."""
        face, lag = self._whole(0, len(FACES) - 1), self._whole(0, 99)
        link = own.links[face] = Link(to, self._whole(70, 110), self._whole(0, 1), lag)
        if face in OPPOSITE and self._chance(0.7):
            late = (lag + self._stream.pick((0, 50))) % 100
            own.links[OPPOSITE[face]] = Link(to, link.scale, link.mirror ^ (face <= RIGHT), late)

    def _cross(self, graph: Graph, other: Graph) -> int:
        """Side by side, a run of the other's descriptions takes the place of ours."""
        first = self._whole(0, min(len(graph.descriptions), len(other.descriptions) - 1))
        last = self._whole(first + 1, len(other.descriptions))
        graph.descriptions[first:last] = other.descriptions[first:last]
        for own in graph.descriptions:
            for link in own.links.values():
                if link.to >= len(graph.descriptions):
                    link.to = self._whole(0, len(graph.descriptions) - 1)
        return first

    def _graft(self, graph: Graph, other: Graph) -> int:
        """One of our links comes to point into the other's graph."""
        number, shift = self._stream.pick(reachable(graph)), len(graph.descriptions)
        for own in other.descriptions:
            for link in own.links.values():
                link.to += shift
        graph.descriptions += other.descriptions
        own, to = graph.descriptions[number], shift + self._whole(0, len(other.descriptions) - 1)
        if own.links:
            own.links[self._stream.pick(sorted(own.links))].to = to
        else:
            self._add_link(own, to)
        return number

    def _reshape(self, graph: Graph, own: Description) -> int:
        count, faces = len(graph.descriptions), sorted(own.links)
        match self._whole(0, 7):
            case 0:
                graph.descriptions.append(self._description())
                self._add_link(own, count)
                return BLOCK
            case 1:
                own.repeat = self._nudged(own.repeat, 0, 1, 6)
                return BLOCK
            case 2:
                graph.root = self._stream.pick(reachable(graph))
                return BLOCK
            case 3:
                own.joint = self._whole(0, len(JOINTS) - 1)
                return JOINT
            case 4 if faces:
                del own.links[self._stream.pick(faces)]
            case 5 if faces:
                own.links[self._stream.pick(faces)].mirror ^= 1
            case 6 if faces:
                own.links[self._stream.pick(faces)].to = self._whole(0, count - 1)
            case _:
                self._add_link(own, self._whole(0, count - 1))
        return LINK

    def _rewire(self, _: Graph, own: Description) -> int:
        neurons, choice = own.neurons, self._whole(0, 6)
        if not neurons or (choice == 0 and len(neurons) < MAX_NEURONS):
            neurons.append(self._neuron())
        elif choice == 1:
            del neurons[self._whole(0, len(neurons) - 1)]
        elif choice == 2:
            self._stream.pick(neurons).function = self._whole(0, len(FUNCTIONS) - 1)
        elif choice == 3:
            self._stream.pick(neurons).motor = self._whole(0, 3)
        else:
            self._stream.pick(neurons).inputs[self._whole(0, INPUTS - 1)] = self._input()
        return NEURON

    def _tune(self, graph: Graph, own: Description) -> int:
        choice, links = self._whole(0, 9), [own.links[face] for face in sorted(own.links)]
        if choice < 5 and own.neurons:
            each = self._stream.pick(self._stream.pick(own.neurons).inputs)
            each.weight = self._nudged(each.weight, 12, -MAX_WEIGHT, MAX_WEIGHT)
            return WEIGHT
        if choice == 5:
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
            side = self._whole(0, 2)
            own.size[side] = self._nudged(own.size[side], 0.35 * own.size[side], 1, 255)
        return SIZE


def reachable(graph: Graph) -> list[int]:
    """The nearest to the root first."""
    found = [graph.root]
    for number in found:
        links = graph.descriptions[number].links
        found += dict.fromkeys(
            links[face].to for face in sorted(links) if links[face].to not in found
        )
    return found


def collected(graph: Graph) -> Graph:
    """Without what the root cannot reach, nor the farthest beyond the limit."""
    numbers = {old: new for new, old in enumerate(sorted(reachable(graph)[:MAX_DESCRIPTIONS]))}
    kept = []
    for own in map(graph.descriptions.__getitem__, numbers):
        links = {
            face: replace(e, to=numbers[e.to]) for face, e in own.links.items() if e.to in numbers
        }
        kept.append(replace(own, links=links))
    return Graph(numbers[graph.root], graph.tempo, kept)
