import contextlib
import csv
import io
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lollop
from lollop.analysis.tables import to_csv
from lollop.presets import preset_names
from lollop.run.creation import create_run
from lollop.run.engine import Engine
from lollop.settings.resolve import load_settings
from lollop.store.run_lock import RunLock
from tests.samples import CASES, EXAMPLES, FOUNDER, SMALL_ARGUMENTS, small_run


def test_run_prints_plain_progress_the_drawn_seed_and_the_path(cli):
    reply = cli("run", "quick", "--generations", 3, "--population", 5, "--headless")
    run = lollop.open_run(reply.out.strip())
    assert (reply.status, run.generations) == (0, 3)
    assert f"seed {run.settings['seed']}," in reply.err
    assert "3/3 generations" in reply.err
    assert "\x1b" not in reply.err


def test_a_dry_run_says_what_would_run_and_where_and_writes_nothing(cli, saves):
    def said(*arguments):
        before = sorted(Path().rglob("*"))
        reply = cli("run", *arguments, "--dry-run")
        assert (reply.status, sorted(Path().rglob("*"))) == (0, before)
        return dict(line.split(maxsplit=1) for line in reply.out.splitlines())

    for _ in range(2):  # the second time, the name is taken
        plan = said(*SMALL_ARGUMENTS, "--generations=1")
        assert plan["file"] == cli("run", *SMALL_ARGUMENTS, "--generations=1").out.strip()
    assert (plan["population"], plan["seed"], plan["founders"]) == ("20", "7", FOUNDER.name)
    assert said("pond", "--generations=9").items() > {
        ("epochs", "9"),
        ("file", str(saves / "pond-SEED.msgpack")),
    }
    assert said("voxels", "--task=stairs", "--out=new/run")["task"] == "stairs"
    assert said("voxels-tag")["species"] == "2"


def test_a_dry_run_refuses_to_replace_a_live_run(cli):
    path = small_run("live", 1).path
    with contextlib.closing(RunLock(path)):
        reply = cli("run", "quick", "--out", path, "--force", "--dry-run")
    assert reply.status != 0
    assert "Another engine" in reply.err


def test_resume_extends_a_finished_run_only_when_asked(cli):
    cli("run", *SMALL_ARGUMENTS, "--generations", 2, "--out", "run")
    assert "is finished" in cli("resume", "run").err
    assert cli("resume", "run", "--generations", 4).status == 0
    assert lollop.open_run("run").digest == small_run("whole", 4).digest


