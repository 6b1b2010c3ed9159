"""A pond's screen: the keys that move in time, choose a swimmer, and meddle."""

import re
import time

from lollop.errors import InputError
from lollop.text import plain, quoted
from lollop_tui.base_app import app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing import pond as symbols
from lollop_tui.drawing.palette import GOLD, GREEN, MUTED, PLAIN
from lollop_tui.models.pond import PondModel
from lollop_tui.screens.meddling import ACTIONS, Meddling
from lollop_tui.screens.run_base import BaseRunScreen
from lollop_tui.tabs.base import SelectionChanged
from lollop_tui.tabs.pond import HistoryTab, LifeTab, PondTab
from lollop_tui.widgets.dialogs import TextDialog
from lollop_tui.widgets.rows import Span
from lollop_tui.windows import NO_DISPLAY, WindowProcess
from lollop_viewer.display import has_display

NEED_THE_PICTURE = ("epochs", "start", "present", "follow", "find", "fork", "window")
LEGEND = [
    *(Span("[ ]", PLAIN), Span(" the followed one  ", MUTED)),
    *(Span(symbols.FOOD, color) for color in (GREEN, GOLD, symbols.PINK_FOOD)),
    Span(" food  ", MUTED),
    *(Span(symbols.BIRTH, symbols.BIRTH_COLOR), Span(" birth  ", MUTED)),
    Span(f"{symbols.DEATH} death ", MUTED),
]
_WHEN = re.compile(r"(?:epoch *)?(?P<epoch>\d{1,9})|(?P<seconds>\d[\d,]{0,14}(?:\.\d*)?) *s")


