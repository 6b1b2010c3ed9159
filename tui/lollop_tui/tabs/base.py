"""What the tabs of a run have in common."""

from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.widget import Widget

from lollop.replay.subject import Subject
from lollop_tui.models.run import RunModel
from lollop_tui.widgets.individual_panel import IndividualPanel
from lollop_tui.widgets.replay import Replay


@dataclass
class SelectionChanged(Message):
    """The user has changed the generation or the individual on show, or asks for another tab."""

    tab: str | None = None


def subject_of(watch: RunModel, individual: int) -> Subject:
    return Subject.from_creature(watch.history.creature(individual), watch.path)


class RunTab(Widget):
    """It is mounted only once its run has a generation."""

    def __init__(self, watch: RunModel) -> None:
        super().__init__()
        self.run = watch

    def update(self) -> None:
        """Catch up with the watch."""
        for facts in self.query(IndividualPanel):
            facts.show(self.run)
        self.play(self.run.selected)

    def play(self, individual: int, label: str = "") -> None:
        run = self.run
        self.query_one(Replay).play(
            individual, lambda: subject_of(run, individual), f"{label}#{individual}"
        )

    def side(self, with_traits: bool = False, classes: str = "") -> ComposeResult:
        with Vertical(id="side", classes=classes):
            yield IndividualPanel(with_traits)
            yield Replay()

    def choose(self, individual: int) -> None:
        self.run.choose(individual)
        self.post_message(SelectionChanged())
