"""What only shows after many generations."""

import gc
import sys

import numpy as np
import pytest

import lollop
from lollop.analysis.ancestry import Ancestry
from lollop.analysis.family import FamilyTree
from lollop.presets import DEFAULT_PRESET
from lollop.run.creation import header_of
from lollop.run.evolution import Evolution
from lollop.run.settings import load_settings
from lollop.selection import SCHEMES
from lollop.store.columns import pack
from lollop.store.records import GenerationRecord, Outcome, Summary
from lollop.worlds import WORLDS, world_type
from lollop_tui.watch import Watch

SETUPS = [(world_type(world).default_preset, "tournament") for world in WORLDS]
SETUPS += [("walker", scheme) for scheme in SCHEMES if scheme not in ("tournament", "by-eye")]


@pytest.mark.parametrize(("preset", "scheme"), SETUPS)
def test_an_engine_keeps_nothing_for_each_birth(preset, scheme):
    changes = {"population": 10, "selection.scheme": scheme, "descriptors": scheme == "map-elites"}
    settings = load_settings(preset, load_settings(preset).make_world().lasting(2) | changes)
    evolution, blocks = Evolution(settings, header_of(settings, ""), 1), []
    for _ in range(2):
        for _ in range(40):
            evolution.next_generation()
        gc.collect()
        blocks.append(sys.getallocatedblocks())
    assert blocks[1] - blocks[0] < 400


def test_a_line_deeper_than_python_s_stack_is_exported_and_watched(cli):
    depth = sys.getrecursionlimit() + 100
    run = lollop.evolve(
        DEFAULT_PRESET, population=1, generations=depth, settings={"physics.seconds": 0.1}
    )
    assert cli("export", run.path, "--format=newick").out.count("(") == depth - 1
    assert len(Watch(run.path).ancestry.line_of_descent(depth - 1)) == depth


def test_a_tree_of_400_000_ancestors():
    count, ancestry = 400_000, Ancestry()
    parents = np.array([np.maximum(np.arange(count) - 2, 0), np.full(count, -1)])
    parents[0, 0] = -1
    summary = Summary(0, count, "", 0.0, 0, Outcome("ok", 0.0, {}), None)
    columns = {"parents": pack(parents), "members.fitness": pack(np.zeros(count))}
    ancestry.add(0, GenerationRecord(summary, {}, b"", columns))
    tree = FamilyTree(ancestry, np.array([count - 2, count - 1]))
    assert (len(tree.ids), tree.lines) == (count, 2)
