"""To accept a change, look at the report and run: make test ARGS=--snapshot-update"""

import shutil

import pytest

from lollop_tui.widgets.replay import Replay
from tests.dashboard.driving import dashboard, until


@pytest.mark.parametrize(
    "keys", ["", "enter", "enter 2", "enter 3", "enter 4", "enter 3 comma 5", "enter c"]
)
def test_the_main_screens(snap_compare, finished, saves, monkeypatch, keys):
    saves.mkdir()
    shutil.copy(finished.path, saves)
    monkeypatch.delenv("LOLLOP_SAVES")
    # The picture is turned by how the journey ends, so a busy machine must see it all.
    monkeypatch.setattr("lollop_tui.widgets.replay.PREBUFFER_SECONDS", float("inf"))

    async def settle(pilot):
        await pilot.press(*keys.split())
        await pilot.pause()
        replays = [replay for replay in pilot.app.screen.query(Replay) if replay.region]
        await until(pilot, lambda: all(replay.is_ready for replay in replays))
        if keys.endswith("5"):
            await until(pilot, "fitness changes without it")

    # In low-bandwidth mode the replays stand still.
    app = dashboard(low_bandwidth=True)
    app.glyphs = "braille"
    assert snap_compare(app, run_before=settle, terminal_size=(80, 24))
