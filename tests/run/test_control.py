import json
import os
import signal
import socket
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import pytest

import lollop
from lollop.errors import InputError, SaveError, UnreachableError
from lollop.run import control, daemon
from lollop.run.control import Request
from lollop.run.engine import Engine
from lollop.store.lock_status import Holder, cause_of_death, live_holder
from lollop.store.reader import RunReader
from lollop.worlds.springs.world import SpringsWorld
from tests.samples import SMALL_ARGUMENTS, activity, eventually, saved, small_run

RUN = Path("run")


@pytest.fixture
def paused(cli):
    reply = cli("run", *SMALL_ARGUMENTS, "--generations=100000", "--out=run", "--detach")
    assert (reply.status, reply.out) == (0, "run\n")
    eventually(lambda: saved(RUN))
    assert "Paused with" in cli("pause", "run").err
    return saved(RUN)


def test_a_steered_run_equals_one_made_from_its_recorded_changes(paused, cli):
    for steps in (1, 2):
        control.send(RUN, Request("step"))
        eventually(lambda steps=steps: saved(RUN) == paused + steps and activity(RUN) == "paused")
    with pytest.raises(InputError, match="Did you mean"):
        control.send(RUN, Request("change", {"mass": 1}))
    with pytest.raises(InputError, match="already has"):
        control.send(RUN, Request("change", {"generations": 1}))
    assert cli("resume", "run", "--set=physics.mass=0.3", f"--generations={paused + 5}").status == 0
    eventually(lambda: not Path("run.lock").exists())

    small_run("twin", paused + 2)
    twin = lollop.resume("twin", generations=paused + 5, settings={"physics.mass": 0.3})
    assert lollop.open_run("run").digest == twin.digest


def test_the_channel_is_its_owner_s_and_shrugs_off_nonsense(paused, cli):
    address = Path(live_holder(RUN).socket)
    assert stat.S_IMODE(address.parent.stat().st_mode) == 0o700
    for nonsense in (b"\xff\n", b'{"command": "dance"}\n', b"[" * 5000 + b"\n"):
        with socket.socket(socket.AF_UNIX) as channel:
            channel.connect(str(address))
            channel.sendall(nonsense)
            assert b"cannot read" in channel.recv(1000)
    assert "Stopped with" in cli("stop", "run").err
    assert not address.parent.exists()
    assert "No engine" in cli("stop", "run").err


@pytest.mark.parametrize(
    ("number", "cause"), [(signal.SIGKILL, "was killed"), (signal.SIGTERM, "stopped by SIGTERM")]
)
def test_a_dead_engine_is_explained_and_replaced(paused, cli, number, cause):
    holder = live_holder(RUN)
    os.kill(holder.pid, number)
    assert cause in eventually(lambda: cause_of_death(RUN))
    eventually(lambda: cli("resume", "run", f"--generations={paused + 1}").status == 0)
    assert cause_of_death(RUN) is None
    assert not Path(holder.socket).parent.exists()


