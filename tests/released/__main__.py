"""Makes the files that every later lollop must read: python -m tests.released

It is for a new format. The folders of released formats are never changed.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

import lollop
from lollop.reading import SavedRun
from lollop.store.framing import FORMAT_VERSION
from lollop_tui.cli import main
from lollop_tui.preferences import Bookmarks, save_preference
from tests.released.contents import MORE, contents
from tests.samples import EXAMPLES, ROOT, SWEEP

FOLDER = ROOT / "tests" / "data" / f"format-{FORMAT_VERSION}"
SHORT = {"physics.seconds": 3, "descriptors": True}
# Each has a scheme of its own, and a change part-way. The first is long enough for a snapshot.
RUNS = {
    "thesis-extended": (52, {"physics.seconds": 2, "mutation.genome_rate": 2}),
    "zoo": (4, SHORT),
    "walker": (4, SHORT),
    "sticks": (4, SHORT | {"selection": {"scheme": "islands", "islands": 2, "interval": 3}}),
    "cells-light": (4, {"physics.seconds": 3}),
    "blocks": (4, SHORT | {"selection.scheme": "age-fitness"}),
    "polyminis-maze": (4, {"selection.scheme": "fair-competition"}),
    "voxels": (4, SHORT | {"selection.islands": 2, "selection.interval": 3}),
}

FOLDER.mkdir()
os.chdir(FOLDER)
expected = {}
for preset, (generations, settings) in RUNS.items():
    name, founder = f"{preset}.msgpack", EXAMPLES / f"{preset}.creature"
    size = {"seed": 1, "population": 6, "generations": 2}
    lollop.evolve(preset, settings=settings | size, start_from=founder, out=name)
    run = lollop.resume(name, generations=generations, settings={"population": 5})
    main(["export", name, "--format=creature", f"--out={preset}.creature"])
    with tempfile.TemporaryDirectory() as scratch:
        later = lollop.resume(shutil.copy(name, scratch), generations=generations + MORE)
        expected[name] = {"resumed": later.digest, **contents(run)}
Path("expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")

Path("sweep.toml").write_text(SWEEP.replace("replicates = 2", "replicates = 1"))
main(["experiment", "sweep.toml", "--out=sweep"])

os.environ["XDG_STATE_HOME"] = "state"
Bookmarks(SavedRun(Path("walker.msgpack")).info).set(3, "a [b]note[/b]")
save_preference("glyphs", "ascii")
