"""The forms that can be exported. Naming them imports nothing heavy."""

from typing import Literal, TypeAlias, get_args

Format: TypeAlias = Literal[
    "stats",
    "individuals",
    "lineage",
    "alife",
    "newick",
    "genome",
    "condensed",
    "creature",
    "config",
    "mjcf",
]
FORMATS = get_args(Format)
FOR_ONE = ("genome", "condensed", "mjcf")  # these need only a genome, and not its run
