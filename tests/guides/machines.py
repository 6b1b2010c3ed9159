"""Stand-ins, on this machine, for the other machines that the guides name."""

import argparse
import contextlib
import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from tests.samples import eventually

SSH = """#!/bin/sh
while [ "$1" != -- ]; do shift; done
[ "$2" = me@server ] || exit 255
shift 2
cd {home} && PATH={programs}:$PATH exec sh -c "$*"
"""
DASK_ON_ONE_CORE = """
import dask.system
dask.system.CPU_COUNT = 1
from dask.__main__ import main
main()
"""


@contextlib.contextmanager
def on_a_laptop(monkeypatch):
    """Moves to a folder without runs, from which `ssh me@server` leads back to this one."""
    server = Path.cwd()
    (laptop := server / "laptop").mkdir(exist_ok=True)
    places = {"home": server, "programs": Path(sys.executable).parent}
    (laptop / "ssh").write_text(SSH.format(**{k: shlex.quote(str(v)) for k, v in places.items()}))
    (laptop / "ssh").chmod(0o700)
    with monkeypatch.context() as patch:
        patch.chdir(laptop)
        patch.delenv("LOLLOP_SAVES")
        patch.setenv("PATH", str(laptop), prepend=os.pathsep)
        yield


class Dask(contextlib.ExitStack):
    """Runs Dask's own commands in the background, on loopback and on ports that are free."""

    def start(self, words):
        local = ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0"]
        if words[0] == "scheduler":
            local += ["--port=0", "--no-dashboard", "--scheduler-file=dask.json"]
        process = subprocess.Popen(
            [sys.executable, "-c", DASK_ON_ONE_CORE, *words, *local],
            env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(Path.cwd())},
            start_new_session=True,
        )
        self.enter_context(process)
        self.callback(os.killpg, process.pid, signal.SIGKILL)
        self.last_started = process

    def address(self):
        def is_ready():
            assert self.last_started.poll() is None
            return file.exists() and file.read_text().endswith("}")

        file = Path("dask.json")
        eventually(is_ready)
        return json.loads(file.read_text())["address"]


def sbatch(words):
    """Yields the arguments that a shell gives to `lollop` in each part of the job array."""
    parser = argparse.ArgumentParser("sbatch", allow_abbrev=False)
    parser.add_argument("--array", required=True)
    parser.add_argument("--cpus-per-task", type=int)
    parser.add_argument("--wrap", required=True)
    options = parser.parse_args(words)
    first, last = map(int, options.array.split("-"))
    script = f'lollop() {{ printf "%s\\n" "$@"; }}\n{options.wrap}'
    for part in range(first, last + 1):
        variables = {"SLURM_ARRAY_TASK_ID": str(part)}
        yield subprocess.check_output(["/bin/sh", "-uc", script], env=variables, text=True).split()
