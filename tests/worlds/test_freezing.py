import numpy as np
import pytest

from lollop import LollopError
from lollop.numerics.streams import Stream, stream_keys
from lollop.worlds.blocks.genome import Graph
from tests.reference.polyminis import read_brain
from tests.samples import world_of


def blocks_parts(genome):
    graph = Graph.decode(genome)
    body = [
        (
            node.size,
            node.joint,
            node.repeat,
            [(f, e.to, e.scale, e.mirror) for f, e in node.links.items()],
        )
        for node in graph.descriptions
    ]
    return body, [graph.tempo, *(node.neurons for node in graph.descriptions)]


def polymini_parts(genome):
    neurons, _ = read_brain(genome)
    return genome[5 : 5 + int.from_bytes(genome[:2], "little")], [bias for bias, *_ in neurons]


@pytest.mark.parametrize("frozen", ["body", "brain"])
@pytest.mark.parametrize(
    ("preset", "parts"), [("blocks", blocks_parts), ("polyminis", polymini_parts)]
)
def test_only_the_part_that_is_not_frozen_changes(preset, parts, frozen):
    # A new shape may add or drop a block's description, and with it the neurons.
    world = world_of(
        preset,
        freeze=[frozen.upper()],
        breeding={"reshaping": 0} if (preset, frozen) == ("blocks", "brain") else {},
    )
    couples = [[world.founder(Stream(n)), world.founder(Stream(n + 99))] for n in range(60)]
    children = world.breed(couples, stream_keys(0, "test", np.arange(60))).genomes
    same = [
        [old == new for old, new in zip(parts(couple[0]), parts(child), strict=True)]
        for couple, child in zip(couples, children, strict=True)
    ]
    unchanged = dict(zip(("body", "brain"), np.mean(same, axis=0), strict=True))
    assert unchanged.pop(frozen) == 1
    assert unchanged.popitem()[1] < 0.7


@pytest.mark.parametrize(("freeze", "cause"), [("bodies", "'body'"), ("body, brain", "nothing")])
def test_a_freeze_that_makes_no_sense_is_refused(freeze, cause):
    with pytest.raises(LollopError, match=cause):
        world_of("blocks", freeze=freeze)
