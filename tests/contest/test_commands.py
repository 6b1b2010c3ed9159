"""Commands, reports, experiments and Python on a contest."""

import csv
import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import lollop
from lollop.reading import SavedRun, open_subject
from lollop.reading.tournament import Tournament
from lollop.reports.study import study_of_experiment
from lollop_viewer.notebook import play


@pytest.fixture
def run(duel):
    return duel("chase.msgpack", **{"physics.roles": True, "contest.opponents": "sample"})


def rows(reply):
    assert reply.status == 0, reply.err
    return list(csv.DictReader(io.StringIO(reply.out)))


def test_every_exported_match_replays_exactly(run, cli):
    played = rows(cli("export", "chase", "--format=matches"))
    assert len(played) == 2 * 8 * 10 * 2
    for row in played[::13]:
        subject = open_subject(run.path, f"{row['species']}/{row['id']}/match{row['match']}", None)
        outcome = subject.simulate(False)
        assert subject.matches_record(outcome, False)
        assert (outcome.status, outcome.fitness) == (row["status"], float(row["score"]))
        assert outcome.traits["strength"] == float(row["strength"])
        other = "cat" if row["species"] == "mouse" else "mouse"
        assert subject.opponent == open_subject(run.path, f"{other}/{row['opponent']}", None).genome


def test_a_creature_file_replays_its_match_and_a_genome_plays_itself(run, cli):
    cli("export", "chase", "mouse@3", "--format=creature", "-o", "mouse")
    replayed = cli("simulate", "mouse")
    assert (
        "ends exactly" in replayed.err and replayed.out == cli("simulate", "chase", "mouse@3").out
    )
    alone = lollop.simulate(run.genome("mouse"), preset="duel")
    Path("text").write_text(run.genome("mouse"))
    shown = json.loads(cli("simulate", "text", "--preset=duel", "--json").out)
    assert abs(alone.fitness - 0.5) < 0.1 and shown["opponent_score"] == 1 - alone.fitness


def test_show_names_both_species_and_an_individual_s_matches(run, cli):
    assert "cat against mouse" in cli("show", "chase").out
    facts = json.loads(cli("show", "chase", "--json").out)
    best = SavedRun(run.path, side=1).summary().best_id
    assert (facts["individuals"], facts["species"]["mouse"]["id"]) == (160, best)
    mouse = json.loads(cli("show", "chase", "Mouse", "--json").out)
    assert mouse["species"] == "mouse"
    assert mouse["id"] == best and mouse["matches"][1]["opponent"].startswith("cat/")
    assert np.mean([match["score"] for match in mouse["matches"]]) == mouse["score"]
    assert f"mouse/{best}/match2" in cli("show", "chase", "mouse").out


