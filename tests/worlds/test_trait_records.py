import numpy as np
import pytest

from lollop.worlds.interface import Trait
from lollop.worlds.status import Status
from lollop.worlds.trait_records import blank_records, results_of
from tests.samples import example, world_of


@pytest.mark.parametrize("preset", ["walker", "blocks"])
def test_reordering_or_adding_traits_misplaces_no_value(preset, monkeypatch):
    world, genome = world_of(preset, physics={"seconds": 3}), example(preset)
    usual = world.evaluate([genome], None, 1).clean.traits[0].tolist()
    monkeypatch.setattr(type(world), "traits", (Trait("new", "", ""), *world.traits[::-1]))
    for results in (world.evaluate([genome], None, 1).clean, world.start(genome).finish()):
        assert results.traits[0].tolist() == [0, *usual[::-1]] != [0, *usual]


def test_a_huge_or_nan_trait_counts_as_diverged():
    records = blank_records([Trait("a", "", ""), Trait("b", "", "")], 4)
    records["a"], records["b"], records["status"][1] = 1, (2, 2, np.nan, 1e12), Status.TOO_LARGE
    results = results_of(records)
    assert results.status.tolist() == [Status.OK, Status.TOO_LARGE, *[Status.DIVERGED] * 2]
    assert results.traits.tolist() == [[1, 2], [1, 2], [0, 0], [0, 0]]
