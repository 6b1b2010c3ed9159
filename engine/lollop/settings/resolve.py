"""Settings: a run's complete and checked settings, which make its world and its scheme."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import tomli_w

from lollop.errors import DamagedFileError, InputError, SettingError
from lollop.selection import EXTERNAL, scheme_type
from lollop.selection.external import DRIVEN_FROM_OUTSIDE
from lollop.selection.interface import Scheme
from lollop.selection.nsga2 import Nsga2
from lollop.settings.checking import (
    check_ecosystem,
    check_together,
    check_values,
    merge_layers,
    world_named,
)
from lollop.settings.contest import ContestSettings, contest_keys, contest_settings, opposed
from lollop.settings.fields import Field, declares, fill, task_of, trials_of
from lollop.settings.formula import Formula
from lollop.settings.layers import SET_BY_TASK, Default, Layer, layer_from, layers_of
from lollop.settings.objectives import Objectives, objective_texts
from lollop.store.reader import RecordReader
from lollop.store.records import Opponent
from lollop.tasks.table import COMBINATIONS, Task
from lollop.text import choose, printable
from lollop.worlds import ECOSYSTEMS, any_world_type, ecosystem_type, world_type
from lollop.worlds.ecosystem import EcosystemWorld
from lollop.worlds.evaluator import PYTHON_FITNESS, Evaluator
from lollop.worlds.interface import Trait, World
from lollop.worlds.opponents import Opponents
from lollop.worlds.repeated import RepeatedWorld


@dataclass(frozen=True)
class Settings:
    """Make one with `load_settings` or `stored_settings`."""

    values: dict[str, Any]  # every setting, by dotted key
    fields: dict[str, Field] = field(compare=False)
    traits: tuple[Trait, ...] = field(compare=False)  # those that a run records, in order
    formula: Formula = field(compare=False)
    opponents: Opponents | None = None  # whom a creature of a contest is evaluated against

    @property
    def seed(self) -> int:
        return int(self.values["seed"])

    @property
    def generations(self) -> int:
        return int(self.values["generations"])

    @property
    def world_settings(self) -> Any:
        return fill(any_world_type(self.values["world"]).settings_type, self.values)

    @property
    def is_ecosystem(self) -> bool:
        """An ecosystem has no fitness, scheme or task, and `make_world` refuses it."""
        return self.values["world"] in ECOSYSTEMS

    @property
    def fixed_once_begun(self) -> tuple[str, ...]:
        """The keys that not even a fork may change, if it keeps the run's history."""
        if self.is_ecosystem:
            return "world", "population", *ecosystem_type(self.values["world"]).fixed_settings
        traits = "descriptors", "gait_rules", "extra_traits"
        return "world", *traits, *["contest.species"] * bool(self.contest), *self._fixed_by_world

    @property
    def _fixed_by_world(self) -> tuple[str, ...]:
        return getattr(any_world_type(self.values["world"]), "fixed_settings", ())

    @property
    def fixed_for_a_run(self) -> tuple[str, ...]:
        return *self.fixed_once_begun, "seed"

    def make_any_world(self) -> World | EcosystemWorld:
        """For what both kinds have, such as `to_text` and `from_text`."""
        return self.make_ecosystem() if self.is_ecosystem else self.make_world()

    def make_ecosystem(self) -> EcosystemWorld:
        return ecosystem_type(self.values["world"])(self.world_settings)

    @property
    def task(self) -> Task | None:
        return task_of(self.values)

    @property
    def contest(self) -> ContestSettings | None:
        return contest_settings(self.values)

    def facing(
        self, side: int, opponents: Sequence[Opponent], checked_for: Path | None = None
    ) -> "Settings":
        """Returns a contest's settings in which a creature takes `side` against these opponents.

        Genomes from the file `checked_for` are first checked, as if a user had typed them.
        """
        genomes = [opponent.genome for opponent in opponents]
        if checked_for:
            world = self.make_world()
            genomes = [world.from_text(world.to_text(one), str(checked_for)) for one in genomes]
        keys = tuple(opponent.key for opponent in opponents)
        return replace(self, opponents=Opponents(side, tuple(genomes), keys))

    def rise_in_difficulty(self, measures: Mapping[str, Any]) -> dict[str, float]:
        """Returns the change, if any, that a generation with these measures has earned."""
        if not (task := self.task):
            return {}
        difficulty = task.difficulty_after(measures["mean_jittered_fitness"])
        return {"task.difficulty": difficulty} if difficulty != task.difficulty else {}

    @cached_property
    def objective_key(self) -> tuple[Any, ...]:
        """The settings that define fitness. Two scores are comparable only if this is equal."""
        return self.values["fitness"], trials_of(self.values), self.world_settings

    def make_world(self) -> World:
        world = world_type(self.values["world"])(self.world_settings)
        trials, combine = trials_of(self.values)
        combine = choose(combine, COMBINATIONS, "way to combine trials")
        if self.contest:
            return opposed(world, self.values, self.opponents, combine)
        if trials == 1 or self.task:  # a world with a task runs the trials itself
            return world
        return cast(World, RepeatedWorld(world, trials, combine))

    def make_evaluator(self) -> Evaluator:
        return Evaluator(self.make_world(), self.traits, self.values["gait_rules"])

    @property
    def trait_names(self) -> list[str]:
        return [trait.name for trait in self.traits]

    @property
    def uses_python_fitness(self) -> bool:
        """Whether selection needs the user's Python function, which no file holds."""
        if PYTHON_FITNESS not in self.traits:
            return False
        objectives = Objectives(objective_texts(self.values), self.trait_names)
        used = *self.formula.traits_used, *objectives.traits_used, *self.make_scheme().needs
        return PYTHON_FITNESS.name in used

    @property
    def is_recording(self) -> bool:
        """Whether an outside optimiser makes the generations."""
        return self.values.get("selection.scheme") == EXTERNAL

    def with_descriptors(self) -> "Settings":
        """Gaits that a run did not record are labelled by the newest rules."""
        if self.values["descriptors"]:
            return self
        return self.for_new_run({"descriptors": True, "gait_rules": 2})

    def make_scheme(self) -> Scheme:
        scheme = scheme_type(self.values["selection.scheme"])
        table = fill(scheme.settings_type, self.values, "selection.")
        made = scheme(table, self.values["population"])
        if isinstance(made, Nsga2):
            made.objectives = Objectives(self.values["selection.objectives"], self.trait_names)
        return made

    def changed(self, changes: Mapping[str, Any], fixed: Sequence[str] | None = None) -> "Settings":
        """Returns these settings with changes. Changing a key in `fixed` raises SettingError.

        By default the fixed keys are those that a run under way cannot change.
        """
        fixed = self.fixed_for_a_run if fixed is None else fixed
        current = layer_from(self.values, "")
        current |= {key: Default(*current[key]) for key in self._keys_that_follow_a_task()}
        layers, keeps_traits = [current, layer_from(changes, "")], "descriptors" in fixed
        added = [key for key in layers[1] if key.partition(".")[0] == "task"]
        if added and keeps_traits and not (self.task or declares(self.values["world"], "task")):
            raise SettingError("A run cannot gain a task. Start a new run, with --from.", *added)
        added = contest_keys(self.values["world"], layers[1])
        if added and keeps_traits and not self.contest:
            raise SettingError("A run cannot become a contest. Start one, with --from.", *added)
        if "world" in fixed and world_named(layers) != self.values["world"]:
            raise SettingError("A run keeps its world. Start another.", "world")
        changed = resolve(layers, self.trait_names if keeps_traits else None)
        for key in fixed:
            if changed.values[key] != self.values[key]:
                may_fork = key not in self.fixed_once_begun
                advice = "Fork it, or start another" if may_fork else "Start another, with --from"
                raise SettingError(f"A run keeps its {key}. {advice}.", key)
        return replace(changed, opponents=self.opponents)

    def _keys_that_follow_a_task(self) -> list[str]:
        values = self.values
        return [
            key
            for key, task_key in SET_BY_TASK.items()
            if key in values and values[key] == values.get(task_key, values[key])
        ]

    def for_new_run(self, changes: Mapping[str, Any]) -> "Settings":
        """Returns these settings with changes that may alter the seed and the recorded traits."""
        return self.changed(changes, fixed=("world",))

    def to_toml(self, heading: Sequence[str] = (), with_seed: bool = True) -> str:
        """Returns a settings file with every setting and its help."""
        lines, table = [f"# {printable(line)}" for line in heading], ""
        repeated = self._keys_that_follow_a_task() if self.task else []
        for key in sorted(self.values, key=lambda key: "." in key):
            if key in repeated or (key == "seed" and not with_seed):
                continue
            table_of_key, _, name = key.rpartition(".")
            if table_of_key != table:
                table = table_of_key
                lines += ["", f"[{table}]"]
            lines += [f"# {self.fields[key].help}", f"{name} = {as_toml(self.values[key])}"]
        return "\n".join(lines) + "\n"


