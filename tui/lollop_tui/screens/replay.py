"""A replay that fills the screen."""

import time
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from lollop.errors import LollopError
from lollop.playback.display_options import DisplayOptions
from lollop.playback.playlist import SECONDS_AN_ANCESTOR, PlaylistSource
from lollop_tui.base_app import lab_of
from lollop_tui.widgets.dialogs import Notice
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.replay import Replay
from lollop_tui.widgets.rows import Banner, breadcrumbs

NEWS_EVERY = 0.2  # s


class ReplayScreen(Screen[None]):
    """As in the window, the creatures of a race play together and a lineage plays in turn."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "turn(1)", "next", tooltip="Play the next creature"),
        Binding("p", "turn(-1)", "previous", tooltip="Play the previous creature"),
        Binding("escape,v", "back", "back", tooltip="Go back"),
    ]

    def __init__(
        self,
        programme: PlaylistSource,
        notice: str | None = None,
        staging: DisplayOptions | None = None,
    ) -> None:
        super().__init__()
        self._programme, self._notice = programme, notice
        self._staging = staging
        self._turn, self._turned_at = 0, 0.0

    def compose(self) -> ComposeResult:
        yield Banner()
        yield Notice()
        yield Replay(preview=False, staging=self._staging)
        yield KeyBar()

    def on_mount(self) -> None:
        self._play(0)
        if self._programme.live or len(self._programme.bill.acts) > 1:
            self.set_interval(NEWS_EVERY, self._poll)

    def _play(self, turn: int) -> None:
        self._turn, self._turned_at = turn, time.monotonic()
        act = self._programme.bill.acts[turn]
        first, count = act.subjects[0], len(act.subjects)
        who = f"race of {count}" if count > 1 else f"#{first.id}" if first.record else ""
        name = " › ".join(filter(None, [act.title, who]))
        self.query_one(Banner).show(breadcrumbs(name))
        notes = self._programme.bill.warning, self._notice
        self.query_one(Notice).show(" ".join(filter(None, notes)))
        self.query_one(Replay).play(object(), lambda: act, "Replay")

    def _poll(self) -> None:
        replay, lab = self.query_one(Replay), lab_of(self)
        # Each new creature costs a whole picture.
        sparing = lab.low_bandwidth and time.monotonic() - self._turned_at < lab.seconds_a_champion
        try:
            if self._programme.news(busy=sparing or not replay.playing):
                self._play(0)
        except LollopError as error:
            self.query_one(Notice).show(str(error))
        if replay.handled or not (replay.is_ready and self.is_active):
            self._turned_at = time.monotonic()
        elif not sparing and time.monotonic() - self._turned_at > SECONDS_AN_ANCESTOR:
            self.action_turn(1)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "turn" or len(self._programme.bill.acts) > 1

    def action_turn(self, change: int) -> None:
        if 0 <= self._turn + change < len(self._programme.bill.acts):
            self._play(self._turn + change)

    def action_back(self) -> None:
        if len(self.app.screen_stack) > 2:
            self.dismiss()
        else:
            self.app.exit()
