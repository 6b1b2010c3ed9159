import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


def test_the_doctor_names_a_remedy_for_what_is_lacking(cli, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("LOLLOP_SAVES", "file/saves")
    found = json.loads(cli("doctor", "--json").out)
    assert "LOLLOP_SAVES" in found["saves"]["remedy"]
    assert "lollop view HOST:RUN" in found["display"]["remedy"]
    assert found["cluster"] == {"state": "installed", "remedy": ""}


def test_bash_completes_commands_presets_and_runs(saves, finished):
    saves.mkdir()
    (saves / "mine.msgpack").symlink_to(finished.path)
    script = """eval "$(lollop completion bash)"
    offer() { COMP_WORDS=(lollop "$@"); COMP_CWORD=$#; COMPREPLY=()
        _lollop_completion lollop; echo "${COMPREPLY[*]}"; }
    offer ren; offer run cells-l; offer show m"""
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", script], env=env, capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines() == ["render", "cells-land cells-light", "mine"]


@pytest.mark.parametrize(("machine", "is_slow"), [("arm64", False), ("x86_64", True)])
def test_the_doctor_knows_that_apple_s_processors_have_vectors(cli, monkeypatch, machine, is_slow):
    monkeypatch.setattr("lollop_tui.cli.doctor._pictures", list)  # which starts a process
    cli("doctor")  # so that no module is first imported under the patches
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr("lollop.numerics.kernel_cache.cpu_features", lambda: "")
    vectors = json.loads(cli("doctor", "--json").out)["vectors"]
    assert (bool(vectors["remedy"]), "neon" in vectors["state"]) == (is_slow, not is_slow)
