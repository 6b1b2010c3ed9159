"""Finds the code in the README, the tutorial and the guides, for the test and for .ci/setups.py."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

DOCS = Path(__file__).parents[2] / "docs"
_START_AND_HOW_TO = (DOCS / "README.md").read_text().split("\n## The worlds")[0]
GUIDES = ["../README.md", *re.findall(r"\]\((\S+\.md)\)", _START_AND_HOW_TO)]

# In running text, code that begins with one of these words is a command.
_PROGRAMS = "lollop|make|uv|uvx|pip|pipx|python3?|pytest|source|dask|sbatch|ssh|scp|rsync|git|cd"
_COMMAND = re.compile(rf"(?:\w+=\S+ )*(?:{_PROGRAMS}) .+")
_PIECE = re.compile(
    r"^(?:.*Save \w+ as `(?P<file>\S+)`.*\n\n)?```(?P<language>\w*)\n(?P<code>(?:.*\n)*?)```$"
    r"|`(?P<inline>[^`]+)`"
    r"|(?P<unread>```|~~~|<pre|<code|^(?:\n {4}|\n\t)(?= *\S))",
    re.MULTILINE,
)
_LINE = re.compile(r"cat > (\S+) <<'END'\n((?:.*\n)*?)END$|^(?!#)(.+)", re.MULTILINE)


class Piece(NamedTuple):
    """A command, or a block of other code."""

    # "sh" for a command in a block, "inline" for one in running text, and "unread" for any other
    # markup of code, such as an indented block
    language: str
    code: str
    file: str = ""  # under which the reader must save it

    @property
    def is_command(self) -> bool:
        return self.language in ("sh", "inline") and not self.file


def pieces_of(text: str) -> Iterator[Piece]:
    """Yields a page's code in the order of reading."""
    for found in _PIECE.finditer(text):
        if found["unread"]:
            yield Piece("unread", text[found.start() :][:80])
        elif found["inline"]:
            if _COMMAND.fullmatch(command := " ".join(found["inline"].split())):
                yield Piece("inline", command)
        elif found["language"] == "sh":
            for file, content, line in _LINE.findall(found["code"].replace("\\\n", "")):
                yield Piece("sh", content if file else line.partition("  #")[0].strip(), file)
        else:
            yield Piece(found["language"], found["code"], found["file"] or "")


def changes_the_checkout(command: str) -> bool:
    """Whether the command installs lollop or redraws a picture, so that .ci/setups.py runs it."""
    return command.startswith(("make ", "uv ", "pip ", "source ", "python -m docs."))


def setup_commands() -> list[str]:
    pieces = (piece for page in GUIDES for piece in pieces_of((DOCS / page).read_text()))
    commands = dict.fromkeys(piece.code for piece in pieces if piece.is_command)
    return list(filter(changes_the_checkout, commands))
