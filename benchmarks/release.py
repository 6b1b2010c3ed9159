"""Whole runs of presets, beside the same runs by an earlier commit, on one thread.

    python -m benchmarks.release COMMIT PRESET [PRESET ...] [--seed N] [--generations N]

The two take turns, a generation at a time, and are timed in processor time. Their first
generations are left out, as those load or compile the kernels.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
WARM_UP = 2  # generations


def serve(preset: str, changes: dict[str, Any], out: Path) -> None:
    """Runs a generation for each line of input, in whichever lollop is on the path."""
    from lollop.run.creation import create_run
    from lollop.run.engine import Engine

    engine = Engine.resume(create_run(preset, changes, out=out), threads=1)
    kind, evaluating = type(engine.settings.make_world()), 0.0
    evaluate = kind.evaluate

    def timed(*arguments: Any) -> Any:
        nonlocal evaluating
        began = time.process_time()
        evaluation = evaluate(*arguments)
        evaluating += time.process_time() - began
        return evaluation

    kind.evaluate = timed  # type: ignore[assignment]
    with engine:
        while sys.stdin.readline() and not engine.finished:
            began, evaluating = time.process_time(), 0.0
            engine.step()
            print(json.dumps([time.process_time() - began, evaluating]), flush=True)


def generations(source: Path, preset: str, changes: dict[str, Any], out: Path) -> Iterator[Any]:
    """Yields the time of each generation, and of its evaluations."""
    call = f"serve({preset!r}, {changes!r}, Path({str(out)!r}))"
    folders = os.pathsep.join(map(str, [source / "engine", ROOT, *sys.path]))
    with subprocess.Popen(
        [sys.executable, "-c", f"from benchmarks.release import *; {call}"],
        env=os.environ | {"PYTHONPATH": folders, "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
    ) as process:
        assert process.stdin
        assert process.stdout
        while process.stdin.write(b"\n") and (line := process.stdout.readline()):
            yield json.loads(line)


def compare(earlier: Path, preset: str, changes: dict[str, Any]) -> None:
    import numpy as np

    from lollop.store.reader import RunReader

    paths = earlier / f"{preset}-then.msgpack", earlier / f"{preset}-now.msgpack"
    sides = map(generations, (earlier, ROOT), [preset] * 2, [changes] * 2, paths)
    (run_then, evaluating_then), (run_now, evaluating_now) = np.sum(
        list(zip(*sides, strict=True))[WARM_UP:], axis=0
    )
    then, now = map(RunReader, paths)
    for number in range(then.generations):
        if then.summary(number).digest != now.summary(number).digest:
            sys.exit(f"{preset}: the digests differ from generation {number} on.")
        ours = now.measures(number)
        for name, value in then.measures(number).items():
            if not math.isclose(ours[name] or 0, value or 0, abs_tol=1e-12):
                sys.exit(f"{preset}: {name} differs in generation {number}.")
    print(
        f"| `{preset}` | {run_then:.1f} s | {run_now:.1f} s | {run_then / run_now:.2f} × "
        f"| {evaluating_then / evaluating_now:.2f} × |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("presets", nargs="+")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--generations", type=int)
    options = vars(parser.parse_args())
    changes = {key: options[key] for key in ("seed", "generations") if options[key] is not None}
    archive = subprocess.check_output(["git", "archive", options["commit"], "engine"], cwd=ROOT)
    print("| preset | then | now | the run | its evaluations |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-xC", folder], input=archive, check=True)
        for preset in options["presets"]:
            compare(Path(folder), preset, changes)


if __name__ == "__main__":
    main()
