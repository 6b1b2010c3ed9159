"""A full-screen replay on a pseudo-terminal: what it sends, and its share of a core.

    python -m benchmarks.replay FILE [ARGUMENT ...]

The arguments go to `lollop view`. It reads /proc, so it needs Linux.
"""

import sys
import time

from benchmarks.dashboard import cpu
from benchmarks.speed import LOLLOP
from benchmarks.terminal import Terminal

SECONDS = 6.0


def measure(size: tuple[int, int], arguments: list[str]) -> str:
    command = [*LOLLOP, "view", "--terminal", *arguments]
    with Terminal(command, size, {"COLORTERM": "truecolor"}) as terminal:
        terminal.wait_for("grid")
        time.sleep(0.5)
        start, before = len(terminal.received), cpu(terminal)
        time.sleep(SECONDS)
        sent, busy = terminal.received[start:], cpu(terminal) - before
    return f"{len(sent) / SECONDS / 1e3:.1f} kB/s, {busy / SECONDS:.0%} of a core"


if __name__ == "__main__":
    for size in ((80, 24), (160, 45)):
        for options in ([], ["--low-bandwidth"]):
            print(*size, *options, measure(size, [*sys.argv[1:], *options]), flush=True)
