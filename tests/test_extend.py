"""The manual's example of a package, installed as pip would leave it."""

import json
import os
import subprocess
import sys
import tomllib

import numpy as np
import pytest

from lollop import extend
from lollop.selection import SCHEMES
from lollop.worlds.walkers.world import WalkersWorld
from tests.samples import LOLLOP, ROOT
from tests.test_docs import blocks

PACKAGE = ROOT / "docs" / "inchworm"


def test_a_package_adds_a_world_a_scheme_and_a_preset_that_keep_the_contract(tmp_path):
    (info := tmp_path / "site" / "inchworm-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: inchworm\nVersion: 1\n")
    groups = tomllib.loads((PACKAGE / "pyproject.toml").read_text())["project"]["entry-points"]
    lines = [
        f"[{group}]\n{name} = {place}\n"
        for group, own in groups.items()
        for name, place in own.items()
    ]
    (info / "entry_points.txt").write_text("".join(lines))

    def run(*command):
        env = os.environ | {
            "PYTHONPATH": f"{info.parent}:{PACKAGE}",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    (checks,) = blocks(ROOT / "docs" / "extending.md", "python")
    run(sys.executable, "-c", f"{checks}\ntest_the_contract()")
    (script,) = blocks(ROOT / "docs" / "extending.md", "sh")
    install, start, check = map(str.split, script.splitlines())
    assert (ROOT / install[-1]).resolve() == PACKAGE
    run(*LOLLOP, *start[1:])
    audit = json.loads(run(*LOLLOP, *check[1:], "--json"))
    assert audit["passes"]
    assert audit["clean"]["fitness"] > 0.8


def test_the_contract_catches_a_world_that_minds_its_batch_mates(monkeypatch):
    honest = WalkersWorld.evaluate

    def evaluate(self, genomes, keys, threads):
        found = honest(self, genomes, keys, threads)
        found.clean.traits[:, 0] += np.arange(len(genomes))
        return found

    monkeypatch.setattr(WalkersWorld, "evaluate", evaluate)
    with pytest.raises(AssertionError, match="batch mates"):
        extend.check_world("walker")


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_resumes_exactly(scheme):
    extend.check_scheme(scheme, **{"interval": 4} if scheme == "islands" else {})


def test_the_contract_catches_a_scheme_that_forgets(monkeypatch):
    monkeypatch.setattr("lollop.selection.islands.Islands.restore", lambda *_: None)
    with pytest.raises(AssertionError, match="resume"):
        extend.check_scheme("islands", interval=4)
