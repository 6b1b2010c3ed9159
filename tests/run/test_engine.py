import shutil
from pathlib import Path

import numpy as np
import pytest

import lollop
from lollop.errors import InputError
from lollop.run.engine import Engine
from lollop.run.forking import fork_run
from lollop.validation.verify import verify
from lollop.worlds.springs.world import SpringsWorld
from tests.samples import small_run


def assert_sound(run, sample=50):
    assert verify(run.path, sample, 1).problems == []


@pytest.mark.parametrize("scheme", ["roulette", "islands", "age-fitness", "map-elites", "steady"])
def test_a_resumed_run_equals_an_unbroken_one(scheme, steady):
    settings = {"selection.scheme": scheme, "population": 8, "physics.seconds": 1}
    settings["descriptors"] = scheme == "map-elites"
    whole = small_run("whole", 55, **settings)
    small_run("pieces", 1, **settings)
    for total in (2, 49, 50, 51, 55):
        pieces = lollop.resume("pieces", generations=total)
    assert pieces.digest == whole.digest
    np.testing.assert_equal(pieces.statistics(), whole.statistics())
    np.testing.assert_equal(pieces.individuals(), whole.individuals())
    assert_sound(pieces)


def test_those_who_die_within_a_generation_or_live_for_many_replay(steady):
    run = small_run("run", 53, **{"selection.scheme": "steady", "population": 6})
    everyone = run.individuals()
    assert (everyone["second_parent"] >= 0).any()
    assert (everyone["parent"][6:] == -1).any()
    for individual in everyone["id"][::5]:
        assert run.simulate(individual).traits["height"] == everyone["height"][individual]


@pytest.mark.parametrize("jittered", [False, True])
def test_a_replay_is_the_evaluation(finished, jittered):
    everyone, prefix = finished.individuals(), "jittered_" if jittered else ""
    for individual in range(0, 1200, 37):
        outcome = finished.simulate(individual, jittered=jittered)
        replayed = outcome.traits | {"fitness": outcome.fitness, "status": outcome.status}
        assert replayed == {name: everyone[prefix + name][individual] for name in replayed}


def test_the_elite_is_an_exact_copy_of_selection_s_best_with_its_own_jitter(finished):
    everyone = finished.individuals()
    seen = everyone["jittered_fitness"].reshape(60, 20)
    elites, parents = np.arange(1, 60) * 20, np.arange(59) * 20 + seen[:-1].argmax(axis=1)
    assert everyone["parent"][elites].tolist() == parents.tolist()
    assert [finished.genome(each) for each in elites] == [finished.genome(p) for p in parents]
    assert (seen.ravel()[elites] != seen.ravel()[parents]).any()


def test_changed_settings_are_recorded_and_each_individual_replays_in_its_own():
    changes = {"physics.mass": 0.3, "fitness": "rank(height)", "population": 9}
    small_run("run", 3)
    run = lollop.resume("run", generations=5, settings=changes)
    run = lollop.resume("run", generations=6)
    everyone = run.individuals()
    assert np.bincount(everyone["generation"]).tolist() == [20, 20, 20, 20 + 9, 9, 9]
    assert run.statistics()["best_fitness"][-1] <= 1
    for individual in (59, 60):
        assert run.simulate(individual).traits["height"] == everyone["height"][individual]
    assert_sound(run, sample=100)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": 1}, "keeps its seed"),
        ({"generations": 5}, "Give the total"),
        ({"x": 1}, "Unknown"),
    ],
)
def test_a_refused_change_leaves_the_file_alone(finished, changes, message):
    shutil.copy(finished.path, "copy")
    with pytest.raises(InputError, match=message):
        lollop.resume("copy", settings=changes)
    assert Path("copy").read_bytes() == finished.path.read_bytes()
    assert not Path("copy.lock").exists()


def test_a_run_starts_from_another_s_population_best_first(finished):
    last = sorted(finished.genome(each) for each in range(1180, 1200))
    larger = lollop.evolve(generations=1, population=40, start_from=finished.path)
    assert sorted(larger.genome(each) for each in range(40)) == sorted(last * 2)
    smaller = lollop.evolve(generations=1, population=1, start_from=finished.path)
    assert smaller.genome(0) == finished.genome("best")


