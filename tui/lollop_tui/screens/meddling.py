"""The dialogs for meddling with a pond."""

from collections.abc import Callable

from lollop.errors import InputError
from lollop.playback.pond_player import PondPlayer
from lollop.reading import is_ecosystem, run_files
from lollop.run.meddling import genome_to_introduce
from lollop.text import typed_path
from lollop.worlds.ecosystem import Clone, Cull, DropFood, Intervention, Introduce, SetFoodRate
from lollop_tui.base_app import BaseApp
from lollop_tui.models.pond import PondModel
from lollop_tui.widgets.dialogs import ChoiceDialog, TextDialog

COPIES = 8  # a single newcomer would seldom find a mate of its kind
# By key: the method of `Meddling`, and its description.
ACTIONS = {
    "d": ("drop_food", "Drop food here"),
    "F": ("set_food_rate", "Change how fast food falls"),
    "X": ("cull", "Cull swimmers"),
    "C": ("clone", "Clone the followed swimmer"),
    "I": ("introduce", "Bring in swimmers from another pond"),
}
FOOD_RATES = {
    "1": (1.0, "As the settings say"),
    "0": (0.0, "None at all: a famine"),
    "h": (0.5, "Half as fast"),
    "2": (2.0, "Twice as fast"),
    "4": (4.0, "Four times as fast"),
}


class Meddling:
    def __init__(self, app: BaseApp, run: PondModel, fork: Callable[[], object]) -> None:
        self._app, self._run, self._fork = app, run, fork

    def offer(self) -> None:
        options = {key: text for key, (_, text) in ACTIONS.items()}
        question = "What you do is recorded, so the run still repeats exactly."
        ChoiceDialog("Meddle", question, options).ask(self.start)

    def start(self, key: str) -> None:
        """Do the action with this key. Only the present can be changed, so offer to go there."""
        run, action = self._run, getattr(self, ACTIONS[key][0])
        if run.at_present:
            action()
            return

        def go(answer: str) -> None:
            if answer == "n":
                run.pause_at_present(action)
            else:
                self._fork()

        pausing = "Pause the run, go" if run.engine_is_running else "Go"
        options = {
            "n": f"{pausing} to the present, and meddle there",
            "f": f"Fork a new run from epoch {run.epoch}",
        }
        question = "The run has gone on past this moment, and its past cannot be changed."
        ChoiceDialog(ACTIONS[key][1], question, options).ask(go)

    @property
    def _player(self) -> PondPlayer:
        assert self._run.player
        return self._run.player

    def _do(self, intervention: Intervention, message: str) -> None:
        self._run.meddle(intervention, lambda: self._player.tell(message))

    def drop_food(self) -> None:
        food = DropFood(*self._run.here)
        self._do(food, f"You dropped {food.pieces} pieces of food")

    def set_food_rate(self) -> None:
        def set_rate(key: str) -> None:
            factor = FOOD_RATES[key][0]
            self._do(SetFoodRate(factor), f"Food now falls at {factor:g} times its rate")

        options = {key: text for key, (_, text) in FOOD_RATES.items()}
        ChoiceDialog("Food", "How fast should food fall from now on?", options).ask(set_rate)

    def cull(self) -> None:
        player, now = self._player, self._player.snapshot
        culls = {}
        if (row := player.row_of(player.selected)) is not None:
            kin = tuple(now.ids[now.species == now.species[row]].tolist())
            culls["o"] = Cull((int(now.ids[row]),)), f"#{player.selected}"
            culls["s"] = Cull(kin), f"all {len(kin):,} of species {now.species[row]}"
        culls["h"] = Cull(share=0.5), "half of the swimmers"
        culls["9"] = Cull(share=0.9), "nine swimmers in ten"

        def cull(key: str) -> None:
            if key in culls:
                self._do(culls[key][0], f"You culled {culls[key][1]}")

        options = {"n": "Cull nobody"} | {key: f"Cull {who}" for key, (_, who) in culls.items()}
        ChoiceDialog("Cull", "This cannot be undone.", options).ask(cull)

    def clone(self) -> None:
        if (swimmer := self._player.selected) is None:
            raise InputError("No swimmer is followed. Press tab to follow one.")
        if self._player.place is None:
            copies = Introduce(self._player.lives.genome(swimmer), COPIES, self._run.here)
            self._do(copies, f"You brought back {COPIES} copies of #{swimmer}")
        else:
            self._do(Clone(swimmer, COPIES), f"You made {COPIES} clones of #{swimmer}")

    def introduce(self) -> None:
        def bring_in(source: str) -> None:
            genome = genome_to_introduce(typed_path(source), None, run.saved)
            self._do(Introduce(genome, COPIES, run.here), f"You brought in {COPIES} swimmers")

        run = self._run
        others = [path.stem for path in run_files() if is_ecosystem(path) and path != run.path]
        prompt = "Name a genome's file, or a pond to copy its most prolific swimmer:"
        self._app.push_screen(TextDialog("Bring in", prompt, "".join(others[:1]), bring_in))