class PondScreen(BaseRunScreen[PondModel]):
    TABS = {"pond": PondTab, "history": HistoryTab, "life": LifeTab}
    BINDINGS = [
        bind("d", "meddle('d')", ACTIONS["d"][1], "feed"),
        bind("m", "offer_meddling", "Meddle: feed, starve, cull, clone or bring in", "meddle"),
        *(bind(key, f"meddle('{key}')", text) for key, (_, text) in ACTIONS.items() if key != "d"),
        bind("left_square_bracket", "epochs(-1)", "Go back one epoch", "earlier", "["),
        bind("right_square_bracket", "epochs(1)", "Go on one epoch", "later", "]"),
        bind("left_curly_bracket,pageup", "epochs(-10)", "Go back ten epochs"),
        bind("right_curly_bracket,pagedown", "epochs(10)", "Go on ten epochs"),
        bind("home", "start", "Go back to the founders"),
        bind("0,end", "present", "Go to the present, and keep up with the run"),
        bind("o", "follow('oldest')", "Follow the oldest swimmer", "oldest"),
        bind("k", "follow('prolific')", "Follow the one with most children", "most children"),
        bind("slash", "find", "Go to an epoch, a time or a swimmer", "find"),
        bind("w", "window", "Open or close a window that plays from here", "window"),
        bind("p", "pause", "Pause or continue the run"),
        bind("r", "resume", "Resume the run at full speed"),
        bind("n", "send('step')", "Run one epoch, then pause"),
        bind("s", "send('stop')", "Stop the run"),
        bind("e", "extend", "Extend the run"),
        bind("c", "settings", "Change settings"),
        bind("f", "fork", "Fork from this epoch"),
        *(bind(str(n), f"tab('{tab}')", f"Show the {tab}") for n, tab in enumerate(TABS, 1)),
        bind("escape", "back", "Back to the pond, then to all runs"),
    ]

    def __init__(self, run: PondModel) -> None:
        super().__init__(run)
        self._meddling = Meddling(app_of(self), run, self.action_fork)
        self._has_player = False

    async def on_mount(self) -> None:
        self.set_interval(1 / 20, lambda: self.is_active and self.call_later(self._finish_jobs))

    async def _finish_jobs(self) -> None:
        app, had_player = app_of(self), self._has_player
        # The story and the charts' cursors beside a playing picture go out of date.
        plays = self.tab == "pond" and self.run.playing and self.is_active
        is_due = plays and time.monotonic() - self._shown_at > app.seconds_between_updates
        changed = True
        with app.explaining_errors():
            changed = self.run.finish_jobs()
        self._has_player = self.run.player is not None
        if self._has_player != had_player:
            self.refresh_bindings()
        if changed or is_due:
            await self.show()

    def tab_hint(self) -> list[Span]:
        if self.tab == "pond":
            return LEGEND
        epoch = f"one epoch is {self.run.epoch_seconds:g} s "
        return [Span(epoch if self.tab == "history" else "grey names are not alive now ", MUTED)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("meddle", "offer_meddling"):
            return self.tab == "pond" and self.run.player is not None
        ready = self.run.player is not None or action not in NEED_THE_PICTURE
        return ready and super().check_action(action, parameters)

    def _changed(self, tab: str | None = None) -> None:
        self.post_message(SelectionChanged(tab))

    def action_meddle(self, key: str) -> None:
        self._meddling.start(key)

    def action_offer_meddling(self) -> None:
        self._meddling.offer()

    def action_epochs(self, change: int) -> None:
        run = self.run
        epoch = run.epoch if self.tab == "history" else run.seconds // run.epoch_seconds
        run.go_to(min((epoch + change) * run.epoch_seconds, max(run.present, run.seconds)))
        self._changed()

    def action_start(self) -> None:
        self.run.go_to(0.0)
        self._changed()

    def action_present(self) -> None:
        self.run.go_to_present()
        self._changed()

    def action_follow(self, who: str) -> None:
        if (player := self.run.player) and len(player.snapshot.ids):
            self.run.follow(player.oldest() if who == "oldest" else player.most_prolific())
            self.run.playing = False  # such a swimmer is often about to die of old age
            most = f"has the most children: {player.snapshot.children.max()}"
            news = "is the oldest" if who == "oldest" else most
            player.tell(f"Of those alive, #{player.selected} {news}. Space plays on", seconds=1)
            self._changed("pond" if self.tab == "history" else None)

    def action_find(self) -> None:
        prompt = "An epoch (12), a time (1500 s) or a swimmer (#1234):"
        self.app.push_screen(TextDialog("Find", prompt, "", self._find))

    def _find(self, typed: str) -> None:
        run, text = self.run, plain(typed).lower()
        assert run.player
        if text.startswith("#"):
            run.follow(run.player.lives.find(text))
            self._changed("life" if run.player.place is None else "pond")
        elif match := _WHEN.fullmatch(text):
            number = float((match["epoch"] or match["seconds"]).replace(",", ""))
            seconds = number * run.epoch_seconds if match["epoch"] else number
            if seconds > max(run.present, run.seconds):
                raise InputError(f"The run has {run.generations} epochs, or {run.present:,g} s.")
            run.go_to(seconds)
            self._changed()
        else:
            raise InputError(f"{quoted(typed)} is not an epoch, a time or a swimmer's number.")

    def action_fork(self) -> None:
        self.controls.fork(self.run.epoch)

    def action_window(self) -> None:
        app, player = app_of(self), self.run.player
        if app.window and app.window.is_open:
            app.window.close()
        elif not has_display():
            raise InputError(f"{NO_DISPLAY} For a film, use lollop render.")
        elif player:
            who = [] if player.place is None else [str(player.selected)]
            arguments = str(self.run.path), str(self.run.saved.seconds(player.step)), *who
            app.window = WindowProcess(
                lambda why: self.post_message(self.NoWindow(why)), *arguments
            )
            app.show_message("Opening a window. It plays on from this moment.")

    def on_run_screen_no_window(self, failure: BaseRunScreen.NoWindow) -> None:
        app_of(self).show_message(failure.cause, problem=True)
