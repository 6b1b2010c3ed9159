"""A long run, with one dashboard that stays and others that come, resize and leave.

    python -m benchmarks.soak [MINUTES]

It prints the memory of the engine and of the dashboard that stays, and fails on any error.
"""

import contextlib
import os
import random
import re
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.speed import LOLLOP
from benchmarks.terminal import Terminal
from lollop.run import control, daemon
from lollop.run.creation import create_run
from lollop.store.lock_status import live_holder
from lollop.store.reader import RunReader
from lollop.validation.verify import verify

# The engine is stepped, so that a soak leaves most of the machine free.
SECONDS_A_GENERATION, SECONDS_A_VISITOR, ROWS = 0.5, 60, 6
KEYS = [*"123456[]0", "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"]


def megabytes(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1e3


def fiddle(terminal: Terminal, dice: random.Random) -> None:
    for _ in range(4):
        terminal.type(dice.choice(KEYS))
        time.sleep(0.2)
    terminal.resize(dice.randint(40, 200), dice.randint(12, 60))
    time.sleep(0.5)
    terminal.type("10")
    time.sleep(0.2)
    if terminal.process.poll() is not None or b"Traceback" in terminal.received:
        sys.exit(terminal.received[-5000:].decode(errors="replace"))


def soak(path: Path, minutes: float) -> None:
    attach, dice = [*LOLLOP, "attach", str(path)], random.Random(1)
    holder, began, visits, rows = live_holder(path), time.monotonic(), 0, 0
    assert holder
    with Terminal(attach, (120, 36)) as staying:
        while rows <= ROWS:
            control.send(path, control.Request("step"))
            time.sleep(SECONDS_A_GENERATION)
            passed = time.monotonic() - began
            if passed > visits * SECONDS_A_VISITOR:
                with Terminal(attach) as visitor:  # which leaves as by a lost connection
                    visitor.wait_for("Fitness")
                    fiddle(visitor, dice)
                fiddle(staying, dice)
                visits += 1
            if passed >= rows * minutes * 60 / ROWS:
                print(
                    f"{passed / 60:3.0f} min, generation {RunReader(path, False).generations:,}, "
                    f"{visits} visits: engine {megabytes(holder.pid):.0f} MB, "
                    f"dashboard {megabytes(staying.process.pid):.0f} MB",
                    flush=True,
                )
                rows += 1


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as cleanup:
        os.environ["LOLLOP_SAVES"] = os.environ["XDG_STATE_HOME"] = folder
        path = create_run("quick", {"seed": 1, "population": 100, "generations": 10**6})
        daemon.launch(path, threads=1)
        cleanup.callback(control.wait_until_idle, path, accept_paused=False)
        cleanup.callback(control.send, path, control.Request("stop"))
        soak(path, float(sys.argv[1]) if sys.argv[1:] else 60)
        cleanup.close()
        sys.exit("\n".join(verify(path, 200, 1).problems) or print("It verifies."))


if __name__ == "__main__":
    main()
