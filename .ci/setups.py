"""Runs the manual's commands that install lollop or redraw a picture, in a clone of the checkout.

Each is typed into bash as the manual has it. To save time, the clone's presets are made tiny, and
pytest is given one file. With --list, the commands are only printed.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(CHECKOUT))

from tests.guides.pages import setup_commands  # noqa: E402

# What must work afterwards, by the first pattern that a command matches.
CHECKS = {
    r"docs/inchworm": "lollop run worm --seed 1 && lollop audit worm-1",
    r"^make install|^uv tool": '"$UV_TOOL_BIN_DIR/lollop" doctor',
    r"^pip install|^source": '"$VIRTUAL_ENV/bin/lollop" doctor',
    r"": "true",
}
# pip and uv only warn of an extra that does not exist.
UNKNOWN_EXTRA = re.compile(r"does not (provide the|have an) extra")


def shrink_presets(clone: Path) -> None:
    for name in ("thesis", "voxels"):
        path = clone / "engine" / "lollop" / "presets" / f"{name}.toml"
        rest = re.sub(r"(?m)^(population|generations) = .*\n", "", path.read_text())
        purpose, _, rest = rest.partition("\n")
        path.write_text(f"{purpose}\npopulation = 20\ngenerations = 3\n{rest}")


def main(scratch: Path) -> int:
    clone, status = scratch / "lollop", 0
    subprocess.run(["git", "clone", "--quiet", CHECKOUT, clone], check=True)
    shrink_presets(clone)
    subprocess.run(["uv", "venv", "--quiet", "--seed", scratch / "own"], cwd=clone, check=True)
    # The environment of a reader who has pip active, and of one who has run `make test`.
    activate = {"pip": "source ../own/bin/activate", "python": "source .venv/bin/activate"}
    for number, command in enumerate(setup_commands()):
        check = next(check for pattern, check in CHECKS.items() if re.search(pattern, command))
        script = " && ".join([activate.get(command.split()[0], "true"), command, check])
        variables = {
            "LOLLOP_SAVES": f"{scratch}/saves",
            "XDG_STATE_HOME": f"{scratch}/state",
            "UV_TOOL_DIR": f"{scratch}/tools-{number}",
            "UV_TOOL_BIN_DIR": f"{scratch}/tools-{number}/bin",
            "PYTEST_ADDOPTS": "tests/test_text.py",
            "PIP_COMPILE": "0",
        }
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=clone,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1800,
        )
        if done.returncode or UNKNOWN_EXTRA.search(done.stdout):
            status = 1
            print(f"{done.stdout}\n{command}: FAILED", flush=True)
        else:
            print(f"{command}: OK", flush=True)
    return status


if __name__ == "__main__":
    if sys.argv[1:] == ["--list"]:
        print(*setup_commands(), sep="\n")
    else:
        with tempfile.TemporaryDirectory() as folder:
            sys.exit(main(Path(folder)))
