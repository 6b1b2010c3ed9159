"""Run a small sweep on a Dask cluster of one worker, on loopback, into the named folder."""

import subprocess
import sys
from pathlib import Path

from distributed import LocalCluster

LOLLOP = Path(sys.executable).with_name("lollop")
SWEEP = """preset = "walker"
replicates = 2
settings = { population = 6, generations = 3 }
grid = { breeding.rate = [0.01, 0.5] }
"""


def main(folder: str) -> int:
    Path("sweep.toml").write_text(SWEEP)
    with LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
        options = ["--scheduler", cluster.scheduler_address, "--out", folder]
        return subprocess.call([LOLLOP, "experiment", "sweep.toml", *options])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
