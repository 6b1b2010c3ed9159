"""The base class of a run's tabs, and the message by which they ask for a redraw."""

import functools
from dataclasses import dataclass
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.widget import Widget

from lollop.replay.subject import Subject
from lollop_tui.models.run import RunModel
from lollop_tui.widgets.individual_panel import IndividualPanel
from lollop_tui.widgets.panel import Backdrop
from lollop_tui.widgets.replay import Replay

Model = TypeVar("Model")

ROWS_FOR_A_REPLAY = 12  # and for the summary that stands above an individual's traits


@dataclass
class SelectionChanged(Message):
    """The user has changed the generation or the individual on show, or asks for another tab."""

    tab: str | None = None


class Tab(Generic[Model], Backdrop):
    """A tab is mounted only once its run has a generation."""

    def __init__(self, run: Model) -> None:
        super().__init__()
        self.run = run

    @classmethod
    def is_offered(cls, run: Model) -> bool:
        """Whether this run has such a tab."""
        return True

    def first_panel(self) -> Widget | None:
        """The panel that gets the focus when the tab is opened."""
        return next((panel for panel in self.query(".panel") if panel.can_focus), None)

    def prepare(self) -> None:
        """Work out what the tab needs, while it may still be hidden. This changes no selection."""

    def update(self) -> None:
        """Show the model as it is now."""


class RunTab(Tab[RunModel]):
    """A tab of an ordinary run. It shows the current generation and the selected individual."""

    _lists_traits = False

    def on_resize(self) -> None:
        if self._lists_traits:
            rows_left = self.size.height - len(self.run.saved.info.traits)
            self.query_one(Replay).display = rows_left >= ROWS_FOR_A_REPLAY

    def update(self) -> None:
        for panel in self.query(IndividualPanel):
            panel.show(self.run)
        self.play(self.run.selected)

    def subject(self) -> Subject:
        """What the whole screen or the 3D window shows for this tab."""
        return self.run.saved.subject(self.run.selected)

    def play(self, individual: int, label: str = "") -> None:
        load = functools.partial(self.run.saved.subject, individual)
        self.query_one(Replay).play(individual, load, f"{label}#{individual}")

    def sidebar(self, with_traits: bool = False, classes: str = "") -> ComposeResult:
        """The selected individual's summary and replay."""
        self._lists_traits = with_traits
        with Vertical(id="side", classes=classes):
            yield IndividualPanel(with_traits)
            yield Replay()

    def choose(self, individual: int) -> None:
        self.run.choose(individual)
        self.post_message(SelectionChanged())

    def action_open(self, tab: str = "individual") -> None:
        self.post_message(SelectionChanged(tab))