@pytest.mark.parametrize(
    ("error", "words"), [(SaveError("The disk is full."), "disk is full"), (KeyError(7), "crashed")]
)
def test_a_failing_engine_leaves_its_last_words(error, words, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr(Engine, "step", fail)
    with pytest.raises(type(error)):
        small_run("run", 3)
    assert words in cause_of_death(RUN)


@pytest.mark.parametrize("pausing", [False, True])
@pytest.mark.parametrize(("old", "new"), [("a/run", "a/moved"), ("a", "b")])
def test_an_engine_ends_when_its_file_or_folder_is_moved(cli, pausing, old, new):
    daemon.launch(small_run("a/run", 1).path, {"generations": 100_000}, threads=1)
    socket_folder = Path(live_holder(Path("a/run")).socket).parent
    if pausing:
        cli("pause", "a/run")
    Path(old).rename(new)
    eventually(lambda: not socket_folder.exists(), seconds=30)
    moved, locked = ("b/run", "b/run") if new == "b" else ("a/moved", "a/run")
    assert "was moved" in eventually(lambda: cause_of_death(Path(locked)))
    assert cli("resume", moved, f"--generations={saved(moved) + 1}").status == 0


@pytest.mark.parametrize("silence", [0, 120])
def test_every_command_gives_one_account_of_a_suspended_engine(paused, cli, monkeypatch, silence):
    if not silence and not Path("/proc").exists():
        pytest.skip("needs /proc")
    monkeypatch.setenv("LOLLOP_SAVES", ".")
    Path("run.msgpack").symlink_to("run")
    pid = live_holder(RUN).pid
    os.kill(pid, signal.SIGSTOP)
    try:
        os.utime("run.lock", (time.time() - silence,) * 2)
        eventually(lambda: activity(RUN) == "suspended", seconds=10)
        (row,) = json.loads(cli("ls", "--json").out)
        assert (row["state"], f"kill -CONT {pid}" in row["problem"]) == ("suspended", True)
        for command in ("resume", "stop", "pause", "run --force --out"):
            assert cli(*command.split(), "run") == (2, "", f"lollop: {row['problem']}\n")
    finally:
        os.kill(pid, signal.SIGCONT)
    eventually(lambda: activity(RUN) == "paused")


def test_an_engine_is_still_ours_after_the_host_name_changes(paused, cli, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "on-another-network.local")
    assert cli("resume", "run").status == 0
    assert "Paused with" in cli("pause", "run").err
    os.kill(live_holder(RUN).pid, signal.SIGKILL)
    os.utime("run.lock", (time.time() - 20,) * 2)
    assert "was killed" in eventually(lambda: cause_of_death(RUN), seconds=10)
    assert cli("resume", "run", f"--generations={saved(RUN) + 1}").status == 0


def test_an_engine_inside_a_python_program_never_ends_that_program(cli):
    path = small_run("run", 1).path
    with ThreadPoolExecutor() as pool:
        resumed = pool.submit(lollop.resume, path, generations=100_000, threads=1)
        eventually(lambda: activity(path) == "running")
        reply = cli("stop", "run", "--now")
        cli("stop", "run")
    assert "part of another program" in reply.err
    assert resumed.result().generations < 100_000


def test_a_refusal_reaches_the_starter():
    small_run("run", 2)
    with pytest.raises(InputError, match="keeps its seed"):
        daemon.launch(RUN, {"seed": 1})


def test_a_lock_that_names_a_file_that_is_no_socket_of_ours_is_not_followed():
    small_run("run", 2)
    holder = Holder(socket.gethostname(), os.getpid(), "token", socket=str(RUN.absolute()))
    Path("run.lock").write_bytes(msgspec.json.encode(holder))
    with pytest.raises(UnreachableError, match="lost its socket"):
        control.send(RUN, Request("pause"))


def test_a_host_that_kills_at_logout_is_warned_of(tmp_path):
    assert daemon.logout_warning(tmp_path) is None
    (tmp_path / "etc/systemd").mkdir(parents=True)
    (tmp_path / "etc/systemd/logind.conf").write_text("[Login]\nKillUserProcesses=yes\n")
    assert "systemd-run" in daemon.logout_warning(tmp_path)


def fork(cli, finished, *options):
    reply = cli("fork", finished.path, *options)
    assert reply.status == 0, reply.err
    return lollop.open_run(reply.out.strip())


def test_a_fork_with_the_same_seed_has_the_same_future(cli, finished):
    assert fork(cli, finished, "--generation=52", "--seed=7").digest == finished.digest


def test_a_fork_keeps_the_past_and_stands_alone(cli, finished):
    child = fork(cli, finished, "--generation=9", "--generations=13", "--set=population=10")
    ours, theirs = RunReader(child.path), RunReader(finished.path)
    assert ours.summary(9).digest == theirs.summary(9).digest
    assert child.settings["seed"] != 7
    assert (child.path.name, ours.summary(12).births) == ("whole-fork.msgpack", 10)
    assert cli("verify", child.path).status == 0


def test_a_fork_from_an_individual_or_an_older_model_starts_afresh(cli, finished, monkeypatch):
    child = fork(cli, finished, "--from=0", "--generations=1")
    assert {child.genome(each) for each in range(20)} == {finished.genome(0)}
    monkeypatch.setattr(SpringsWorld, "model_version", 2)
    child = fork(cli, finished, "--generations=1")
    assert (child.generations, child.genome(0)) == (1, finished.genome("best"))
    assert cli("fork", child.path, "--out", child.path, "--force").status == 2
