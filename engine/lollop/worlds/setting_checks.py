"""Checks that the settings of several worlds share."""

from collections.abc import Mapping

from lollop.errors import InputError, SettingError
from lollop.text import choose

MAX_TIME_STEPS = 10_000_000


def count_steps(seconds: float, time_step: float) -> int:
    steps = round(seconds / time_step)
    if not 2 <= steps <= MAX_TIME_STEPS:
        raise SettingError(
            f"{seconds:g} s in steps of {time_step:g} s makes {steps:,} steps. "
            f"Choose from 2 to {MAX_TIME_STEPS:,}.",
            "physics.seconds",
            "physics.time_step",
        )
    return steps


def chosen(key: str, name: str, options: tuple[str, ...]) -> str:
    """Returns the option that the setting `key` names, as it is properly spelt."""
    try:
        return choose(name, options, key.rpartition(".")[2])
    except InputError as error:
        raise SettingError(str(error), key) from None


def check_ranges(ranges: Mapping[str, tuple[float, float]]) -> None:
    for key, (low, high) in ranges.items():
        if low > high:
            raise SettingError(f"{key} runs from {low:g} down to {high:g}. Swap them.", key)
