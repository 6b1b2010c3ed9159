"""The words that describe a living swimmer, given its row in a pond's snapshot."""

import colorsys

import numpy as np

from lollop.reading import SavedEcosystem
from lollop.worlds.ecosystem import Goal, Snapshot

HUNGRY_SHARE = 0.5  # of the mean energy
_GOALS = {
    Goal.NOTHING: "wandering",
    Goal.MATE: "courting #{}",
    Goal.PREY: "hunting #{}",
    Goal.ESCAPE: "fleeing from #{}",
}
_HUES = ("red", "yellow", "green", "cyan", "blue", "pink")  # at equal steps round the circle


def activity(now: Snapshot, row: int) -> str:
    """Returns a sentence such as "#7 is hungry and swimming to green food"."""
    hunger = "hungry and " if now.energies[row] < HUNGRY_SHARE * now.energies.mean() else ""
    if (goal := Goal(now.goals[row])) == Goal.FOOD:
        return f"#{now.ids[row]} is {hunger}swimming to {_wanted_food(now, row)}"
    return f"#{now.ids[row]} is {hunger}{_GOALS[goal].format(now.goal_ids[row])}"


def _wanted_food(now: Snapshot, row: int) -> str:
    """Names the colour, which explains why a swimmer passes other food by."""
    pieces = np.flatnonzero((now.food == now.goal_places[row]).all(axis=1))
    if not len(pieces):  # it has just been eaten
        return "food"
    hue, _, _ = colorsys.rgb_to_hsv(*now.food_colors[pieces[0]])
    return f"{_HUES[round(hue * len(_HUES)) % len(_HUES)]} food"


def vital_signs(now: Snapshot, row: int, run: SavedEcosystem) -> list[str]:
    meals, children = now.meals[row], now.children[row]
    return [
        f"age {run.seconds(now.ages[row]):.0f} s",
        f"{meals} meal{'' if meals == 1 else 's'}",
        f"{children} child{'' if children == 1 else 'ren'}",
        f"energy {now.energies[row]:,} units",
    ]