def test_a_run_of_another_model_version_opens_but_does_not_resume(finished, monkeypatch, cli):
    shutil.copy(finished.path, "old")
    monkeypatch.setattr(SpringsWorld, "model_version", 2)
    assert lollop.open_run("old").genome() == finished.genome()
    assert "results may differ" in cli("simulate", "old").err
    with pytest.raises(InputError, match=r"model version 1 .* fork it"):
        lollop.resume("old", generations=70)


def test_default_names_never_collide():
    runs = [lollop.evolve(seed=3, generations=1, population=2) for _ in range(2)]
    assert [run.path.name for run in runs] == ["thesis-3.msgpack", "thesis-3-2.msgpack"]


def test_births_that_were_started_early_are_dropped_by_a_change():
    def digest(name, threads):
        with Engine.resume(small_run(name, 2).path, {"generations": 9}, threads=threads) as engine:
            for rate in (3, 1, 1, 5):
                engine.change({"mutation.genome_rate": rate})
                last = engine.step(will_continue=lambda: True)
        return last.summary.digest

    assert digest("two", 2) == digest("one", 1)


@pytest.mark.parametrize("scheme", ["champion", "age-fitness", "steady-state"])
def test_survivors_are_reborn_only_when_a_change_alters_their_results(scheme):
    def history(name, *totals):
        small_run(name, 3, **{"selection.scheme": scheme, "fitness": "distance"})
        lollop.resume(name, generations=4, settings={"mutation.genome_rate": 1})
        for total in totals:
            run = lollop.resume(name, generations=total, settings={"physics.seconds": 0.1})
        return run

    run = history("whole", 7)
    assert np.bincount(run.individuals()["generation"]).tolist() == [20] * 4 + [40, 20, 20]
    best = run.statistics()["best_fitness"]
    assert best[4:].max() < best[3] / 2
    assert history("cut", 5, 7).digest == run.digest
    assert_sound(run)


def test_a_change_that_is_undone_before_the_next_generation_has_no_effect():
    ages = {"selection.scheme": "age-fitness"}
    with Engine.resume(small_run("undone", 6, **ages).path, {"generations": 9}) as engine:
        engine.change({"selection.scheme": "rank"})
        engine.change(ages)
        last = [engine.step() for _ in range(3)][-1]
    assert last.summary.digest == small_run("plain", 9, **ages).digest


def test_a_run_that_is_replaced_before_the_lock_is_taken_is_not_cut(monkeypatch):
    from lollop.store.writer import RunWriter

    def replace_first(path):
        Path("long").replace(path)
        return RunWriter(path)

    small_run("run", 1), small_run("long", 4)
    monkeypatch.setattr("lollop.run.engine.RunWriter", replace_first)
    with Engine.resume(Path("run")) as engine:
        assert engine.generation == 4


def test_a_stagnant_run_goes_on_only_with_a_higher_limit_and_its_fork_keeps_the_plan(cli):
    small_run("run", 1, stagnation_limit=2)
    assert "Finished, at its stagnation_limit" in cli("resume", "run", "--generations=400").err
    assert lollop.open_run(fork_run(Path("run"), {}, generation=1)).settings["generations"] == 400
    with pytest.raises(InputError, match="raise that"):
        lollop.resume("run", generations=400)
    total = lollop.open_run("run").generations + 3
    run = lollop.resume("run", generations=total, settings={"stagnation_limit": 0})
    assert run.generations == total


@pytest.mark.parametrize("command", [["simulate"], ["fork", "--generations=31"]])
def test_a_command_that_uses_the_whole_part_of_a_damaged_run_says_so(finished, cli, command):
    data = bytearray(finished.path.read_bytes())
    data[len(data) // 4] ^= 1
    Path("bad").write_bytes(data)
    assert "is damaged at generation" in cli(*command, "bad").err
