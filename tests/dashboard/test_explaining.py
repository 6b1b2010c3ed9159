"""The words in which the dashboard explains a run."""

import re
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lollop.analysis.ancestry import Ancestry
from lollop.reading import SavedRun
from lollop.run.forking import fork_run
from lollop_tui.bindings import focused_help
from lollop_tui.explaining.measures import measure_meaning
from lollop_tui.explaining.news import news_of
from lollop_tui.explaining.rewards import reward_sentence, rewards_of
from lollop_tui.screens.run import RunScreen
from lollop_tui.tabs.descent import DescentTab
from lollop_tui.widgets.replay import Replay
from tests.dashboard.driving import dashboard, piloted, shown, until

TRAITS = ("distance", "height", "airborne", "mass", "wing_span")


def sentence(fitness, width=999, **selection):
    values = {f"selection.{key}": value for key, value in ({"scheme": "rank"} | selection).items()}
    return reward_sentence(values | {"fitness": fitness}, TRAITS, width)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("distance * (1 - airborne)^2", "Rewards distance; penalises leaping."),
        ("Wing-Span / sqrt(mass)  # 3 ideas", "Rewards wing span; penalises mass."),
        ("log(distance) - max(mass - 50000, 0)", "Rewards distance; penalises mass."),
        ("distance / place(-mass)", "Rewards distance; penalises mass."),
        ("-(-height) * (distance > 0)", "Rewards height and distance."),
        ("-abs(height - 1.5)", "Rewards height near 1.5."),
        ("distance * (mass == 7)", "Rewards distance and mass near 7."),
        ("distance * (height - 2)", "Rewards height; depends on distance."),
        ("exp(-mass)", "Penalises mass."),
        ("3", "Rewards nothing: every creature gets the same fitness."),
    ],
)
def test_a_formula_in_words(formula, words):
    assert sentence(formula) == words


@given(st.lists(st.floats(1e-3, 1e3), min_size=5, max_size=5), st.sets(st.sampled_from(TRAITS)))
def test_a_weighted_sum_rewards_and_penalises_by_its_signs(weights, negative):
    terms = zip(weights, TRAITS, strict=True)
    formula = " ".join(f"{'-' if name in negative else '+'} {w}*{name}" for w, name in terms)
    rewards = rewards_of(formula, TRAITS)
    assert (len(rewards.rewarded), len(rewards.penalised)) == (5 - len(negative), len(negative))
    assert ("mass" in rewards.penalised) == ("mass" in negative)


def test_a_long_sentence_drops_traits_and_other_schemes_say_what_they_select_for():
    formula = "distance + height + airborne + wing_span - mass"
    assert sentence(formula, 55) == "Rewards distance, height and more; penalises mass."
    assert "you pick" in sentence(formula, scheme="by-eye")
    objectives = {"scheme": "nsga2", "objectives": ["fitness", "height", "-mass"]}
    assert sentence("distance", **objectives) == "Trades off distance and height; penalises mass."


def test_the_news_agrees_with_the_records(dials):
    run = dials(generations=30)
    everyone, saved = run.individuals(), SavedRun(run.path)
    assert news_of(saved, 0).headline == "The first generation."
    headlines = set()
    for generation in range(1, 30):
        fitness = everyone["fitness"][everyone["generation"] <= generation]
        waited = generation - everyone["generation"][fitness.argmax()]
        news = news_of(saved, generation)
        assert news.headline.startswith(f"No gain for {waited} gen" if waited else "New record")
        assert f"{fitness.max():.4g}" in news.detail
        headlines.add(news.is_good)
    assert headlines == {True, False}


def test_every_measure_of_a_run_has_a_meaning(finished):
    meanings = [measure_meaning(name) for name in SavedRun(finished.path).measure_names()]
    assert not [meaning for meaning in meanings if "manual" in meaning]
    assert "deletion mutations were in a child fitter" in measure_meaning("deletion_beneficial")


