"""The creature file: one individual that replays on its own."""

import os
from pathlib import Path

from lollop.store import framing
from lollop.store.framing import FORMAT_VERSION, Kind
from lollop.store.reader import open_for_reading
from lollop.store.records import Creature


def encode_creature(creature: Creature) -> bytes:
    return framing.encode(Kind.CREATURE, FORMAT_VERSION, creature)


def read_creature(path: Path) -> Creature:
    fd = open_for_reading(path)
    try:
        return framing.read_first(fd, path, Kind.CREATURE, Creature)[0]
    finally:
        os.close(fd)
