"""Whatever the formula and the scheme, what a run says of its fitness is true."""

import json
import logging

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import lollop
from lollop.reading import SavedRun
from lollop.selection import SCHEMES
from lollop.store import generation

# Each rises with x, so a run improves exactly when its best x sets a record.
FORMULAS = st.sampled_from(
    ["x", "-abs(x - 40)", "-1/(1 + x)", "x - 2", "x + 1000", "x - 1000", "rank(x)", "-place(x)"]
)


def scheme(name):
    return {"scheme": name} | ({"axes": ["x 0 4 6", "y 0 1 3"]} if name == "map-elites" else {})


@pytest.mark.parametrize("name", SCHEMES)
@settings(max_examples=16, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(FORMULAS, st.integers(0, 1000), st.sampled_from([0, 0.3, 0.95]), st.sampled_from([0, 0.5]))
def test_means_failures_and_stagnation(dials, name, formula, seed, failures, jitter):
    run = dials(
        fitness=formula,
        seed=seed,
        selection=scheme(name),
        stagnation_limit=3,
        physics={"failures": failures, "jitter": jitter},
    )
    stats, born = run.statistics(), run.individuals()
    scored = stats["ok_count"] > 0
    for kind in ("", "jittered_"):
        best, mean = stats[f"best_{kind}fitness"], stats[f"mean_{kind}fitness"]
        assert (mean <= best).all()
        assert best[~scored].max(initial=-np.inf) <= best[scored].min(initial=np.inf)
        ok, fitness = born[f"{kind}status"] == "ok", born[f"{kind}fitness"]
        assert fitness[~ok].max(initial=-np.inf) <= fitness[ok].min(initial=np.inf)
    assert SavedRun(run.path).ancestry().fitness.tolist() == born["fitness"].tolist() or (
        "(x)" in formula  # survivors are ranked anew, and may then be lower than at birth
    )

    record = np.maximum.accumulate(np.where(scored, stats["best_x"], -np.inf))
    improved = np.append(True, record[1:] > record[:-1])
    assert (stats["stagnation"] == 0).tolist() == improved.tolist()
    assert run.generations == 12 or not improved[-3:].any()
    if scored.any():
        assert run.simulate("best-ever").traits["x"] >= record[-1]


def test_the_record_is_named_after_it_is_lost(dials, cli):
    drifting = ["selection.elites=0", "breeding.rate=1", "breeding.reset=1", "generations=30"]
    ended = cli("run", "dials", *(f"--set={each}" for each in drifting)).err
    born = lollop.open_run("dials-1").individuals()
    row = born["fitness"].argmax()
    assert born["generation"][row] < 29
    words = (
        f"{born['fitness'][row]:.6g}, by individual {row} in generation {born['generation'][row]}"
    )
    assert words in ended.splitlines()[-1]
    assert words in cli("show", "dials-1").out
    assert json.loads(cli("show", "dials-1", "--json").out)["best_ever"]["id"] == row
    assert json.loads(cli("show", "dials-1", "Best-Ever", "--json").out)["id"] == row
    assert json.loads(cli("show", "dials-1", "best-ever@0", "--json").out)["generation"] == 0


def test_the_record_counts_those_who_died_at_birth(dials):
    options = {"selection": scheme("map-elites"), "physics.jitter": 1, "generations": 3}
    runs = [dials(seed=seed, **options) for seed in range(12)]
    records = np.array([run.simulate("best-ever").fitness for run in runs])
    assert records.tolist() == [run.individuals()["fitness"].max() for run in runs]
    assert (records > [run.statistics()["best_fitness"].max() for run in runs]).any()


def test_only_a_change_that_alters_fitness_starts_the_record_afresh(dials, cli):
    def record():
        return json.loads(cli("show", run.path, "--json").out)["best_ever"]

    run = dials(selection={"elites": 0})
    before = record()
    lollop.resume(run, generations=13, settings={"breeding.rate": 1, "breeding.reset": 1})
    assert record() == before
    lollop.resume(run, generations=15, settings={"fitness": "x - 10"})
    assert record()["generation"] >= record()["since"] == 13


def test_a_file_without_the_newer_measures_gives_the_same_statistics(dials, monkeypatch):
    options = {"fitness": "x - 10", "selection.scheme": "age-fitness", "physics.jitter": 0.5}
    new, to_record = dials(**options).statistics(), generation.Generation.to_record

    def as_released(self):
        members = self.members
        self.measures["mean_fitness"] = float(members.fitness[members.alive].mean())
        for name in ("median", "worst", "best_jittered", "mean_jittered"):
            del self.measures[f"{name}_fitness"]
        return to_record(self)

    monkeypatch.setattr(generation.Generation, "to_record", as_released)
    np.testing.assert_equal(dials(**options).statistics(), new)


@pytest.mark.parametrize(
    ("formula", "name", "warning"),
    [
        ("-abs(x - 8)", "roulette", "negative or zero"),
        ("x + 1000", "roulette", "nearly random"),
        ("1/(y > 2)", "rank", "no value for 12 creature"),
        ("sqrt(-1 - x)", "rank", "no value for 12 creature"),
        ("-abs(x - 8)", "tournament", None),
        ("x", "roulette", None),
    ],
)
def test_a_formula_that_defeats_its_purpose_gets_one_warning(
    dials, caplog, cli, formula, name, warning
):
    with caplog.at_level(logging.WARNING, "lollop"):
        run = dials(fitness=formula, selection={"scheme": name}, physics={"failures": 0})
    said = [each.message for each in caplog.records if each.levelno == logging.WARNING]
    assert [warning in each for each in said] == [True] * bool(warning)
    assert cli("show", run.path).err.splitlines() == said


def test_a_warning_is_dropped_once_its_remedy_is_taken(dials, cli):
    run = dials(fitness="x - 10")
    assert "roulette" in cli("show", run.path).err
    lollop.resume(run, generations=13, settings={"selection.scheme": "rank"})
    assert cli("show", run.path).err == ""


def test_a_negative_record_is_lost_when_only_failures_are_left(dials, cli):
    drifting = {"population": 2, "breeding": {"rate": 1, "reset": 1}, "physics.failures": 0.8}
    run = dials(fitness="x - 10", selection={"elites": 0}, **drifting)
    assert run.statistics()["ok_count"][-1] == 0
    assert "record holder is no longer alive" in cli("show", run.path).out


def test_a_failed_child_of_a_perfect_parent_is_detrimental(dials):
    stats = dials(fitness="0", breeding={"rate": 1, "reset": 1}).statistics()
    assert stats["detrimental"].sum() > 0 < stats["beneficial"].sum()


def test_an_audit_does_not_take_failing_for_a_gain(dials, cli, monkeypatch):
    from tests.dials import Glide

    run, finish = dials(fitness="x - 10"), Glide.finish

    def fragile(self):
        self.status = self.status if self.time_step == 0.25 else 4
        return finish(self)

    monkeypatch.setattr(Glide, "finish", fragile)
    assert "integrator" in json.loads(cli("audit", run.path, "--json").out)["flags"]
