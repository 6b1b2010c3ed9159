"""What the window does, without a window."""

import numpy as np
import pytest

from lollop.playback.playlist import (
    MAX_RACERS,
    SECONDS_PER_CLIP,
    Clip,
    Playlist,
    PlaylistSource,
    ViewOptions,
    open_source,
)
from lollop.reading import open_subject
from lollop.replay.subject import Subject
from lollop_tui.drawing.palette import from_rgb
from lollop_viewer import style
from lollop_viewer.keys import BINDINGS
from lollop_viewer.overlay import verdicts, window_overlay
from lollop_viewer.state import ViewerState
from tests.samples import EXAMPLES, ROOT, WALKER


def state_of(path, *who, **options):
    return ViewerState(open_source(path, ViewOptions(who, **options)), (1280, 720))


def test_racers_keep_to_their_lanes_and_end_as_far_along_as_they_travelled(finished):
    state = state_of(finished.path, "best", "best@20", "0")
    edges = state.stage.corridor_edges()
    while state.tick(0.1):
        for actor in state.stage.actors:
            assert edges[actor.number] < actor.center[2] < edges[actor.number + 1]
            assert actor.center[0] == pytest.approx(actor.player.distance)
            assert (
                np.abs(state.view.to_pixels(state.view.to_camera(actor.center)) - (640, 360))
                < (640, 360)
            ).all()
    for actor in state.stage.actors:
        assert actor.center[0] == pytest.approx(actor.player.outcome.traits["distance"], abs=1e-3)


def test_a_creature_that_blows_up_is_explained_and_spoils_no_race():
    sound = open_subject(WALKER, None, None)
    wild = Subject(sound.genome, sound.settings.changed({"physics.stiffness": 1e5}))
    state = ViewerState(PlaylistSource(Playlist([Clip("race", [wild, sound])])), (1280, 720))
    assert "physics blows up" in state.stage.problems()[0]
    state.scrub(1)
    assert state.view.size < 30
    assert ["diverged" in line for line in verdicts(state.stage)] == [False, True]


def test_a_held_part_comes_to_the_pointer_even_after_the_end_and_a_reset_undoes_it():
    state = state_of(WALKER)
    state.scrub(1)
    actor, outcome = state.stage.actors[0], state.stage.actors[0].player.outcome

    def pixel(handle):
        return state.view.to_pixels(
            state.view.to_camera(actor.to_stage(actor.player.frame.handles[handle]))
        )

    assert not state.grab_at((5, 5))
    assert state.grab_at(pixel(2))
    held = state.grab.handle
    state.drag((900, 100))
    for _ in range(40):
        state.tick(0.05)
    assert pixel(held) == pytest.approx((900, 100), abs=6)
    state.release()
    height = actor.player.frame.handles[held, 1]
    state.tick(5)
    assert actor.player.frame.handles[held, 1] < height - 1
    state.reset()
    state.scrub(1)
    assert (state.stage.tugged, actor.player.outcome) == (False, outcome)


def test_a_lineage_moves_on_by_itself_until_the_user_takes_over(finished):
    state = state_of(finished.path, lineage=True)
    state.tick(SECONDS_PER_CLIP)
    assert state.clip_index == 1
    state.scrub(0.1)
    state.tick(SECONDS_PER_CLIP)
    assert state.clip_index == 1
    state.skip(-1)
    state.skip(-1)
    assert (state.clip_index, state.notice) == (0, "There is nothing before this one.")


@pytest.mark.parametrize("size", [(1280, 720), (480, 300), (2560, 1440)])
def test_the_help_fits_the_window(size):
    state = state_of(WALKER)
    state.size, state.help_visible = size, True
    for sprite in window_overlay(state, state.view)[-20:]:
        assert 0 <= sprite.x <= size[0] - sprite.mask.width
        assert 0 <= sprite.y <= size[1] - sprite.mask.height


def test_the_manual_names_every_key():
    manual = (ROOT / "docs" / "viewer.md").read_text()
    assert [key for keys in BINDINGS.values() for key in keys if f"`{key}`" not in manual] == []


def test_walkers_play_tag_on_one_ground_and_others_say_that_they_cannot():
    state = state_of(EXAMPLES / "walker.creature")
    state.toggle_chase()
    places = []
    for _ in range(300):
        state.tick(0.1)
        places.append([actor.center for actor in state.stage.actors])
    moves, prey = np.diff(places, axis=0), np.roll(places, -1, axis=1) - places
    assert ((moves * prey[:-1]).sum(axis=2) > 0).mean() > 0.7
    assert np.abs(places).max() < 12
    state.toggle_chase()
    assert not (state.stage.is_race or state.stage.tugged)

    state = state_of(WALKER)
    state.toggle_chase()
    assert "Try a walker" in state.notice


@pytest.mark.parametrize("name", ["sticks-swim", "blocks-swim", "blocks-follow", "cells-swim"])
def test_a_swimmer_stays_above_the_drawn_ground_even_when_pulled_down(name):
    state = state_of(EXAMPLES / f"{name}.creature")
    actor = state.stage.actors[0]
    for seconds in np.linspace(0, state.stage.duration, 60):
        state.seek(seconds)
        assert actor.solids.points()[:, 1].min() >= 0
    assert actor.player.matches_record
    state.seek(0)
    actor.tug(0, actor.center - (0, 5, 0))
    state.stage.advance(2)
    actor.tug(None, actor.center)
    state.stage.advance(0.1)
    assert actor.solids.points()[:, 1].min() >= 0


def test_no_two_lanes_look_alike_in_the_window_or_in_the_terminal():
    colors = np.array([style.actor_color(actor)[:3] for actor in range(MAX_RACERS)])
    gaps = np.linalg.norm(colors[:, None] - colors, axis=2)[np.triu_indices(MAX_RACERS, 1)]
    assert gaps.min() > 0.12
    assert len(set(from_rgb(colors).tolist())) == MAX_RACERS
