"""The manual's Dask commands, and the check of the scheduler."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import ROOT, SWEEP, eventually

# Dask's own command on a machine of 16 cores. It prints each worker's threads, and starts none.
COUNT_WORKERS = """
import dask.system
dask.system.CPU_COUNT = 16
from distributed.cli import dask_worker

class Worker:
    def __init__(self, *_, nthreads, **__):
        print(nthreads, flush=True)
    def __await__(self):
        raise SystemExit(0)

dask_worker.Nanny = dask_worker.Worker = Worker
dask_worker.import_term = lambda _: Worker
dask_worker.main()
"""


def test_the_manual_s_worker_command_gives_each_core_a_process_of_one_thread():
    manual = (ROOT / "docs" / "experiments.md").read_text()
    options = shlex.split(re.search(r"^dask worker \S+ (.*)", manual, re.M)[1], comments=True)
    command = [sys.executable, "-c", COUNT_WORKERS, "tcp://127.0.0.1:0", *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == ["1"] * 16, done.stderr


@pytest.mark.parametrize(
    ("preload", "says"),
    [
        ("import sys; sys.modules['lollop'] = None", "The scheduler cannot run lollop"),
        (
            "import importlib.metadata as m; real = m.version; "
            "m.version = lambda name: '0.0.1' if name == 'lollop' else real(name)",
            "The scheduler has lollop 0.0.1",
        ),
    ],
    ids=["missing", "another version"],
)
def test_a_scheduler_without_this_lollop_is_refused_before_anything_is_made(
    cli, saves, monkeypatch, preload, says
):
    # Past the check, it would wait for a worker for ever.
    monkeypatch.setattr("lollop.experiments.cluster.check_workers", lambda *_: pytest.fail("late"))
    Path("sweep.toml").write_text(SWEEP)
    Path("preload.py").write_text(preload)
    options = "--host=127.0.0.1 --port=0 --no-dashboard --dashboard-address=127.0.0.1:0"
    files = "--scheduler-file=dask.json --preload=preload.py"
    command = [
        sys.executable,
        "-m",
        "distributed.cli.dask_scheduler",
        *f"{options} {files}".split(),
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as scheduler:
        try:
            file = Path("dask.json")
            eventually(lambda: file.exists() and file.read_text().endswith("}"))
            address = json.loads(file.read_text())["address"]
            reply = cli("experiment", "sweep.toml", "--scheduler", address)
        finally:
            scheduler.kill()
    assert (reply.status, says in reply.err, saves.exists()) == (2, True, False), reply.err
