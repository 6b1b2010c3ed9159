"""Answering signals at once, even while the main thread is in compiled code."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import NoReturn

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
STOPPING = "Stopping after the generation in progress. Press Ctrl-C again to abandon it."
CLEANUP_SECONDS = 2.0  # that a command has to unwind after Ctrl-C


def exit_now(status: int) -> NoReturn:
    """End the process from any thread. Its runs are left stopped, with nothing saved lost."""
    if lock := sys.modules.get("lollop.store.lock"):  # otherwise no lock is held
        lock.release_locks()
    with contextlib.suppress(OSError):
        if os.isatty(2):
            os.write(2, b"\x1b[?25h\n")  # a progress bar hides the cursor
    os._exit(status)


def _watch_signals(on_signal: Callable[[int], object]) -> Callable[[], None]:
    """Calls `on_signal` on a thread of its own, until the returned function is called.

    Python runs a handler only when the main thread leaves compiled code, which can take minutes.
    It writes the signal's number to the wakeup descriptor at once.
    """
    reading, writing = os.pipe()
    os.set_blocking(writing, False)

    def watch() -> None:
        while number := os.read(reading, 1)[0]:  # 0 means finish
            on_signal(number)

    def finish() -> None:
        signal.set_wakeup_fd(before)
        os.write(writing, b"\0")
        thread.join()
        os.close(reading)
        os.close(writing)

    thread = threading.Thread(target=watch, name="lollop-signals", daemon=True)
    thread.start()
    before = signal.set_wakeup_fd(writing)
    return finish


def enforce_ctrl_c() -> threading.Event:
    """For the rest of the process, Ctrl-C ends it quietly and soon. Gives an event that it sets.

    KeyboardInterrupt alone is not enough: compiled code delays it, and callbacks swallow it.
    """
    interrupted = threading.Event()

    def interrupt(*_: object) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    def set_deadline(number: int) -> None:
        if number == signal.SIGINT and signal.getsignal(number) is interrupt:
            timer = threading.Timer(CLEANUP_SECONDS, exit_now, [128 + number])
            timer.daemon = True
            timer.start()

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # as it is after a script's `&`
        report = sys.unraisablehook
        sys.unraisablehook = lambda error: None if interrupted.is_set() else report(error)
        signal.signal(signal.SIGINT, interrupt)
        _watch_signals(set_deadline)
    return interrupted


@contextlib.contextmanager
def catching_signals(
    stop: Callable[[], object], abandon: Callable[[], object]
) -> Iterator[list[int]]:
    """Gives the list of signals caught. The first calls `stop`, and later ones call `abandon`."""
    caught: list[int] = []

    def handle(number: int) -> None:
        if number in numbers:
            caught.append(number)
            if len(caught) == 1:
                stop()
            elif number != signal.SIGHUP:  # a hang-up often comes twice
                abandon()

    # Under nohup a hang-up is ignored, and must stay so.
    nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    numbers = [number for number in STOP_SIGNALS if not (nohup and number == signal.SIGHUP)]
    finish_watching = _watch_signals(handle)
    before = {number: signal.signal(number, lambda *_: None) for number in numbers}
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        finish_watching()