def as_toml(value: Any) -> str:
    if isinstance(value, list | tuple):  # tomli_w would give each item a line
        return f"[{', '.join(map(as_toml, value))}]"
    if isinstance(value, str) and "\n" in value:
        value += "\n"  # so that the closing quotes get their own line
    return tomli_w.dumps({"x": value}, multiline_strings=True).removeprefix("x = ").rstrip()


def load_settings(
    source: str | Path, changes: Mapping[str, Any] | None = None, seed: int = 0
) -> Settings:
    """Loads a preset or a TOML file. `seed` is used unless that or `changes` sets one."""
    lowest = layer_from({"seed": seed}, "")
    return resolve([lowest, *layers_of(source), layer_from(changes or {}, "")])


def stored_settings(
    values: Mapping[str, Any], source: Path, traits: Collection[str] | None = None
) -> Settings:
    """Checks the values stored in the file `source`. `traits` are those that the file records."""
    return resolve([layer_from(values, str(source))], traits)


def settings_of_run(reader: RecordReader[Any, Any], generation: int | None = None) -> Settings:
    """Returns the settings in force in a generation; by default, the latest."""
    values = reader.settings if generation is None else reader.settings_at(generation)
    settings = stored_settings(values, reader.path, reader.header.traits)
    if len(reader.species) != (contest.species if (contest := settings.contest) else 0):
        raise DamagedFileError(f"{reader.path} is damaged: its settings name other species.")
    return settings


