"""Reading what people type, and showing it again safely."""

import codecs
import difflib
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from lollop.errors import InputError

MAX_TEXT_BYTES = 4 << 20

# What word processors and web pages put in place of the plain character.
_LOOKALIKES = str.maketrans(
    {"\u2212": "-", "\u2013": "-", "\u2011": "-", "\u00a0": " ", "\u202f": " "}
    | {"\u200b": "", "\ufeff": "", "\x1a": ""}
)


def read_text(path: Path) -> str:
    """Read a typed file in whatever encoding and line endings its editor chose."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{path} is over {MAX_TEXT_BYTES >> 20} MB, the limit for a text file.")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        try:
            text = data.decode("utf-8")
        except UnicodeDecodeError:
            text = data.decode("cp1252", "replace")
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as plain text in UTF-8.")
    return plain(text)


def plain(text: str) -> str:
    """Text with Unix line ends, and ordinary spaces and minus signs."""
    return re.sub(r"\r+\n?", "\n", text).translate(_LOOKALIKES)


def text_width(text: str) -> int:
    """In Latin letters. A Chinese character, say, is as wide as two."""
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def abridged(names: Iterable[str], room: int = 24) -> dict[str, str]:
    """If any is too long, `a, rate=2` becomes `a, 2`, as long as all stay distinct."""
    short = {name: re.sub(r"(^|, )[\w.]+=", r"\1", name) for name in names}
    if max(map(text_width, short), default=0) > room and len(set(short.values())) == len(short):
        return short
    return {name: name for name in short}


def normal_name(name: str) -> str:
    """A name as it is compared: letter case and width, and `-` for `_`, make no difference."""
    return unicodedata.normalize("NFKC", name).strip().lower().replace("-", "_")


def choose(name: str, known: Iterable[str], what: str) -> str:
    """The known name that `name` means, or an error that offers the nearest."""
    spellings = {normal_name(option): option for option in known}
    if normal_name(name) in spellings:
        return spellings[normal_name(name)]
    raise InputError(f"Unknown {what} {quoted(name)}. {suggestion(name, spellings.values())}")


def suggestion(name: str, known: Iterable[str]) -> str:
    options = list(known)

    def likeness(option: str) -> tuple[float, ...]:
        # The last part counts too, so that a key in the wrong table finds its own.
        pair = normal_name(name[:80]), normal_name(option)
        leaves = [whole.rpartition(".")[2] for whole in pair]
        ratios = [difflib.SequenceMatcher(None, a, b).ratio() for a, b in (leaves, pair)]
        return max(ratios), min(ratios)

    nearest = max(options, key=likeness)
    if likeness(nearest)[0] < 0.6 and len(options) <= 16:
        return f"Choose from {', '.join(options)}."
    if likeness(nearest)[0] < 0.3:
        return f"Choose from {', '.join(options[:4])} and {len(options) - 4} more."
    return f"Did you mean '{nearest}'?"


def quoted(text: str) -> str:
    """A user's words inside a message: short, and on one line."""
    return f"'{printable(text if len(text) <= 60 else text[:57] + '...')}'"


def printable(text: str) -> str:
    """Text with control characters spelt out, so that a terminal obeys none of them."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char)[0] == "C" else char for char in text
    )


def typed_path(name: str | os.PathLike[str]) -> Path:
    """With `~` for a home. `Path.expanduser` would raise for a user who does not exist."""
    return Path(os.path.expanduser(name))  # noqa: PTH111
