"""Every write, flush and rename of a short run fails in turn, in each of three ways.

The disk is full, or the process is killed, or a write is short. A call that writes nothing cannot
be short, and gets an I/O error instead.
"""

import errno
import itertools
import os
import signal
from pathlib import Path

import pytest

import lollop
from lollop.reading import SavedEcosystem
from lollop.run.meddling import meddle
from lollop.worlds.ecosystem import DropFood
from tests.samples import small_pond

SETTINGS = {"seed": 1, "population": 4, "generations": 3, "physics.seconds": 0.2}
CALLS = ("write", "pwrite", "fsync", "ftruncate", "replace", "rename")


def life_of_an_evolution():
    """It is made, runs, and is changed. Each part is done only if it is still to do."""
    if not Path("run").exists():
        lollop.evolve("walker", settings=SETTINGS, out="run", threads=1)
    if lollop.open_run("run").settings["generations"] == 3:
        lollop.resume("run", threads=1)
    return lollop.resume("run", generations=5, settings={"breeding.rate": 0.5}, threads=1).digest


def life_of_a_pond():
    """It is also meddled with, and lives long enough to save a checkpoint."""
    if not Path("run").exists():
        small_pond("run", 1, epoch=3, population=8)
    if lollop.open_run("run").settings["generations"] == 1:
        lollop.resume("run", threads=1)
    if not SavedEcosystem(Path("run")).interventions():
        meddle(Path("run"), DropFood(5, 5))
    return lollop.resume("run", generations=3, settings={"food.rate": 5}, threads=1).digest


def life_of_a_contest():
    if not Path("run").exists():
        lollop.evolve("duel", population=3, generations=3, out="run", threads=1)
    if lollop.open_run("run").settings["generations"] == 3:
        lollop.resume("run", threads=1)
    changes = {"contest.opponents": "hall-of-fame"}
    return lollop.resume("run", generations=5, settings=changes, threads=1).digest


def sabotage(patch, turn, fault):
    """Gives a list that holds the failed call's name, once it has come."""
    calls, struck = itertools.count(), []

    def failing(name, real):
        def call(*arguments, **named):
            if next(calls) != turn:
                return real(*arguments, **named)
            struck.append(name)
            written = (
                real(arguments[0], arguments[1][:9], *arguments[2:]) if "write" in name else None
            )
            if fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if fault == "short" and written:
                return written
            code = errno.ENOSPC if fault == "full" else errno.EIO
            raise OSError(code, os.strerror(code))

        return call

    for name in CALLS:
        patch.setattr(os, name, failing(name, getattr(os, name)))
    return struck


def is_struck(life, turn, fault):
    with pytest.MonkeyPatch.context() as patch:
        if fault == "kill":
            if child := os.fork():
                return os.WIFSIGNALED(os.waitpid(child, 0)[1])
            try:
                sabotage(patch, turn, fault)
                life()
            finally:
                os._exit(0)
        struck = sabotage(patch, turn, fault)
        try:
            life()
        except lollop.LollopError as error:
            assert "Cannot save" in str(error)
        return bool(struck)


@pytest.mark.parametrize("fault", ["short", "full", "kill"])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("life", [life_of_an_evolution, life_of_a_pond, life_of_a_contest])
def test_it_resumes_to_the_same_digest(life, fault, monkeypatch, duel):
    monkeypatch.setattr("lollop.ecosystem.loop.CHECKPOINT_EPOCHS", 2)
    whole = life()
    for turn in itertools.count():
        Path("run").unlink()
        if not is_struck(life, turn, fault):
            break
        assert life() == whole
    assert turn > 15
