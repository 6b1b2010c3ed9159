import numpy as np
import pytest

from lollop.analysis.mrca import LivingTree
from lollop.numerics.streams import Stream
from lollop.selection.interface import NOBODY, Candidates
from lollop.settings.resolve import load_settings


def line_of(individual, parents):
    while individual != NOBODY:
        yield individual
        individual = parents[individual]


def test_the_mrca_with_survivors_newcomers_and_deaths_within_a_generation():
    rng, tree, parents, living, outcomes = np.random.default_rng(1), LivingTree(), [], [], set()
    for generation in range(400):
        born = np.arange(len(parents), len(parents) + 4)
        for child in born.tolist():
            parents.append(int(rng.choice(living)) if living and rng.random() > 0.02 else NOBODY)
            living.append(child)
        living = sorted(rng.choice(living, min(6, len(living)), replace=False).tolist())
        tree.grow(generation, born, np.array(parents[-4:]), np.array(living))
        common = set.intersection(*(set(line_of(each, parents)) for each in living))
        assert tree.mrca() == ((max(common), max(common) // 4) if common else None)
        outcomes.add(bool(common))
    assert outcomes == {True, False}


def test_without_selection_the_mrca_lies_2n_generations_back():
    size, generations, depths = 20, 200, []
    scheme = load_settings("thesis", {"population": size, "selection.elites": 0}).make_scheme()
    for seed in range(80):
        tree, ids, stream = LivingTree(), np.arange(0), Stream.of(seed, "selection", 0)
        for generation in range(generations):
            equals = Candidates(ids, np.ones(len(ids)), np.ones(len(ids), bool), {})
            ids = generation * size + np.arange(size)
            tree.grow(generation, ids, scheme.ask(equals, stream).parents[:, 0], ids)
        depths.append(generations - 1 - tree.mrca().generation)
    assert np.mean(depths) == pytest.approx(2 * size, rel=0.15)


def test_a_lone_survivor_is_its_own_mrca_even_after_a_generation_without_births():
    tree, nobody = LivingTree(), np.arange(0)
    assert tree.mrca() is None
    tree.grow(0, np.arange(2), np.full(2, NOBODY), np.arange(2))
    tree.grow(1, nobody, nobody, np.array([1]))
    assert tree.mrca() == (1, 0)
    tree.grow(2, np.array([2, 3]), np.array([1, 2]), np.array([3]))
    assert tree.mrca() == (3, 2)
