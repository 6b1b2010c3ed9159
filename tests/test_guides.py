"""Runs the code blocks of the README, the tutorial and the how-to guides, on tiny presets."""

import re
import shlex
import time
from pathlib import Path

import pytest
from textual.app import App

from lollop import presets
from lollop.reading import open_saved
from lollop.run import control, daemon
from lollop.settings import layers
from lollop_tui.app import Dashboard
from lollop_tui.cli import attach, run, view
from lollop_tui.widgets.replay import Replay
from lollop_viewer import render
from tests.dashboard.driving import until
from tests.samples import ROOT

DOCS = ROOT / "docs"
HOW_TO = (DOCS / "README.md").read_text().split("## How-to guides")[1].split("\n## ")[0]
# tests/test_extend.py runs extending.md, whose package must be installed first, and
# tests/api/test_examples.py runs python.md with the real presets.
GUIDES = sorted(set(re.findall(r"\]\((\S+\.md)\)", HOW_TO)) - {"extending.md", "python.md"})
WORLDS = ["voxels.md", "pond.md"]  # the worlds' pages that have a reader save a file

# These lines are only parsed, by tests/test_docs.py.
NOT_RUN = (
    r"make .*",  # it installs lollop; .ci/installs tries that
    r"dask .*|sbatch .*|.* --scheduler .*",  # they need a cluster
    r".* me@server:.*",  # it needs another machine; tests/playback/test_remote.py has a stand-in
)
# Each has just the generations and the individuals that the guides name.
TINY = {
    "quick": {"population": 20, "generations": 62, "physics.seconds": 1},
    "voxels": {"population": 12, "generations": 3, "physics.seconds": 1},
    "voxels-tag": {"population": 12, "generations": 11, "physics.seconds": 0.2},
    "blocks-cube": {"population": 4, "generations": 6, "physics.seconds": 0.2},
    "pond": {"population": 100, "generations": 55, "epoch": 1},
}
TINY_ON_A_PAGE = {
    "experiments.md": {"quick": {"population": 16, "generations": 3, "physics.seconds": 1}},
    "tasks.md": {"voxels": {"population": 6, "generations": 2, "task.seconds": 0.1}},
    "ssh.md": {
        "voxels": {"population": 12, "generations": 10_000}
    },  # so that there is time to stop it
}
# What a page takes for granted: the commands that make its runs, the first of which is its RUN.
GIVEN = {
    "viewer.md": ["run quick --seed 1", "export quick-1 --format genome -o mine.genome"],
    "behaviour.md": ["breed --seed 123"],
    "tasks.md": ["run voxels --seed 1"],
}
OPENS_A_SCREEN = ((), ("attach",), ("view",), ("breed",))


@pytest.fixture
def reader(page, cli, saves, monkeypatch):
    """Gives a function that types a command, as someone at a terminal would."""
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
    monkeypatch.setattr(
        Dashboard, "run", lambda app: App.run(app, headless=True, auto_pilot=look_and_quit)
    )
    monkeypatch.setenv("LOLLOP_THREADS", "1")
    saves.mkdir()
    (saves / "examples").symlink_to(ROOT / "saves" / "examples")

    def type_command(words):
        screens.clear()
        opens_a_screen = tuple(words[:1]) in OPENS_A_SCREEN
        for module in (attach, run, view):
            monkeypatch.setattr(module, "on_a_terminal", lambda: opens_a_screen)
        redirected = words[-2:-1] == [">"]
        reply = cli(*(words[:-2] if redirected else words))
        assert (reply.status, len(screens)) == (0, opens_a_screen), (words, reply.err)
        if redirected:
            Path(words[-1]).write_text(reply.out)

    return type_command


@pytest.mark.parametrize("page", ["../README.md", "tutorial.md", *GUIDES, *WORLDS])
def test_every_command_and_snippet_runs(page, reader):
    for command in GIVEN.get(page, ()):
        reader(command.split())
    first_run = min(Path("saves").glob("*.msgpack"), default=None)
    blocks = blocks_of((DOCS / page).read_text())
    assert blocks
    variables = {}
    for language, code, saved_as in blocks:
        if saved_as:
            assert any(saved_as in other for _, other, _ in blocks), f"nothing uses {saved_as}"
            Path(saved_as).write_text(code)
        elif language == "python":
            exec(code, variables)
        elif language == "sh":
            for line in commands_in(code):
                program, *words = shlex.split(line, comments=True)
                assert program == "lollop", f"add it to NOT_RUN, with a reason: {line}"
                reader([first_run.stem if word == "RUN" else word for word in words])
        else:
            is_output = language == "text" and not code.startswith("world ")
            assert is_output, f"say 'Save it as `NAME`' above this block, and use it:\n{code}"


@pytest.mark.parametrize(
    ("page", "languages"), [("python.md", {"python"}), ("extending.md", {"python", "sh"})]
)
def test_the_guides_that_other_tests_run_have_only_blocks_that_those_read(page, languages):
    assert {language for language, _, _ in blocks_of((DOCS / page).read_text())} == languages


def blocks_of(page):
    """Returns each block's language, its code, and any name under which the reader must save it."""
    pattern = r"^(?:.*Save \w+ as `(\S+)`.*\n\n)?```(\w*)\n((?:.*\n)*?)```$"
    blocks = [(kind, code, name) for name, kind, code in re.findall(pattern, page, re.MULTILINE)]
    assert 2 * len(blocks) == page.count("```"), "a block is indented or not closed"
    return blocks


def commands_in(script):
    """Yields the lines to run. A here-document is written to its file when its turn comes."""
    pattern = r"cat > (\S+) <<'END'\n((?:.*\n)*?)END$|(.+)"
    for name, text, line in re.findall(pattern, script.replace("\\\n", ""), re.MULTILINE):
        if name:
            Path(name).write_text(text)
        elif not any(re.fullmatch(skipped, line) for skipped in ("#.*", *NOT_RUN)):
            yield line
