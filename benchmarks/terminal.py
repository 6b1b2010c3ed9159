"""A command on a pseudo-terminal, with a record of all that it sends."""

import bisect
import contextlib
import os
import re
import signal
import subprocess
import termios
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Self

PATIENCE_SECONDS = 120
# A control sequence with its arguments and its letter, or else one UTF-8 character.
_TOKEN = re.compile(rb"\x1b\[([^a-zA-Z]*)([a-zA-Z])|[^\x80-\xbf][\x80-\xbf]*")


class Terminal:
    def __init__(
        self,
        command: Sequence[str],
        size: tuple[int, int] = (80, 24),
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self._master, self._slave = os.openpty()
        termios.tcsetwinsize(self._slave, size[::-1])
        inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        inherited |= {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", **(environment or {})}
        self.received = bytearray()
        self.arrivals: list[float] = []  # when each chunk of output arrived
        self._ends: list[int] = []  # and where in `received` it ends
        self._seen = self._drawn = 0
        self._cells: dict[tuple[int, int], tuple[bytes, bytes]] = {}
        self.started = time.perf_counter()
        slave = self._slave
        self.process = subprocess.Popen(
            command, stdin=slave, stdout=slave, stderr=slave, env=inherited, start_new_session=True
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        with contextlib.suppress(OSError):
            while data := os.read(self._master, 1 << 16):
                self.received += data
                self.arrivals.append(time.perf_counter())
                self._ends.append(len(self.received))

    def last_change(self) -> float | None:
        """Returns when the screen last changed, if it has since the previous call.

        Textual draws some frames twice, which a user cannot see. Call this between frames.
        """
        output = bytes(self.received[self._drawn : self._ends[-1]])
        changed, row, column, style = None, 1, 1, b""
        for token in _TOKEN.finditer(output):
            if token[2] == b"H":
                row, column = map(int, (token[1] or b"1;1").split(b";"))
            elif token[2] == b"m":
                style = token[1]
            elif token[0] == b"\n":
                row, column = row + 1, 1
            elif not token[2] and token[0] != b"\r":
                if self._cells.get((row, column)) != (token[0], style):
                    self._cells[row, column], changed = (token[0], style), token.end()
                column += 1
        start, self._drawn = self._drawn, self._drawn + len(output)
        return changed and self.arrivals[bisect.bisect_left(self._ends, start + changed)]

    def type(self, keys: str) -> None:
        os.write(self._master, keys.encode())

    def resize(self, columns: int, rows: int) -> None:
        termios.tcsetwinsize(self._slave, (rows, columns))
        self.process.send_signal(signal.SIGWINCH)

    def wait_for(self, text: str | bytes) -> None:
        """Wait until the text appears in the output, after the last text waited for."""
        wanted = text.encode() if isinstance(text, str) else text
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (place := self.received.find(wanted, self._seen)) < 0:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{text!r} never came after {bytes(self.received[-2000:])!r}")
            time.sleep(0.005)
        self._seen = place + len(wanted)

    def echoes(self) -> bool:
        return bool(termios.tcgetattr(self._slave)[3] & termios.ECHO)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._slave)
        self._reader.join(1)
        os.close(self._master)
