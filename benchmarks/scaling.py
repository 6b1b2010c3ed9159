"""How `thesis` scales with threads, population and generations; descriptors; and a cold start.

    python -m benchmarks.scaling RUN [threads] [descriptors] [population] [generations] [cold]

RUN is a finished `thesis` run, whose last population founds the others.
"""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.speed import LOLLOP, command
from lollop.analysis import variation
from lollop.run.creation import create_run
from lollop.run.engine import Engine
from lollop.store.reader import RunReader
from lollop.worlds.springs import jobs

TURNS, GENERATIONS_A_TURN, CORES = 7, 25, 64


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
        serial = serial_share(one)
    most = 1 / (serial + (1 - serial) / CORES)
    print(f"serial share of a generation: {serial:.1%}; so {CORES} cores give {most:.1f} × at most")


def serial_share(own: Engine) -> float:
    """All but the simulation's kernel and the edit distances, which run on all threads."""
    parallel = 0.0

    def clocked(work: Any) -> Any:
        def timed(*arguments: Any, **named: Any) -> Any:
            nonlocal parallel
            began = time.perf_counter()
            result = work(*arguments, **named)
            parallel += time.perf_counter() - began
            return result

        return timed

    with (
        mock.patch.object(jobs, "run_job", clocked(jobs.run_job)),
        mock.patch.object(variation, "cdist", clocked(vars(variation)["cdist"])),
    ):
        began = time.perf_counter()
        for _ in range(GENERATIONS_A_TURN):
            own.step()
        return 1 - parallel / (time.perf_counter() - began)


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
    parts = {each.__name__: each for each in (threads, descriptors, population, generations, cold)}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LOLLOP_SAVES"] = folder
        for name in sys.argv[2:] or parts:
            parts[name](Path(sys.argv[1]))
