import csv
import io
import pickle
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.stats
from matplotlib.figure import Figure
from PIL import Image

import lollop
from lollop.errors import InputError
from lollop.experiments.plan import load_plan
from lollop.experiments.question import find_condition
from lollop.numerics.streams import stream_keys
from lollop.reading import SavedRun
from lollop.reports.answer import _told_apart
from lollop.reports.study import study_of_experiment
from lollop_tui.cli import main
from tests.samples import ROOT

pytestmark = pytest.mark.usefixtures("workers_in_process")

MANUAL = (ROOT / "docs" / "experiments.md").read_text()
STUDY = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
COMMANDS = re.search(r"```sh\n(.*?)```", MANUAL, re.DOTALL)[1].splitlines()
SMALL = "\n[settings]\npopulation = 24\ngenerations = 8\nphysics.seconds = 1\n"
TWO = "preset = 'walker'\nreplicates = 2\n[settings]\ngenerations = 4\nphysics.seconds = 1\n"


@pytest.fixture(scope="module")
def rates(tmp_path_factory):
    """The manual's study, with small runs. A folder to read, not to change."""
    folder = tmp_path_factory.mktemp("study")
    (folder / "rates.toml").write_text(STUDY + SMALL)
    out = f"--out={folder / 'rates'}"
    assert main(["experiment", str(folder / "rates.toml"), out, "--threads=1"]) == 0
    return folder / "rates"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_the_manual_s_study_gets_its_test_and_figure_in_three_commands(rates, cli, monkeypatch):
    monkeypatch.setenv("LOLLOP_SAVES", str(rates.parent))  # so that the runs are made only once
    monkeypatch.setattr("lollop.reports.contents.choose_cases", lambda _: pytest.fail("needless"))
    Path("rates.toml").write_text(STUDY + SMALL)
    replies = [cli(*shlex.split(line, comments=True)[1:]) for line in COMMANDS]
    assert [reply.status for reply in replies] == [0, 0, 0]
    sentence = lollop.open_experiment("rates").compare().sentence
    page = Path("rates.html").read_text()
    assert "Kruskal–Wallis test, p" in sentence and sentence in replies[1].err
    assert page.index(sentence) < page.index("<img") < page.index("<table")
    assert "lollop experiment --replicates=5 -- rates.toml" in page
    width = re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", Path("rates.pdf").read_bytes())[1]
    assert float(width) / 72 * 25.4 == pytest.approx(85)


def test_a_true_difference_is_found_and_its_direction_named(rates):
    experiment = lollop.open_experiment(rates)
    result = experiment.compare("Genotype richness")
    low, high = (
        [run.statistics()["genotype_richness"][-1] for run in experiment.runs(rate)]
        for rate in (0.5, 8)
    )
    assert max(low) < min(high) and result.p < 0.05
    assert (
        "higher with mutation.genome_rate=8 than with mutation.genome_rate=0.5" in result.sentence
    )
    pair = {name: column[1] for name, column in result.pairs.items()}
    assert (pair["difference"], pair["delta"]) == (np.median(high) - np.median(low), 1)
    assert 0 < pair["low"] <= pair["difference"] <= pair["high"]
    assert pair["corrected_p"] <= 3 * 2 / 252 + 1e-9


def test_python_and_the_exports_give_the_same_tidy_tables(rates, cli):
    experiment = pickle.loads(pickle.dumps(lollop.open_experiment(rates)))
    assert [c["mutation.genome_rate"] for c in experiment.conditions.values()] == [0.5, 2, 8]
    for form, table, rows in [
        ("stats", experiment.statistics(), 15 * 8),
        ("individuals", experiment.individuals(), 15 * 8 * 24),
        ("champions", experiment.champions(), 15),
    ]:
        exported = rows_of(cli("export", rates, "--format", form).out)
        assert list(table)[:4] == ["condition", "mutation.genome_rate", "replicate", "seed"]
        assert (list(exported[0]), len(exported)) == (list(table), rows)
        assert [int(row["seed"]) for row in exported] == table["seed"].tolist()
        assert len(set(table["seed"])) == 15  # so the samples are independent, and not paired


