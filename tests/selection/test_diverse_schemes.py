import numpy as np
import pytest

import lollop
from lollop.numerics.streams import Stream
from lollop.selection.age_fitness import pareto_fronts
from lollop.selection.interface import NOBODY, Candidates
from lollop.selection.map_elites import Axis
from lollop.settings.resolve import load_settings


def scheme_of(name, population, **own):
    return load_settings(
        "thesis", {"population": population, "selection": {"scheme": name, **own}}
    ).make_scheme()


def candidates(fitness, ids=None, **traits):
    ids = np.arange(len(fitness)) if ids is None else ids
    return Candidates(ids, np.array(fitness, float), np.ones(len(fitness), bool), traits)


def test_islands_breed_apart_until_their_best_move_round_the_ring():
    scheme = scheme_of("islands", 12, islands=3, interval=2, migrants=1)
    living = candidates(range(12))
    homes = np.arange(12) // 4
    scheme.tell(living, 12)
    assert (scheme.ask(living, Stream(1)).parents[:, 0] // 4 == homes).all()
    scheme.tell(living, 12)
    births = scheme.ask(living, Stream(1))
    assert births.parents[births.exact, 0].tolist() == [3, 11, 7, 3, 11, 7]


def test_islands_find_mates_at_home_and_copy_their_best_alone():
    scheme, living = scheme_of("islands", 300, islands=3, crossover=0.5), candidates(range(300))
    scheme.tell(living, 300)
    births = scheme.ask(living, Stream(1))
    mated = births.parents[:, 1] != NOBODY
    assert mated.mean() == pytest.approx(0.5, abs=0.1)
    assert not mated[births.exact].any()
    assert (births.parents[mated, 1] // 100 == np.flatnonzero(mated) // 100).all()


def test_fair_competition_gives_a_low_level_its_share_of_births_and_of_places():
    scheme = scheme_of("fair-competition", 100, levels=2, newcomers=0.1)
    parents = scheme.ask(candidates([0, 1] + [100] * 98), Stream(1)).parents[:, 0]
    assert np.bincount(np.digitize(parents, (0, 2))).tolist() == [10, 45, 45]
    pool = candidates([101, 10] + [90] * 98 + [1] * 60 + [80] * 40)
    kept = pool.fitness[scheme.tell(pool, 100).survives]
    assert ((kept < 50).sum(), len(kept)) == (50, 100)
    assert {101, 10} <= set(kept)


def test_pareto_fronts_are_those_of_peeling_off_the_undominated():
    stream = Stream(1)
    ages, fitness, ids = stream.integers(6, 80), stream.integers(9, 80) * 1.0, np.arange(80)
    beats = (ages[:, None] <= ages) & (fitness[:, None] >= fitness)
    beats &= ~beats.T | (ids[:, None] > ids)
    expected = np.full(80, -1)
    while (left := expected < 0).any():
        expected[left & ~beats[left].any(axis=0)] = expected.max() + 1
    assert pareto_fronts(ages, fitness, ids).tolist() == expected.tolist()


def test_a_newcomer_outlives_fitter_elders_under_age_fitness():
    scheme = scheme_of("age-fitness", 3)
    assert (scheme.ask(candidates([5, 6, 7]), Stream(1)).parents[:, 0] == NOBODY).tolist() == [
        0,
        0,
        1,
    ]
    assert np.flatnonzero(scheme.tell(candidates([5, 6, 7, 4, 8, 0]), 3).survives).tolist() == [
        2,
        4,
        5,
    ]


def test_map_elites_finds_its_first_body_from_empty_genomes():
    settings = {"selection": {"scheme": "map-elites", "axes": ["points 0 8 8", "height 0 1 4"]}}
    run = lollop.evolve("quick", seed=1, generations=12, population=30, settings=settings)
    assert run.statistics()["ok_count"][[0, -1]].tolist() > [0, 1]
    assert run.statistics()["max_points"][-1] > 2


@pytest.mark.parametrize(
    ("axes", "says"),
    [
        (["height 0 1 4"], "two or three"),
        (["height 1 0 4", "points 0 8 8"], "TRAIT LOWEST HIGHEST CELLS"),
        (["hieght 0 1 4", "points 0 8 8"], "Did you mean 'height'"),
        (["gait_air 0 1 4", "points 0 8 8"], "descriptors = true"),
    ],
)
def test_wrong_axes_are_refused(axes, says):
    with pytest.raises(lollop.LollopError, match=says):
        scheme_of("map-elites", 10, axes=axes)


@pytest.mark.parametrize(
    "text", ["points 0 49 49", "share 0 1 10", "depth -0.3 0.9 12", "n 3 103 100"]
)
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_a_value_on_a_cell_s_edge_is_in_that_cell(text, precision):
    axis = Axis.read(text)
    edges = np.linspace(axis.lowest, axis.highest, axis.cells + 1).round(6)[:-1]
    assert axis.cell(edges.astype(precision).astype(float)).tolist() == list(range(axis.cells))
    assert axis.cell(edges[1:] - 1e-5).tolist() == list(range(axis.cells - 1))
