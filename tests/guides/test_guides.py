"""Runs the commands and snippets of the README, the tutorial and the guides, on tiny presets."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import click
import pytest
from textual.app import App

from lollop import presets
from lollop.experiments.folder import hold_lease
from lollop.reading import find_experiment, open_saved
from lollop.run import control, daemon
from lollop.settings import layers
from lollop_tui.app import Dashboard
from lollop_tui.cli import attach, run, view
from lollop_tui.cli.dispatch import lollop as command_line
from lollop_tui.widgets.replay import Replay
from lollop_viewer import animation, render
from tests.dashboard.driving import until
from tests.guides.machines import Dask, on_a_laptop, sbatch
from tests.guides.pages import DOCS, GUIDES, changes_the_checkout, pieces_of
from tests.samples import ROOT, digests

WORLDS = ["voxels.md", "pond.md"]  # the worlds' pages that have a reader save a file

# Each has just the generations and the individuals that the guides name.
TINY = {
    "quick": {"population": 20, "generations": 62, "physics.seconds": 1},
    "thesis": {"population": 6, "generations": 2, "physics.seconds": 1},
    "zoo": {"population": 20, "generations": 4, "physics.seconds": 1, "mutation.genome_rate": 30},
    "voxels": {"population": 12, "generations": 3, "physics.seconds": 1},
    "voxels-tag": {"population": 12, "generations": 11, "physics.seconds": 0.2},
    "blocks-cube": {"population": 4, "generations": 6, "physics.seconds": 0.2},
    "pond": {"population": 100, "generations": 55, "epoch": 1},
}
TINY_ON_A_PAGE = {
    "../README.md": {
        "voxels-tag": {"population": 4, "generations": 2, "physics.seconds": 0.2},
        "pond": {"population": 30, "generations": 3, "epoch": 1},
    },
    "experiments.md": {"quick": {"population": 16, "generations": 3, "physics.seconds": 1}},
    "tasks.md": {"voxels": {"population": 6, "generations": 2, "task.seconds": 0.1}},
    # So that there is time to stop it.
    "ssh.md": {"voxels": {"population": 12, "generations": 10_000}},
}
# What a page takes for granted: the commands that make its runs, the first of which is its RUN.
GIVEN = {
    "viewer.md": ["run quick --seed 1", "export quick-1 --format genome -o mine.genome"],
    "behaviour.md": ["breed --seed 123"],
    "tasks.md": ["run voxels --seed 1"],
}
# The only changes that are made to commands, as patterns and their replacements.
CHANGES = {
    # Placeholders. Of a synopsis, the required parts are run.
    r" \[[A-Z. ]+\]|\|FILE": "",
    r"\bPRESET\b": "walker",
    r"\bTASK\b": "stairs",
    r"\bOUT\b": "out.png",
    r"/shared/": "shared/",
    # Moments and a swimmer that tiny runs do not reach.
    r"21486(.*) --start 3060 --end 3066": r"7\1 --start 1 --end 2",
    r"(--camera free --start) \S+": r"\1 0.1",
    # Long runs, and large studies and samples.
    r"(resume stairs --generations) 100": r"\1 4",
    r"experiment (thesis-ch4|benchmarks/\S+)": r"\g<0> --replicates 1",
    r"benchmarks.error_rates": r"\g<0> 1",
    r"(benchmarks.gaits .*):10": r"\1:1",
}
OPENS_A_SCREEN = ((), ("attach",), ("view",), ("breed",))


@pytest.fixture
def lollop(page, cli, saves, workers_in_process, undrawn_figures, monkeypatch):
    """Gives a function that gives arguments to `lollop`, as someone at a terminal would."""
    tiny, read_layer, launch = TINY | TINY_ON_A_PAGE.get(page, {}), layers.read_layer, daemon.launch
    preset_folder, screens = presets.preset_path("quick").parent, []

    def read_tiny(path):
        changes = tiny.get(path.stem, {}) if path.parent == preset_folder else {}
        return read_layer(path) | layers.layer_from(changes, "")

    def launch_and_pause(path, *options):
        launch(path, *options)
        while not open_saved(path).generations:
            time.sleep(0.05)
        control.send(path, control.Request("pause"))

    async def look_and_quit(pilot):
        await pilot.pause()
        replays = [replay for replay in pilot.app.screen.query(Replay) if replay.region]
        await until(pilot, lambda: all(replay.is_ready for replay in replays))
        if hasattr(screen := pilot.app.screen, "picked"):
            await until(pilot, lambda: screen.ids)
        screens.append(screen)
        pilot.app.exit()

    monkeypatch.setattr(layers, "read_layer", read_tiny)
    monkeypatch.setattr(daemon, "launch", launch_and_pause)
    monkeypatch.setattr(render, "SIZES", dict.fromkeys(render.SIZES, (64, 64)))
    monkeypatch.setattr(animation, "FRAME_RATE", 2)
    monkeypatch.setattr(
        Dashboard, "run", lambda app: App.run(app, headless=True, auto_pilot=look_and_quit)
    )
    monkeypatch.setenv("LOLLOP_THREADS", "1")
    saves.mkdir()
    (saves / "examples").symlink_to(ROOT / "saves" / "examples")

    (Path.cwd() / "benchmarks").symlink_to(ROOT / "benchmarks")

    def call(words):
        screens.clear()
        opens_a_screen = tuple(words[:1]) in OPENS_A_SCREEN
        for module in (attach, run, view):
            monkeypatch.setattr(module, "on_a_terminal", lambda: opens_a_screen)
        redirected = words[-2:-1] == [">"]
        reply = cli(*(words[:-2] if redirected else words))
        assert (reply.status, len(screens)) == (0, opens_a_screen), f"{words}\n{reply.err}"
        if redirected:
            Path(words[-1]).write_text(reply.out)
        return reply

    return call


@pytest.fixture
def shell(lollop, monkeypatch):
    """Gives a function that types a command."""

    def type_command(command):
        for pattern, replacement in CHANGES.items():
            command = re.sub(pattern, replacement, command)
        if "tcp://head:8786" in command:
            command = command.replace("tcp://head:8786", dask.address())
        match shlex.split(command):
            case ["lollop", *words] if "me@server:" in command:
                with on_a_laptop(monkeypatch):
                    assert "copying the whole file" not in lollop(words).err
            case ["lollop", "stop", "rates", *options]:
                with hold_lease(find_experiment("rates")) as lease:  # as its launcher would
                    lollop(["stop", "rates", *options])
                    assert not lease.exists()
            case ["lollop", *words]:
                lollop(words)
            case ["python", "-m", module, *words]:
                monkeypatch.setattr(sys, "argv", [module, *words])
                runpy.run_path(str(ROOT / f"{module.replace('.', '/')}.py"), run_name="__main__")
            case ["dask", *words]:
                dask.start(words)
            case ["sbatch", *words]:
                # The page offers it in place of Dask, so it must make the same runs.
                dask.close()
                made_on_dask = digests("shared/ch4")
                shutil.rmtree("shared")
                said = "".join(lollop(part).err for part in sbatch(words))
                parts = re.findall(r"Part (\d+) of (\d+) is finished", said)
                assert parts == [(str(n + 1), str(len(parts))) for n in range(len(parts))]
                assert digests("shared/ch4") == made_on_dask != {}
            case _:
                pytest.fail(f"nothing runs this command: {command}")

    with Dask() as dask:
        yield type_command


# tests/test_extend.py runs extending.md, whose package must be installed first.
@pytest.mark.parametrize("page", [page for page in GUIDES + WORLDS if page != "extending.md"])
def test_every_command_and_snippet_runs(page, shell):
    for command in GIVEN.get(page, ()):
        shell(f"lollop {command}")
    pieces, variables, typed = list(pieces_of((DOCS / page).read_text())), {}, set()
    assert pieces
    for piece in pieces:
        language, code, file = piece
        if page in WORLDS and language in ("inline", "unread"):
            continue  # such as formulas
        assert language != "unread", f"put this in a fenced block: {code}"
        if file:
            assert any(file in other.code for other in pieces), f"nothing uses {file}"
            Path(file).write_text(code)
        elif language == "python":
            exec(code, variables)
        elif not piece.is_command:
            is_output = language == "text" and not code.startswith("world ")
            assert is_output, f"say 'Save it as `NAME`' above this block, and use it:\n{code}"
        elif language == "inline" and (code in typed or names_a_command(code)):
            continue
        elif not changes_the_checkout(code):
            typed.add(code)
            shell(re.sub(r"\bRUN\b", lambda _: str(min(Path().rglob("*.msgpack"))), code))


def names_a_command(code):
    """Whether it is only the name of a command that needs arguments, as `lollop plot` is."""
    command = command_line.commands.get(code.removeprefix("lollop "))
    return command and any(isinstance(p, click.Argument) and p.required for p in command.params)


def test_the_guide_to_extending_has_only_what_its_own_test_runs():
    pieces = list(pieces_of((DOCS / "extending.md").read_text()))
    assert {piece.language for piece in pieces} == {"sh", "python", "inline"}
    inline = [code for language, code, _ in pieces if language == "inline"]
    assert all(names_a_command(code) or changes_the_checkout(code) for code in inline)


def test_the_check_of_installs_runs_every_command_that_is_left_to_it():
    assert re.search(r"^uv run .*/\.ci/setups\.py", (ROOT / ".ci/installs").read_text(), re.M)
    listed = subprocess.check_output([sys.executable, ROOT / ".ci/setups.py", "--list"], text=True)
    pieces = [piece for page in GUIDES for piece in pieces_of((DOCS / page).read_text())]
    left = {piece.code for piece in pieces if piece.is_command and changes_the_checkout(piece.code)}
    assert {"make run", "pip install ./docs/inchworm"} < left == set(listed.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        "Type:\n\n    lollop ls\n",
        "~~~sh\nlollop ls\n~~~\n",
        "- Type:\n  ```sh\n  lollop ls\n  ```\n",
        "```sh title\nlollop ls\n```\n",
        "<code>lollop ls</code>",
    ],
)
def test_code_cannot_hide_in_other_markup(text):
    assert "unread" in [piece.language for piece in pieces_of(text)]
