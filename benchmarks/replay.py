"""A full-screen replay on a pseudo-terminal: what it sends, and its share of a core.

    python -m benchmarks.replay FILE [ARGUMENT ...]

The arguments go to `lollop view`, and COLORTERM is inherited. It reads /proc, so it needs Linux.
"""

import sys
import time

from benchmarks.dashboard import cpu
from benchmarks.speed import LOLLOP
from benchmarks.terminal import Terminal

SECONDS, SECONDS_IF_SPARING = 6.0, 60.0  # in low-bandwidth mode, frames are far apart


def measure(size: tuple[int, int], arguments: list[str]) -> str:
    command = [*LOLLOP, "view", "--terminal", *arguments]
    seconds = SECONDS_IF_SPARING if "--low-bandwidth" in arguments else SECONDS
    with Terminal(command, size) as terminal:
        terminal.wait_for("grid")
        time.sleep(0.5)
        start, before = len(terminal.received), cpu(terminal)
        time.sleep(seconds)
        sent, busy = terminal.received[start:], cpu(terminal) - before
    return f"{len(sent) / seconds / 1e3:.1f} kB/s, {busy / seconds:.0%} of a core"


if __name__ == "__main__":
    for size in ((80, 24), (160, 45)):
        for options in ([], ["--low-bandwidth"]):
            print(*size, *options, measure(size, [*sys.argv[1:], *options]), flush=True)
