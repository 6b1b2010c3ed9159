"""The `meddle` command, which records an intervention in a pond or lists the recorded ones."""

import math
import re
from typing import TYPE_CHECKING, Any

import click

from lollop.errors import InputError
from lollop.text import plain, quoted
from lollop_tui.cli.output import notify, print_table
from lollop_tui.formatting import counted, resume_advice, shell_path

if TYPE_CHECKING:
    from lollop.reading import SavedEcosystem
    from lollop.worlds.ecosystem import Intervention

# Each action, with the options that can go with it besides --time.
_ACTIONS = {
    "food": (),
    "drop_food": ("count",),
    "cull": (),
    "clone": ("count",),
    "introduce": ("count", "who", "at"),
}


@click.command()
@click.argument("name", metavar="RUN")
@click.option(
    "--food",
    type=float,
    metavar="FACTOR",
    help="Make food appear at this multiple of its usual rate.",
)
@click.option("--drop-food", metavar="X,Y", help="Scatter food around this place.")
@click.option(
    "--cull", metavar="WHO,…|N%", help="Kill these swimmers, or this share of the living."
)
@click.option("--clone", metavar="WHO", help="Add a copy of a living swimmer beside it.")
@click.option("--introduce", metavar="RUN|FILE", help="Bring in a swimmer from a pond or a genome.")
@click.option("--who", metavar="WHO", help="Whom to bring from that pond. Default: most-prolific.")
@click.option("--at", metavar="X,Y", help="Where to bring it in. Default: anywhere.")
@click.option(
    "--count",
    type=int,
    metavar="N",
    help="The number of pieces of food, or of copies of a swimmer.",
)
@click.option(
    "--time",
    type=float,
    metavar="S",
    help="When to do it, in the pond's seconds. Default: the next epoch.",
)
def meddle(name: str, time: float | None, **options: Any) -> None:
    """Change a pond's food or its swimmers.

    The pond need not be running. With no option, this lists what has been done to it.
    The run records each intervention, so it still repeats exactly.
    """
    from lollop.reading import SavedEcosystem, find_file
    from lollop.reading.files import warn_of_damage
    from lollop.run import meddling

    run = warn_of_damage(SavedEcosystem(find_file(name)))
    given = {key: value for key, value in options.items() if value is not None}
    if not given and time is None:
        _list_interventions(run)
        return
    intervention = _intervention(run, given)
    if time is not None and not 0 <= time < math.inf:
        raise InputError("--time is in seconds from the pond's start, such as 2500.")
    step = None if time is None else round(min(time / run.step_seconds, 2**62))
    step = meddling.meddle(run.path, intervention, step)
    notify(f"At {run.seconds(step):,.10g} s: {_in_words(intervention)}.")
    if step >= run.setting_values()["generations"] * run.epoch_steps:
        total = step // run.epoch_steps + 1
        notify(
            "That is past the run's planned end. To reach it: "
            f"lollop resume {shell_path(run.path)} --generations {total}"
        )
    elif not run.engine:
        notify(resume_advice(run.path))


def _intervention(run: "SavedEcosystem", given: dict[str, Any]) -> "Intervention":
    from lollop.run.meddling import genome_to_introduce
    from lollop.worlds.ecosystem import Clone, Cull, DropFood, Introduce, SetFoodRate

    actions = [key for key in given if key in _ACTIONS]
    if len(actions) != 1:
        raise InputError(f"Give exactly one of {', '.join(map(_flag, _ACTIONS))}.")
    action, value = actions[0], given[actions[0]]
    for key in given.keys() - {action, *_ACTIONS[action]}:
        raise InputError(f"{_flag(key)} does not go with {_flag(action)}. Leave it out.")
    if action == "food":
        return SetFoodRate(value)
    if action == "drop_food":
        pieces = {"pieces": given["count"]} if "count" in given else {}
        return DropFood(*_place(value), **pieces)
    if action == "cull" and value.strip().endswith("%"):
        return Cull(share=_percentage(value) / 100)
    if action == "cull":
        return Cull(tuple(_living(run, who) for who in value.strip(" ,").split(",")))
    if action == "clone":
        return Clone(_living(run, value), given.get("count", 1))
    genome = genome_to_introduce(value, given.get("who"), run)
    return Introduce(genome, given.get("count", 1), _place(given["at"]) if "at" in given else None)


def _flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def _place(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, re.split(r"[,\s]+", plain(text).strip(" ()[]")))
    except ValueError:
        raise InputError(f"A place is X,Y, as in 40,25, not {quoted(text)}.") from None
    return x, y


def _percentage(text: str) -> float:
    try:
        if 0 < (percent := float(text.strip().removesuffix("%"))) <= 100:
            return percent
    except ValueError:
        pass
    raise InputError(f"A share is above 0% and up to 100%, not {quoted(text)}.")


def _living(run: "SavedEcosystem", who: str) -> int:
    individual = run.find(who)
    if (died := run.pedigree().death_time[individual]) >= 0:
        raise InputError(
            f"Individual {individual} died at {run.seconds(died):,.10g} s. To bring it back: "
            f"--introduce {shell_path(run.path)} --who {individual}"
        )
    return individual


def _list_interventions(run: "SavedEcosystem") -> None:
    rows = [
        (f"{run.seconds(time):,.10g}", time // run.epoch_steps, _in_words(intervention))
        for time, intervention in run.interventions()
    ]
    if rows:
        print_table(rows, ("seconds", "epoch", "intervention"), right=(0, 1))
    else:
        notify(f"Nobody has meddled with {run.path}. For the ways to: lollop meddle --help")


def _in_words(intervention: "Intervention") -> str:
    from lollop.worlds.ecosystem import Clone, Cull, DropFood, SetFoodRate

    match intervention:
        case SetFoodRate(factor=factor):
            return f"let food fall at {factor:g} times its rate"
        case DropFood(x=x, y=y, pieces=pieces):
            return f"drop {counted(pieces, 'piece')} of food at {x:g},{y:g}"
        case Cull(ids=ids, share=share):
            victims = [*map(str, ids), *[f"{100 * share:g}% of the living"] * (share > 0)]
            return f"cull {', '.join(victims)}"
        case Clone(id=original, copies=copies):
            return f"add {counted(copies, 'clone')} of swimmer {original}, if it is still alive"
    place = " at {:g},{:g}".format(*intervention.place) if intervention.place else ""
    return f"bring in {counted(intervention.copies, 'swimmer')}{place}"