def test_a_champion_is_tested_on_jitter_that_is_fresh_and_the_same_for_all(rates):
    champions = lollop.open_experiment(rates).champions()
    keys = stream_keys(0, "champions' test", np.arange(20))
    for row in (0, 14):
        subject = SavedRun(rates / f"{champions['run'][row]}.msgpack").subject("best")
        world = subject.settings.make_world()
        column = subject.settings.trait_names.index("distance")
        trials = [
            world.start(subject.genome, key).finish().traits[0, column] for key in keys.tolist()
        ]
        assert champions["id"][row] == subject.id
        assert champions["held_out_distance"][row] == pytest.approx(np.mean(trials))
    assert (champions["held_out_distance"] != champions["distance"]).any()


def test_python_draws_medians_on_given_axes(rates):
    experiment, axes = lollop.open_experiment(rates), Figure().add_subplot()
    labels = {8: "high $", 2: "usual"}
    experiment.plot("mean_points", against="evaluations", only=[8, 2], labels=labels, axes=axes)
    curves = [run.statistics()["mean_points"] for run in experiment.runs(8)]
    assert axes.lines[0].get_xdata().tolist() == list(range(24, 8 * 24 + 1, 24))
    assert axes.lines[0].get_ydata() == pytest.approx(np.median(curves, axis=0))
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["high $", "usual"]


def test_a_plot_has_the_size_that_is_asked_for(rates, cli):
    run = next(rates.glob("*.msgpack"))
    assert cli("plot", run, "-o", "run.png", "--size", "2 x 1.5 in", "--yscale=log").status == 0
    assert Image.open("run.png").size == (1200, 900)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["best_fitnes"], "Did you mean 'best_fitness'"),
        (["held_out_fitness", "--against=evaluations"], "only one value"),
        (["--against=population"], "Unknown axis"),
        (["--only=3"], "Unknown condition"),
        (["--label", "2", "8"], "same label"),
        (["--size=30x20", "--font-size=20"], "too small"),
        (["--size=5000"], "400 mm"),
        (["-o", "a.jpg"], ".pdf"),
        (["--yscale=log"], "Use --xscale"),
    ],
)
def test_a_plot_that_cannot_be_made_says_why(rates, cli, arguments, says):
    reply = cli("plot", rates, "-o", "a.svg", *arguments)
    assert (reply.status, says in reply.err, Path("a.svg").exists()) == (2, True, False), reply.err


def test_a_wrong_name_for_an_experiment_gets_advice(rates, cli, monkeypatch):
    monkeypatch.setenv("LOLLOP_SAVES", str(rates.parent))
    assert "holds no results" in cli("plot", rates.with_suffix(".toml"), "-o", "a.svg").err
    assert "Did you mean 'rates'" in cli("report", "rats", "-o", "a.html").err
    with pytest.raises(InputError, match="one matplotlib Axes"):
        lollop.open_experiment(rates).plot("best_fitness", axes=Figure().subplots(1, 2))


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("2.0", ["rate=2", "rate=20"]),
        ("rate=1e-3", ["rate=0.001", "rate=1"]),
        (np.float64(0.5), ["rate=0.5", "rate=1"]),
        (".50,10", ["rate=0.5, size=10", "rate=0.5, size=20"]),
        ("1.0", ["1.0", "1"]),
    ],
)
def test_a_condition_is_found_however_its_numbers_are_typed(typed, names):
    assert find_condition(typed, names) == names[0]


