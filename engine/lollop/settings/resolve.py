"""A run's settings, checked in full."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from lollop.errors import InputError, SettingError
from lollop.schema import Table, about
from lollop.selection import SCHEMES, scheme_type
from lollop.selection.interface import Scheme
from lollop.settings.fields import Field, fields_of, fill
from lollop.settings.formula import Formula
from lollop.settings.layers import Layer, layer_from, layers_of
from lollop.store.reader import RunReader
from lollop.text import choose, printable, quoted, suggestion
from lollop.worlds import FIRST_WORLD, WORLDS, world_type
from lollop.worlds.evaluator import Evaluator
from lollop.worlds.gaits.descriptors import GAIT_TRAITS
from lollop.worlds.interface import Trait, World

MAX_POPULATION, MAX_GENERATIONS = 100_000, 10_000_000
FIXED_FOR_A_RUN = ("world", "seed", "descriptors", "extra_traits")


class _SchemeChoice(Table):
    scheme: Annotated[str, about(f"How parents are chosen: {', '.join(SCHEMES)}.")] = "roulette"


class _General(Table):
    world: Annotated[str, about(f"The kind of creature: {', '.join(WORLDS)}.")] = FIRST_WORLD
    seed: Annotated[int, about("Decides every random draw.", ge=0, le=2**63 - 1)] = 0
    population: Annotated[int, about("Individuals alive at once.", ge=1, le=MAX_POPULATION)] = 500
    generations: Annotated[
        int, about("How many to run; they are numbered from 0.", ge=1, le=MAX_GENERATIONS)
    ] = 500
    stagnation_limit: Annotated[
        int,
        about(
            "Stop after this many without a better best; 0 never does.", ge=0, le=MAX_GENERATIONS
        ),
    ] = 0
    fitness: Annotated[str, about("A formula over the world's traits.")] = "0"
    descriptors: Annotated[bool, about("Add the gait descriptors to everyone's traits.")] = False
    extra_traits: Annotated[
        tuple[str, ...], about("Optional traits to record, besides those that selection uses.")
    ] = ()
    selection: _SchemeChoice = msgspec.field(default_factory=_SchemeChoice)


@dataclass(frozen=True)
class Settings:
    """Make one with `load_settings` or `stored_settings`."""

    values: dict[str, Any]  # every setting, by dotted key
    fields: dict[str, Field] = field(compare=False)
    traits: tuple[Trait, ...] = field(compare=False)  # those that a run records, in order
    formula: Formula = field(compare=False)

    @property
    def seed(self) -> int:
        return int(self.values["seed"])

    @property
    def generations(self) -> int:
        return int(self.values["generations"])

    @property
    def world_settings(self) -> Any:
        return fill(world_type(self.values["world"]).settings_type, self.values)

    @property
    def objective_key(self) -> tuple[str, Any]:
        """Fitness compares from one generation to another while this stays."""
        return self.values["fitness"], self.world_settings

    def make_world(self) -> World:
        return world_type(self.values["world"])(self.world_settings)

    def make_evaluator(self) -> Evaluator:
        return Evaluator(self.make_world(), self.traits)

    @property
    def trait_names(self) -> list[str]:
        return [trait.name for trait in self.traits]

    def with_descriptors(self) -> "Settings":
        return self.for_new_run({"descriptors": True})

    def make_scheme(self) -> Scheme:
        scheme = scheme_type(self.values["selection.scheme"])
        own = fill(scheme.settings_type, self.values, "selection.")
        return scheme(own, self.values["population"])

    def changed(
        self, changes: Mapping[str, Any], fixed: Sequence[str] = FIXED_FOR_A_RUN
    ) -> "Settings":
        """These settings, with changes that a run can take part-way."""
        layers = [layer_from(self.values, ""), layer_from(changes, "")]
        changed = resolve(layers, self.trait_names if "descriptors" in fixed else None)
        for key in fixed:
            if changed.values[key] != self.values[key]:
                raise SettingError(f"A run keeps its {key}. Fork it, or start another.", key)
        return changed

    def for_new_run(self, changes: Mapping[str, Any]) -> "Settings":
        """These settings with changes that may alter the seed and the recorded traits."""
        return self.changed(changes, fixed=("world",))

    def to_toml(self, heading: Sequence[str] = (), with_seed: bool = True) -> str:
        """Every setting with its help. Reading it back gives the same settings."""
        lines, table = [f"# {printable(line)}" for line in heading], ""
        for key in sorted(self.values, key=lambda key: "." in key):
            if key == "seed" and not with_seed:
                continue
            own_table, _, name = key.rpartition(".")
            if own_table != table:
                table = own_table
                lines += ["", f"[{table}]"]
            lines += [f"# {self.fields[key].help}", f"{name} = {as_toml(self.values[key])}"]
        return "\n".join(lines) + "\n"


def as_toml(value: Any) -> str:
    rows = value.split("\n") if isinstance(value, str) else []
    if len(rows) < 2:
        return json.dumps(value, ensure_ascii=False)
    return "\n".join(['"""', *(json.dumps(row, ensure_ascii=False)[1:-1] for row in rows), '"""'])


def load_settings(
    source: str | Path, changes: Mapping[str, Any] | None = None, seed: int = 0
) -> Settings:
    """From a preset's name or a TOML file. `seed` serves unless they or `changes` give one."""
    lowest = layer_from({"seed": seed}, "")
    return resolve([lowest, *layers_of(source), layer_from(changes or {}, "")])


