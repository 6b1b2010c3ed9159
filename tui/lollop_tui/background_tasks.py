"""Slow work for a widget, done on a thread so that keys stay responsive."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from textual.message_pump import MessagePump

from lollop.errors import LollopError

T = TypeVar("T")

DELAY_SECONDS = 0.3  # while a key is held, only the last request starts a task


class BackgroundTasks:
    """Not Textual's workers, because quitting would wait for those to finish compiling kernels."""

    def __init__(self, owner: MessagePump) -> None:
        self._owner, self._one_at_a_time = owner, threading.Lock()
        self._latest: object = None

    def run(self, work: Callable[[], T], on_result: Callable[[T], Any]) -> None:
        """Pass the result of `work` to `on_result`, unless a later task has superseded it."""
        token = self._latest = object()

        def deliver(result: T) -> None:
            if token is self._latest:
                on_result(result)

        def task() -> None:
            time.sleep(DELAY_SECONDS)
            # Other widgets already report a damaged file.
            with self._one_at_a_time, contextlib.suppress(LollopError):
                if token is self._latest and self._owner.is_running:
                    self._owner.call_later(deliver, work())

        threading.Thread(target=task, daemon=True).start()
