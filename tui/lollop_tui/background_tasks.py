"""Slow work for a screen, on a thread. Only the latest errand counts."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from textual.message_pump import MessagePump

from lollop.errors import LollopError

T = TypeVar("T")

DELAY_SECONDS = 0.3  # so that a held key starts one only where it stops


class BackgroundTasks:
    """Not Textual's workers: quitting would wait for a first compile."""

    def __init__(self, owner: MessagePump) -> None:
        self._owner, self._turn = owner, threading.Lock()
        self._latest: object = None

    def run(self, work: Callable[[], T], then: Callable[[T], Any]) -> None:
        ticket = self._latest = object()

        def deliver(result: T) -> None:
            if ticket is self._latest:
                then(result)

        def errand() -> None:
            time.sleep(DELAY_SECONDS)
            # What went wrong with the file is said by whatever else shows it.
            with self._turn, contextlib.suppress(LollopError):
                if ticket is self._latest and self._owner.is_running:
                    self._owner.call_later(deliver, work())

        threading.Thread(target=errand, daemon=True).start()
