"""Stopping cleanly on a signal."""

import contextlib
import signal
from collections.abc import Callable, Iterator

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextlib.contextmanager
def catching_signals(stop: Callable[[list[int]], object]) -> Iterator[list[int]]:
    """Gives the list of those caught. `stop` is called with it after each."""
    caught: list[int] = []

    def handle(number: int, _: object) -> None:
        caught.append(number)
        stop(caught)

    # Under nohup a hang-up is ignored, and must stay so.
    nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    numbers = [number for number in STOP_SIGNALS if not (nohup and number == signal.SIGHUP)]
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
