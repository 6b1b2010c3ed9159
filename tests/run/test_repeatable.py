"""One committed digest, however and wherever the run is made."""

import contextlib
import os
import platform
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest
from numpy._core._multiarray_umath import __cpu_dispatch__, __cpu_features__

import lollop
from lollop.errors import LollopError
from tests.samples import LOLLOP, SMALL_ARGUMENTS, small_run

# If this changes, so have results: raise the world's model version.
DIGEST = "37b691e011b06a1fdffc069b1358c47d87832aef53dba227c3ec7514ba15216e"
GENERATIONS = 60
RUN = [*LOLLOP, "run", *SMALL_ARGUMENTS, f"--generations={GENERATIONS}", "--out=run"]

TARGETS = {
    "avx2": {
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma",
        "NPY_DISABLE_CPU_FEATURES": " ".join(
            name for name in __cpu_dispatch__ if "512" in name or name == "X86_V4"
        ),
    },
    "generic": {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__),
    },
}


def saved():
    with contextlib.suppress(LollopError):
        return lollop.open_run("run").generations
    return 0


def wait_for(process, generations):
    while not Path("run").exists() or saved() < generations:
        assert process.poll() is None or saved() >= generations
        time.sleep(0.01)


@pytest.mark.parametrize("threads", [1, 2])
def test_at_any_thread_count(threads):
    assert small_run("run", GENERATIONS, threads).digest == DIGEST


@pytest.mark.parametrize("target", TARGETS)
def test_on_other_cpu_targets(target):
    if target == "avx2" and not __cpu_features__.get("AVX2"):
        pytest.skip(f"this {platform.machine()} processor has no AVX2")
    subprocess.run(RUN, env=os.environ | TARGETS[target], check=True, capture_output=True)
    assert lollop.open_run("run").digest == DIGEST


def test_after_kills_at_random_moments():
    moments, command, killed = random.Random(1), RUN, 0
    for generation in sorted(moments.sample(range(1, 45), 5)):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for(process, min(max(generation, saved() + 1), GENERATIONS))
        time.sleep(moments.uniform(0, 0.01))
        process.kill()
        killed += process.wait() == -signal.SIGKILL and saved() < GENERATIONS
        command = [*LOLLOP, "resume", "run"]
    assert killed
    assert lollop.resume("run").digest == DIGEST


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_cleanly_and_names_the_command_that_resumes(number):
    endless = [*RUN, "--generations=1000000"]
    process = subprocess.Popen(
        endless,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    wait_for(process, 2)
    process.send_signal(number)
    errors = process.communicate()[1]
    assert process.returncode == 128 + number
    assert errors.endswith(
        f"Stopped with {saved()} generations saved. To go on: lollop resume run\n"
    )
    assert not Path("run.lock").exists()
