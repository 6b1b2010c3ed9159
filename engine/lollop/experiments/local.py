"""Runs jobs in worker processes on this machine."""

import contextlib
import os
import queue
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from subprocess import PIPE, Popen

import msgspec

from lollop.experiments import worker
from lollop.experiments.worker import Job, JobResult

ATTEMPTS = 3  # for a job whose process keeps dying


def do_locally(jobs: Sequence[Job], cores: int) -> Iterator[tuple[Job, JobResult]]:
    """Yields each job with its result, in the order in which they end."""
    waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
    ended: queue.SimpleQueue[tuple[Job, JobResult]] = queue.SimpleQueue()
    for job in jobs:
        waiting.put(msgspec.structs.replace(job, threads=max(cores // len(jobs), 1)))

    def work() -> None:
        # Ctrl-C reaches the workers too, but only the launcher should act on it. Workers inherit
        # this mask, so it protects them even while they start.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
        with contextlib.closing(_WorkerProcess()) as process, contextlib.suppress(queue.Empty):
            while True:
                job = waiting.get_nowait()
                result = process.do(job) if Path(job.lease).exists() else JobResult()
                if result.disk_failed:  # stop now, before this thread starts another job
                    Path(job.lease).unlink(missing_ok=True)
                ended.put((job, result))

    threads = [threading.Thread(target=work, daemon=True) for _ in range(min(cores, len(jobs)))]
    for thread in threads:
        thread.start()
    for _ in jobs:
        yield ended.get()
    for thread in threads:
        thread.join()


class _WorkerProcess:
    """A worker process that is started when needed, and again if it dies."""

    _process: Popen[bytes] | None = None

    def do(self, job: Job) -> JobResult:
        cause = ""
        for _ in range(ATTEMPTS):
            try:
                return self._attempt(job)
            except (OSError, ValueError) as error:
                cause = f"did not start: {error}"
                if self._process:
                    cause = f"ended with status {self._process.wait()}"
                self.close()
        return JobResult(f"Its process {cause}. It may lack memory.")

    def _attempt(self, job: Job) -> JobResult:
        command = [sys.executable, "-P", "-m", worker.__name__]
        env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        process = self._process = self._process or Popen(command, stdin=PIPE, stdout=PIPE, env=env)
        assert process.stdin and process.stdout
        process.stdin.write(msgspec.json.encode(job) + b"\n")
        process.stdin.flush()
        return msgspec.json.decode(process.stdout.readline(), type=JobResult)

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with contextlib.suppress(OSError), process:
                pass  # leaving the block closes the pipes, and waits for the worker to exit
