"""Trials, traits and pictures of voxel creatures."""

import re
from pathlib import Path

import numpy as np
import pytest

from lollop.errors import SettingError
from lollop.playback.playlist import Clip
from lollop.replay.subject import Subject
from lollop.settings.resolve import load_settings
from lollop.validation.audit import audit
from lollop.worlds.interface import Pull
from lollop_viewer.stage import Stage
from tests.samples import ROOT

RUNNER = (Path(__file__).parent / "runner.genome").read_text()  # a champion of the preset
KEYS = np.arange(4, dtype=np.uint64)


def creature(text, changes):
    world = load_settings("voxels", changes).make_world()
    return world, world.from_text(text, "")


def traits_of(text, changes, key=None):
    world, genome = creature(text, changes)
    results = world.start(genome, key).finish()
    return dict(zip((trait.name for trait in world.traits), results.traits[0], strict=True))


def target_turns(key):
    """The times and sizes, in s and °, of the turns in half a minute."""
    world, genome = creature("layer\nb", {"physics.seconds": 30})
    simulation, bearings = world.start(genome, key), []
    for _ in range(300):
        simulation.advance(40)
        frame = simulation.frame()
        x, _, z = frame.handles[frame.lure] - frame.center
        bearings.append(np.arctan2(z, x))
    changes = np.diff(np.degrees(np.unwrap(bearings)))
    moments = np.flatnonzero(np.abs(changes) > 1)
    return (moments + 2) / 10, changes[moments]


def test_each_key_has_turns_of_its_own_within_the_settings_ranges():
    trials = [target_turns(key) for key in (None, 1, 2)]
    for times, sizes in trials:
        assert times[0] == pytest.approx(2)
        assert np.diff(times) == pytest.approx(2.5, abs=0.75)
        assert np.abs(sizes) == pytest.approx(60, abs=30)
    assert len({round(sizes[0], 3) for _, sizes in trials}) == len(trials)
    assert set(np.sign(np.concatenate([sizes for _, sizes in trials]))) == {-1, 1}


def test_a_runner_follows_fresh_turns_and_cannot_when_blind():
    for key in KEYS.tolist():
        seeing, blind = (
            traits_of(
                RUNNER, {"physics.seconds": 20, "trial.pace": 0, "brain.blind": is_blind}, key
            )
            for is_blind in (False, True)
        )
        assert seeing["speed"] > 2
        assert blind["speed"] < 0.6 * seeing["speed"]


def test_a_runner_passes_the_audit():
    assert audit(Subject.from_text(RUNNER, "", None)).passes


def test_speed_and_cost_follow_from_the_travel_after_settling():
    changes = {"physics.seconds": 4, "trial.first_turn": 100}
    world, genome = creature(RUNNER, changes)
    simulation, traits = world.start(genome), traits_of(RUNNER, changes)
    simulation.advance(400)
    start = simulation.center()
    simulation.advance(simulation.steps)
    x, _, z = simulation.center() - start
    assert traits["speed"] == pytest.approx(x / 0.5 / 3, rel=1e-4)
    assert traits["distance"] == pytest.approx(np.hypot(x, z), rel=1e-4)
    weight = traits["voxels"] * 9.81
    assert traits["cost_of_transport"] == pytest.approx(traits["work"] / weight / x, rel=1e-4)


def test_a_trial_lasts_as_long_as_the_creature_keeps_pace():
    shares = [traits_of(RUNNER, {"trial.pace": pace})["completed"] for pace in (0, 1, 6, 1000)]
    assert shares[0] == shares[1] == 1 > shares[2] > shares[3] == pytest.approx(1 / 19)


def test_a_replay_goes_on_after_the_trial_has_ended_and_gives_the_same_results():
    world, genome = creature(RUNNER, {"trial.pace": 8})
    evaluation = world.evaluate([genome] * len(KEYS), KEYS, 2)
    for row, key in enumerate(KEYS.tolist()):
        simulation = world.start(genome, key)
        simulation.advance(simulation.steps - 400)
        before = simulation.center()
        assert np.array_equal(simulation.finish().traits[0], evaluation.jittered.traits[row])
        assert np.linalg.norm(simulation.center() - before) > 0.3
    assert np.array_equal(world.start(genome).finish().traits[0], evaluation.clean.traits[-1])


