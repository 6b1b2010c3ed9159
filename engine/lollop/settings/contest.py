"""The [contest] table. A run that has any of its keys evolves creatures against each other."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, cast

from lollop.errors import InputError, SettingError
from lollop.schema import Table, about
from lollop.settings.fields import declares, fill
from lollop.settings.layers import Default, Layer
from lollop.store.contest_records import can_name_species
from lollop.text import choose
from lollop.worlds.interface import World
from lollop.worlds.matches import SCORE, contest_of
from lollop.worlds.opponents import Opponents, OpposedWorld

CHAMPION, SAMPLE, HALL_OF_FAME = OPPONENTS = "champion", "sample", "hall-of-fame"
MAX_MATCHES = 100

# Why these settings must keep their defaults in a contest.
_FIXED = {
    "trials": (1, "its trials are matches. Set contest.matches instead"),
    "stagnation_limit": (0, "scores against changing opponents cannot show stagnation"),
    "descriptors": (False, "gaits are measured of a creature that is alone"),
    "gait_rules": (1, "gaits are measured of a creature that is alone"),
}


class ContestSettings(Table):
    species: Annotated[
        int, about("With 2, each has its own population and meets the other.", ge=1, le=2)
    ] = 2
    opponents: Annotated[str, about(f"Whom a creature meets: {', '.join(OPPONENTS)}.")] = CHAMPION
    matches: Annotated[int, about("How many each birth plays.", ge=1, le=MAX_MATCHES)] = 2

    def __post_init__(self) -> None:
        try:
            self.opponents = choose(self.opponents, OPPONENTS, "choice of opponents")
        except InputError as error:
            raise SettingError(str(error), "contest.opponents") from None


def contest_keys(world: str, keys: Iterable[str]) -> list[str]:
    """Returns the keys of [contest], or none if a plug-in world has its own table of that name."""
    found = [key for key in keys if key.startswith("contest.")]
    return found if found and not declares(world, "contest") else []


def contest_settings(values: dict[str, Any]) -> ContestSettings | None:
    """Returns the table among checked values, if they have one."""
    if "contest.species" not in values or declares(values["world"], "contest"):
        return None
    return cast(ContestSettings, fill(ContestSettings, values, "contest."))


def with_score_as_fitness(given: Layer) -> Layer:
    """Replaces a formula that the user did not choose, in a run that becomes a contest."""
    if "fitness" in given and not isinstance(given["fitness"], Default):
        return given
    return given | {"fitness": Default(SCORE.name, "")}


def opposed(
    world: World, values: Mapping[str, Any], opponents: Opponents | None, combine: str = "mean"
) -> World:
    """Returns the world in which an evaluation is a creature's matches."""
    if not (contest := contest_of(world)):
        raise SettingError(
            f"The world {values['world']} has no contest, so its creatures cannot meet. "
            "Try the preset blocks-cube or voxels-tag.",
            *contest_keys(values["world"], values),
        )
    if not can_name_species(contest.roles or ()):
        raise InputError(f"The roles of the world {values['world']} must be two different words.")
    if contest.roles and values["contest.species"] != len(contest.roles):
        roles = " and ".join(contest.roles)
        raise SettingError(f"This contest needs two species: {roles}.", "contest.species")
    return cast(World, OpposedWorld(world, contest, opponents, combine))


def check_suits_a_contest(values: Mapping[str, Any]) -> None:
    if "task.name" in values:
        message = "A contest has its own field, so it cannot have a task. Leave one of them out."
        raise SettingError(message, *(key for key in values if key.startswith("task.")))
    for key, (default, reason) in _FIXED.items():
        if not declares(values["world"], key) and values[key] != default:
            raise SettingError(f"A contest cannot have {key}: {reason}.", key)
    if values["selection.scheme"] == "by-eye":
        message = "A contest cannot be bred by eye: its matches choose the parents."
        raise SettingError(message, "selection.scheme")
