"""Each command, on a pond."""

import csv
import io
import json
import shutil
from pathlib import Path

import msgpack
import pytest

import lollop
from lollop.reading import SavedEcosystem
from tests.fuzz.readers import encoded
from tests.samples import EXAMPLES, SMALL_POND, WALKER, digests

SETTINGS = [f"--set={key}={value}" for key, value in SMALL_POND.items()]


def rows(reply):
    assert reply.status == 0, reply.err
    return list(csv.DictReader(io.StringIO(reply.out)))


def test_run_ls_and_show(cli):
    reply = cli("run", "pond", *SETTINGS, "--generations=3", "--headless")
    shown = json.loads(cli("show", "pond-3", "--json").out)
    assert f"3/3 epochs  {shown['living']} alive" in reply.err
    assert f"Finished. {shown['living']} of {shown['individuals']} are alive" in reply.err
    assert cli("ls").out.split()[-5:] == ["pond", "finished", "3/3", str(shown["living"]), "alive"]
    assert "3 of 3 epochs" in cli("show", "pond-3").out
    life = json.loads(cli("show", "pond-3", "oldest", "--json").out)
    assert life["genome"] in cli("show", "pond-3", life["id"]).out


def test_the_exported_settings_repeat_the_run(cli):
    cli("run", "pond", *SETTINGS, "--generations=2", "--out=first")
    cli("export", "first", "--format=config", "--out=again.toml")
    assert lollop.evolve("again.toml").digest == lollop.open_run("first").digest


def test_the_example_repeats_and_founds_a_pond(cli):
    example = SavedEcosystem(EXAMPLES / "pond.msgpack")
    assert cli("verify", example.path).out.endswith(" 1 epochs simulated again.\n")
    cli("run", "pond", *SETTINGS, "--generations=1", f"--from={example.path}", "--out=run")
    founders = SavedEcosystem(Path("run")).genomes(range(30))
    assert set(founders) <= set(example.genomes(example.pedigree().living()))


def test_the_exports_agree_with_each_other(meddled, cli):
    stats, born, alife, line = (
        rows(cli("export", meddled, f"--format={form}"))
        for form in ("stats", "individuals", "alife", "lineage")
    )
    assert {"living", "births", "deaths", "food"} <= stats[0].keys()
    assert sum(int(row["births"]) for row in stats) == len(born) == len(alife)
    assert sum(not row["death_time"] for row in born) == int(stats[-1]["living"])
    child = next(row for row in born if row["origin"] == "born")
    parents = f"[{child['parent']},{child['second_parent']}]"
    assert alife[int(child["id"])]["ancestor_list"] == parents
    assert [row["parent"] for row in line] == ["-1", *(row["id"] for row in line[:-1])]
    assert cli("export", meddled, "--format=newick").out.count(":") == len(born)

    pruned = rows(cli("export", meddled, "--format=alife", "--pruned"))
    ancestors = {each for row in pruned for each in row["ancestor_list"].strip("[]").split(",")}
    living = {row["id"] for row in born if not row["death_time"]}
    assert {row["id"] for row in pruned} == (living | ancestors) - {"NONE"}


def test_each_way_of_meddling_takes_effect(meddled, cli):
    shutil.copy(meddled, "run")
    cli("export", meddled, "5", "--format=genome", "--out=five.genome")
    oldest = SavedEcosystem(meddled).find("oldest")
    for options in (
        ["--clone=oldest", "--count=3"],
        [f"--cull=#{oldest},"],
        ["--introduce=five.genome", "--at=(3, 4)"],
        [f"--introduce={meddled}", "--who=5", "--time=46.5"],
        ["--drop-food=3,4", "--count=7"],
        ["--food=0"],
        ["--cull=100 %", "--time=49"],
    ):
        assert "--generations 10" in cli("meddle", "run", *options).err
    assert len(cli("meddle", "run").out.splitlines()) == 1 + 5 + 7
    lollop.resume("run", generations=10)
    run = SavedEcosystem(Path("run"))
    added = [life for life in map(run.life, run.epoch(9).births.ids) if life.origin != "born"]
    assert [life.parents for life in added] == [[oldest]] * 3 + [[]] * 2
    assert [life.birth_time for life in added] == [900] * 4 + [930]
    assert run.genomes([life.id for life in added[3:]]) == run.genomes([5, 5])
    assert (run.life(oldest).cause, run.measures_at(9)["food_factor"]) == ("culled", 0)
    assert "after 49 s" in run.summary().ending


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("meddle run --food=1 --clone=oldest", "exactly one of"),
        ("meddle run --food=1 --count=2", "--count does not go with --food"),
        ("meddle run --food=nan", "must be from"),
        ("meddle run --food=1 --time=3", "fork it"),
        ("meddle run --food=1 --time=nan", "--time is in seconds"),
        ("meddle run --food=1 --time=1e300", "ever reach"),
        ("meddle run --drop-food=3", "A place is X,Y"),
        ("meddle run --cull=101%", "A share is"),
        ("meddle run --clone=0", "died at"),
        ("meddle run --clone=99999", "no individual"),
        (f"meddle run --introduce={WALKER}", "from the world springs"),
        ("show run best", "has no fitness"),
        ("fork run --generation=9", "no epoch 9"),
        ("export run --format=creature", "no creature form"),
        ("export run --format=trajectory", "is an ecosystem"),
        ("simulate run", "is an ecosystem"),
        ("audit run", "is an ecosystem"),
        ("run thesis --from=run", "from the world pond"),
        ("breed pond", "choose their mates"),
        ("breed run", "is an ecosystem"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_reason(meddled, cli, line, message, monkeypatch):
    monkeypatch.setattr("lollop_tui.cli.run.on_a_terminal", lambda: True)
    shutil.copy(meddled, "run")
    reply = cli(*line.split())
    assert (reply.status, message in reply.err) == (2, True), reply.err
    assert Path("run").read_bytes() == meddled.read_bytes()


def test_verify_notices_a_forged_intervention_or_checkpoint(meddled, cli):
    assert cli("verify", meddled).out.endswith("9 epochs simulated again.\n")
    assert cli("verify", meddled, "--sample=1").out.endswith("3 epochs simulated again.\n")
    records = list(msgpack.Unpacker(io.BytesIO(meddled.read_bytes())))
    clone = next(e for e in records if e["body"].get("action", {}).get("type") == "clone")
    Path("forged").write_bytes(encoded([record for record in records if record is not clone]))
    assert "Epoch 3 does not repeat" in cli("verify", "forged").out
    records[-1]["body"]["checkpoint"] = records[-4]["body"]["checkpoint"]
    Path("forged").write_bytes(encoded(records))
    assert "its checkpoint is not the scene" in cli("verify", "forged").out


def test_an_experiment_counts_a_pond_that_died_out_as_finished(cli, workers_in_process):
    lines = [f"{key} = {value}" for key, value in SMALL_POND.items() if key != "seed"]
    plan = ['preset = "pond"', "replicates = 1", "[settings]", "generations = 4", *lines]
    Path("cost.toml").write_text("\n".join([*plan, "[grid]", "life.base_cost = [20, 100000]"]))
    assert cli("experiment", "cost.toml", "--out=cost", "--threads=1").status == 0
    assert len(digests("cost")) == 2
    table = rows(cli("export", "cost", "--format=stats"))
    assert [row["living"] == "0" for row in table] == [False] * 4 + [True]
    cli("meddle", Path("cost", min(digests("cost"), key=lambda name: "100000" in name)), "--food=2")
    assert "was meddled with" in cli("experiment", "cost.toml", "--out=cost").err
