import csv
import io
import json
import os
import resource
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from lollop.experiments.folder import read_plan, statuses
from lollop.experiments.plan import built_in_names, load_plan
from lollop.store.lock_status import live_holder
from lollop.text import abridged
from tests.samples import LOLLOP, SWEEP, activity, digests, eventually, saved

LONG = SWEEP.replace("generations = 4", "generations = 40")


def written(text=SWEEP, name="sweep.toml"):
    Path(name).write_text(text)
    return name


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """The digests of LONG, run here."""
    folder = tmp_path_factory.mktemp("local")
    command = [*LOLLOP, "experiment", written(LONG, folder / "sweep.toml"), "--out", folder]
    subprocess.run(command, check=True, capture_output=True)
    assert len(set(digests(folder).values())) == 4
    return digests(folder)


def under_way(folder):
    """The process that has a run part of the way."""
    holders = (live_holder(path) for path in Path(folder).glob("*.msgpack") if 1 < saved(path) < 25)
    return next((holder.pid for holder in holders if holder), None)


def test_the_built_in_ones_are_as_large_as_the_thesis_s():
    plans = {name: load_plan(name) for name in built_in_names()}
    sizes = {name: (len(plan.conditions), plan.replicates) for name, plan in plans.items()}
    assert sizes == {
        "body-plans": (2, 10),
        "encodings": (2, 10),
        "instruction-sets": (2, 50),
        "thesis-ch3": (1, 50),
        "thesis-ch4": (7, 50),
        "thesis-text": (7, 50),
    }
    assert len({planned.seed for planned in plans["thesis-ch4"].planned_runs()}) == 350
    by_program, by_text = (
        {condition.name: condition.settings["fitness"] for condition in plans[name].conditions}
        for name in ("thesis-ch4", "thesis-text")
    )
    assert by_text == by_program


def test_running_again_does_only_what_is_missing_and_more_replicates_add_runs(
    cli, saves, workers_in_process
):
    reply = cli("experiment", written(), "--threads=1")
    assert "4 runs (2 × 2); 4 to do" in reply.err
    assert "MB of disk" in reply.err
    before, (gone, cut, *kept) = digests(saves / "sweep"), (saves / "sweep").glob("*.msgpack")
    times = [path.stat().st_mtime_ns for path in kept]
    gone.unlink()
    os.truncate(cut, cut.stat().st_size // 2)
    assert (
        "6 runs (2 × 3); 4 to do"
        in cli("experiment", "sweep.toml", "--replicates=3", "--threads=1").err
    )
    assert before.items() < digests(saves / "sweep").items()
    assert [path.stat().st_mtime_ns for path in kept] == times
    rows = list(csv.DictReader(io.StringIO(cli("export", "sweep", "--format=stats").out)))
    assert (
        len({(e["breeding.rate"], e["replicate"], e["generation"]) for e in rows})
        == len(rows)
        == 24
    )

    assert "4 more runs" in cli("experiment", "sweep.toml", "--replicates=1").err
    assert "4 more runs" in cli("export", "sweep", "--format=stats").err
    cli("experiment", "sweep.toml", "--replicates=3")

    manifest = (saves / "sweep" / "experiment.json").read_bytes()
    reply = cli("experiment", written(SWEEP.replace("seconds = 2", "seconds = 3")))
    assert cli("experiment", "sweep.toml", "--dry-run").err == reply.err
    assert reply.status == 2
    assert "physics.seconds = '2.0', not '3.0'" in reply.err
    assert (saves / "sweep" / "experiment.json").read_bytes() == manifest
    cli("resume", kept[0], "--generations=5")
    assert [e.status.state for e in statuses(read_plan(saves / "sweep"), saves / "sweep")].count(
        "changed"
    ) == 1


def test_one_failed_run_is_named_and_stops_no_other(cli, saves):
    first = next(load_plan(written()).planned_runs()).file_name
    (saves / "sweep").mkdir(parents=True)
    (saves / "sweep" / first).write_text("not a run")
    reply = cli("experiment", "sweep.toml", "--threads=1")
    assert (reply.status, f"{first} failed" in reply.err) == (1, True)
    assert sum(e.finished for e in statuses(read_plan(saves / "sweep"), saves / "sweep")) == 3


def test_a_full_disk_stops_all_and_the_same_command_goes_on(local, saves):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (35_000, 35_000))

    command = [*LOLLOP, "experiment", written(LONG), "--threads=2"]
    stopped = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True, check=False)
    assert (stopped.returncode, "disk is full" in stopped.stderr) == (1, True)
    assert len(digests(saves / "sweep")) <= 2
    subprocess.run(command, check=True, capture_output=True)
    assert digests(saves / "sweep") == local


