"""Merging layers of settings and checking the result. An error names the file and the line."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from lollop.errors import InputError, SettingError
from lollop.selection import EXTERNAL, SCHEMES, scheme_type
from lollop.settings.contest import (
    ContestSettings,
    check_suits_a_contest,
    contest_keys,
    contest_settings,
    opposed,
    with_score_as_fitness,
)
from lollop.settings.fields import Field, declares, fields_of, fill, task_of, trials_of
from lollop.settings.formula import Formula
from lollop.settings.general import GeneralEcosystemSettings, GeneralSettings, SchemeChoice
from lollop.settings.layers import Layer
from lollop.settings.objectives import Objectives, objective_texts
from lollop.settings.task_layers import (
    apply_task_defaults,
    check_can_rise,
    check_world_does,
    check_world_does_tasks,
    expand_named_tasks,
    task_keys,
)
from lollop.tasks.table import COMBINATIONS, Task
from lollop.tasks.traits import TRAITS_OF_PART
from lollop.text import choose, quoted, suggestion
from lollop.worlds import ECOSYSTEMS, WORLDS, any_world_type, ecosystem_type, world_type
from lollop.worlds.evaluator import PYTHON_FITNESS
from lollop.worlds.gaits.descriptors import GAIT_TRAITS
from lollop.worlds.interface import Trait
from lollop.worlds.repeated import may_jitter
from lollop.worlds.trials import traits_of

_NO_FITNESS = "nothing scores its creatures, which leave children only by eating and mating"
_NO_TRIALS = "each creature lives once, among all the others"
# Why each setting of ordinary evolution means nothing in an ecosystem.
_NOT_IN_ECOSYSTEMS = {
    "fitness": _NO_FITNESS,
    "stagnation_limit": _NO_FITNESS,
    "selection": "its creatures choose their own mates",
    "task": _NO_TRIALS,
    "contest": _NO_TRIALS,
    "trials": _NO_TRIALS,
    "combine": _NO_TRIALS,
    "shared_trials": _NO_TRIALS,
    "descriptors": "gaits are measured of a creature that is simulated alone",
    "gait_rules": "gaits are measured of a creature that is simulated alone",
    "extra_traits": "all its traits are always recorded",
}


def world_named(layers: Sequence[Layer]) -> str:
    given = {key: layer[key] for layer in layers for key in layer}
    return _choice(given, "world", WORLDS | ECOSYSTEMS)


def check_ecosystem(layers: Sequence[Layer]) -> tuple[dict[str, Any], dict[str, Field]]:
    """Merges and checks an ecosystem's settings. Returns their values and declarations."""
    given, name = {key: layer[key] for layer in layers for key in layer}, world_named(layers)
    world_class = ecosystem_type(name)
    fields = fields_of(GeneralEcosystemSettings) | fields_of(world_class.settings_type)
    for key in given:
        if key not in fields and (reason := _NOT_IN_ECOSYSTEMS.get(key.partition(".")[0])):
            with _naming_origin(given, key):
                raise InputError(f"{key} means nothing in a {name}: {reason}. Leave it out.")
    values = _converted(given, fields) | {"world": name}
    with _naming_origin(given):
        world_class(fill(world_class.settings_type, values))
    return values, fields


def merge_layers(layers: Sequence[Layer]) -> Layer:
    """Later layers win. A layer that changes the scheme drops the old scheme's settings."""
    given: Layer = {}
    scheme = SchemeChoice().scheme
    world = world_named(layers)
    has_own_task = declares(world, "task")
    for layer in layers if has_own_task else expand_named_tasks(layers):
        previous, scheme = scheme, _choice(given | layer, "selection.scheme", SCHEMES)
        if previous != scheme:
            # A key that both schemes have is kept only if both declare it alike.
            old, new = _scheme_fields(previous), _scheme_fields(scheme)
            kept = {key for key, field in new.items() if old.get(key, field) == field}
            given = {
                key: given[key] for key in given if key in kept or not key.startswith("selection.")
            }
        if contest_keys(world, layer) and not contest_keys(world, given):
            given = with_score_as_fitness(given)
        given = {key: given[key] for key in given if key not in layer} | layer
    if has_own_task or not task_keys(given):
        return given
    with _naming_origin(given):
        check_world_does_tasks(world, task_keys(given))
    has_seconds = "physics.seconds" in fields_of(world_type(world).settings_type)
    return apply_task_defaults(given, has_seconds)


def check_values(given: Layer) -> tuple[dict[str, Any], dict[str, Field]]:
    """Checks each value alone. Returns every setting's value and declaration, by dotted key."""
    world, scheme = _choice(given, "world", WORLDS), _choice(given, "selection.scheme", SCHEMES)
    world_fields = fields_of(world_type(world).settings_type)
    fields = {key: f for key, f in fields_of(GeneralSettings).items() if not declares(world, key)}
    fields |= _scheme_fields(scheme) | world_fields
    if task_keys(given) and not declares(world, "task"):
        fields |= fields_of(Task, "task.")
    if contest_keys(world, given):
        fields |= fields_of(ContestSettings, "contest.")
    return _converted(given, fields) | {"world": world, "selection.scheme": scheme}, fields


def _converted(given: Layer, fields: Mapping[str, Field]) -> dict[str, Any]:
    values = {key: field.default for key, field in fields.items()}
    for key in given:
        with _naming_origin(given, key):
            if key not in fields:
                raise InputError(_unknown_key_message(key, fields))
            values[key] = fields[key].convert(given[key].value)
    return values


