import csv
import re
from pathlib import Path

import pytest

import lollop
from lollop.reports import figures
from lollop.reports.study import study_of_experiment
from tests.samples import EXAMPLES, SWEEP

HOSTILE = "=<script>document.title='run'</script>$\\frac"


def test_an_experiment_s_report_in_a_browser(cli, saves, browser, workers_in_process, monkeypatch):
    # The page draws every figure, so only one is drawn again for its file.
    draw = figures.draw_figure
    monkeypatch.setattr(
        figures, "draw_figure", lambda one, kind: draw(one, kind) if "sweep" in one.name else b""
    )
    Path("sweep.toml").write_text(
        f"{SWEEP}\n[conditions]\n'''{HOSTILE}''' = {{}}\n".replace("'''", '"').replace("\\", "\\\\")
    )
    cli("experiment", "sweep.toml", "--replicates=3", "--threads=1")
    (missing := sorted((saves / "sweep").glob("*.msgpack"))[-1]).unlink()
    reply = cli("report", "sweep", "--out=sweep.html", "--files=files", "--log", "--no-knockouts")
    assert reply.status == 0, reply.err

    page, requests = browser, []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(Path("sweep.html").absolute().as_uri())
    text = page.inner_text("body")
    assert page.title() == "sweep"
    assert len([url for url in requests if not url.startswith("data:")]) == 1
    assert (
        page.evaluate("[...document.images].filter(image => image.naturalWidth > 400).length") > 18
    )
    for words in (
        HOSTILE,
        f"{missing.stem} is missing",
        "Holm",
        "lollop experiment --replicates=3 -- sweep.toml",
    ):
        assert words in text

    with Path("files/comparisons.csv").open() as file:
        first = next(csv.DictReader(file))
    runs = [
        path
        for path in (saves / "sweep").glob("*.msgpack")
        if lollop.open_run(path).settings["breeding.rate"] == 0.01
    ]
    bests = [lollop.open_run(path).statistics()["best_fitness"][-1] for path in runs]
    assert (first["condition"][:2], float(first["mean"])) == (
        "'=",
        pytest.approx(sum(bests) / len(bests)),
    )
    assert Path("files/sweep-breeding.rate.svg").read_text().count("<svg") == 1


def test_a_run_s_report_has_every_kind_of_figure_of_the_thesis(finished, cli, undrawn_figures):
    assert cli("report", finished.path, "--out=run.html", "--bin=0.5").status == 0
    numbers = set(
        re.findall(
            r"\b[345]\.\d+",
            " ".join(re.findall(r"\(((?:table )?[345]\.[^)]*)\)", Path("run.html").read_text())),
        )
    )
    assert numbers >= {*(f"3.{n}" for n in range(1, 14)), "5.1", "5.2", "5.3", "5.4", "5.7", "5.8"}
    assert re.search(r"the ancestors of #\d+</h3><img", Path("run.html").read_text())
    assert "exists" in cli("report", finished.path, "--out=run.html").err


@pytest.mark.parametrize("preset", ["polyminis", "walker"])
def test_a_report_on_a_world_without_knockouts_or_a_single_generation(preset, cli, undrawn_figures):
    run = lollop.evolve(
        preset, seed=1, generations=1, population=3, start_from=EXAMPLES / f"{preset}.creature"
    )
    assert cli("report", run.path, "--out=run.html").status == 0
    assert ("Condensed genomes" in Path("run.html").read_text()) == (preset != "polyminis")


def test_runs_that_stop_early_or_lack_descriptors_stay_in_the_means(cli, saves, workers_in_process):
    conditions = (
        "[conditions]\na = { descriptors = true, fitness = 'time_up + gait_air' }\nb = {}\n"
    )
    text = SWEEP.partition("[grid]")[0].replace(
        "generations = 4", "generations = 40\nstagnation_limit = 2"
    )
    Path("early.toml").write_text(text + conditions)
    cli("experiment", "early.toml", "--replicates=4", "--threads=1")
    study = study_of_experiment(saves / "early", 0, lambda *_: None)
    assert (study.warnings, [len(group.runs) for group in study.groups]) == ([], [4, 4])
    group = study.groups[0]
    assert len({run.last for run in group.runs}) > 1
    assert group.series("best_fitness")[:, -1].tolist() == group.final("best_fitness").tolist()
    assert len({tuple(run.profile.distributions) for run in group.runs}) == 1


def test_an_experiment_warns_once_and_ranks_its_failed_runs_last(cli, saves):
    Path("low.toml").write_text(
        "preset = 'thesis'\nreplicates = 2\n[conditions]\nlong = {}\nempty = { generations = 1 }\n"
        "[settings]\npopulation = 40\ngenerations = 6\nphysics.seconds = 1\nfitness = 'points - 99'"
    )
    assert cli("experiment", "low.toml", "--threads=1").err.count("negative or zero") == 1
    long, empty = study_of_experiment(saves / "low", 0, lambda *_: None).groups
    assert not empty.final("ok_count").any()
    assert empty.final("best_fitness").max() <= long.final("best_fitness").min() < 0


def test_a_report_on_a_run_in_which_every_creature_failed(cli, undrawn_figures):
    run = lollop.evolve("sticks", generations=2, population=3, settings={"body.parts": [1, 1]})
    assert cli("report", run.path, "--out=run.html").status == 0
