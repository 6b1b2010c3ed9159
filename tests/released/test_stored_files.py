"""What was stored with a release opens whole, and at its model version replays and resumes."""

import json
import shutil
from pathlib import Path

import pytest

import lollop
from lollop.reading import SavedEcosystem, SavedRun, is_ecosystem, open_saved, open_subject
from lollop.store.framing import FORMAT_VERSION
from lollop.worlds import ECOSYSTEMS, WORLDS
from lollop_tui.preferences import Bookmarks, load_preference
from tests.reference import run_file
from tests.released.contents import MORE, contents
from tests.samples import ROOT, digests

FOLDERS = [ROOT / "tests" / "data" / f"format-{n}" for n in range(1, FORMAT_VERSION + 1)]
LATER_SETTINGS = ROOT / "tests" / "data" / "later-settings"
RUNS = [path for folder in (*FOLDERS, LATER_SETTINGS) for path in sorted(folder.glob("*.msgpack"))]


def each_of(runs):
    return pytest.mark.parametrize("path", runs, ids=lambda path: f"{path.parent.name}-{path.stem}")


every_run = each_of(RUNS)
every_evolution = each_of([path for path in RUNS if not is_ecosystem(path)])
every_ecosystem = each_of([path for path in RUNS if is_ecosystem(path)])


def expected(path):
    return json.loads((path.parent / "expected.json").read_text())[path.name]


def test_a_run_of_every_world_is_stored():
    assert {lollop.open_run(path).settings["world"] for path in RUNS} == {*WORLDS, *ECOSYSTEMS}


@every_run
def test_a_run_opens_whole(path):
    found, wanted = contents(lollop.open_run(path)), expected(path)
    assert [key for key in wanted if found.get(key) != wanted[key]] == ["resumed"]


@every_evolution
def test_it_replays_and_resumes_exactly_or_says_why_not(path, cli):
    copy, creature = shutil.copy(path, "run"), path.with_suffix(".creature")
    total = lollop.open_run(copy).generations + MORE
    if open_subject(creature, None, None).warning:
        assert "fork it" in cli("resume", copy, f"--generations={total}").err
        assert cli("fork", copy, "--generations=1").status == 0
    else:
        assert cli("verify", copy, "--sample=1000").out.startswith("OK")
        assert "ends exactly" in cli("simulate", creature).err
        assert lollop.resume(copy, generations=total).digest == expected(path)["resumed"]


@every_ecosystem
def test_an_ecosystem_replays_and_resumes_exactly_or_says_why_not(path, cli):
    run = SavedEcosystem(Path(shutil.copy(path, "run")))
    total = None if run.summary().ending else run.generations + MORE
    verified = cli("verify", "run", "--sample=1000")
    assert verified.status == 0
    if run.info.model_version == run.world().model_version:
        assert f"{run.generations} epochs simulated" in verified.out
        assert lollop.resume("run", generations=total).digest == expected(path)["resumed"]
    else:
        assert "fork it" in cli("resume", "run").err
        assert cli("fork", "run", "--generation=0", "--generations=1").status == 0


def test_a_new_run_s_statistics_begin_with_the_released_columns():
    stored = FOLDERS[0] / "walker.msgpack"
    released = ["generation", *SavedRun(stored).measures_at(0)]
    new = lollop.evolve("walker", generations=1, settings=lollop.open_run(stored).settings)
    assert list(new.statistics())[: len(released)] == released


@every_run
def test_the_manual_is_enough_to_read_it(path):
    genomes, digest = run_file.read(path)
    assert digest == lollop.open_run(path).digest
    assert genomes == open_saved(path).genomes(list(range(len(genomes))))


def test_an_experiment_goes_on(cli, workers_in_process):
    folder = FOLDERS[0]
    shutil.copytree(folder / "sweep", "sweep")
    assert cli("export", "sweep", "--format=stats").out.count("\n") == 9
    reply = cli("experiment", folder / "sweep.toml", "--out=sweep", "--replicates=2")
    assert (reply.status, "2 to do" in reply.err) == (0, True)
    assert digests(folder / "sweep").items() < digests(Path("sweep")).items()


def test_bookmarks_and_preferences_are_kept(monkeypatch):
    folder = FOLDERS[0]
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "state"))
    assert Bookmarks(SavedRun(folder / "walker.msgpack").info).read() == {3: "a [b]note[/b]"}
    assert load_preference("glyphs", ["braille", "ascii"], "braille") == "ascii"
