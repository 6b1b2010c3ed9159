"""Handling Ctrl-C and other signals promptly, even while the main thread is in compiled code."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import NoReturn

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
STOPPING = "Stopping after the generation in progress. Press Ctrl-C again to abandon it."
CLEANUP_SECONDS = 2.0  # how long a command may take to clean up after Ctrl-C


def exit_now(status: int) -> NoReturn:
    """End the process from any thread. Its locks are released, so its runs show as stopped."""
    if locking := sys.modules.get("lollop.store.run_lock"):  # otherwise no lock is held
        locking.release_locks()
    with contextlib.suppress(OSError):
        if os.isatty(2):
            os.write(2, b"\x1b[?25h\n")  # show the cursor, which a progress bar may have hidden
    os._exit(status)


def _watch_signals(on_signal: Callable[[int], object]) -> Callable[[], None]:
    """Call `on_signal` on a separate thread, until the returned function is called.

    Python runs a handler only when the main thread leaves compiled code, which can take minutes.
    But it writes the signal's number to the wakeup descriptor at once.
    """
    read_end, write_end = os.pipe()
    os.set_blocking(write_end, False)

    def watch() -> None:
        while number := os.read(read_end, 1)[0]:  # 0 means finish
            on_signal(number)

    def finish() -> None:
        signal.set_wakeup_fd(previous)
        os.write(write_end, b"\0")
        thread.join()
        os.close(read_end)
        os.close(write_end)

    thread = threading.Thread(target=watch, name="lollop-signals", daemon=True)
    thread.start()
    previous = signal.set_wakeup_fd(write_end)
    return finish


def exit_promptly_on_ctrl_c() -> threading.Event:
    """Make Ctrl-C end the process soon, without a traceback. Returns an event that Ctrl-C sets.

    KeyboardInterrupt alone is not enough: compiled code delays it, and Python ignores it
    if it is raised in a finaliser or in a callback from C.
    """
    interrupted = threading.Event()

    def interrupt(*_: object) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    def set_deadline(number: int) -> None:
        # Not while `catching_signals` has replaced the handler.
        if number == signal.SIGINT and signal.getsignal(number) is interrupt:
            timer = threading.Timer(CLEANUP_SECONDS, exit_now, [128 + number])
            timer.daemon = True
            timer.start()

    # A shell starts background jobs with Ctrl-C ignored, and that must stay so.
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        report = sys.unraisablehook  # it prints "Exception ignored in", which Ctrl-C silences
        sys.unraisablehook = lambda error: None if interrupted.is_set() else report(error)
        signal.signal(signal.SIGINT, interrupt)
        _watch_signals(set_deadline)
    return interrupted


@contextlib.contextmanager
def catching_signals(
    stop: Callable[[], object], abandon: Callable[[], object]
) -> Iterator[list[int]]:
    """The first signal calls `stop`, and later ones call `abandon`. Yields the signals caught."""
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
    # Python writes to the wakeup descriptor only for a signal that has a handler.
    previous = {number: signal.signal(number, lambda *_: None) for number in numbers}
    try:
        yield caught
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        finish_watching()
