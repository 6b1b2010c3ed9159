import numpy as np
import pytest

import lollop
from lollop.numerics.streams import Stream
from lollop.selection.interface import Candidates
from lollop.settings.formula import Formula
from lollop.settings.resolve import load_settings
from lollop.store.history import History
from lollop.store.reader import RunReader


def scheme_of(population, births):
    changes = {"population": population, "selection.births": births}
    return load_settings("sticks", changes).make_scheme()


def candidates(*fitness):
    return Candidates(
        np.arange(len(fitness)), np.array(fitness, float), np.ones(len(fitness), bool), {}
    )


def test_two_different_parents_are_drawn_by_rank():
    parents = scheme_of(40_001, 40_000).ask(candidates(1000, -1, 2, 1), Stream(1)).parents
    assert np.bincount(parents[:, 0]) / 40_000 == pytest.approx([0.4, 0.1, 0.3, 0.2], abs=0.01)
    assert (parents[:, 0] != parents[:, 1]).all()


def test_a_child_takes_the_place_of_the_worst_even_if_it_is_worse():
    verdict = scheme_of(3, 1).tell(candidates(5, 1, 3, 0), born=1)
    assert (verdict.survives.tolist(), verdict.ends_generation) == (
        [True, False, True, True],
        False,
    )


@pytest.mark.parametrize("births", [1, 4, 1000])
def test_a_generation_is_a_population_of_births_and_the_best_is_never_lost(births):
    settings = {"selection.births": births, "physics.seconds": 2}
    run = lollop.evolve("sticks", seed=1, generations=8, population=10, settings=settings)
    assert [len(each.born) for each in History(RunReader(run.path))] == [10] * 8
    best = run.statistics()["best_fitness"]
    assert (np.diff(best) >= 0).all()
    assert best[-1] > best[0]


def test_ten_times_the_population_scores_ten_times_the_rows(dials, monkeypatch):
    rows, score = [], Formula.__call__
    monkeypatch.setattr(
        Formula, "__call__", lambda *own: rows.append(len(own[1].ok)) or score(*own)
    )

    def work(population):
        rows.clear()
        dials(population=population, generations=2, selection={"scheme": "steady-state"})
        return sum(rows)

    assert work(1000) <= 10.1 * work(100)
