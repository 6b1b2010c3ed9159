"""A replay that fills the screen."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from lollop.run.replay import Subject
from lollop_tui.widgets.keys import KeyBar
from lollop_tui.widgets.replay import Replay
from lollop_tui.widgets.rows import Banner, breadcrumbs


class ReplayScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,v", "back", "back", tooltip="Go back")]

    def __init__(self, title: str, load: Callable[[], Subject]) -> None:
        super().__init__()
        self._title, self._load = title, load

    def compose(self) -> ComposeResult:
        yield Banner()
        yield Replay(preview=False)
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(Banner).show(breadcrumbs(self._title))
        self.query_one(Replay).play(self._title, self._load, "Replay")

    def action_back(self) -> None:
        if len(self.app.screen_stack) > 2:
            self.dismiss()
        else:
            self.app.exit()
