"""What the window does, without a window."""

import numpy as np
import pytest

from lollop.playback.playlist import (
    MAX_LANES,
    SECONDS_AN_ANCESTOR,
    Clip,
    Playlist,
    PlaylistSource,
    ViewOptions,
    open_programme,
)
from lollop.replay.subject import Subject
from lollop_tui.drawing.palette import from_rgb
from lollop_viewer import look
from lollop_viewer.keys import BINDINGS
from lollop_viewer.overlay import verdicts, window_overlay
from lollop_viewer.show import Show
from tests.samples import EXAMPLES, ROOT, WALKER


def show_of(path, *who, **wish):
    return Show(open_programme(path, ViewOptions(who, **wish)), (1280, 720), None)


def test_racers_keep_to_their_lanes_and_end_as_far_along_as_they_travelled(finished):
    show = show_of(finished.path, "best", "best@20", "0")
    edges = show.track.lane_edges()
    while show.tick(0.1):
        for lane in show.track.lanes:
            assert edges[lane.number] < lane.center[2] < edges[lane.number + 1]
            assert lane.center[0] == pytest.approx(lane.playback.distance)
            assert (
                np.abs(show.lens.pixels(show.lens.view(lane.center)) - (640, 360)) < (640, 360)
            ).all()
    for lane in show.track.lanes:
        assert lane.center[0] == pytest.approx(lane.playback.outcome.traits["distance"], abs=1e-3)


def test_a_creature_that_blows_up_is_explained_and_spoils_no_race():
    sound = Subject.from_file(WALKER, None, None)
    wild = Subject(sound.genome, sound.settings.changed({"physics.stiffness": 1e5}))
    show = Show(PlaylistSource(Playlist([Clip("race", [wild, sound])])), (1280, 720), None)
    assert "physics blows up" in show.track.troubles()[0]
    show.scrub(1)
    assert show.lens.size < 30
    assert ["diverged" in line for line in verdicts(show.track)] == [False, True]


def test_a_held_part_comes_to_the_pointer_even_after_the_end_and_a_reset_undoes_it():
    show = show_of(WALKER)
    show.scrub(1)
    lane, outcome = show.track.lanes[0], show.track.lanes[0].playback.outcome

    def pixel(handle):
        return show.lens.pixels(show.lens.view(lane.place(lane.playback.frame.handles[handle])))

    assert not show.grab((5, 5))
    assert show.grab(pixel(2))
    held = show.hand.handle
    show.drag((900, 100))
    for _ in range(40):
        show.tick(0.05)
    assert pixel(held) == pytest.approx((900, 100), abs=6)
    show.let_go()
    height = lane.playback.frame.handles[held, 1]
    show.tick(5)
    assert lane.playback.frame.handles[held, 1] < height - 1
    show.reset()
    show.scrub(1)
    assert (show.track.tugged, lane.playback.outcome) == (False, outcome)


def test_a_lineage_moves_on_by_itself_until_the_user_takes_over(finished):
    show = show_of(finished.path, lineage=True)
    show.tick(SECONDS_AN_ANCESTOR)
    assert show.act == 1
    show.scrub(0.1)
    show.tick(SECONDS_AN_ANCESTOR)
    assert show.act == 1
    show.change_act(-1)
    show.change_act(-1)
    assert (show.act, show.remark) == (0, "There is nothing before this one.")


@pytest.mark.parametrize("size", [(1280, 720), (480, 300), (2560, 1440)])
def test_the_help_fits_the_window(size):
    show = show_of(WALKER)
    show.size, show.helping = size, True
    for stamp in window_overlay(show, show.lens)[-20:]:
        assert 0 <= stamp.x <= size[0] - stamp.mask.width
        assert 0 <= stamp.y <= size[1] - stamp.mask.height


def test_the_manual_names_every_key():
    manual = (ROOT / "docs" / "viewer.md").read_text()
    assert [key for each in BINDINGS for key in each.actions if f"`{key}`" not in manual] == []


def test_walkers_play_tag_on_one_ground_and_others_say_that_they_cannot():
    show = show_of(EXAMPLES / "walker.creature")
    show.start_or_end_chase()
    places = []
    for _ in range(300):
        show.tick(0.1)
        places.append([lane.center for lane in show.track.lanes])
    moves, prey = np.diff(places, axis=0), np.roll(places, -1, axis=1) - places
    assert ((moves * prey[:-1]).sum(axis=2) > 0).mean() > 0.7
    assert np.abs(places).max() < 12
    show.start_or_end_chase()
    assert not (show.track.is_race or show.track.tugged)

    show = show_of(WALKER)
    show.start_or_end_chase()
    assert "Try a walker" in show.remark


@pytest.mark.parametrize("name", ["sticks-swim", "blocks-swim", "blocks-follow", "cells-swim"])
def test_a_swimmer_stays_above_the_drawn_ground_even_when_pulled_down(name):
    show = show_of(EXAMPLES / f"{name}.creature")
    lane = show.track.lanes[0]
    for seconds in np.linspace(0, show.track.duration, 60):
        show.seek(seconds)
        assert lane.solids.points()[:, 1].min() >= 0
    assert lane.playback.matches_record
    show.seek(0)
    lane.tug(0, lane.center - (0, 5, 0))
    show.track.run_on(2)
    lane.tug(None, lane.center)
    show.track.run_on(0.1)
    assert lane.solids.points()[:, 1].min() >= 0


def test_no_two_lanes_look_alike_in_the_window_or_in_the_terminal():
    colors = np.array([look.lane_color(lane)[:3] for lane in range(MAX_LANES)])
    gaps = np.linalg.norm(colors[:, None] - colors, axis=2)[np.triu_indices(MAX_LANES, 1)]
    assert gaps.min() > 0.12
    assert len(set(from_rgb(colors).tolist())) == MAX_LANES
