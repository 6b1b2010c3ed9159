"""Ctrl-C, `stop --now` and closed pipes, with the command in a process of its own."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from lollop.store.lock_status import live_holder
from tests.samples import LOLLOP, SWEEP, WALKER, eventually

RUN = ["run", "walker", "--population=2", "--threads=1", "--out=saves/run.msgpack"]

# Locking a mutex twice stands for a long kernel: it frees the GIL and does not return for a signal.
STUCK = """
import ctypes
from lollop.run.engine import Engine
from lollop.replay.subject import Subject
def kernel(*_):
    libc, mutex = ctypes.CDLL(None), ctypes.create_string_buffer(128)
    libc.pthread_mutex_init(mutex, None)
    libc.pthread_mutex_lock(mutex)
    open("stuck", "w").close()
    libc.pthread_mutex_lock(mutex)
Engine.step = Subject.simulate = kernel
"""


@pytest.fixture
def start():
    """Starts a process in a group of its own, as a shell does, and ends the group afterwards."""
    processes = []

    def start(*command, **options):
        processes.append(
            subprocess.Popen(
                command,
                stderr=subprocess.PIPE,
                text=True,
                process_group=0,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                **options,
            )
        )
        return processes[-1]

    yield start
    for process in processes:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


@pytest.fixture
def stuck(tmp_path, monkeypatch):
    """In every process, a generation or a replay stays in compiled code for ever."""
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(STUCK)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)


def ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)


def wait_until_stuck():
    eventually(Path("stuck").exists)


def states(cli):
    return [row["state"] for row in json.loads(cli("ls", "--json").out)]


def read_until(process, text):
    """The limit only keeps a failure from hanging."""
    timer = threading.Timer(30, os.killpg, [process.pid, signal.SIGKILL])
    timer.start()
    found = any(text in line for line in process.stderr)
    timer.cancel()
    assert found


def test_ctrl_c_is_answered_in_mid_generation_and_a_second_abandons_it(stuck, start, cli):
    process = start(*LOLLOP, *RUN)
    wait_until_stuck()
    ctrl_c(process)
    read_until(process, "Press Ctrl-C again")
    ctrl_c(process)
    read_until(process, "To go on: lollop resume")
    assert (process.wait(30), states(cli)) == (130, ["stopped"])


@pytest.mark.parametrize("mode", ["--headless", "--detach"])
def test_stop_names_the_way_to_abandon_a_long_generation(stuck, start, cli, mode):
    start(*LOLLOP, *RUN, mode)
    wait_until_stuck()
    holder = live_holder(Path("saves/run.msgpack"))
    try:
        waiting = start(*LOLLOP, "stop", "run")
        read_until(waiting, "lollop stop --now")
        assert "Stopped with 0" in cli("stop", "run", "--now").err
    finally:
        if live_holder(Path("saves/run.msgpack")):
            os.kill(holder.pid, signal.SIGKILL)
    assert (waiting.wait(30), states(cli)) == (0, ["stopped"])
    assert not Path(holder.socket).parent.exists()


@pytest.mark.parametrize(("way", "status"), [("ctrl-c", 130), ("stop", 1)])
def test_an_experiment_abandons_its_generations_too(stuck, start, cli, way, status):
    Path("sweep.toml").write_text(SWEEP)
    process = start(*LOLLOP, "experiment", "sweep.toml", "--threads=1")
    wait_until_stuck()
    if way == "stop":
        assert cli("stop", "sweep", "--now").status == 0
    else:
        ctrl_c(process)
        read_until(process, "Press Ctrl-C again")
        ctrl_c(process)
    assert process.wait(30) == status
    (experiment,) = json.loads(cli("ls", "--experiments", "--json").out)
    assert [run["state"] for run in experiment["runs"]] == ["stopped"] + ["missing"] * 3


def test_one_ctrl_c_ends_any_other_command_in_compiled_code(stuck, start):
    process = start(*LOLLOP, "simulate", WALKER)
    wait_until_stuck()
    ctrl_c(process)
    assert (process.wait(30), process.stderr.read().strip()) == (130, "")


@pytest.mark.parametrize(
    ("module", "disguise"),
    [("click", "raise"), ("msgspec", "raise"), ("numpy", "raise ImportError")],
)
def test_ctrl_c_during_start_up_is_quiet(start, module, disguise):
    program = f"""
import signal, sys
class Interrupter:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                {disguise}
sys.meta_path.insert(0, Interrupter())
from lollop_tui.cli import main
sys.exit(main())
"""
    process = start(sys.executable, "-c", program, *RUN)
    assert (process.wait(30), process.stderr.read().strip()) == (130, "")


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "ls --help",
        "presets thesis",
        "show RUN --json",
        "export RUN --format=individuals",
        "export RUN --format=genome",
        "export RUN --format=stats -o /dev/stdout",
    ],
)
def test_a_closed_pipe_ends_a_command_quietly(start, finished, command):
    reading, writing = os.pipe()
    os.close(reading)
    words = [finished.path if word == "RUN" else word for word in command.split()]
    process = start(*LOLLOP, *words, stdout=writing)
    os.close(writing)
    assert (process.wait(60), process.stderr.read()) == (141, "")


@pytest.mark.parametrize(
    "command", [[*RUN, "--detach"], ["experiment", "sweep.toml", "--threads=1"]]
)
def test_ctrl_c_while_an_engine_s_process_starts_is_quiet_and_leaves_none(start, cli, command):
    Path("sweep.toml").write_text(SWEEP)
    Path("sitecustomize.py").write_text(
        "import os, sys, time\n"
        "if {'lollop.run.daemon', 'lollop.experiments.worker'} & set(sys.orig_argv):\n"
        "    held = open('starting', 'w')\n"  # a pipe, which ends when this process does
        "    while not os.path.exists('go'): time.sleep(0.01)\n"
    )
    os.mkfifo("starting")
    process = start(*LOLLOP, *command, env=os.environ | {"PYTHONPATH": str(Path.cwd())})
    with Path("starting").open() as engine:
        ctrl_c(process)
        if "--detach" in command:
            process.wait(30)
        else:
            read_until(process, "Stopping")
        Path("go").touch()
        engine.read()
    assert (process.wait(30), "Traceback" in process.stderr.read()) == (130, False)
    assert not any(row["generations"] for row in json.loads(cli("ls", "--json").out))
