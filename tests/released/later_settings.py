"""Stores a small run for each group of settings that was added without a new format.

    python -m tests.released.later_settings

It makes only the runs that are missing, since released files are never changed.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

import lollop
from lollop_tui.cli import main
from tests.released.contents import MORE, contents
from tests.samples import EXAMPLES, ROOT

SHORT = {"physics.seconds": 3}
FEW_ISLANDS = SHORT | {"selection.islands": 2, "selection.migrants": 1}
RUNS = {
    "thesis-text": SHORT
    | {
        "mutation.crossover": True,
        "selection.crossover": 0.8,
        "descriptors": True,
        "gait_rules": 2,
    },
    "sticks-run": FEW_ISLANDS | {"physics.bounce": 0.3},
    "sticks-biped": FEW_ISLANDS,
    "blocks-run": FEW_ISLANDS,
    "cells-follow": FEW_ISLANDS,
    "cells-sprint": SHORT,
    "polyminis-explore": {
        "breeding.self_splice": 0.5,
        "breeding.step_halvings": 6,
        "extra_traits": ["winding"],
    },
    "voxels": {"task": "push", "task.seconds": 0.5, "selection.islands": 2},
}

(folder := ROOT / "tests" / "data" / "later-settings").mkdir(exist_ok=True)
os.chdir(folder)
listing = Path("expected.json")
expected = json.loads(listing.read_text()) if listing.exists() else {}
for preset, settings in RUNS.items():
    if (name := f"{preset}.msgpack") not in expected:
        example, size = EXAMPLES / f"{preset}.creature", {"population": 8, "generations": 3}
        run = lollop.evolve(preset, seed=1, settings=settings | size, start_from=example, out=name)
        assert main(["export", name, "--format=creature", f"--out={preset}.creature"]) == 0
        with tempfile.TemporaryDirectory() as scratch:
            later = lollop.resume(shutil.copy(name, scratch), generations=run.generations + MORE)
        expected[name] = {"resumed": later.digest, **contents(run)}
        listing.write_text(json.dumps(expected, separators=(",", ":")) + "\n")