def test_detached_it_survives_a_killed_worker_and_stops_when_told(local, cli, saves):
    assert cli("experiment", written(LONG), "--detach", "--threads=1").status == 0
    os.kill(killed := eventually(lambda: under_way(saves / "sweep")), signal.SIGKILL)
    eventually(lambda: under_way(saves / "sweep") not in (None, killed))
    assert cli("stop", "sweep").status == 0
    eventually(lambda: "unfinished" in (saves / "sweep" / "log.txt").read_text())
    assert cli("experiment", "sweep.toml").status == 0
    assert digests(saves / "sweep") == local


def test_it_stops_when_told_though_a_run_is_paused(cli, saves):
    endless = SWEEP.replace("generations = 4", "generations = 100_000")
    launcher = subprocess.Popen([*LOLLOP, "experiment", written(endless), "--threads=1"])
    first = saves / "sweep" / next(load_plan("sweep.toml").planned_runs()).file_name
    eventually(lambda: first.exists() and saved(first))
    assert cli("pause", first).status == 0
    eventually(lambda: activity(first) == "paused")
    cli("stop", "sweep")
    assert launcher.wait(120) == 1


def test_a_run_that_is_damaged_in_the_middle_is_named_and_left_out(cli, saves, workers_in_process):
    cli("experiment", written(), "--threads=1")
    first = min((saves / "sweep").glob("*.msgpack"))
    data = bytearray(first.read_bytes())
    data[len(data) // 2] ^= 1
    first.write_bytes(data)
    reply = cli("experiment", "sweep.toml")
    assert (reply.status, f"{first.name} cannot go on" in reply.err) == (1, True)
    reply = cli("export", "sweep", "--format=stats")
    assert (len(reply.out.splitlines()), "(damaged)" in reply.err) == (1 + 3 * 4, True)


def test_shards_may_all_start_at_once(local, saves):
    command = [*LOLLOP, "experiment", written(LONG), "--threads=1"]
    parts = [
        subprocess.Popen([*command, f"--shard={n}/3"], stderr=subprocess.PIPE) for n in (1, 2, 3)
    ]
    assert [
        f"{n} to do".encode() in part.communicate()[1]
        for n, part in zip((2, 1, 1), parts, strict=True)
    ] == [True] * 3
    assert digests(saves / "sweep") == local


@pytest.fixture
def cluster():
    """A real scheduler and two worker processes, on loopback."""
    dask = [LOLLOP[0], "-m", "distributed.cli.dask_scheduler"]
    quiet = {"stderr": subprocess.DEVNULL}
    options = [
        "--host=127.0.0.1",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
        "--scheduler-file=dask.json",
    ]
    processes = [subprocess.Popen([*dask, *options, "--port=0"], **quiet)]
    try:
        worker = [
            LOLLOP[0],
            "-m",
            "distributed.cli.dask_worker",
            *options,
            "--nthreads=1",
            "--no-nanny",
        ]
        processes += [
            subprocess.Popen([*worker, "--local-directory=dask"], **quiet) for _ in range(2)
        ]
        eventually(
            lambda: Path("dask.json").exists() and Path("dask.json").read_text().endswith("}")
        )
        yield json.loads(Path("dask.json").read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_on_dask_with_a_worker_killed_part_way_every_run_has_its_digest(local, cluster, saves):
    from distributed import Client

    from lollop import LollopError
    from lollop.experiments.cluster import check_workers

    address, workers = cluster
    with Client(address) as client:
        client.wait_for_workers(2)
        Path("here").mkdir()
        Path("here/permit").touch()
        with pytest.MonkeyPatch.context() as patch, pytest.raises(LollopError, match="shared disk"):
            patch.setattr(Path, "absolute", lambda path: Path("/not/on/the/workers") / path.name)
            check_workers(client, Path("here/permit"))
    launcher = subprocess.Popen([*LOLLOP, "experiment", written(LONG), "--scheduler", address])
    busy = eventually(lambda: under_way(saves / "sweep"))
    next(worker for worker in workers if worker.pid == busy).kill()
    assert launcher.wait() == 0
    assert digests(saves / "sweep") == local


def test_an_unreachable_scheduler_is_said_and_nothing_is_made(cli, saves, monkeypatch):
    monkeypatch.setattr("lollop.experiments.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # and it does not listen
        reply = cli("experiment", written(), f"--scheduler=127.0.0.1:{ours.getsockname()[1]}")
    assert (reply.status, "No Dask scheduler answers" in reply.err, saves.exists()) == (
        2,
        True,
        False,
    )


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (
            "breeding.rate",
            "breeding.rat",
            "line 10: Unknown setting 'breeding.rat'. Did you mean 'breeding.rate'",
        ),
        ("0.5]", "1.5]", "line 10: breeding.rate must be a number from 0 to 1"),
        ("[0.01, 0.5]", "0.5", "line 10: A grid gives a list"),
        (
            "[grid]",
            "[conditions.a]\nbreeding.rate = 0\n[grid]",
            "line 10: breeding.rate is in the grid",
        ),
        ("0.01", "0.50", "comes twice"),
        ("replicates", "replicate", "line 2: Unknown key"),
        ("replicates = 2", "replicates = 0", "line 2: replicates must be"),
        ("population", "seed", "line 5: Each run gets a seed of its own"),
        ("walker", "wlaker", "line 1: Unknown preset"),
        ("[grid]", "[conditions]\na = {}\nb = { preset = 'sticks' }\n[grid]", "mixes worlds"),
        ("[0.01, 0.5]", str([n / 2000 for n in range(1001)]), "over 1,000 conditions"),
    ],
)
def test_a_mistake_is_refused_before_the_first_run(cli, saves, old, new, says):
    reply = cli("experiment", written(SWEEP.replace(old, new)))
    assert (reply.status, saves.exists()) == (2, False)
    assert says in reply.err


def test_any_name_makes_a_safe_file_of_its_own():
    names = ["../up", "A", "a", "a b", "a-b", "=1+1", "é", "."]
    conditions = "".join(f"{json.dumps(name)} = {{}}\n" for name in names)
    files = {
        planned.file_name
        for planned in load_plan(
            written(f"replicates = 1\n[conditions]\n{conditions}")
        ).planned_runs()
    }
    assert len(files) == len(names)
    assert all(
        name[0].isalnum() and name.isascii() and name.islower() and "/" not in name
        for name in files
    )


def test_commands_for_runs_know_an_experiment_when_they_see_one(cli, workers_in_process):
    assert "Part 1 of 4 is finished" in cli("experiment", written(), "--shard=1/4").err
    assert "Experiments: sweep." in cli("ls").err
    assert "is an experiment, not a run" in cli("resume", "sweep").err
    assert "Give it to lollop experiment" in cli("run", "sweep.toml").err
    for command in ("run", "experiment"):
        assert "Did you mean 'sweep.toml'" in cli(command, "sweep").err


def test_ls_lists_experiments_apart_from_runs(cli, saves, workers_in_process):
    cli("experiment", written(), "--shard=1/4")
    (saves / "torn").mkdir()
    (saves / "torn" / "experiment.json").write_text("{")
    reply = cli("ls", "--json")
    assert (json.loads(reply.out), "lollop ls --experiments --json" in reply.err) == ([], True)
    sweep, torn = json.loads(cli("ls", "--experiments", "--json").out)
    assert (sweep["state"], sweep["finished_runs"], sweep["planned_runs"]) == ("stopped", 1, 4)
    assert [run["state"] for run in sweep["runs"]] == ["finished"] + ["missing"] * 3
    assert (torn["state"], "is damaged" in torn["problem"]) == ("damaged", True)
    assert "sweep walkers stopped 1/4" in " ".join(cli("ls", "--experiments").out.split())


def test_long_names_lose_their_keys_unless_that_confuses_them():
    names = [f"tournament, mutation.genome_rate={rate}" for rate in (0.5, 2)]
    assert list(abridged(names).values()) == ["tournament, 0.5", "tournament, 2"]
    for kept in (["rate=1", "rate=2"], [*names, "tournament, 2"]):
        assert list(abridged(kept).values()) == kept
