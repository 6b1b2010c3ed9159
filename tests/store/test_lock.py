import errno
import fcntl
import os
import threading
import time
from pathlib import Path

import msgspec
import pytest

import lollop
from lollop.errors import RunInUseError
from lollop.run.creation import create_run
from lollop.run.engine import Engine
from lollop.store import lock_status, run_lock
from tests.samples import activity, eventually


def start():
    changes = {"population": 2, "generations": 3}
    return Engine.resume(create_run("thesis", changes, out=Path("run")))


@pytest.fixture
def engine():
    with start() as engine:
        engine.step()
        yield engine


def imitate_smb(monkeypatch):
    """A file under an exclusive flock can be read only through the descriptor that locked it."""
    real_flock, real_open = fcntl.flock, Path.open

    def open_unless_locked(path, *arguments, **named):
        file = real_open(path, *arguments, **named)
        try:
            real_flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise OSError(errno.EACCES, "Permission denied") from None
        real_flock(file, fcntl.LOCK_UN)
        return file

    monkeypatch.setattr(Path, "open", open_unless_locked)


@pytest.fixture(params=["works", "does nothing", "fails", "is mandatory"])
def flock(request, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    if request.param == "is mandatory":
        imitate_smb(monkeypatch)
    elif request.param != "works":
        monkeypatch.setattr(fcntl, "flock", fail if request.param == "fails" else lambda *_: None)


def age(path):
    past = time.time() - 2 * lock_status.EXPIRY_SECONDS
    os.utime(path, (past, past))


def test_a_second_engine_is_kept_out_by_any_name(flock, engine, cli):
    Path("alias").symlink_to("run")
    for command in (["resume", "run"], ["resume", "alias"], ["run", "--out", "run", "--force"]):
        reply = cli(*command)
        assert (reply.status, f"Another engine (process {os.getpid()}" in reply.err) == (2, True)
    engine.step()
    assert lollop.open_run("run").generations == 2


def test_a_lock_from_another_host_holds_until_it_expires():
    lollop.evolve(population=2, generations=1, out="run")
    Path("run.lock").write_bytes(msgspec.json.encode(lock_status.Holder("node-7", 1, "token")))
    with pytest.raises(RunInUseError, match="on node-7"):
        lollop.resume("run", generations=2)
    age("run.lock")
    assert lollop.resume("run", generations=2).generations == 2


def test_an_engine_that_was_taken_over_writes_no_more(monkeypatch):
    monkeypatch.setattr(fcntl, "flock", lambda *_: None)
    with start() as old:
        age("run.lock")
        with Engine.resume(Path("run"), {}) as new:
            with pytest.raises(RunInUseError, match="taken over"):
                old.step()
            old.__exit__()
            new.step()
    assert lollop.open_run("run").generations == 1


def test_the_heartbeat_keeps_a_lock_fresh(monkeypatch):
    monkeypatch.setattr(run_lock, "HEARTBEAT_SECONDS", 0.001)
    held = run_lock.RunLock(Path("run"))
    age("run.lock")
    eventually(lambda: activity("run") == "starting")
    held.close()
    assert not Path("run.lock").exists()


def test_an_engine_stops_when_its_file_is_deleted(engine):
    Path("run").unlink()
    with pytest.raises(RunInUseError, match="deleted"):
        engine.step()


def test_an_engine_stops_when_its_file_is_moved(engine):
    Path("run").rename("moved")
    with pytest.raises(RunInUseError, match="moved"):
        engine.step()
    assert lollop.open_run("moved").generations == 1


def test_on_smb_a_run_is_seen_outlasts_a_rival_s_attempt_and_finishes(monkeypatch):
    imitate_smb(monkeypatch)
    with start() as engine:
        assert activity("run") == "starting"
        rival = os.open("run.lock", os.O_RDWR)
        fcntl.flock(rival, fcntl.LOCK_EX | fcntl.LOCK_NB)
        threading.Timer(0.2, os.close, [rival]).start()
        engine.step()
    assert not Path("run.lock").exists()
    assert lollop.resume("run").generations == 3


def test_a_silent_engine_is_suspended_only_while_its_flock_is_held():
    """Its process id proves nothing: after a restart, another process may have that."""
    with start():
        left_behind = Path("run.lock").read_bytes()
        age("run.lock")
        assert activity("run") == "suspended"
    Path("run.lock").write_bytes(left_behind)
    age("run.lock")
    assert activity("run") is None
    assert lollop.resume("run").generations == 3
