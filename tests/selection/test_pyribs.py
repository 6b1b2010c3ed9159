"""pyribs takes seconds to import. With its tests together, only one of pytest's workers does so."""

import numpy as np
import pytest

import lollop
from benchmarks import problem as benchmark
from lollop.numerics.streams import Stream
from tests.selection.test_diverse_schemes import candidates, scheme_of


@pytest.mark.parametrize("cells", [(7, 5), (4, 3, 5)])
def test_the_archive_agrees_with_pyribs_when_many_want_one_cell(cells):
    from ribs.archives import GridArchive

    names, stream = ("distance", "height", "points")[: len(cells)], Stream(1)
    scheme = scheme_of(
        "map-elites", 60, axes=[f"{name} -1 2 {n}" for name, n in zip(names, cells, strict=True)]
    )
    theirs = GridArchive(solution_dim=1, dims=cells, ranges=[(-1, 2)] * len(cells))
    fitness = stream.integers(40, 1200) - 10.0
    traits = 4 * stream.uniforms(1200 * len(cells)).reshape(1200, -1) - 1.5
    living = np.zeros(0, np.int64)
    for born in np.arange(1200).reshape(20, 60):
        ids = np.append(living, born)
        pool = candidates(fitness[ids], ids, **dict(zip(names, traits[ids].T, strict=True)))
        living = ids[scheme.tell(pool, 60).survives]
        theirs.add(born[:, None], fitness[born], traits[born])
        assert living.tolist() == sorted(theirs.data("solution")[:, 0])


def test_pyribs_beats_random_search_and_its_archive_lives_in_the_run():
    found, by_chance = benchmark.pyribs_against_random(1, generations=20)
    assert found > by_chance
    assert lollop.open_run("pyribs.msgpack").statistics()["ok_count"][-1] > 50
