import contextlib
import gc
import os
from typing import NamedTuple

import msgspec
import pytest
from hypothesis import settings

from lollop import LollopError, evolve, presets
from lollop.experiments.worker import Job, do_job
from lollop.numerics.threads import thread_count
from lollop.run import control
from lollop.selection import SCHEMES
from lollop.worlds import WORLDS
from lollop_tui.cli import main
from tests import duel as duel_world
from tests.samples import small_run

pytest_plugins = ["tests.system"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# For the workers, as the command does: OpenBLAS's idle threads would spin on each other's cores.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
gc.set_threshold(20_000)  # at Python's default, collecting takes a twentieth of the time


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for other processes."""
    return thread_count() + 1


def pytest_collection_finish():
    gc.freeze()  # so that no collection goes through the modules again


@pytest.fixture(autouse=True)
def saves(tmp_path, monkeypatch):
    """Every test has a working folder and a saves folder of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOLLOP_SAVES", str(tmp_path / "saves"))
    monkeypatch.delenv("LOLLOP_THREADS", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("TERM", "xterm-256color")
    for name in ("NO_COLOR", "COLORFGBG", "COLORTERM", "DISPLAY", "WAYLAND_DISPLAY", "LOLLOP_SSH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSH_CONNECTION", "")  # which on macOS means that there is no display
    yield tmp_path / "saves"
    # An engine outlives its starter, so any that a test left must be stopped.
    for lock in tmp_path.rglob("*.lock"):
        with contextlib.suppress(LollopError):
            control.send(lock.with_suffix(""), control.Request("stop"))


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A run to read, not to change. It is long enough to hold a snapshot."""
    return small_run(tmp_path_factory.mktemp("finished") / "whole.msgpack", generations=60)


class Reply(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    def call(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        return Reply(status, *capfd.readouterr())

    return call


@pytest.fixture
def workers_in_process(monkeypatch):
    """Experiments start no processes, which saves a second for each."""

    def do_here(jobs, cores):
        for job in jobs:
            yield job, do_job(msgspec.json.decode(msgspec.json.encode(job), type=Job))

    monkeypatch.setattr("lollop.experiments.local.do_locally", do_here)


@pytest.fixture
def undrawn_figures(monkeypatch):
    """A report plots its data, but lays out and draws no figure, which is most of its time."""
    from matplotlib.figure import Figure

    from lollop.reports.figures import _draw_grid

    def only_plot(figure):
        _draw_grid(Figure(), figure)
        return b"", "image/png"

    monkeypatch.setattr("lollop.reports.page.draw_figure_for_page", only_plot)


@pytest.fixture
def dials(monkeypatch, tmp_path):
    """Installs the world of `tests/dials.py`, and gives a function that runs it."""
    (preset := tmp_path / "dials.toml").write_text(
        'world = "dials"\nseed = 1\npopulation = 12\ngenerations = 12\nfitness = "x"\n'
        "breeding.rate = 0.4\n"
    )
    paths = presets._paths()
    monkeypatch.setitem(WORLDS, "dials", "tests.dials:Dials")
    monkeypatch.setattr(presets, "_paths", lambda: paths | {"dials": preset})
    return lambda **settings: evolve("dials", settings=settings, threads=1)


@pytest.fixture
def duel():
    """Installs the world of `tests/duel.py`, and gives a function that runs its contest."""

    def run(out=None, threads=1, **settings):
        return evolve("duel", settings=settings, out=out, threads=threads)

    with duel_world.installed():
        yield run


@pytest.fixture
def steady(monkeypatch):
    monkeypatch.setitem(SCHEMES, "steady", "tests.run.steady_state:SteadyState")
