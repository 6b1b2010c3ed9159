"""The screen that plays a playlist in the terminal."""

import time

from textual.app import ComposeResult

from lollop.errors import LollopError
from lollop.playback.display_options import DEFAULTS, DisplayOptions
from lollop.playback.playlist import POLL_SECONDS, SECONDS_PER_CLIP, PlaylistSource
from lollop_tui.base_app import app_of
from lollop_tui.bindings import bind
from lollop_tui.screens.base import FullScreen
from lollop_tui.widgets.dialogs import Notice
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.replay import Replay
from lollop_tui.widgets.rows import Banner, breadcrumbs


class ReplayScreen(FullScreen):
    """Plays a source's clips in turn, as the 3D window does."""

    BINDINGS = [
        bind("n", "skip(1)", "Play the next creature", "next"),
        bind("p", "skip(-1)", "Play the previous creature", "previous"),
        bind("escape,v", "back", "Go back", "back"),
    ]

    def __init__(
        self, source: PlaylistSource, notice: str | None = None, options: DisplayOptions = DEFAULTS
    ) -> None:
        super().__init__()
        self._source, self._notice, self._options = source, notice, options
        self._clip_index, self._started_at = 0, 0.0

    def compose(self) -> ComposeResult:
        yield Banner()
        yield Notice()
        yield Replay(preview=False, options=self._options)
        yield KeyBar()

    def on_mount(self) -> None:
        self._play(0)
        if self._source.live or len(self._source.playlist.clips) > 1:
            self.set_interval(POLL_SECONDS, self._poll)

    def _play(self, index: int) -> None:
        self._clip_index, self._started_at = index, time.monotonic()
        clip = self._source.playlist.clips[index]
        first, count = clip.subjects[0], len(clip.subjects)
        who = f"race of {count}" if count > 1 else f"#{first.id}" if first.record else ""
        name = " › ".join(filter(None, [clip.title, who]))
        self.query_one(Banner).show(breadcrumbs(name))
        warning = self._source.playlist.warning
        notes = " ".join(filter(None, [warning, self._notice]))
        self.query_one(Notice).show(notes, is_hint=not warning)
        self.query_one(Replay).play(object(), lambda: clip, "Replay")

    def _poll(self) -> None:
        replay, app = self.query_one(Replay), app_of(self)
        # A new creature redraws the whole picture, so on a slow link each is held for longer.
        shown_for = time.monotonic() - self._started_at
        holding = app.low_bandwidth and shown_for < app.seconds_per_champion
        try:
            if self._source.poll(busy=holding or not replay.playing):
                self._play(0)
        except LollopError as error:
            self.query_one(Notice).show(str(error))
        if replay.user_took_over or not (replay.is_ready and self.is_active):
            self._started_at = time.monotonic()
        elif not holding and time.monotonic() - self._started_at > SECONDS_PER_CLIP:
            self.action_skip(1)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "skip" or len(self._source.playlist.clips) > 1

    def action_skip(self, change: int) -> None:
        if 0 <= self._clip_index + change < len(self._source.playlist.clips):
            self._play(self._clip_index + change)

    def action_back(self) -> None:
        if len(self.app.screen_stack) > 2:
            self.dismiss()
        else:
            self.app.exit()
