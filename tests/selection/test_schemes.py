import numpy as np
import pytest

from lollop.numerics.streams import Stream
from lollop.selection.interface import NOBODY, Candidates
from lollop.settings.resolve import load_settings

DRAWS = 40_000


def births(fitness, ok=None, **selection):
    scheme = load_settings("thesis", {"population": DRAWS, "selection": selection}).make_scheme()
    ok = np.ones(len(fitness), bool) if ok is None else np.array(ok, bool)
    living = Candidates(100 + np.arange(len(fitness)), np.array(fitness, float), ok, {})
    return scheme.ask(living, Stream(1))


def shares(fitness, ok=None, **selection):
    parents = births(fitness, ok, elites=0, **selection).parents[:, 0] - 100
    return pytest.approx((np.bincount(parents, minlength=len(fitness)) / DRAWS).tolist(), abs=0.01)


def test_roulette_follows_fitness_and_ignores_failures_and_negatives():
    assert shares([1, 0, 3, -5, 9], ok=[1, 1, 1, 1, 0]) == [0.25, 0, 0.75, 0, 0]


def test_roulette_is_uniform_when_nobody_has_weight():
    assert shares([0, 0, -1, 0]) == [0.25] * 4


def test_a_tournament_of_two():
    found = shares([-3, 0, -1, -2], ok=[1, 0, 1, 1], scheme="tournament", size=2)
    assert found == [3 / 16, 1 / 16, 7 / 16, 5 / 16]


def test_rank_weights_rise_evenly():
    assert shares([1000, 1, 2], scheme="rank", pressure=1.5) == [1.5 / 3, 0.5 / 3, 1 / 3]


@pytest.mark.parametrize("scheme", ["roulette", "tournament", "rank"])
class TestEveryGenerationalScheme:
    def test_equals_have_equal_chances(self, scheme):
        assert shares([2, 2, 2, 2], scheme=scheme) == [0.25] * 4

    def test_elites_are_the_best_and_ties_go_to_the_oldest(self, scheme):
        asked = births([0, -1, -2, -1], ok=[0, 1, 1, 1], scheme=scheme, elites=3)
        assert asked.parents[asked.exact, 0].tolist() == [101, 103, 102]

    def test_crossover_gives_its_share_a_second_parent_and_no_elite(self, scheme):
        asked = births([1, 1, 1], scheme=scheme, crossover=0.3, elites=2)
        mates = asked.parents[:, 1]
        assert (mates != NOBODY).mean() == pytest.approx(0.3, abs=0.01)
        assert (set(mates), set(mates[asked.exact])) == ({NOBODY, 100, 101, 102}, {NOBODY})

    def test_founders_have_no_parents(self, scheme):
        asked = births([], scheme=scheme)
        assert asked.parents.tolist() == [[NOBODY, NOBODY]] * DRAWS
