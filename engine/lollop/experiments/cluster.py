"""Runs jobs on Dask's workers. They write the runs themselves, so all must share the folder."""

import importlib.metadata
import logging
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lollop.errors import InputError, UnreachableError
from lollop.experiments.worker import Job, JobResult, do_job
from lollop.plugins import how_to_install
from lollop.text import quoted

CONNECT_SECONDS, POLL_SECONDS = 4, 0.2


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(f"--scheduler needs Dask. {how_to_install('cluster')}") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise UnreachableError(
            f"No Dask scheduler answers at {quoted(address)}. Start one, or check the address."
        ) from None
    try:
        _check_scheduler(client)
    except BaseException:
        client.close()
        raise
    return client


def _installed_version() -> str:
    return importlib.metadata.version("lollop")


def _check_version(machine: str, version: str) -> None:
    if version != (ours := _installed_version()):
        raise InputError(f"{machine} has lollop {version}, not {ours}. Install the same.")


def _check_scheduler(client: Any) -> None:
    """The scheduler unpickles every job, so it imports lollop as the workers do."""
    try:
        version = client.run_on_scheduler(_installed_version)
    except Exception as error:  # whatever importing lollop raised there
        raise InputError(
            f"The scheduler cannot run lollop ({error!r}). Install it there too."
        ) from None
    _check_version("The scheduler", version)


def _inspect_worker(lease: str) -> tuple[str, bool]:
    """Returns the worker's version of lollop, and whether it shares the lease's folder."""
    path = Path(lease)
    return _installed_version(), path.exists() and os.access(path.parent, os.W_OK)


def check_workers(client: Any, lease: Path) -> int:
    """Waits for a first worker, checks all, and returns how many runs they can do at once."""
    if not client.nthreads():
        logging.getLogger("lollop").info("Waiting for the scheduler's first worker.")
    while not client.nthreads() and lease.exists():
        time.sleep(POLL_SECONDS)
    try:
        answers = client.run(_inspect_worker, str(lease.absolute()))
    except Exception as error:  # whatever importing lollop raised there
        raise InputError(f"A worker cannot run lollop ({error!r}). Install it on all.") from None
    for address, (version, shared) in answers.items():
        _check_version(f"The worker {address}", version)
        if not shared and lease.exists():
            raise InputError(
                f"The worker {address} cannot write to {lease.parent.absolute()}. "
                "Choose a folder on a shared disk with --out."
            )
    return max(sum(client.nthreads().values()), 1)


def _do_remote_job(job: Job) -> JobResult:
    """Checks the folder again, since a worker may have joined after `check_workers`."""
    if not Path(job.path).parent.is_dir():
        return JobResult("Its worker cannot see the experiment's folder. Use a shared disk.")
    return do_job(job)


def do_on_cluster(jobs: Sequence[Job], client: Any) -> Iterator[tuple[Job, JobResult]]:
    """Yields results as jobs end. Dask gives a lost worker's job to another, which resumes it."""
    pending = {
        client.submit(_do_remote_job, job, pure=False, priority=-number): job
        for number, job in enumerate(jobs)
    }
    while pending:
        time.sleep(POLL_SECONDS)
        stopping = not Path(jobs[0].lease).exists()
        for future in [future for future in pending if future.done() or stopping]:
            try:
                result = future.result() if future.done() else JobResult()
            except BaseException as error:  # a cancelled future raises no plain Exception
                result = JobResult(f"Dask lost it: {error!r}")
            yield pending.pop(future), result
