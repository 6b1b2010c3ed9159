"""A run's settings, checked in full."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from lollop.errors import InputError, SettingError
from lollop.run.fields import Field, fields_of, fill
from lollop.run.formula import Formula
from lollop.run.layers import Layer, layer_from, layers_of
from lollop.schema import Table, about
from lollop.selection import SCHEMES, scheme_type
from lollop.selection.interface import Scheme
from lollop.text import choose, printable, quoted, suggestion
from lollop.worlds import FIRST_WORLD, WORLDS, world_type
from lollop.worlds.gaits.described import described
from lollop.worlds.gaits.descriptors import GAIT_TRAITS, LABEL
from lollop.worlds.interface import World

MAX_POPULATION, MAX_GENERATIONS = 100_000, 10_000_000
FIXED_FOR_A_RUN = ("world", "seed", "descriptors")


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
    selection: _SchemeChoice = msgspec.field(default_factory=_SchemeChoice)


@dataclass(frozen=True)
class Settings:
    """Make one with `load_settings` or `stored_settings`."""

    values: dict[str, Any]  # every setting, by dotted key
    fields: dict[str, Field] = field(compare=False)
    formula: Formula = field(compare=False)

    @property
    def seed(self) -> int:
        return int(self.values["seed"])

    @property
    def generations(self) -> int:
        return int(self.values["generations"])

    @property
    def of_the_world(self) -> Any:
        return fill(world_type(self.values["world"]).settings_type, self.values)

    @property
    def footing(self) -> tuple[str, Any]:
        """Fitness compares from one generation to another while this stays."""
        return self.values["fitness"], self.of_the_world

    def make_world(self) -> World:
        made = world_type(self.values["world"])(self.of_the_world)
        return described(made) if self.values["descriptors"] else made

    def with_descriptors(self) -> "Settings":
        return self.changed({"descriptors": True}, fixed=())

    def make_scheme(self) -> Scheme:
        scheme = scheme_type(self.values["selection.scheme"])
        own = fill(scheme.settings_type, self.values, "selection.")
        return scheme(own, self.values["population"])

    def changed(
        self, changes: Mapping[str, Any], fixed: Sequence[str] = FIXED_FOR_A_RUN
    ) -> "Settings":
        """These settings, with changes that a run can take part-way."""
        changed = resolve([layer_from(self.values, ""), layer_from(changes, "")])
        for key in fixed:
            if changed.values[key] != self.values[key]:
                raise SettingError(f"A run keeps its {key}. Fork it, or start another.", key)
        return changed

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


def stored_settings(values: Mapping[str, Any], source: Path) -> Settings:
    return resolve([layer_from(values, str(source))])


def refuse_going_back(settings: Settings, done: int) -> None:
    if settings.generations < done:
        raise InputError(
            f"The run already has {done} generations, more than {settings.generations}. "
            "Give the total, not the number to add."
        )


def resolve(layers: Sequence[Layer]) -> Settings:
    """Later layers win."""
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

    traits = [trait.name for trait in (*world.traits, *GAIT_TRAITS * values["descriptors"])]
    with _blaming(given, "descriptors"):
        if values["descriptors"] and not world.has_gaits:
            raise InputError(f"The world {world_name} has no gaits. Leave descriptors out.")
    with _blaming(given, "fitness"):
        _ask_for_descriptors(
            re.findall(r"\bgait\w*", values["fitness"].lower().partition("#")[0]), traits
        )
        formula = Formula(values["fitness"], traits)
    settings = Settings(values, fields, formula)
    with _blaming(given):
        settings.make_world()
        needs = settings.make_scheme().needs
    with _blaming(given, "selection.scheme", "selection.axes"):
        _ask_for_descriptors(needs, traits)
        for name in needs:
            choose(name, traits, "trait")
    return settings


def _scheme_fields(name: str) -> dict[str, Field]:
    return fields_of(scheme_type(name).settings_type, "selection.")


def _ask_for_descriptors(names: Sequence[str], traits: Sequence[str]) -> None:
    for name in names:
        if name.startswith(LABEL.name) and LABEL.name not in traits:
            raise InputError(
                f"{quoted(name)} is measured only in runs that start with descriptors = true."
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
