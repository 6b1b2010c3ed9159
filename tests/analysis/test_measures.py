import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lollop
from lollop.analysis import null_model, variation
from lollop.analysis.diversity import diversity
from lollop.numerics.streams import Stream
from lollop.worlds.springs.settings import MUTATION_KINDS
from tests.system import need_module


@given(st.lists(st.integers(1, 300), min_size=1, max_size=60).filter(lambda sizes: sum(sizes) > 1))
def test_diversity_agrees_with_scikit_bio(sizes):
    alpha, n = need_module("skbio.diversity.alpha", "scikit-bio"), np.array(sizes)
    theirs = (
        alpha.observed_features(n),
        alpha.shannon(n, base=n.sum()),
        alpha.simpson(n, finite=True),
        alpha.mcintosh_d(n),
    )
    assert diversity(n) == pytest.approx(theirs, abs=1e-12)


def edit_distance(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b):
            row.append(min(above[j] + (x != y), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def vary(genomes):
    """A token a byte, which tokens of three bytes must agree with."""
    narrow = variation.variation(genomes, 1, Stream(1), 1)
    wide = [bytes(part for byte in genome for part in (0, byte, 0)) for genome in genomes]
    assert variation.variation(wide, 3, Stream(1), 1) == narrow
    return narrow


@given(st.lists(st.text("abc", max_size=6).map(str.encode), min_size=2, max_size=12))
def test_variation_is_the_mean_over_all_pairs(genomes):
    scores = []
    for a, b in itertools.combinations(genomes, 2):
        distance, (shorter, longer) = edit_distance(a, b), sorted((len(a), len(b)))
        similarity = (longer - distance) / shorter if shorter else float(a == b)
        scores.append((similarity, distance / longer if longer else 0))
    assert vary(genomes) == pytest.approx((*np.mean(scores, axis=0), len(genomes)))


def test_large_populations_and_long_genomes_are_sampled(monkeypatch):
    genomes = [b"aaaa"] * 1500 + [b"bbbb"] * 1500
    assert vary(genomes) == pytest.approx((0.5, 0.5, 1000), abs=0.01)
    monkeypatch.setattr(variation, "MAX_COMPARED_TOKENS", 400)
    assert vary(genomes).compared == 100


def test_the_null_model_settles_where_theory_says():
    size, novelty, stream = 100, 0.05, Stream(1)
    state, simpson = null_model.initial_state(np.array([size])), []
    for _ in range(1500):
        state = null_model.drift(state, size, novelty, stream)
        simpson.append(null_model.expected_diversity(state).simpson)
    # Two are alike if neither mutated, and their parents were one or alike.
    unchanged = (1 - novelty) ** 2
    alike = unchanged / size / (1 - unchanged * (1 - 1 / size))
    assert 1 - np.mean(simpson[100:]) == pytest.approx(alike, rel=0.08)


def test_a_run_without_selection_stays_on_its_null_model():
    settings = {"selection": {"scheme": "tournament", "size": 1, "elites": 0}}
    settings |= {"physics.seconds": 0.02, "mutation.insertion": 0.3, "mutation.parameter": 0.15}
    stats = lollop.evolve(seed=1, population=100, generations=120, settings=settings).statistics()
    for index in ("richness", "entropy"):
        real, null = (stats[f"{kind}genotype_{index}"][60:].mean() for kind in ("", "null_"))
        assert real == pytest.approx(null, rel=0.03)


def test_stored_measures_follow_from_the_individuals(finished):
    stats, everyone = finished.statistics(), finished.individuals()
    for generation in (1, 30, 59):
        own = {
            name: column[everyone["generation"] == generation] for name, column in everyone.items()
        }
        fitness, ok = own["fitness"], own["status"] == "ok"
        change = np.sign(fitness - everyone["fitness"][own["parent"]])
        expected = {
            "best_fitness": fitness.max(),
            "mean_fitness": fitness.mean(),
            "inferiority": fitness.max() - fitness.mean(),
            "mean_distance": own["distance"][ok].mean(),
            "max_height": own["height"][ok].max(),
            "best_springs": own["springs"][fitness.argmax()],
            "ok_count": ok.sum(),
            "genotype_richness": len({finished.genome(each) for each in own["id"]}),
            "phenotype_richness": len(set(fitness)),
            "beneficial": (change > 0).mean(),
            "neutral": (change == 0).mean(),
            "detrimental": (change < 0).mean(),
        }
        counts = Counter(
            (mutation.partition("@")[0], sign)
            for mutations, sign in zip(own["mutations"], change, strict=True)
            for mutation in mutations.split()
        )
        for kind in MUTATION_KINDS:
            expected[f"{kind}_count"] = sum(counts[kind, sign] for sign in (-1, 0, 1))
            expected[f"{kind}_detrimental"] = counts[kind, -1]
        assert {name: stats[name][generation] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("population", [1, 30])
def test_empty_genomes_and_a_population_of_one(population):
    stats = lollop.evolve(seed=1, population=population, generations=3).statistics()
    first = {name: column[0] for name, column in stats.items()}
    np.testing.assert_equal(first.pop("mrca_generation"), 0 if population == 1 else np.nan)
    ones = {name for name in first if name.endswith("richness")} | {"similarity"}
    everyone = {"compared": population, "not_viable_count": population}
    assert first == dict.fromkeys(first, 0) | dict.fromkeys(ones, 1) | everyone


@pytest.mark.parametrize("state", [[[3, 2, 1, 0], [6, 0, 0, 0], [2, 2, 1, 1]], [[1]], [[4, 0]]])
def test_the_null_model_s_diversity_is_the_mean_over_its_populations(state):
    each = [diversity(sizes) for sizes in np.array(state)]
    assert null_model.expected_diversity(np.array(state)) == pytest.approx(np.mean(each, axis=0))