def check_can_evolve(settings: Settings, has_function: bool = False) -> None:
    """Raises InputError if lollop's own search cannot make generations with these settings."""
    if settings.is_recording:
        raise InputError(DRIVEN_FROM_OUTSIDE)
    check_has_function(settings, has_function)


def check_has_function(settings: Settings, has_function: bool) -> None:
    if settings.uses_python_fitness and not has_function:
        raise InputError(
            "This run's fitness is a Python function, which no file holds. Pass it as fitness= to "
            "lollop.resume or lollop.evolve, or set fitness to a formula over other traits."
        )


def check_total_generations(settings: Settings, done: int) -> None:
    if settings.generations < done:
        raise InputError(
            f"The run already has {done} generations, more than {settings.generations}. "
            "Give the total, not the number to add."
        )


def resolve(layers: Sequence[Layer], recorded: Collection[str] | None = None) -> Settings:
    """Later layers win. `recorded` names the traits of a run that has already begun."""
    if (world := world_named(layers)) in ECOSYSTEMS:
        return Settings(*check_ecosystem(layers), ecosystem_type(world).traits, Formula("0", []))
    given = merge_layers(layers)
    values, fields = check_values(given)
    traits = check_together(given, values, recorded)
    formula = Formula(values["fitness"], [trait.name for trait in traits])
    return Settings(values, fields, traits, formula)