def stored_settings(
    values: Mapping[str, Any], source: Path, traits: Collection[str] | None = None
) -> Settings:
    """From the values in a file, and the names of the traits that it records, if it has any."""
    return resolve([layer_from(values, str(source))], traits)


def settings_of_run(reader: RunReader, generation: int | None = None) -> Settings:
    """The settings in force in a generation; by default, the latest."""
    values = reader.settings if generation is None else reader.settings_at(generation)
    return stored_settings(values, reader.path, reader.header.traits)


def refuse_going_back(settings: Settings, done: int) -> None:
    if settings.generations < done:
        raise InputError(
            f"The run already has {done} generations, more than {settings.generations}. "
            "Give the total, not the number to add."
        )


def resolve(layers: Sequence[Layer], recorded: Collection[str] | None = None) -> Settings:
    """Later layers win. `recorded` names the traits of a run that has already begun."""
    given: Layer = {}
    scheme_name = _SchemeChoice().scheme
    for layer in layers:
        scheme_before = scheme_name
        scheme_name = _choice(given | layer, "selection.scheme", SCHEMES)
        if scheme_before != scheme_name:  # the old one's settings go, though a name be shared
            old, new = _scheme_fields(scheme_before), _scheme_fields(scheme_name)
            kept = {key for key, own in new.items() if old.get(key, own) == own}
            given = {k: v for k, v in given.items() if k in kept or not k.startswith("selection.")}
        given = {key: value for key, value in given.items() if key not in layer} | layer

    world_name = _choice(given, "world", WORLDS)
    world = world_type(world_name)
    fields = fields_of(_General) | _scheme_fields(scheme_name) | fields_of(world.settings_type)
    values = {key: field.default for key, field in fields.items()}
    for key, own in given.items():
        with _blaming(given, key):
            if key not in fields:
                raise InputError(_unknown_key_message(key, fields))
            values[key] = fields[key].convert(own.value)
    values |= {"world": world_name, "selection.scheme": scheme_name}

    with _blaming(given):
        made = world(fill(world.settings_type, values))
        scheme = scheme_type(scheme_name)
        needs = scheme(fill(scheme.settings_type, values, "selection."), values["population"]).needs
    with _blaming(given, "descriptors"):
        if values["descriptors"] and not world.has_gaits:
            raise InputError(f"The world {world_name} has no gaits. Leave descriptors out.")
    known = {trait.name: trait for trait in (*made.traits, *GAIT_TRAITS * world.has_gaits)}

    def checked(names: Sequence[str]) -> list[str]:
        names = [choose(name, known, "trait") for name in names]
        for name in names:
            _check_recorded(name, values["descriptors"], recorded)
        return names

    with _blaming(given, "fitness"):
        asked = checked(Formula(values["fitness"], list(known)).traits_used)
    with _blaming(given, "selection.scheme", "selection.axes"):
        asked += checked(needs)
    with _blaming(given, "extra_traits"):
        asked += checked(values["extra_traits"])
    if recorded is None:
        unwanted = set(getattr(made, "optional_traits", ())).difference(asked)
        offered = (*made.traits, *GAIT_TRAITS * values["descriptors"])
        recorded = [trait.name for trait in offered if trait.name not in unwanted]
    traits = tuple(known[name] for name in recorded if name in known)
    return Settings(values, fields, traits, Formula(values["fitness"], [e.name for e in traits]))


def _scheme_fields(name: str) -> dict[str, Field]:
    return fields_of(scheme_type(name).settings_type, "selection.")


def _check_recorded(trait: str, descriptors: bool, recorded: Collection[str] | None) -> None:
    if not descriptors and any(trait == each.name for each in GAIT_TRAITS):
        raise InputError(
            f"{quoted(trait)} is measured only in runs that start with descriptors = true."
        )
    if recorded is not None and trait not in recorded:
        raise InputError(
            f"This run does not record the trait {quoted(trait)}. "
            "Start a new run from its population, with --from."
        )


def _choice(given: Layer, key: str, options: Mapping[str, str]) -> str:
    own = fields_of(_General)[key]
    with _blaming(given, key):
        name = own.convert(given[key].value) if key in given else own.default
        return choose(name, options, key.rpartition(".")[2])


def _unknown_key_message(key: str, fields: Mapping[str, Field]) -> str:
    for name in SCHEMES:
        if key in _scheme_fields(name):
            return f'{key} belongs to another scheme. Set selection.scheme = "{name}" too.'
    if owners := [name for name in WORLDS if key in fields_of(world_type(name).settings_type)]:
        return f"{key} is a setting of {', '.join(owners)}, not of this world. Name such a preset."
    if key.endswith("preset"):
        return 'A preset is named on the first line of a file, as in preset = "thesis".'
    if inner := [known for known in fields if known.startswith(f"{key}.")]:
        return f"{quoted(key)} is a table. Set one of its keys, such as '{inner[0]}'."
    return f"Unknown setting {quoted(key)}. {suggestion(key, fields)}"


@contextmanager
def _blaming(given: Layer, *keys: str) -> Iterator[None]:
    """Begin an error with the place where the last of its settings was given."""
    try:
        yield
    except InputError as error:
        suspects = error.keys if isinstance(error, SettingError) else keys
        origins = [own.origin for key, own in given.items() if key in suspects]
        if isinstance(error, SettingError) and error.row is not None and suspects[0] in given:
            origins = [given[suspects[0]].origin_of_row(suspects[0], error.row)]
        message = f"{origins[-1]}: {error}" if any(origins[-1:]) else str(error)
        raise SettingError(message, *suspects) from None