def test_csv_files_mean_what_they_did_in_the_first_release(rates, cli, monkeypatch):
    monkeypatch.setattr("lollop.reports.page.draw_figure_for_page", lambda _: (b"", ""))
    monkeypatch.setattr("lollop.reports.figures.draw_figure", lambda *_: b"")
    cli("report", rates, "-o", "a.html", "--sections=summary,conditions", "--files=files")
    files = {path.stem: rows_of(path.read_text()) for path in Path("files").glob("*.csv")}
    experiment = lollop.open_experiment(rates)
    bests = [run.statistics()["best_fitness"][-1] for run in experiment.runs(0.5)]
    mean, margin = map(float, files["summary"][0]["best fitness"].split(" ± "))
    assert mean == pytest.approx(np.mean(bests), rel=0.005)
    assert margin == pytest.approx(scipy.stats.t.ppf(0.975, 4) * scipy.stats.sem(bests), rel=0.05)
    median = files["medians"][0]["best fitness"]
    assert float(median.split()[0]) == pytest.approx(np.median(bests), rel=0.005)
    assert median.split()[0] in (page := Path("a.html").read_text()) and "±" not in page
    tested = [row for row in files["comparisons"] if row["p"]]
    least = min(tested, key=lambda row: float(row["p"]))
    assert float(least["corrected p"]) == pytest.approx(float(least["p"]) * len(tested))
    assert float(least["p corrected within measure"]) < float(least["corrected p"])
    for name in ("conditions-over-time", "conditions-at-the-end"):
        assert {row["group"] for row in files[name]} == set(experiment.conditions)
    assert {row["group"] for row in files["sweep-mutation.genome_rate"]} == {"mean"}


def test_a_condition_without_finished_runs_is_named_and_keeps_its_colour(rates, cli):
    shutil.copytree(rates, "part", ignore=shutil.ignore_patterns("*rate-0-5-*"))
    assert "has no finished run" in cli("plot", "part", "--only=0.5", "-o", "a.svg").err
    part, whole = lollop.open_experiment("part"), lollop.open_experiment(rates)
    with pytest.warns(UserWarning, match="not finished"):
        assert part.runs(0.5) == []
    with pytest.warns(UserWarning, match="Left out"):
        sentence = part.compare("genotype_richness").sentence
    assert sentence.startswith("The conditions mutation.genome_rate=2 and mutation.genome_rate=8 ")
    with pytest.warns(UserWarning, match="of the planned runs"):
        drawn = [
            e.plot("best_fitness", axes=Figure().add_subplot()).lines[-1] for e in (part, whole)
        ]
    assert drawn[0].get_color() == drawn[1].get_color()


def test_the_report_follows_the_baseline_and_warns_of_a_budget_never_reached(
    rates, cli, monkeypatch
):
    monkeypatch.setattr("lollop.reports.page.draw_figure_for_page", lambda _: (b"", ""))
    shutil.copytree(rates, "copy")
    question = "'best_fitness'\nevaluations = 9000"
    text = STUDY.replace('"all"', "2").replace('"held_out_fitness"', question)
    Path("a.toml").write_text(text + SMALL)
    assert "0 to do" in cli("experiment", "a.toml", "--out=copy").err
    told = cli("report", "copy", "-o", "a.html", "--sections=answer,conditions").err
    assert "15 of the runs finished before 9,000 evaluations, the shortest after 192" in told
    assert "Each condition against mutation.genome_rate=2 " in Path("a.html").read_text()


def test_a_label_names_a_whole_line_of_a_sweep(cli):
    grid = "population = 4\n[grid]\nbreeding.rate = [0.1, 0.2]\n[conditions]\na = {}\nb = {}"
    Path("two.toml").write_text(TWO + grid)
    cli("experiment", "two.toml", "--threads=1", "--replicates=1")
    axes = lollop.open_experiment("two").plot(
        "best_fitness", against="breeding.rate", labels={"b, 0.1": "B"}, axes=Figure().add_subplot()
    )
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["a", "B"]
    assert [len(line.get_xdata()) for line in axes.lines] == [2, 2]


