"""The setting `freeze`, with which a world evolves only its bodies or only its brains."""

from typing import Annotated

from lollop.errors import InputError, SettingError
from lollop.schema import about
from lollop.text import choose

Freeze = Annotated[tuple[str, ...], about("What does not evolve: body or brain.")]


def checked_freeze(names: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the frozen parts, spelt as "body" and "brain"."""
    try:
        parts = tuple({choose(name, ("body", "brain"), "part") for name in names})
    except InputError as error:
        raise SettingError(str(error), "freeze") from None
    if len(parts) > 1:
        raise SettingError("With body and brain both frozen, nothing evolves. Name one.", "freeze")
    return parts
