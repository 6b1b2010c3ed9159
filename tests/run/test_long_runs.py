"""What only shows after many generations."""

import gc
import sys
from types import FunctionType, ModuleType

import numpy as np
import pytest

import lollop
from lollop.analysis.ancestry import Ancestry
from lollop.analysis.family_tree import FamilyTree
from lollop.evolution.loop import Evolution
from lollop.numerics.streams import Stream
from lollop.presets import DEFAULT_PRESET
from lollop.run.creation import new_header
from lollop.selection import SCHEMES
from lollop.settings.resolve import load_settings
from lollop.worlds import WORLDS, world_type
from lollop_tui.models.run import RunModel

SETUPS = [(world_type(world).default_preset, "tournament") for world in WORLDS]
SETUPS += [("walker", scheme) for scheme in SCHEMES if scheme not in ("tournament", "by-eye")]


def objects_held_by(root):
    seen, waiting = {}, [root]
    while waiting:
        each = waiting.pop()
        if id(each) not in seen and not isinstance(each, type | ModuleType | FunctionType | int):
            seen[id(each)] = each
            waiting += gc.get_referents(each)
    return len(seen)


@pytest.mark.parametrize(("preset", "scheme"), SETUPS)
def test_an_engine_keeps_less_than_an_object_for_each_birth(preset, scheme):
    changes = {"population": 10, "selection.scheme": scheme, "descriptors": scheme == "map-elites"}
    settings = load_settings(preset, load_settings(preset).make_world().lasting(2) | changes)
    header, held = new_header(settings, ""), []
    header.founders = [settings.make_world().mature_genome(Stream(key)) for key in range(10)]
    evolution = Evolution(settings, header, 1)
    for generations in (10, 30):
        for _ in range(generations):
            evolution.next_generation()
        held.append(objects_held_by(evolution))
    assert held[1] - held[0] < 300


def test_a_line_deeper_than_python_s_stack_is_exported_and_watched(cli, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)  # hundreds would take a second
    depth, usual_limit = 350, sys.getrecursionlimit()
    run = lollop.evolve(
        DEFAULT_PRESET, population=1, generations=depth, settings={"physics.seconds": 0.1}
    )
    sys.setrecursionlimit(depth - 50)  # which is quicker than a deeper line
    try:
        assert cli("export", run.path, "--format=newick").out.count("(") == depth - 1
        assert len(RunModel(run.path).ancestry.line_of_descent(depth - 1)) == depth
    finally:
        sys.setrecursionlimit(usual_limit)


def test_a_tree_of_400_000_ancestors():
    count, ancestry = 400_000, Ancestry()
    parents = np.array([np.maximum(np.arange(count) - 2, 0), np.full(count, -1)])
    parents[0, 0] = -1
    ancestry.add(0, parents.T, np.zeros(count), np.ones((count, 2), bool))
    tree = FamilyTree(ancestry, np.array([count - 2, count - 1]))
    assert (len(tree.ids), tree.lines) == (count, 2)
