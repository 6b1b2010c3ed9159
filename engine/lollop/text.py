"""Reading the text and names that users type, and showing them again safely."""

import difflib
import math
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from lollop.errors import InputError

MAX_TEXT_BYTES = 4 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]

# What word processors and web pages put in place of the plain character.
_LOOKALIKES = str.maketrans(
    {"\u2212": "-", "\u2013": "-", "\u2011": "-", "\u00a0": " ", "\u202f": " "}
    | {"\u200b": "", "\ufeff": "", "\x1a": ""}
)


def read_text(path: Path) -> str:
    """Reads a file in UTF-8, UTF-16 (with a BOM) or Windows-1252, and tidies it with `plain`."""
    from charset_normalizer import from_bytes

    try:
        with path.open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{path} is over {MAX_TEXT_BYTES >> 20} MB, the limit for a text file.")
    # Settings and genomes are not prose, so the library may sample only one character to judge how
    # natural the text looks. It then takes the first encoding that decodes the whole file.
    matches = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    )
    text = str(matches.best())
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as plain text in UTF-8.")
    return plain(text)


def plain(text: str) -> str:
    """Returns the text with Unix line ends, and ordinary spaces and minus signs."""
    return re.sub(r"\r+\n?", "\n", text).translate(_LOOKALIKES)


def text_width(text: str) -> int:
    """Returns the width in terminal cells. A Chinese character, say, takes two."""
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def abridged(names: Iterable[str], max_width: int = 24) -> dict[str, str]:
    """Returns a label for each name. If any is too long and none clash, `x=2` becomes `2`."""
    short = {name: re.sub(r"(^|, )[\w.]+=", r"\1", name) for name in names}
    too_long = max(map(text_width, short), default=0) > max_width
    if too_long and len(set(short.values())) == len(short):
        return short
    return {name: name for name in short}


def normal_name(name: str) -> str:
    """Returns a name in the form for comparing: lower case, normal width, and `_` for `-`."""
    return unicodedata.normalize("NFKC", name).strip().lower().replace("-", "_")


def choose(name: str, known: Iterable[str], what: str) -> str:
    """Returns the known name that `name` means, or raises InputError with a suggestion."""
    spellings = {normal_name(option): option for option in known}
    if normal_name(name) in spellings:
        return spellings[normal_name(name)]
    raise InputError(f"Unknown {what} {quoted(name)}. {suggestion(name, spellings.values())}")


def suggestion(name: str, known: Iterable[str]) -> str:
    """Returns a sentence that offers the nearest known name, or lists them if none is near."""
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
    """Returns a user's text for a message: in quotes, short, and on one line."""
    return f"'{printable(text if len(text) <= 60 else text[:57] + '...')}'"


def printable(text: str) -> str:
    """Returns the text with control characters escaped, so that a terminal obeys none of them."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char)[0] == "C" else char for char in text
    )


def typed_path(name: str | os.PathLike[str]) -> Path:
    """Expands `~`. `Path.expanduser` would raise an error for a user who does not exist."""
    return Path(os.path.expanduser(name))  # noqa: PTH111
