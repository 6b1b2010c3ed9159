import os
import pickle
import threading
from pathlib import Path

import numpy as np
import pytest

import lollop
from lollop.reading import SavedRun, run_status
from lollop.run import control
from lollop.validation.verify import verify


@pytest.fixture
def problem():
    return lollop.Problem("quick", settings={"physics.seconds": 1, "seed": 1}, threads=1)


def search(problem, recording, batches):
    """Breeds batches of varying size from anyone ever born, and keeps the best three."""
    random = np.random.default_rng(1)
    done, kept = [recording.evaluate(problem.random(1, seed=3))], []
    for _ in range(batches - 1):
        genomes = [genome for batch in done for genome in batch.genomes]
        fitness = np.concatenate([batch.fitness for batch in done])
        kept = sorted([*kept, *done[-1].ids], key=lambda who: -fitness[who])[:3]
        parents = random.integers(len(genomes), size=random.integers(1, 6))
        children = problem.mutate([genomes[parent] for parent in parents], seed=random)
        done.append(recording.evaluate(children, parents=parents, keep=kept))
    return done


def test_a_recording_is_an_ordinary_run(problem, cli):
    with problem.record() as recording:
        batches = search(problem, recording, 55)  # enough to pass a snapshot
    run, saved = lollop.open_run(recording), SavedRun(recording.path)
    born, genomes = run.individuals(), [genome for batch in batches for genome in batch.genomes]
    assert (saved.status().state, run.generations) == ("finished", 55)
    assert np.concatenate([batch.ids for batch in batches]).tolist() == born["id"].tolist()
    assert born["distance"].tolist() == problem.evaluate(genomes).traits["distance"].tolist()
    assert [run.genome(who) for who in born["id"][-9:]] == list(map(str, genomes[-9:]))
    assert (np.diff(run.statistics()["best_fitness"]) >= 0).all()
    for generation in range(55):
        lines = [set(saved.ancestry().line_of_descent(i)) for i in saved.living(generation).ids]
        assert saved.summary(generation).mrca_id == max(set.intersection(*lines))
    assert cli("verify", run.path, "--sample", 20).out.startswith("OK: 55 generations")
    for form in ("newick", "alife", "lineage", "creature", "config"):
        assert cli("export", run.path, "--format", form, "-o", form).status == 0


def test_a_reopened_recording_equals_an_unbroken_one(problem):
    class Reopening:
        def evaluate(self, genomes, **options):
            with problem.record("broken.msgpack", append=True) as recording:
                batch = recording.evaluate(genomes, **options)
                assert run_status(recording.path).state == "running"
            return batch

    with problem.record() as recording:
        search(problem, recording, 8)
    search(problem, Reopening(), 8)
    whole, broken = lollop.open_run(recording), lollop.open_run("broken.msgpack")
    assert (broken.digest, run_status(broken.path).state) == (whole.digest, "finished")
    ours, theirs = broken.statistics(), whole.statistics()
    np.testing.assert_equal(ours | {"seconds": 0}, theirs | {"seconds": 0})
    assert verify(broken.path, 5, 1).problems == []


def test_only_a_recording_of_the_same_problem_can_be_added_to(problem):
    with problem.record("mine.msgpack") as recording:
        for seed in range(2):
            recording.evaluate(problem.random(2, seed=seed))
        with pytest.raises(lollop.LollopError, match="running"):
            problem.record(recording, append=True)
    run, before = lollop.evolve("quick", generations=1, population=2), recording.path.read_bytes()
    for refused, cause in (
        (lambda: lollop.Problem("quick").record(recording, append=True), "its physics.seconds is"),
        (lambda: problem.record(run, append=True), "is not a recording"),
        (lambda: problem.record(recording, append=True, generations=1), "already has 2"),
        (lambda: problem.record(recording, append=True, overwrite=True), "leave out overwrite"),
        (lambda: problem.record(recording), "overwrite=True"),
        (lambda: problem.record("a\0b"), "NUL"),
    ):
        with pytest.raises(lollop.LollopError, match=cause):
            refused()
    assert recording.path.read_bytes() == before


def test_the_report_of_a_recording_with_a_fitness_function(cli, undrawn_figures):
    problem = lollop.Problem(
        "quick", settings={"physics.seconds": 1}, fitness=lambda t: t["height"]
    )
    with problem.record() as recording:
        search(problem, recording, 4)
    assert cli("report", recording.path, "-o", "report.html").status == 0
    page = Path("report.html").read_text()
    assert "An outside optimiser evaluated" in page
    assert "needs Python" in page and "Condensing genomes needs the Python" in page


def test_only_a_fork_goes_on_from_a_recording(problem, cli):
    with problem.record() as recording:
        batch = recording.evaluate(problem.random(8, seed=1))
    for extra in ((), ("--generations", 5, "--set", "selection.scheme=rank")):
        assert "outside optimiser" in cli("resume", recording.path, *extra).err
    assert cli("fork", recording.path, "--generations", 2, "--out", "fork.msgpack").status == 0
    fork = lollop.open_run("fork.msgpack")
    assert (fork.generations, fork.settings["selection.scheme"]) == (2, "tournament")
    assert {fork.genome(who) for who in range(8)} == set(map(str, batch.genomes))


