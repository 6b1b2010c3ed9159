"""The settings that a run has whatever its world: in ordinary evolution, and in an ecosystem."""

from typing import Annotated

import msgspec

from lollop.schema import Table, about
from lollop.selection import SCHEMES
from lollop.tasks.table import COMBINATIONS, MAX_TRIALS
from lollop.worlds import ECOSYSTEMS, FIRST_WORLD, WORLDS

MAX_POPULATION, MAX_GENERATIONS = 100_000, 10_000_000

_World = Annotated[str, about(f"The kind of creature: {', '.join(WORLDS | ECOSYSTEMS)}.")]
_Seed = Annotated[int, about("Decides every random draw.", ge=0, le=2**63 - 1)]


class SchemeChoice(Table):
    scheme: Annotated[str, about(f"How parents are chosen: {', '.join(SCHEMES)}.")] = "roulette"


class GeneralSettings(Table):
    world: _World = FIRST_WORLD
    seed: _Seed = 0
    population: Annotated[int, about("Individuals alive at once.", ge=1, le=MAX_POPULATION)] = 500
    generations: Annotated[
        int, about("How many generations to run. The first is 0.", ge=1, le=MAX_GENERATIONS)
    ] = 500
    stagnation_limit: Annotated[
        int,
        about(
            "Stop after this many generations without a record. 0 never stops.",
            ge=0,
            le=MAX_GENERATIONS,
        ),
    ] = 0
    fitness: Annotated[str, about("A formula over the world's traits.")] = "0"
    trials: Annotated[
        int, about("The trials in an evaluation, with jitter or a task.", ge=1, le=MAX_TRIALS)
    ] = 1
    combine: Annotated[
        str, about(f"How each trait is combined over the trials: {', '.join(COMBINATIONS)}.")
    ] = "mean"
    shared_trials: Annotated[
        bool, about("Give a whole generation the same random trials, and not each birth its own.")
    ] = False
    descriptors: Annotated[bool, about("Add the gait descriptors to everyone's traits.")] = False
    gait_rules: Annotated[
        int, about("The rules that label recorded gaits: 1, or the more accurate 2.", ge=1, le=2)
    ] = 1
    extra_traits: Annotated[
        tuple[str, ...], about("Optional traits to record, besides those that selection uses.")
    ] = ()
    selection: SchemeChoice = msgspec.field(default_factory=SchemeChoice)


class GeneralEcosystemSettings(Table):
    world: _World = "pond"
    seed: _Seed = 0
    population: Annotated[
        int,
        about(
            "The number of founders. The food decides how many live on.", ge=1, le=MAX_POPULATION
        ),
    ] = 1000
    generations: Annotated[
        int, about("How many epochs to run; they are numbered from 0.", ge=1, le=MAX_GENERATIONS)
    ] = 200
