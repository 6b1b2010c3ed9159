import numpy as np
import pytest

import lollop
from lollop.numerics.streams import Stream
from lollop.playback.display_options import DisplayOptions
from lollop.playback.player import Player
from lollop.reading import open_subject
from lollop.worlds.interface import Pull
from lollop.worlds.status import Status
from tests.samples import EXAMPLES, example, traits_of, world_of

# The embryo, a sensor, makes three muscles in a line, and their gene stops growth.
ROD = "gene0 type=1 divisions=0.5 angle={} distance={} child=0.15\ngene1 type=0.6 stop=0"


def grown(text, **tables):
    world = world_of("cells-swim", **tables)
    simulation = world.start(world.from_text(text, ""))
    return simulation.frame().layers["cells"].centers[:, ::2], Status(simulation.finish().status[0])


def test_a_column_grows_at_its_angle_and_is_mirrored():
    places, status = grown(ROD.format(0.125, 0))
    steps = [(n, side * n) for n in (1, 2, 3) for side in (-1, 1)]
    assert places == pytest.approx(0.1 / np.sqrt(2) * np.array([(0, 0), *steps]), abs=1e-6)
    assert status == Status.OK


def test_cells_on_the_axis_are_not_doubled_and_none_grows_on_another():
    assert len(grown(ROD.format(0, 0))[0]) == 4
    back_again = ROD.format(0, 0).replace("stop=0", "angle=0.5 distance=0 divisions=0.3 child=0.25")
    assert grown(back_again + "\ngene2 stop=0")[0][:, 0] == pytest.approx(
        [0, 0.1, 0.2, 0.3, -0.1], abs=1e-6
    )


def test_pieces_that_do_not_hold_to_the_embryo_are_shed():
    places, status = grown(ROD.format(0.125, 1), growth={"cohesion": 0.2})
    assert (len(places), status) == (1, Status.NOT_VIABLE)


def test_growth_is_bounded_in_depth_and_in_cells():
    endless = "gene0 type=1 divisions=0 angle=0 distance=0.5 child=0"
    assert len(grown(endless, growth={"depth": 7, "cells": 8})[0]) == 8
    assert grown(endless, growth={"depth": 8, "cells": 8})[1] == Status.TOO_LARGE


def test_growth_can_stop_at_the_limit_instead_of_failing():
    places, status = grown(ROD.format(0.125, 0), growth={"cells": 6, "stop_at_limit": True})
    assert (len(places), status) == (5, Status.OK)


def test_ten_genes_can_make_over_300_cells():
    world = world_of("cells-swim", growth={"cells": 5000}, physics={"seconds": 0.04})
    assert any(traits_of(world, world.founder(Stream(key)))["cells"] > 300 for key in range(3000))


@pytest.mark.parametrize(
    ("text", "tables", "status"),
    [
        (ROD.replace("type=1", "type=0.3"), {}, Status.NOT_VIABLE),
        (ROD.replace("type=0.6", "type=0.3"), {}, Status.NOT_VIABLE),
        (ROD, {"sensors": {"gain": 0.02}}, Status.NOT_VIABLE),
        (ROD, {"sensors": {"gain": 0.02}, "nerves": {"patience": 0}}, Status.OK),
        (ROD, {"physics": {"least_speed": 1}}, Status.NOT_VIABLE),
        (ROD, {"physics": {"stiffness": 1e5}}, Status.DIVERGED),
    ],
)
def test_the_senseless_the_limp_the_slow_and_the_exploding_are_dropped(text, tables, status):
    assert grown(text.format(0.4, 0), **tables)[1] == status


def test_going_the_wrong_way_eliminates():
    lights = [{"ahead": side * 50, "range": 100} for side in (1, -1)]
    # Without shadows it sees the same in both, and so swims the same way.
    swimmers = [world_of("cells-light", light=light, sensors={"shade": 0}) for light in lights]
    statuses = {
        Status(world.start(example("cells-light")).finish().status[0]) for world in swimmers
    }
    assert statuses == {Status.OK, Status.OUT_OF_BOUNDS}


@pytest.mark.parametrize("side", [1, -1])
def test_the_follower_turns_to_a_light_on_a_new_path_but_not_when_blind(side):
    def aside(blind):
        simulation = world_of("cells-light", sensors={"blind": blind}).start(example("cells-light"))
        for step in range(60):  # it starts ahead, and closes in along a curve
            angle = side * step / 60
            simulation.tug(
                Pull(
                    simulation.frame().lure,
                    (5 - step / 40) * np.array([np.cos(angle), 0, np.sin(angle)]),
                )
            )
            simulation.advance(10)
        return side * simulation.center()[2]

    assert aside(False) > 0.5 > abs(aside(True))


def test_a_replay_has_trials_views_and_growth_and_still_ends_as_recorded():
    subject = open_subject(EXAMPLES / "cells-light.creature", None, None)
    player, counts = Player(subject, options=DisplayOptions(grow=True)), []
    for seconds in (0, 0.8, 3):
        player.seek(seconds)
        counts.append(len(player.frame.layers["cells"].centers))
    assert 1 == counts[0] < counts[1] <= counts[2] == subject.record.clean.traits["cells"]
    sides = {}
    for trial in player.trials:
        player.seek(player.trial_span(trial)[1])
        sides[player.trial] = round(player.frame.scenery["light"].centers[0, 2])
        assert np.linalg.norm(np.diff(player.trail(), axis=0), axis=1).max() < 0.3
    assert sides == {"ahead": 0, "left": -3, "right": 3}
    assert player.matches_record
    player.change_view()
    assert player.options.view == "springs"
    assert set(player.frame.layers) == {"springs", "cells"}


def test_the_commands_take_a_trial_a_view_and_growth(cli):
    def render(preset, *options):
        return cli(
            "render", EXAMPLES / f"{preset}.creature", "--out=a.png", "--force", "--plain", *options
        )

    assert render("cells-light", "--trial=LEFT", "--view=springs", "--grow").status == 0
    assert "Did you mean 'left'" in render("cells-light", "--trial=lft").err
    assert "only one trial" in render("cells-swim", "--trial=left").err
    assert "Leave out --grow" in render("walker", "--grow").err


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"physics": {"time_step": 0.015}}, "not a whole number of steps"),
        ({"physics": {"cell_radius": 0.05}}, "born overlapping"),
        ({"light": {"drift": 1, "directions": 2}}, "either drifts or"),
        ({"brain": {"pairs": 1}, "nerves": {"learning": 0.1}}, "Only synapses along springs"),
    ],
)
def test_settings_that_contradict_each_other_are_refused(tables, message):
    with pytest.raises(lollop.LollopError, match=message):
        world_of("cells-swim", **tables)