def test_it_returns_clean_results_unless_asked_and_stores_both(problem):
    genomes = problem.random(12, seed=1)
    with problem.record() as recording:
        clean, jittered = (recording.evaluate(genomes, jittered=flag) for flag in (False, True))
    born = lollop.open_run(recording).individuals()
    assert clean.traits["distance"].tolist() == born["distance"][12:].tolist()
    assert jittered.traits["distance"].tolist() == born["jittered_distance"][12:].tolist()
    assert (clean.fitness != jittered.fitness).any()


def test_with_shared_trials_each_batch_has_its_own():
    settings = {"physics.seconds": 1, "shared_trials": True, "population": 2}
    problem = lollop.Problem("quick", settings=settings)
    sample = problem.evaluate(problem.random(12, seed=1))
    genomes = [sample.genomes[sample.traits["points"].argmax()]] * 5
    with problem.record() as recording:
        batches = [recording.evaluate(genomes, jittered=True) for _ in range(2)]
    first, second = (set(batch.traits["distance"]) for batch in batches)
    assert len(first) == len(second) == 1 and first != second
    assert verify(recording.path, 10, 1).problems == []


@pytest.mark.parametrize(
    ("planned", "states"), [(None, "rrrrr"), (2, "rfrrr"), (5, "rrrrf"), (9, "rrrrr")]
)
def test_the_total_follows_the_optimiser(planned, states):
    problem, seen = lollop.Problem("polyminis", settings={"generations": 2}), ""
    with problem.record(generations=planned) as recording:
        for seed in range(5):
            recording.evaluate(problem.random(2, seed=seed))
            seen += run_status(recording.path).state[0]
    status = run_status(recording.path)
    assert (seen, status.state, status.planned_generations) == (states, "finished", 5)


def test_pause_holds_the_optimiser_and_stop_ends_the_block(problem):
    def steer():
        assert control.wait_until_idle(recording.path, accept_paused=True, seconds=60)
        paused_at.append(run_status(recording.path).generations)
        control.send(recording.path, control.Request("stop"))

    paused_at, user = [], threading.Thread(target=steer)
    with problem.record() as recording:
        with pytest.raises(lollop.LollopError, match="cannot continue it or change"):
            control.send(recording.path, control.Request("change", {"physics.seconds": 2}))
        for seed in range(9):
            recording.evaluate(problem.random(2, seed=seed))
            if seed == 1:
                control.send(recording.path, control.Request("step"))
                user.start()
    user.join()
    status = run_status(recording.path)
    assert (paused_at, status.state, status.generations) == ([3], "stopped", 3)


def test_ctrl_c_keeps_the_finished_batches(problem):
    with pytest.raises(KeyboardInterrupt), problem.record() as recording:
        recording.evaluate(problem.random(2, seed=1))
        raise KeyboardInterrupt
    status = run_status(recording.path)
    assert (status.state, status.generations) == ("stopped", 1)
    with pytest.raises(lollop.LollopError, match="has ended"):
        recording.evaluate([])


def test_a_refused_batch_changes_nothing():
    fitness = [np.nan]
    problem = lollop.Problem("polyminis", fitness=lambda traits: traits["cells"] * fitness[0])
    genomes = problem.random(2, seed=1)
    with problem.record() as recording:
        with pytest.raises(lollop.LollopError, match="returned nan"):
            recording.evaluate(genomes)
        fitness[0] = 2
        assert len(recording.evaluate([])) == 0
        recording.evaluate(genomes)
        recording.evaluate(genomes, parents=[[-1, 1], [0, 1]])
        for options, cause in (
            ({"parents": [0, 4]}, "parent 4 is not an id"),
            ({"parents": [0]}, "each of the 2 genomes"),
            ({"parents": genomes}, "whole numbers"),
            ({"keep": [0]}, "0 cannot be kept"),
        ):
            with pytest.raises(lollop.LollopError, match=cause):
                recording.evaluate(genomes, **options)
        assert recording.evaluate(genomes, keep={3.0}).ids.tolist() == [4, 5]
    born = lollop.open_run(recording).individuals()
    assert born["parent"].tolist() == [-1, -1, 1, 0, -1, -1]
    assert born["fitness"].tolist() == (2 * born["cells"]).tolist()
    assert verify(recording.path, 6, 1).problems == []


def test_threads_may_share_a_recording(problem):
    with problem.record() as recording:
        batches = [problem.random(5, seed=seed) for seed in range(6)]
        threads = [threading.Thread(target=recording.evaluate, args=(one,)) for one in batches]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    report = verify(recording.path, 5, 1)
    assert (report.problems, report.individuals) == ([], 30)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_another_process_can_neither_write_nor_end_a_recording(problem):
    with problem.record() as recording:
        with pytest.raises(lollop.LollopError, match="the Problem instead"):
            pickle.dumps(recording.evaluate)
        if not (child := os.fork()):
            try:
                recording.evaluate(problem.random(1))
            except lollop.LollopError as error:
                Path("said").write_text(str(error))
                recording.__exit__(type(error), error, None)
                recording.close()
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        assert "only in the process that started it" in Path("said").read_text()
        control.send(recording.path, control.Request("continue"))
        assert recording.evaluate(problem.random(1)).ids.tolist() == [0]
