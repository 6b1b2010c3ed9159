"""How a task enters the settings: by name or file, and as the default of other settings."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from lollop.errors import InputError, SettingError
from lollop.settings.layers import (
    SET_BY_TASK,
    Default,
    GivenValue,
    Layer,
    forgotten_suffix,
    read_layer,
)
from lollop.tasks import BUILT_IN, task_path
from lollop.tasks.table import Task
from lollop.text import normal_name, quoted, typed_path
from lollop.worlds import WORLDS, any_world_type, world_type

# TOML cannot have both `task = "hills"` and a [task] table, so the table says `base = "hills"`.
NAMING_KEYS = ("task", "task.base")
# With a task, each of these keys of its table is the same setting as a key outside it.
_SYNONYMS = {"seconds": "physics.seconds", "trials": "trials", "combine": "combine"}
_NEEDS = {
    "ground": "uneven ground",
    "obstacles": "obstacles",
    "objects": "loose objects",
    "targets": "a task's targets",
}


def task_keys(keys: Iterable[str]) -> list[str]:
    return [key for key in keys if key.startswith("task.")]


def task_parts(world: str) -> tuple[str, ...] | None:
    """Returns the parts of a task that a world can do, or None if it does no tasks."""
    return getattr(any_world_type(world), "task_parts", None)


def expand_named_tasks(layers: Sequence[Layer]) -> list[Layer]:
    """Replaces each task's name by its settings. A named task replaces any earlier task."""
    expanded: list[Layer] = []
    for layer in layers:
        for key in filter(layer.__contains__, NAMING_KEYS):
            try:
                task = _task_layers(str(layer[key].value).strip())
            except InputError as error:
                origin = layer[key].origin
                raise SettingError(f"{origin}: {error}" if origin else str(error), key) from None
            expanded = [*(_without(old, task_keys(old)) for old in expanded), *task]
        expanded.append(_without(layer, NAMING_KEYS))
    return expanded


def apply_task_defaults(given: Layer, has_seconds: bool) -> Layer:
    """Gives a run its task's formula unless the user set one, and makes synonyms agree."""
    given = {key: value for key, value in given.items() if not isinstance(value, Default)}
    formula = given.get(SET_BY_TASK["fitness"], GivenValue(Task().fitness, ""))
    given.setdefault("fitness", formula)
    for name, synonym in _SYNONYMS.items():
        keys = [key for key in given if key in (synonym, f"task.{name}")]
        given[f"task.{name}"] = given[keys[-1]] if keys else GivenValue(getattr(Task(), name), "")
        if has_seconds or name != "seconds":
            given[synonym] = given[f"task.{name}"]
    return given


def check_world_does_tasks(world: str, keys: Sequence[str]) -> None:
    if task_parts(world) is None:
        able = [name for name in WORLDS if task_parts(name) is not None]
        advice = f"Choose a preset of {', '.join(able)}." if able else "Leave the task out."
        raise SettingError(f"The world {world} does no tasks. {advice}", *keys, *NAMING_KEYS)


def check_world_does(world: str, task: Task) -> None:
    for part in task.parts:
        if part not in (task_parts(world) or ()):
            able = [name for name in WORLDS if set(task.parts) <= set(task_parts(name) or ())]
            advice = f", or a preset of {' or '.join(able)}" if able else ""
            reason = getattr(world_type(world), "task_refusals", {}).get(part)
            refusal = f"The world {world} cannot simulate {_NEEDS[part]}."
            raise SettingError(
                " ".join(filter(None, [refusal, reason, f"Choose another task{advice}."])),
                f"task.{part}",
                *NAMING_KEYS,
            )


def check_can_rise(task: Task, given: Layer) -> None:
    """`difficulty` and `raise_to` have the same default, so `raise_by` alone would do nothing."""
    if task.raise_by and not given.keys() & {"task.difficulty", "task.raise_to"}:
        raise SettingError(
            f"The difficulty starts at {task.difficulty:g}, which is also its limit, so it cannot "
            "rise. Lower task.difficulty, or raise task.raise_to.",
            "task.raise_by",
        )


def _task_layers(name: str) -> list[Layer]:
    path = typed_path(name)
    if normal_name(name) in BUILT_IN or not (path.suffix or len(path.parts) > 1 or path.is_file()):
        if normal_name(name) not in BUILT_IN and (advice := forgotten_suffix(name)):
            raise InputError(f"No task is called {quoted(name)}. {advice}")
        return [_built_in_task(name)]
    layer = _read_task(path)
    if base := layer.pop("task.base", None):
        try:
            return [_built_in_task(str(base.value)), layer]
        except InputError as error:
            raise InputError(f"{base.origin}: {error}") from None
    return [layer]


def _built_in_task(name: str) -> Layer:
    path = task_path(name)
    return {
        key: GivenValue(given.value, f"Task {path.stem}") for key, given in read_layer(path).items()
    }


def _read_task(path: Path) -> Layer:
    layer = read_layer(path)
    for key in layer:
        if not key.startswith("task."):
            advice = "Put it in a settings file, or give it with --set."
            if key == "task":
                advice = 'To start from a built-in task, write [task] and then base = "hills".'
            elif key.rpartition(".")[2] in Task.__struct_fields__ and not task_keys(layer):
                advice = "Begin the file with the line [task]."
            elif key in Task.__struct_fields__:
                advice = "Move it below the line [task]."
            raise InputError(
                f"{layer[key].origin}: {quoted(key)} is outside the [task] table, which is all "
                f"that a task's file may hold. {advice}"
            )
    if not layer:
        raise InputError(f"{path} holds no task. For one to start from, run: lollop tasks hills")
    return {"task.name": GivenValue(path.stem, str(path))} | layer


def _without(layer: Layer, keys: Sequence[str]) -> Layer:
    return {key: value for key, value in layer.items() if key not in keys}
