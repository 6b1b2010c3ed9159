"""Doing jobs in processes on this machine."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from lollop.experiments import worker
from lollop.experiments.worker import Ending, Job

ATTEMPTS = 3  # at a run whose process keeps dying


def do_locally(jobs: Sequence[Job], cores: int) -> Iterator[tuple[Job, Ending]]:
    """In the order in which they end."""
    waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
    ended: queue.SimpleQueue[tuple[Job, Ending]] = queue.SimpleQueue()
    for job in jobs:
        waiting.put(msgspec.structs.replace(job, threads=max(cores // len(jobs), 1)))

    def work() -> None:
        # The terminal signals the workers too, but their launcher decides. They inherit this mask,
        # so it protects them even while they start.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
        with contextlib.closing(_Process()) as process, contextlib.suppress(queue.Empty):
            while True:
                job = waiting.get_nowait()
                ending = process.do(job) if Path(job.permit).exists() else Ending()
                if ending.disk_failed:  # at once, or this thread would start another
                    Path(job.permit).unlink(missing_ok=True)
                ended.put((job, ending))

    threads = [threading.Thread(target=work, daemon=True) for _ in range(min(cores, len(jobs)))]
    for thread in threads:
        thread.start()
    for _ in jobs:
        yield ended.get()
    for thread in threads:
        thread.join()


class _Process:
    """It is started when needed, and again if it dies."""

    _running: "subprocess.Popen[bytes] | None" = None

    def do(self, job: Job) -> Ending:
        cause = ""
        for _ in range(ATTEMPTS):
            try:
                return self._try(job)
            except (OSError, ValueError) as error:
                cause = (
                    f"ended with status {self._running.wait()}"
                    if self._running
                    else f"did not start: {error}"
                )
                self.close()
        return Ending(f"Its process {cause}. It may lack memory.")

    def _try(self, job: Job) -> Ending:
        process = self._running = self._running or subprocess.Popen(
            [sys.executable, "-P", "-m", worker.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        assert process.stdin and process.stdout
        process.stdin.write(msgspec.json.encode(job) + b"\n")
        process.stdin.flush()
        return msgspec.json.decode(process.stdout.readline(), type=Ending)

    def close(self) -> None:
        if process := self._running:
            self._running = None
            with contextlib.suppress(OSError), process:
                pass  # leaving closes its pipes, at which it ends