def test_close_medians_are_written_with_enough_digits():
    assert _told_apart(100.42, 100.38) == "100.42 and 100.38"
    assert (_told_apart(2, 2), _told_apart(1 / 3, 0.25)) == ("2 and 2", "0.333 and 0.25")


def test_too_few_replicates_are_named_before_the_runs_and_after(cli, saves, undrawn_figures):
    Path("few.toml").write_text(TWO + "population = 6\n[grid]\nbreeding.rate = [0.1, 0.2, 0.3]")
    assert "p is 0.3 after correcting for 3 pairs. It takes at least 5 replicates" in (
        cli("experiment", "few.toml", "--dry-run", "--replicates=3").err
    )
    assert "It takes" not in cli("experiment", "few.toml", "--dry-run", "--replicates=5").err
    cli("experiment", "few.toml", "--threads=1")
    next((saves / "few").glob("*.msgpack")).unlink()
    assert cli("report", "few", "-o", "few.html", "--sections=answer").status == 0
    page = Path("few.html").read_text()
    assert "at least 5 replicates" in page and "Left out: 1 of the planned runs" in page
    assert "Left out: 1 of the planned runs" in cli("plot", "few", "-o", "few.svg").err


def test_conditions_can_be_compared_after_equal_evaluations(cli):
    text = TWO + "selection.scheme = 'tournament'\n[grid]\npopulation = [4, 8]\n"
    for question, generations in (
        ("", [3, 3, 3, 3]),
        ("[question]\nevaluations = 16", [3, 3, 1, 1]),
    ):
        Path("sizes.toml").write_text(text + question)
        said = cli("experiment", "sizes.toml", "--threads=1").err
        assert ("evaluations, from 16 to 32" in said) == (not question)
        experiment = lollop.open_experiment("sizes")
        with pytest.warns(UserWarning) as caught:
            result = experiment.compare("best_fitness")
        assert any("ends in all, such as 16." in str(w.message) for w in caught) == (not question)
        cli("plot", "sizes", "--against=condition", "-o", figure := f"{len(question)}.svg")
        assert ("after at most 16 evaluations" in Path(figure).read_text()) == bool(question)
        cli("plot", "sizes", "--against=population", "--size=85x35", "-o", f"low{figure}")
        assert "\\n" not in Path(f"low{figure}").read_text()
        assert not any("finished before" in str(w.message) for w in caught)
        assert experiment.champions()["generation"].tolist() == generations
        bests = [run.statistics()["best_fitness"][generations[-1]] for run in experiment.runs(8)]
        assert result.conditions["median"][1] == np.median(bests)


