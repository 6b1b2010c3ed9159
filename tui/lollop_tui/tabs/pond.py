"""The tabs of a pond's screen: the pond itself, its history, and one swimmer's life."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from lollop_tui.bindings import bind
from lollop_tui.models.pond import PondModel
from lollop_tui.tabs.base import SelectionChanged, Tab
from lollop_tui.widgets.picture import Picture
from lollop_tui.widgets.pond_charts import PopulationChart, SpeciesChart, TraitChart
from lollop_tui.widgets.pond_life import FamilyTree, LifeStory
from lollop_tui.widgets.pond_picture import PondPicture


class BasePondTab(Tab[PondModel]):
    def update(self) -> None:
        for picture in self.query(Picture):
            picture.repaint()

    def action_open(self, tab: str) -> None:
        self.post_message(SelectionChanged(tab))


class PondTab(BasePondTab):
    BINDINGS = [bind("enter", "open('life')", "Show the followed swimmer's life and family")]

    @property
    def help_text(self) -> str:
        return (
            "Nothing is rewarded in a pond: swimmers that find food and mates have children, and "
            "the others die without any. Children inherit their parents' bodies and strokes with "
            "small changes, so the swimming improves by itself. The picture follows the swimmer in "
            "brackets, and the line above it says what that swimmer is doing.\n\n"
            f"Energy is counted in units, and a piece of food gives {self.run.food_energy:,}. "
            "Living and swimming use energy up, and a swimmer dies when it has none left."
        )

    def update(self) -> None:
        picture, hint = self.query_one(PondPicture), "a piece of food gives {:,} units of energy"
        if picture.border_subtitle != (hint := hint.format(self.run.food_energy)):
            picture.border_subtitle = hint
        super().update()

    def compose(self) -> ComposeResult:
        yield PondPicture(self.run)
        with Vertical(id="side", classes="wide-only"):
            yield LifeStory(self.run, with_traits=False)
            yield PopulationChart(self.run)
            yield SpeciesChart(self.run)


class HistoryTab(BasePondTab):
    help_text = (
        "Time runs from left to right in epochs, which are fixed stretches of the pond's time. At "
        "the top each colour is a species, or group of close relatives, and its height is its "
        "share of the population. A new species starts inside its parent, and counts as its "
        "parent if it is too small to draw. Grey is the founders' small families. Below are the "
        "numbers of swimmers and of pieces of food, and the average of an inherited trait. The "
        "food is off the scale at first, until the swimmers have learnt to eat it."
    )
    BINDINGS = [
        bind("left", "screen.epochs(-1)", "Go back one epoch", "epoch", "←→"),
        bind("right", "screen.epochs(1)", "Go on one epoch"),
        bind("enter", "open('pond')", "Watch the pond from this epoch", "watch", "⏎"),
        bind("down", "trait(1)", "Chart the next trait", "trait", "↑↓"),
        bind("up", "trait(-1)", "Chart the previous trait"),
    ]

    def compose(self) -> ComposeResult:
        yield SpeciesChart(self.run)
        with Horizontal():
            yield PopulationChart(self.run)
            yield TraitChart(self.run)

    def action_trait(self, change: int) -> None:
        self.query_one(TraitChart).next_trait(change)


class LifeTab(BasePondTab):
    help_text = (
        "The family of the followed swimmer, with its grandparents at the top and its children at "
        "the bottom. Compare their shapes to see what was inherited. The other panel tells the "
        "life of the selected one, and lists its inherited traits."
    )
    BINDINGS = [
        bind("up", "move(-1, 0)", "Select a parent", "relatives", "←→↑↓"),
        bind("down", "move(1, 0)", "Select a child"),
        bind("left", "move(0, -1)", "Select the relative on the left"),
        bind("right", "move(0, 1)", "Select the relative on the right"),
        bind("space", "center", "Show the selected relative's own family", "its family"),
        bind("enter", "watch", "Watch it; from its birth if it is not alive", "watch", "⏎"),
    ]

    def compose(self) -> ComposeResult:
        yield FamilyTree(self.run)
        yield LifeStory(self.run, with_traits=True)

    def update(self) -> None:
        self.query_one(FamilyTree).update()
        self.query_one(LifeStory).repaint()

    def action_move(self, down: int, right: int) -> None:
        self.query_one(FamilyTree).move(down, right)
        self.update()

    def action_center(self) -> None:
        self.query_one(FamilyTree).center_on_followed()
        self.update()

    def action_watch(self) -> None:
        if (player := self.run.player) and player.selected is not None and player.place is None:
            self.run.go_to(self.run.saved.seconds(player.lives.life(player.selected).birth_time))
        self.action_open("pond")