def test_ls_gives_every_file_a_row(cli, saves, finished):
    assert "no runs" in cli("ls").err
    saves.mkdir()
    data = finished.path.read_bytes()
    for name, content in {
        "whole": data,
        "half": data[: len(data) // 2],
        "holed": data[:50_000] + data[60_000:],
        "stub": data[:30],
        "foreign": b"hello",
    }.items():
        (saves / f"{name}.msgpack").write_bytes(content)
    with Engine.resume(create_run("thesis", {"seed": 1})):
        states = {row["name"]: row["state"] for row in json.loads(cli("ls", "--json").out)}
    assert states == {
        "foreign": "unreadable",
        "half": "stopped",
        "holed": "damaged",
        "stub": "damaged",
        "thesis-1": "starting",
        "whole": "finished",
    }
    assert cli("ls").out.splitlines()[-1].split()[:4] == ["whole", "springs", "finished", "60/60"]


def test_show_names_the_best(cli, finished):
    shown, everyone = json.loads(cli("show", finished.path, "--json").out), finished.individuals()
    best = 1180 + everyone["fitness"][1180:].argmax()
    assert (shown["world"], shown["generations"]) == ("springs", 60)
    assert shown["digest"] == finished.digest
    assert (shown["best"]["id"], shown["best"]["fitness"]) == (best, everyone["fitness"][best])
    assert ["id", str(best)] in [
        line.split() for line in cli("show", finished.path).out.split("\n")
    ]


def test_show_names_the_task_and_the_formula(cli):
    settings = {"task": "stairs", "population": 4, "task.seconds": 0.1}
    settings["fitness"] = "progress  # go far\n- 1"
    shown = cli("show", lollop.evolve("quick", settings=settings, generations=1).path).out
    assert re.search(r"^task +stairs\nformula +progress - 1$", shown, re.MULTILINE)


def test_show_an_individual(cli, finished):
    stats = finished.statistics()
    mrca = json.loads(cli("show", finished.path, "MRCA", "--json").out)
    assert mrca["generation"] == stats["mrca_generation"][-1]
    early = json.loads(cli("show", finished.path, "best@4", "--json").out)
    assert early["fitness"] == stats["best_fitness"][4]
    assert cli("show", finished.path, early["id"]).out.endswith(finished.genome(early["id"]))


def test_presets(cli):
    *groups, advice = cli("presets").out.split("\n\n")
    listed = {}
    for heading, *rows in map(str.splitlines, groups):
        assert [row[0] for row in rows] == ["*"] + [" "] * (len(rows) - 1)
        listed |= {row[2:].split()[0]: heading.partition(":")[0] for row in rows}
    assert listed == {name: load_settings(name).values["world"] for name in preset_names()}
    assert "where to begin" in advice
    assert "seconds = 120.0" in cli("presets", "Thesis_II").out


def test_simulate_prints_flat_json(cli):
    printed = json.loads(cli("simulate", CASES / "evolved-02.genome", "--seconds=2", "--json").out)
    assert (printed["status"], printed["points"]) == ("ok", 10)
    assert printed["fitness"] == pytest.approx(39.4907, abs=0.005)


def test_exported_tables_read_back_exactly(cli, finished):
    for form, columns in (
        ("stats", finished.statistics()),
        ("individuals", finished.individuals()),
    ):
        rows = list(csv.DictReader(io.StringIO(cli("export", finished.path, "--format", form).out)))
        for name, column in columns.items():
            cells = [row[name] for row in rows]
            read = cells if column.dtype == object else [float(cell or "nan") for cell in cells]
            np.testing.assert_array_equal(read, column)


def test_a_creature_file_replays_on_its_own_and_founds_a_run(cli, finished):
    cli("export", finished.path, 777, "--format", "creature", "-o", "one")
    everyone = finished.individuals()
    for flags, prefix in (([], ""), (["--jittered"], "jittered_")):
        reply = cli("simulate", "one", "--json", *flags)
        assert json.loads(reply.out)["distance"] == everyone[f"{prefix}distance"][777]
        assert "exactly" in reply.err
    assert "recorded" not in cli("simulate", "one", "--seconds", 1).err
    assert lollop.evolve(generations=1, population=1, start_from="one").genome() == finished.genome(
        777
    )
    assert cli("export", finished.path, 777, "--format", "genome").out == finished.genome(777)


def test_a_creature_file_gives_up_its_genome(cli, finished):
    cli("export", finished.path, "--format=creature", "-o", "best.creature")
    assert cli("export", "best.creature", "--format=genome").out == finished.genome()
    assert cli("export", "best.creature", "--format=stats").status == 2


def test_an_exported_config_repeats_the_run(cli, finished):
    cli("export", finished.path, "--format", "config", "-o", "again.toml")
    assert FOUNDER.name in Path("again.toml").read_text()
    assert lollop.evolve("again.toml", start_from=FOUNDER).digest == finished.digest


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run quik", "Did you mean 'quick'"),
        ("run missing.toml", "No such file"),
        ("run --set mass=1", "physics.mass"),
        ("run --set mass", "KEY=VALUE"),
        ("run --population many", "whole number"),
        ("run --threads 0", "threads must be"),
        ("run --from nowhere", "no run or genome 'nowhere'"),
        ("run --from notes.txt", "notes.txt, line 1"),
        ("run --out notes.txt", "--force"),
        ("run --out notes.txt/run", "Cannot save"),
        ("run --out .", "is a folder"),
        ("run --sed 1", "--seed"),
        ("run polyminis --set gait_rules=2", "no gaits. Leave gait_rules out"),
        ("run voxels-tag --set gait_rules=2", "A contest cannot have gait_rules"),
        ("run --dry-run --set mass=1", "physics.mass"),
        ("run --dry-run --from notes.txt", "notes.txt, line 1"),
        ("run --dry-run --out notes.txt", "--force"),
        ("run --dry-run --out notes.txt/run", "Cannot save"),
        ("resume nothing", "no run 'nothing'"),
        ("resume notes.txt", "not a lollop run"),
        ("show run 1200", "0 to 1199"),
        ("show run best@60", "no generation 60"),
        ("show run mrca@0", "no MRCA"),
        ("show run worst", "names nobody"),
        ("simulate run --seconds 0", "above 0"),
        ("simulate notes.txt 3", "one creature"),
        ("export run 3 --format stats", "whole run"),
        ("export run --format stats -o notes.txt", "--force"),
        ("export run --format stats -o run --force", "never replaces"),
        ("export run", "Missing option"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(cli, finished, command, message):
    shutil.copy(finished.path, "run")
    Path("notes.txt").write_text("my notes")
    before = {path: path.read_bytes() for path in Path().rglob("*")}
    reply = cli(*command.split())
    assert (reply.status, reply.out, reply.err.count("\n")) == (2, "", 1)
    assert message in reply.err
    assert {path: path.read_bytes() for path in Path().rglob("*")} == before


def test_users_text_stays_text(cli, saves, finished):
    saves.mkdir()
    name = "\x1b[31m[red]a\nb"
    shutil.copy(finished.path, saves / f"{name}.msgpack")
    for command in (["ls"], ["show", name], ["show", name + "c"]):
        printed = "".join(cli(*command)[1:])
        assert r"\x1b[31m[red]a\nb" in printed
    table = b"".join(to_csv([{"=name": np.array(["@sum"], object), "x": np.array([-1.5])}]))
    assert table == b"'=name,x\n'@sum,-1.5\n"


@pytest.mark.parametrize(
    ("command", "heavy"),
    [("--help", "numpy"), ("ls", "numpy"), ("show whole", "numpy"), ("show whole best", "numba")],
)
def test_quick_commands_import_nothing_heavy(saves, finished, command, heavy):
    saves.mkdir()
    shutil.copy(finished.path, saves)
    program = (
        "import sys; from lollop_tui.cli import main\n"
        f"assert main({command.split()}) == 0 and {heavy!r} not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)


@pytest.mark.parametrize("command", [["simulate"], ["run", "quick", "--from"], ["audit"]])
def test_an_empty_genome_file_is_refused(cli, command):
    Path("empty.genome").write_text("\ufeff \r\n")
    reply = cli(*command, "empty.genome")
    assert (reply.status, "empty.genome is empty" in reply.err) == (2, True)


def test_a_genome_s_text_is_exported_as_its_creature_file_is(cli):
    creature = EXAMPLES / "blocks-swim.creature"
    cli("export", creature, "--format=genome", "--out=hand.genome")
    exported = cli("export", "hand.genome", "--format=mjcf", "--preset=blocks-swim")
    assert exported.out.startswith("<mujoco")
    assert exported == cli("export", creature, "--format=mjcf")


def test_show_lists_how_a_genome_differs_from_its_parent_s(finished, cli):
    born = finished.individuals()
    inserted = [re.fullmatch(r"insertion@\d+", text) is not None for text in born["mutations"]]
    child = inserted.index(True)
    changes = cli("show", finished.path, child).out.split("first parent\n")[1].split("\n\n")[0]
    assert changes.startswith("+ ") and changes[2:] in finished.genome(child).splitlines()
