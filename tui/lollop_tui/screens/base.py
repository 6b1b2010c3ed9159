"""The base class of the screens that fill the terminal."""

from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget

from lollop_tui.widgets.panel import Backdrop


class FullScreen(Screen[None], Backdrop):
    # Otherwise the whole screen would be sent again whenever the focus moves.
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)
