import random
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import lollop
from lollop.errors import InputError
from lollop.playback import playlist
from lollop.playback.player import Player
from lollop.playback.playlist import ViewOptions, open_programme
from lollop.replay.subject import Subject
from lollop.store.history import History
from lollop.store.reader import RunReader
from tests.samples import WALKER, small_run


@pytest.mark.parametrize("jittered", [False, True])
def test_replays_from_all_over_a_run_end_on_the_record_after_scrubbing(finished, jittered):
    history, dice = History(RunReader(finished.path)), random.Random(1)
    for individual in range(0, 1200, 37):
        creature = history.creature(individual)
        playback = Player(Subject.from_creature(creature, finished.path), jittered)
        for _ in range(3):
            for _ in range(6):
                playback.seek(dice.uniform(0, playback.duration))
            while not playback.ended:
                playback.outcome = None
                playback.run_on(dice.uniform(0, 0.3))
            recorded = creature.jittered if jittered else creature.clean
            assert playback.outcome == recorded
            assert playback.verdict().endswith(": exactly as recorded")


def test_a_moment_looks_the_same_from_either_side():
    playback = Player(Subject.from_file(WALKER, None, None))
    for _ in range(50):
        playback.run_on(0.25)
    forwards = playback.frame.handles
    playback.seek(100)
    playback.seek(12.5)
    assert np.array_equal(playback.frame.handles, forwards)


def test_playback_begins_before_the_simulation_has_ended():
    playback = Player(Subject.from_file(WALKER, None, None).lasting(50_000))
    playback.run_on(1)
    assert (playback.frame.time, playback.outcome, len(playback.route())) == (1, None, 1)


def test_a_replay_that_differs_says_so_and_why(finished):
    creature = History(RunReader(finished.path)).creature("best")
    other = replace(creature.clean, traits=creature.clean.traits | {"distance": 1e-9})
    playback = Player(
        Subject.from_creature(replace(creature, clean=other, model_version=0), Path())
    )
    playback.seek(99)
    assert "differs from the record" in playback.verdict()
    assert "model version 0" in playback.trouble()


def test_a_lineage_is_the_record_holders_of_the_line_and_ends_on_the_individual(finished):
    everyone, line = finished.individuals(), [History(RunReader(finished.path)).find("best")[0]]
    while (parent := everyone["parent"][line[0]]) >= 0:
        line.insert(0, parent)
    fitness = everyone["fitness"][line]
    improvers = [line[n] for n in range(1, len(line)) if fitness[n] > fitness[:n].max()]
    acts = open_programme(finished.path, ViewOptions(lineage=True)).bill.acts
    if finished.genome(improvers[-1]) == finished.genome("best"):
        improvers.pop()
    assert [act.subjects[0].id for act in acts] == [*improvers, line[-1]]
    assert len(acts) > 2


def test_following_takes_up_a_new_champion_once_the_old_has_had_its_turn(monkeypatch):
    run = small_run("live", 1)
    following = open_programme(run.path, ViewOptions(follow=True))
    run = lollop.resume(run.path, generations=12)
    assert following.news() is None
    monkeypatch.setattr(playlist, "SECONDS_A_CHAMPION", 0)
    assert following.news(busy=True) is None
    assert following.news().acts[0].subjects[0].record.generation == 11
    assert following.news() is None
    run.path.unlink()
    assert following.news() is None
    small_run("live", 2, seed=8)
    assert following.news().acts[0].subjects[0].settings.seed == 8


def test_watching_survives_an_editor_that_removes_the_file_and_a_slip():
    genome = Path("mine.genome")
    genome.write_text("slip")
    watching = open_programme(genome, ViewOptions(watch=True))
    assert "slip" in watching.bill.warning
    genome.unlink()
    assert (watching.news(), watching.news()) == (None, None)
    genome.write_text("nonsense")
    assert watching.news() is None
    with pytest.raises(InputError, match="nonsense"):
        watching.news()
    genome.write_text(WALKER.read_text())
    assert watching.news() is None
    assert (
        watching.news().acts[0].subjects[0].genome == Subject.from_file(WALKER, None, None).genome
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("RUN", "no display"),
        ("RUN 99999", "Ids run from 0 to 1199"),
        ("RUN --watch", "Use --follow"),
        ("RUN --follow 3", "nobody to choose"),
        ("RUN --lineage --follow", "Choose one"),
        ("RUN --preset quick", "its own settings"),
        ("FILE --lineage", "holds one creature"),
        ("damaged 1100", "is damaged at generation"),
    ],
)
def test_view_names_the_cause(cli, finished, arguments, cause):
    data = bytearray(finished.path.read_bytes())
    data[len(data) // 2] ^= 1
    Path("damaged").write_bytes(data)
    names = {"RUN": finished.path, "FILE": WALKER}
    reply = cli("view", *(names.get(word, word) for word in arguments.split()))
    assert (reply.status, cause in reply.err) == (2, True)
