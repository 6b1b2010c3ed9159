"""How `thesis` scales with threads, population and generations; descriptors; and a cold start.

    python -m benchmarks.scaling RUN [PART ...]

The parts are threads, serial, descriptors, population, generations and cold.
RUN is a finished `thesis` run, whose last population founds the others.
"""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.presets import clocked
from benchmarks.speed import LOLLOP, command
from lollop.analysis import edit_distances, variation
from lollop.run.creation import create_run
from lollop.run.engine import Engine
from lollop.store.reader import RunReader
from lollop.worlds.springs import jobs, phenotypes

TURNS, GENERATIONS_A_TURN, SERIAL_GENERATIONS, CORES = 7, 25, 125, 64
# Simulating, building bodies, and comparing genomes. None of these holds the GIL.
SHARED_BY_THREADS = (
    (jobs, "run_job"),
    (phenotypes, "build_models"),
    (variation, "cdist"),
    (edit_distances, "_normalise"),
)


@contextlib.contextmanager
def engine(run: Path, threads: int, changes: Mapping[str, Any]) -> Iterator[Engine]:
    path = create_run("thesis", {"seed": 1, **changes}, founders=run)
    with Engine.resume(path, threads=threads) as started:
        for _ in range(3):
            started.step()
        yield started


def ratio(one: Engine, other: Engine) -> float:
    """The median, of their times for the same generations, which they take in turns."""

    def turn(own: Engine) -> float:
        began = time.perf_counter()
        for _ in range(GENERATIONS_A_TURN - 1):
            own.step(will_continue=lambda: True)
        own.step()
        return time.perf_counter() - began

    return statistics.median(turn(one) / turn(other) for _ in range(TURNS))


def threads(run: Path) -> None:
    with engine(run, 1, {}) as one, engine(run, 2, {}) as two:
        print(f"two threads: {ratio(one, two):.2f} × one")


def serial(run: Path) -> None:
    with engine(run, 1, {}) as one:
        for name, clock in {"wall": time.perf_counter, "processor": time.process_time}.items():
            alone, whole = serial_time(one, clock)
            share = alone / whole
            print(
                f"serial share of a generation in {name} time: {share:.1%}, or {alone * 1e3:.1f} "
                f"of {whole * 1e3:.0f} ms; so {CORES} cores give "
                f"{1 / (share + (1 - share) / CORES):.1f} × at most"
            )


def serial_time(own: Engine, clock: Callable[[], float]) -> tuple[float, float]:
    """Returns a generation's seconds outside `SHARED_BY_THREADS`, and in all."""
    parallel: list[float] = []
    with contextlib.ExitStack() as stack:
        for module, name in SHARED_BY_THREADS:
            timed = clocked(getattr(module, name), parallel, clock)
            stack.enter_context(mock.patch.object(module, name, timed))
        began = clock()
        for _ in range(SERIAL_GENERATIONS):
            own.step()
        whole = clock() - began
    return (whole - sum(parallel)) / SERIAL_GENERATIONS, whole / SERIAL_GENERATIONS


def descriptors(run: Path) -> None:
    with engine(run, 1, {"descriptors": True}) as described, engine(run, 1, {}) as plain:
        print(f"descriptors add {ratio(described, plain) - 1:.0%}")


def _tenfold(run: Path, key: str, values: Mapping[str, float]) -> None:
    found = []
    for factor in (1, 10):
        path = Path(os.environ["LOLLOP_SAVES"]) / f"{key}-{factor}.msgpack"
        changes = {**values, key: factor * values[key], "seed": 1}
        flags = [f"--set={name}={value}" for name, value in changes.items()]
        memory = command("run", f"--from={run}", f"--out={path}", "--threads=1", *flags)[1]
        reader = RunReader(path)
        # The first generation also loads the kernels.
        took = statistics.mean(reader.summary(n).seconds for n in range(1, reader.generations))
        found.append((took * reader.generations, memory, path.stat().st_size))
    (took, memory, disk), (more_time, more_memory, more_disk) = found
    print(
        f"ten times the {key}: {more_time / took:.1f} × the time, {more_disk / disk:.1f} × the "
        f"disk; memory from {memory:.0f} to {more_memory:.0f} MB"
    )


def population(run: Path) -> None:
    _tenfold(run, "population", {"population": 500, "generations": 10})


def generations(run: Path) -> None:
    """With short evaluations, so that whatever else grows is plain to see."""
    _tenfold(run, "generations", {"generations": 150, "physics.seconds": 1})


def cold(_: Path) -> None:
    """Generation 0 is all empty genomes, so the physics is first needed in generation 1."""
    with tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        with subprocess.Popen(
            [*LOLLOP, "run", "--seed=1", "--generations=3"],
            env=os.environ | {"LOLLOP_CACHE": cache},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        ) as process:
            times = [time.perf_counter() - began for _ in process.stderr or ()]
    print(f"cold start: a first line in {times[0]:.1f} s, three generations in {times[-1]:.1f} s")


if __name__ == "__main__":
    every = threads, serial, descriptors, population, generations, cold
    parts = {each.__name__: each for each in every}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LOLLOP_SAVES"] = folder
        for name in sys.argv[2:] or parts:
            parts[name](Path(sys.argv[1]))