def check_together(
    given: Layer, values: dict[str, Any], recorded: Collection[str] | None
) -> tuple[Trait, ...]:
    """Checks that the values suit each other, and returns the traits that the run records.

    `recorded` names the traits of a run that has already begun.
    """
    world_class, scheme_class = world_type(values["world"]), scheme_type(values["selection.scheme"])
    with _naming_origin(given):
        if contest := contest_settings(values):
            check_suits_a_contest(values)
        if task := task_of(values):
            check_world_does(values["world"], task)
            check_can_rise(task, given)
        world = world_class(fill(world_class.settings_type, values))
        if contest:
            world = opposed(world, values, None)
        scheme_settings = fill(scheme_class.settings_type, values, "selection.")
        scheme = scheme_class(scheme_settings, values["population"])
    trials, combine = trials_of(values)
    with _naming_origin(given, "combine"):
        choose(combine, COMBINATIONS, "way to combine trials")
    with _naming_origin(given, "trials"):
        if trials > 1 and not task and not may_jitter(world):
            raise InputError(
                f"The world {values['world']} has no jitter, so without a task all trials would be "
                "the same. Leave trials at 1."
            )
    for key, default in ("descriptors", False), ("gait_rules", 1):
        with _naming_origin(given, key):
            if values[key] != default and not (world.has_gaits or declares(values["world"], key)):
                raise InputError(f"The world {values['world']} has no gaits. Leave {key} out.")
    gait_traits = GAIT_TRAITS if world.has_gaits else ()
    known = {trait.name: trait for trait in (*traits_of(world), PYTHON_FITNESS, *gait_traits)}

    def checked(names: Sequence[str]) -> list[str]:
        names = [choose(name, known, "trait") for name in names]
        for name in names:
            _check_recorded(name, values["descriptors"], recorded)
        return names

    with _naming_origin(given, "fitness"):
        used = checked(Formula(values["fitness"], list(known)).traits_used)
    with _naming_origin(given, "selection.scheme", "selection.axes"):
        used += checked(scheme.needs)
    with _naming_origin(given, "selection.objectives"):
        used += checked(Objectives(objective_texts(values), list(known)).traits_used)
    with _naming_origin(given, "extra_traits"):
        used += checked(values["extra_traits"])
    if recorded is None:
        optional = {PYTHON_FITNESS.name, *getattr(world, "optional_traits", ())}
        for part in TRAITS_OF_PART.keys() - task.parts if task else ():
            optional.update(TRAITS_OF_PART[part])
        unused = optional.difference(used)
        offered = [t for t in known.values() if values["descriptors"] or t not in GAIT_TRAITS]
        recorded = [trait.name for trait in offered if trait.name not in unused]
    return tuple(known[name] for name in recorded if name in known)


def _scheme_fields(name: str) -> dict[str, Field]:
    return fields_of(scheme_type(name).settings_type, "selection.")


def _check_recorded(trait: str, descriptors: bool, recorded: Collection[str] | None) -> None:
    if not descriptors and any(trait == descriptor.name for descriptor in GAIT_TRAITS):
        raise InputError(
            f"{quoted(trait)} is measured only in runs that start with descriptors = true."
        )
    if recorded is not None and trait not in recorded:
        raise InputError(
            f"This run does not record the trait {quoted(trait)}. "
            "Start a new run from its population, with --from."
        )


def _choice(given: Layer, key: str, options: Mapping[str, str]) -> str:
    field = fields_of(GeneralSettings)[key]
    with _naming_origin(given, key):
        name = field.convert(given[key].value) if key in given else field.default
        if (key, name) == ("selection.scheme", EXTERNAL):  # valid in files, but never offered
            return EXTERNAL
        return choose(name, options, key.rpartition(".")[2])


def _unknown_key_message(key: str, fields: Mapping[str, Field]) -> str:
    for name in SCHEMES:
        if key in _scheme_fields(name):
            return f'{key} belongs to another scheme. Set selection.scheme = "{name}" too.'
    worlds = {name: any_world_type(name) for name in WORLDS | ECOSYSTEMS}
    if owners := [name for name in worlds if key in fields_of(worlds[name].settings_type)]:
        return f"{key} is a setting of {', '.join(owners)}, not of this world. Name such a preset."
    if key == "contest":
        return "contest is a table. Set one of its keys, such as 'contest.species'."
    if key.endswith("preset"):
        return 'A preset is named on the first line of a file, as in preset = "thesis".'
    if inner := [known for known in fields if known.startswith(f"{key}.")]:
        return f"{quoted(key)} is a table. Set one of its keys, such as '{inner[0]}'."
    table, _, name = key.rpartition(".")
    if table in fields:
        return f"{table} is a single setting, not a table. {fields[table].help}"
    if table == "task" and not any(known.rpartition(".")[2] == name for known in fields):
        return f"Unknown setting {quoted(key)}. {suggestion(name, Task.__struct_fields__)}"
    return f"Unknown setting {quoted(key)}. {suggestion(key, fields)}"


@contextmanager
def _naming_origin(given: Layer, *keys: str) -> Iterator[None]:
    """Prefixes an error with the place where the last of its settings was given."""
    try:
        yield
    except InputError as error:
        at_fault = error.keys if isinstance(error, SettingError) else keys
        origins = [given[key].origin for key in given if key in at_fault]
        if isinstance(error, SettingError) and error.row is not None and at_fault[0] in given:
            origins = [given[at_fault[0]].origin_of_row(at_fault[0], error.row)]
        message = f"{origins[-1]}: {error}" if any(origins[-1:]) else str(error)
        raise SettingError(message, *at_fault) from None
