"""The searches are cut short here. benchmarks/problem.py runs them whole."""

import pytest

from benchmarks import problem as benchmark


@pytest.mark.parametrize("name", ["cma_es", "pyribs_archive"])
def test_the_optimisers_examples_are_short(name):
    assert len((benchmark.EXAMPLES / f"{name}.py").read_text().splitlines()) <= 25


def test_cma_es_beats_random_search():
    found, by_chance = benchmark.cma_against_random(1, generations=40)
    assert found > by_chance


def test_the_fitness_function_s_example_improves():
    best = benchmark.run_example("python_fitness", 1, generations=3)["run"].statistics()
    assert best["best_fitness"][-1] > best["best_fitness"][0] > 0
