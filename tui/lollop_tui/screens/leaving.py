"""Going back from a screen that may be the one that the dashboard opened on."""

from pathlib import Path

from textual.screen import Screen


def leave(screen: Screen[None], shown: Path) -> None:
    from lollop_tui.screens.home import Home  # which imports the screens that call this

    if len(screen.app.screen_stack) > 2:
        screen.dismiss()
    else:
        screen.app.switch_screen(Home(shown))