@pytest.mark.parametrize(
    ("compare", "pairs"),
    [
        ('"All"', [(0.5, 2), (0.5, 8), (2, 8)]),
        ('"baseline"', [(0.5, 2), (0.5, 8)]),
        ("2.0", [(2, 0.5), (2, 8)]),
        ('[[8, "mutation.genome_rate=2"], [2, 8]]', [(8, 2)]),
    ],
)
def test_the_ways_to_name_comparisons(compare, pairs):
    Path("a.toml").write_text(STUDY.replace('"all"', compare))
    expected = [tuple(f"mutation.genome_rate={rate}" for rate in pair) for pair in pairs]
    assert load_plan("a.toml").pairs == expected


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('"held_out_fitness"', '"best_distanse"', "Did you mean 'best_distance'"),
        ('"held_out_fitness"', '["a", "b"]', "Name one measure"),
        ("measure =", "mesure =", "Did you mean 'measure'"),
        ('"all"', '"control"', "Unknown condition 'control'"),
        ('"all"', "[2, 8]", "pairs such as"),
        ('"all"', "[[2, 2]]", "with itself"),
        ('compare = "all"', "evaluations = 0", "evaluations must be"),
        ('compare = "all"', "evaluations = 199", "alone takes 200"),
        ("[0.5, 2, 8]", str(list(range(21))), "20 conditions at most"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused_before_any_run(cli, saves, old, new, says):
    Path("a.toml").write_text(STUDY.replace(old, new))
    reply = cli("experiment", "a.toml")
    assert (reply.status, says in reply.err, saves.exists()) == (2, True, False), reply.err


def test_ponds_are_compared_by_their_numbers_though_some_die_out(cli, undrawn_figures):
    Path("ponds.toml").write_text(
        "preset = 'pond'\nreplicates = 4\n[grid]\nlife.base_cost = [20, 400]\n[settings]\n"
        "population = 30\ngenerations = 4\nepoch = 20\nfood.initial = 0\nfood.rate = 0"
    )
    assert cli("experiment", "ponds.toml", "--threads=1").status == 0
    told = cli("report", "ponds", "-o", "ponds.html", "--sections=answer,summary,methods").err
    assert "differ in number living in the last epoch" in told and "4 of the runs died out" in told
    ponds = lollop.open_experiment("ponds")
    assert ponds.plot("births", axes=Figure().add_subplot()).get_xlabel() == "epoch"
    assert [run.statistics()["living"][-1] for run in ponds.runs(400)] == [0] * 4
    assert "no champions" in cli("export", "ponds", "--format=champions").err


def test_a_python_fitness_has_no_held_out_score(cli, undrawn_figures):
    run = lollop.evolve(
        "walker",
        seed=1,
        generations=2,
        population=4,
        fitness=lambda batch: batch["time_up"],
        threads=1,
    )
    assert cli("report", run.path, "-o", "a.html", "--sections=champions,methods").status == 0
    page = Path("a.html").read_text()
    assert "held out" in page and "held out fitness" not in page and "lollop run s" not in page


def test_an_experiment_of_the_first_release_gets_the_default_question():
    old = lollop.open_experiment(ROOT / "tests" / "data" / "format-1" / "sweep")
    with pytest.warns(UserWarning, match="With 1 run per condition"):
        result = old.compare()
    assert (result.measure, result.pairs["p"].tolist()) == ("held_out_fitness", [1])


def test_worlds_that_share_a_task_are_compared(cli, undrawn_figures):
    worlds = "[conditions]\nsprings = { preset = 'quick' }\nrods = { preset = 'sticks' }\n"
    text = f"task = 'run'\nreplicates = 2\n{worlds}[settings]\npopulation = 6\ngenerations = 3\n"
    Path("worlds.toml").write_text(text + "task.seconds = 1\ntask.trials = 1")
    assert cli("experiment", "worlds.toml", "--threads=1").status == 0
    reply = cli("report", "worlds", "-o", "worlds.html", "--sections=answer,summary,methods")
    assert reply.status == 0, reply.err
    assert "differed in world (springs or sticks)" in Path("worlds.html").read_text()
    rows = rows_of(cli("export", "worlds", "--format=individuals").out)
    assert {(row["condition"], row["springs"] != "") for row in rows} == {
        ("springs", True),
        ("rods", False),
    }
    Path("worlds.toml").write_text(text.replace("'sticks'", "'sticks', task.seconds = 7"))
    assert "differ in task.seconds" in cli("experiment", "worlds.toml").err


def test_body_plans_last_without_mutation_and_their_report_shows_it(cli, saves, undrawn_figures):
    Path("plans.toml").write_text(
        'preset = "quick"\nreplicates = 2\n[question]\nmeasure = "body_plan_age"\n'
        "[settings]\npopulation = 10\ngenerations = 30\nphysics.seconds = 0.02\n"
        "fitness = 'min(points, 6)'\nselection.elites = 0\n[grid]\nmutation.genome_rate = [0, 20]\n"
    )
    assert cli("experiment", "plans.toml", "--threads=1").status == 0
    still, changing = study_of_experiment(saves / "plans").results("body_plan_age").values()
    assert still.tolist() == [29, 29]
    assert changing.max() < 10
    assert cli("report", "plans", "--out=plans.html").status == 0
    assert "fixed in generation" in Path("plans.html").read_text()
