"""Saying in words what a run rewards.

A formula is not read but tried: each trait in turn is swept from small to large while the others
stay at random values. So the answer holds however the formula is written.
"""

import functools
import random
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lollop.errors import InputError
from lollop.numerics.arrays import Bools, Floats
from lollop.settings.formula import Formula
from lollop.settings.objectives import FITNESS, objective_texts

# What more of a trait amounts to. A trait that is not listed goes by its own name.
PHRASES = {
    "air_time": "time in the air",
    "airborne": "leaping",
    "approach": "nearing the light",
    "arch": "legs",
    "caught": "a catch",
    "center_height": "a raised body",
    "climb": "climbing",
    "completed": "stamina",
    "final_share": "ending near the cube",
    "frequency": "a fast rhythm",
    "gait_air": "leaping",
    "gait_period": "rhythm",
    "gait_rolling": "rolling",
    "gait_slip": "sliding",
    "gait_steadiness": "a steady pace",
    "genome_length": "a long genome",
    "goal": "reaching the goal",
    "head_contact": "a dragging head",
    "head_height": "a high head",
    "head_shake": "a shaky head",
    "holding": "holding the cube",
    "jump_height": "jumping high",
    "late_distance": "endurance",
    "lean": "rocking",
    "mean_share": "staying near the cube",
    "moves": "moving",
    "object_progress": "moving the object",
    "peak_height": "rising high",
    "points": "many points",
    "progress": "progress towards its goal",
    "python_fitness": "what your Python function returns",
    "score": "winning matches",
    "shape_match": "matching the target shape",
    "slip": "sliding",
    "springs": "many springs",
    "strokes": "fast strokes",
    "target_gap": "distance from the target",
    "targets_reached": "reaching targets",
    "tile_score": "resting on a tile of its own colour",
    "time": "taking long",
    "time_up": "staying up",
    "to_goal": "distance from the goal",
    "upright": "staying upright",
    "visited": "exploring",
    "wins": "winning matches",
    "work": "effort",
}
# These are never above 1, which decides the direction of a term such as (1 - airborne)^2.
SHARES = frozenset(
    {"airborne", "caught", "clashing", "color_match", "completed", "final_share", "gait_air"}
    | {"gait_contact", "gait_steadiness", "gait_straightness", "goal", "head_contact", "holding"}
    | {"lean", "mean_share", "quadrature", "score", "shape_match", "tilt", "upright", "wins"}
)
SWEEPS, MAX_NUMBERS = 100, 12  # for each trait; of the formula's own, that a sweep steps through
_SWEPT = np.append(0.0, np.geomspace(1e-3, 1e4, 22))
_NUMBER = re.compile(r"(?<![\w.])(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)


class Rewards(NamedTuple):
    """Phrases for a formula's traits, in the formula's order."""

    rewarded: list[str]
    penalised: list[str]
    mixed: list[str]  # more is sometimes better and sometimes worse


def reward_sentence(
    settings: Mapping[str, Any], traits: Sequence[str], width: int = 9999, named: bool = False
) -> str:
    """One sentence, from a run's setting values. It drops the last traits to fit `width`.

    If `named`, each phrase is followed by the name of its trait.
    """
    if settings.get("selection.scheme") == "by-eye":
        return "Rewards whatever you pick: this run is bred by eye."
    try:
        if objectives := objective_texts(settings):
            own = f"({' '.join(re.sub('#.*', '', settings[FITNESS]).split())})"
            texts = [re.sub(rf"(?i)\b{FITNESS}\b", own, text) for text in objectives]
        else:
            texts = [settings[FITNESS]]
        found = [rewards_of(text, tuple(traits), named) for text in texts]
    except InputError:  # a later release may have stored a formula that this one cannot read
        return f"Rewards {settings[FITNESS]}"
    lists = [
        list(dict.fromkeys(np.concatenate(kind).tolist())) for kind in zip(*found, strict=True)
    ]
    if not any(lists):
        return "Rewards nothing: every creature gets the same fitness."
    verbs = "trades off" if objectives and len(lists[0]) > 1 else "rewards", "penalises"
    for most in range(max(map(len, lists)), 0, -1):
        clauses = zip((*verbs, "depends on"), lists, strict=True)
        sentence = "; ".join(f"{verb} {_listed(one, most)}" for verb, one in clauses if one) + "."
        if len(sentence) <= width:
            break
    return sentence[0].upper() + sentence[1:]


def _listed(phrases: Sequence[str], most: int) -> str:
    *others, last = phrases if len(phrases) <= most else [*phrases[:most], "more"]
    return f"{', '.join(others)} and {last}" if others else last


@functools.lru_cache(16)
def rewards_of(text: str, traits: tuple[str, ...], named: bool = False) -> Rewards:
    formula, rewards = Formula(text, traits), Rewards([], [], [])
    numbers = np.array(list(dict.fromkeys(map(float, _NUMBER.findall(text))))[:MAX_NUMBERS])
    values = np.unique([*_SWEPT, *numbers, *(numbers * 1.001)])  # to get past each threshold
    ranges = [values[values <= 1] if name in SHARES else values for name in traits]
    generator = random.Random(0)
    others = np.column_stack([generator.choices(one.tolist(), k=SWEEPS) for one in ranges])
    for name in dict.fromkeys(formula.traits_used):
        column, phrase = traits.index(name), PHRASES.get(name, name.replace("_", " "))
        if named and name in PHRASES:
            phrase += f" ({name})"
        rows = others[:, None].repeat(len(ranges[column]), axis=1)
        rows[..., column] = ranges[column]
        fitness = formula.where_defined(rows.reshape(-1, len(traits))).reshape(SWEEPS, -1)
        steps, rounding = np.diff(fitness), 1e-9 * np.abs(fitness[:, 1:])
        rises, falls = steps > rounding, steps < -rounding
        if rises.any() != falls.any():
            (rewards.rewarded if rises.any() else rewards.penalised).append(phrase)
        elif (ideal := _ideal(ranges[column], rises, falls)) in numbers:
            rewards.rewarded.append(f"{name.replace('_', ' ')} near {ideal:g}")
        else:
            rewards.mixed.append(phrase)
    return rewards


def _ideal(values: Floats, rises: Bools, falls: Bools) -> float | None:
    """The value up to which every sweep rises, and from which it falls, if there is one."""
    up, down = np.flatnonzero(rises.any(axis=0)), np.flatnonzero(falls.any(axis=0))
    return float(values[down[0]]) if len(up) and up[-1] + 1 == down[0] else None
