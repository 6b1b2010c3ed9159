"""A worker takes a run to its end. As a program, it does a job for each line of its input."""

import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from lollop.errors import AlreadyExistsError, LollopError, RunInUseError, SaveError
from lollop.experiments.folder import difference, self_changed_keys

LOCK_POLL_SECONDS = 0.5


class Job(msgspec.Struct):
    path: str
    name: str  # of its condition
    settings: dict[str, Any]
    lease: str  # the path of a file; the job stops when that is removed
    threads: int = 1


class JobResult(msgspec.Struct):
    """If `problem` is empty, the run is finished or was stopped on request."""

    problem: str = ""
    disk_failed: bool = False
    warnings: dict[str, str] = {}  # about the fitness formula, by cause


def do_job(
    job: Job,
    keep_going: Callable[[], bool] = lambda: True,
    exit_process: Callable[[], object] | None = None,
) -> JobResult:
    """Creates or resumes the job's run. `exit_process` is passed on to the run's Server."""

    def should_continue() -> bool:
        return keep_going() and Path(job.lease).exists()

    try:
        while should_continue():
            try:
                return _run_to_end(job, should_continue, exit_process)
            except (RunInUseError, AlreadyExistsError):  # held by another worker, or a stale lock
                time.sleep(LOCK_POLL_SECONDS)
    except LollopError as error:
        return JobResult(str(error), isinstance(error, SaveError))
    except Exception as error:  # one run's crash must not end the others
        return JobResult(f"Its engine crashed: {error!r}")
    return JobResult()


def _run_to_end(
    job: Job, should_continue: Callable[[], bool], exit_process: Callable[[], object] | None
) -> JobResult:
    from lollop.run.creation import create_run_from_settings
    from lollop.run.engine import Engine
    from lollop.run.resuming import resume_engine
    from lollop.run.server import Server
    from lollop.settings.resolve import stored_settings

    path = Path(job.path)
    if not os.path.lexists(path):
        create_run_from_settings(stored_settings(job.settings, path), job.name, path)
    with resume_engine(path, threads=job.threads) as engine:
        values = engine.settings.values
        if differs := difference(job.settings, values, "generations", *self_changed_keys(values)):
            raise LollopError(f"It has {differs}. Delete it to run it afresh.")
        Server(engine, should_continue, exit_process).run()
    return JobResult(warnings=engine.pitfalls.warnings if isinstance(engine, Engine) else {})


def _serve() -> None:
    parent, stopped = os.getppid(), list[int]()
    signal.signal(signal.SIGTERM, lambda number, _: stopped.append(number))
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # so that nothing that a plug-in prints is taken for a reply
    logging.getLogger("lollop.pitfalls").disabled = True  # the launcher gives each warning once

    def exit_process() -> None:
        try:  # without a reply, the parent would try the run again
            replies.write(msgspec.json.encode(JobResult()) + b"\n")
        finally:
            os._exit(0)

    for line in sys.stdin.buffer:
        job = msgspec.json.decode(line, type=Job)
        result = do_job(job, lambda: not stopped and os.getppid() == parent, exit_process)
        if stopped or os.getppid() != parent:
            return
        replies.write(msgspec.json.encode(result) + b"\n")


if __name__ == "__main__":
    _serve()