def test_a_runner_comes_to_a_target_that_the_user_holds():
    world, genome = creature(RUNNER, {})
    simulation, target, gaps = world.start(genome), np.array([-2.0, 0, 4]), []
    simulation.tug(Pull(simulation.frame().lure, target))
    for _ in range(50):
        simulation.advance(80)
        gaps.append(np.linalg.norm(simulation.center() - target))
    assert min(gaps) < 0.6


def test_a_still_body_has_the_traits_of_its_drawing():
    traits = traits_of("layer\n.b..b.\nlayer\n.b.bb.\nlayer\nbbbbbs", {})
    assert (traits["voxels"], traits["muscles"], traits["arch"]) == (11, 0, 3)
    assert (traits["work"], traits["airborne"]) == pytest.approx((0, 0), abs=1e-3)
    assert (traits["upright"], traits["lean"], traits["speed"]) == pytest.approx(
        (1, 0, 0), abs=0.02
    )


def test_the_skin_is_closed_and_faces_outwards_and_shows_the_muscles_at_work():
    world, genome = creature(RUNNER, {})
    simulation = world.start(genome)
    skin = simulation.frame().layers["skin"]
    volume = np.linalg.det(skin.vertices[skin.triangles] + 1).sum() / 6
    assert volume == pytest.approx(traits_of(RUNNER, {})["voxels"] / 1000, rel=1e-4)
    simulation.advance(400)
    colors = simulation.frame().layers["skin"].colors
    assert colors.shape == skin.triangles.shape
    assert 0 <= colors.min() <= colors.max() <= 1
    assert np.abs(colors - skin.colors).max() > 0.2


def test_the_eyes_sit_on_either_side_of_the_head():
    world, genome = creature("layer\nbbb\nbbb\nlayer\n..b\n..b", {})
    left, left_pupil, right, right_pupil = world.start(genome).frame().layers["eyes"].centers
    assert right == pytest.approx([0.12, 0.18, 0.085])
    assert np.array([left, left_pupil]) * (1, 1, -1) == pytest.approx(
        np.array([right, right_pupil])
    )


def test_the_camera_keeps_the_target_to_the_right_through_the_turns():
    stage = Stage(Clip("", [Subject.from_text(RUNNER, "", None)]))
    camera, rightwards = stage.camera(), []
    for seconds in range(1, 20, 3):
        stage.seek(seconds)
        stage.aim(camera, 1.5, np.inf)
        rightwards.append(camera.axes()[0])
        assert rightwards[-1] @ stage.actors[0].heading > 0.95
    assert np.ptp(rightwards, axis=0).max() > 1


def test_the_manual_s_genomes_are_read_and_its_drawn_creature_runs():
    page = (ROOT / "docs" / "voxels.md").read_text()
    texts = re.findall(r"```text\n(world voxels\n.*?)```", page, re.DOTALL)
    straight = {"trial.first_turn": 100, "physics.seconds": 60}
    drawn, grown = (traits_of(text, straight) for text in texts)
    assert drawn["distance"] > 50 and drawn["upright"] > 0.95
    assert grown["arch"] > 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"freeze": ["legs"]}, "Unknown part 'legs'"),
        ({"body.encoding": "neat"}, "Unknown encoding 'neat'"),
        ({"body.lattice": [21, 4, 4]}, "from 1 to 20"),
        ({"trial.turn": [90, 30]}, "Swap them"),
        ({"physics.time_step": 0.005}, "blows up in steps above 0.0028 s"),
    ],
)
def test_bad_settings_are_refused(changes, message):
    with pytest.raises(SettingError, match=message):
        load_settings("voxels", changes)