def test_tables_hold_both_species_unless_one_is_named(run, cli):
    both, mice = (rows(cli("export", "chase", *who, "--format=stats")) for who in ([], ["mouse"]))
    assert [row.pop("species") for row in both] == ["cat"] * 8 + ["mouse"] * 8
    assert both[8:] == mice != both[:8]
    line = rows(cli("export", "chase", "mouse/75", "--format=lineage"))
    born = run.of_species("mouse").individuals()
    assert [float(row["strength"]) for row in line[-2:]] == [
        born["strength"][born["parent"][75]],
        born["strength"][75],
    ]
    trees = {cli("export", "chase", name, "--format=newick").out for name in run.species}
    assert len(trees) == 2


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("show chase best-ever", "no best-ever"),
        ("show chase dog/3", "Choose from cat, mouse"),
        ("simulate chase 3/match9", "It played 1 to 2"),
        ("simulate chase --task=hills", "cannot have a task"),
        ("export chase mouse/3 --format=stats", "nobody to choose"),
        ("audit chase", "tournament"),
        ("assay chase", "is a contest"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(run, cli, line, reason):
    reply = cli(*line.split())
    assert reply.status == 2 and reason in reply.err


def test_both_species_can_be_read_up_to_the_damage(run, cli):
    digest, data = run.digest, bytearray(run.path.read_bytes())
    data[len(data) // 2] ^= 1
    run.path.write_bytes(data)
    whole = SavedRun(run.path).generations
    assert 0 < whole < 8 and len(rows(cli("export", "chase", "--format=stats"))) == 2 * whole
    assert json.loads(cli("show", "chase", "mouse", "--json").out)["generation"] == whole - 1
    assert cli("resume", "chase", "--force").status == 0
    assert lollop.open_run("chase").digest == digest


def test_python_reads_each_species(run, dials):
    mice = pickle.loads(pickle.dumps(run.of_species("mouse")))
    assert mice.genome() == run.genome("mouse") != run.genome() == mice.genome("cat")
    cats = run.tournament(3)["score"].reshape(3, 3)
    assert np.allclose(cats + mice.tournament(3)["score"].reshape(3, 3).T, 1)
    for refused in (dials(generations=1).matches, lambda: lollop.Problem("duel")):
        with pytest.raises(lollop.LollopError, match="contest"):
            refused()


def test_one_species_as_an_argument_is_that_species(run):
    for name in run.species:
        one = pickle.loads(pickle.dumps(run.of_species(name)))
        later = lollop.evolve("duel", start_from=one, generations=1)
        assert later.genome("orange/0") == later.genome("blue/0") == run.genome(name)
        assert play(one)._repr_html_() == play(run, name)._repr_html_()
        assert play(one, 12, "cat")._repr_html_() == play(run, f"{name}/12", "cat")._repr_html_()
    with pytest.raises(lollop.LollopError, match="from the world duel"):
        lollop.evolve("walker", start_from=one)


def test_the_body_of_one_species_is_its_own_champion_s():
    run = lollop.evolve("voxels-tag", generations=1, population=2, settings={"physics.seconds": 1})
    bodies = run.of_species("evader"), run.genome("evader"), run
    own, named, first = (lollop.Problem("voxels", body=body)._body for body in bodies)
    assert own == named != first


@pytest.mark.parametrize("species", [1, 2])
def test_each_cell_of_the_tournament_replays_to_its_score(duel, species):
    run = SavedRun(duel(**{"contest.species": species}).path)
    tournament, generations = Tournament(run), [0, 3, 7]
    tournament.play(pairings := tournament.unplayed(generations))
    assert len(pairings) == {1: 6, 2: 9}[species]
    for side in range(species):
        for (row, column), score in np.ndenumerate(tournament.table(side, generations)):
            subject = tournament.subject(side, generations[row], generations[column])
            assert subject.genome == run.of_species(side).champion(generations[row])
            assert subject.simulate(False).fitness == score


def test_the_report_has_the_tournament(run, cli):
    reply = cli("report", "chase", "-o", "page.html", "--files=files", "--sections=progress")
    assert reply.status == 0, reply.err
    assert "CIAO" in Path("page.html").read_text()
    points = list(csv.reader(Path("files/ciao.csv").read_text().splitlines()))[1:]
    assert [float(point[-1]) for point in points] == run.tournament()["score"].tolist()


def test_an_experiment_tests_all_champions_on_the_same_opponents(
    duel, cli, workers_in_process, undrawn_figures
):
    Path("plan.toml").write_text(
        'preset = "duel"\nreplicates = 4\n[grid]\n"generations" = [1, 12]\n'
    )
    assert cli("experiment", "plan.toml", "--out=study", "--threads=1").status == 0
    study = study_of_experiment(Path("study"))
    short, long = study.results(study.primary_measure).values()
    assert short.max() < long.min()
    assert len(rows(cli("export", "study", "--format=stats"))) == 2 * 4 * 13
    assert (
        "against champions from across the runs"
        in cli("report", "study", "--sections=all", "-o", "r.html").err + Path("r.html").read_text()
    )