@pytest.mark.parametrize("size", [(80, 24), (160, 24), (100, 60), (160, 45)])
@piloted
async def test_the_creature_is_the_largest_panel_and_tab_reaches_every_other(finished, size):
    async with dashboard(finished.path, low_bandwidth=True).run_test(size=size) as pilot:
        app, titles = pilot.app, set()
        assert shown(app).splitlines()[2].startswith(" Rewards distance")
        for _ in range(6):
            await pilot.press("tab")
            replay = app.screen.query_one("OverviewTab Replay", Replay)
            others = [panel for panel in replay.siblings if panel.display]
            assert replay.region.area > 2 * max(panel.region.area for panel in others)
            assert app.focused.region.area
            titles.add(app.focused.border_title)
        assert {"Fitness", "Diversity", "Mutations by kind"} < titles
        assert len(titles) == 6


@piloted
async def test_every_panel_explains_itself_above_the_keys(finished, saves):
    saves.mkdir()
    shutil.copy(finished.path, saves)
    async with dashboard(low_bandwidth=True).run_test() as pilot:
        app, texts = pilot.app, []
        for keys in ["", "n", "escape enter", *["tab"] * 5, *"23456", "c"]:
            await pilot.press(*keys.split())
            await pilot.pause()
            texts.append(focused_help(app.screen))
        assert len(set(texts)) == len(texts)
        assert {len(re.findall(r"\.(\s|$)", text)) for text in texts} <= {2, 3}
        await pilot.press("escape", "1", "question_mark")
        assert "Fitness is a creature's score" in shown(app).splitlines()[2]
        assert "fitness = max(0, 3*distance" in shown(app)
        await pilot.press("end")
        await until(pilot, "Search the keys")


@piloted
async def test_a_fork_from_the_selected_ancestor_s_generation(finished, monkeypatch):
    monkeypatch.setattr("lollop_tui.screens.controls.start_engine", lambda *_, **__: None)
    async with dashboard(finished.path, low_bandwidth=True).run_test() as pilot:
        await pilot.press("3", "up", "up", "up", "f")
        ancestor = pilot.app.screen_stack[-2].run.selected
        born = finished.individuals()["generation"][ancestor]
        assert f"Generation {born}, in which #{ancestor} was born" in shown(pilot.app)
        await pilot.press("enter", "s")
        await until(pilot, "whole-fork ")
        assert isinstance(pilot.app.screen, RunScreen)
        fork = pilot.app.screen.run.saved
        assert (born < 59, fork.generations) == (True, born + 1)
        assert ancestor in fork.living().ids


def test_show_names_a_fork_s_origin(finished, cli):
    assert "origin   founded by evolved-07.genome" in cli("show", finished.path).out
    fork = fork_run(finished.path, {}, generation=7)
    assert "a fork of whole.msgpack, generation 7\n" in cli("show", fork).out
    again = fork_run(fork, {}, who=25)
    origin = '"forked_from": "whole-fork.msgpack, generation 1, individual 25"'
    assert origin in cli("show", again, "--json").out


@piloted
async def test_the_descent_goes_to_the_largest_gains_and_names_all_their_mutations(finished):
    everyone = finished.individuals()
    async with dashboard(finished.path, low_bandwidth=True).run_test(size=(110, 24)) as pilot:
        await pilot.press("3")
        line = pilot.app.screen.query_one(DescentTab).line.tolist()
        fitness = everyone["fitness"][line]
        gains = {line[n]: fitness[n] - fitness[:n].max() for n in range(1, len(line))}
        for individual in sorted(gains, key=gains.get, reverse=True)[:3]:
            await pilot.press("m")
            await until(pilot, f": {gains[individual]:+.3g} over")
            assert pilot.app.screen.run.selected == individual
            details = " ".join(row[:77] for row in shown(pilot.app).splitlines()[-4:-1])
            assert all(
                one.split("@")[0] in details for one in everyone["mutations"][individual].split()
            )


def test_a_failed_founder_does_not_make_its_child_the_largest_gain():
    ancestry = Ancestry()
    parents = np.array([[-1, -1], [0, -1], [1, -1], [0, -1]])
    ok = np.repeat([[False], [True], [True], [True]], 2, axis=1)
    ancestry.add(0, parents, np.array([0, 1, 5, -128]), ok)
    assert ancestry.fitness_of_line(ancestry.line_of_descent(2)).tolist() == [0, 1, 5]
    assert ancestry.fitness_of_line(ancestry.line_of_descent(3)).tolist() == [-128, -128]
