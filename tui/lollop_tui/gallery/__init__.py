"""What a newcomer is told about each world, and a short film of its example.

The films are recorded in advance, by `python -m docs.gallery`. On a new installation a live
replay would first have to compile its world's physics, and so would show nothing for many seconds.
"""

from pathlib import Path
from typing import NamedTuple

from lollop.presets import preset_names

FRAME_RATE = 12.5  # a GIF's delays come in hundredths of a second


class Exhibit(NamedTuple):
    world: str
    preset: str  # the one to begin with
    seconds: int  # that the preset takes on two cores, rounded from docs/performance.md
    creatures: str  # a few words
    sentence: str
    is_solid: bool = False  # whether its film has filled shapes, and not dots on black

    @property
    def film(self) -> Path:
        return Path(__file__).with_name(f"{self.world}.gif")


EXHIBITS = (
    Exhibit(
        "voxels",
        "voxels",
        70,
        "soft bodies",
        "Soft animals of muscle, tissue and bone evolve to run after a target.",
        is_solid=True,
    ),
    Exhibit(
        "springs",
        "quick",
        10,
        "frames of pulsing springs",
        "From nothing, evolution builds frames of pulsing springs that crawl.",
    ),
    Exhibit(
        "pond",
        "pond",
        15,
        "swimmers that live together",
        "Swimmers eat, mate and die in one pond. Nobody keeps score, yet they evolve.",
    ),
    Exhibit(
        "blocks",
        "blocks-run",
        40,
        "jointed boxes with neurons",
        "Bodies of jointed boxes evolve together with the neurons that move them.",
        is_solid=True,
    ),
    Exhibit(
        "sticks",
        "sticks-run",
        15,
        "trees of swinging rods",
        "Trees of swinging rods evolve legs, and learn to trot on them.",
    ),
    Exhibit(
        "walkers",
        "walker",
        10,
        "a head on two legs",
        "A head on two springy legs evolves to balance, and to catch food that flees.",
    ),
    Exhibit(
        "cells",
        "cells-sprint",
        85,
        "bodies that grow from one cell",
        "One cell divides into a body of muscles and nerves, which evolves to swim.",
    ),
    Exhibit(
        "polyminis",
        "polyminis-maze",
        10,
        "shapes on a grid",
        "Small shapes on a grid evolve the senses and the brain to solve a maze.",
    ),
)
FIRST_PRESETS = {exhibit.preset for exhibit in EXHIBITS}


def presets_by_world() -> dict[str, list[str]]:
    """Returns the gallery's worlds and then those of plug-ins, each with its first preset first."""
    from lollop.settings.layers import preset_world

    by_world: dict[str, list[str]] = {exhibit.world: [] for exhibit in EXHIBITS}
    for preset in sorted(preset_names(), key=lambda preset: preset not in FIRST_PRESETS):
        by_world.setdefault(preset_world(preset) or "unreadable", []).append(preset)
    return by_world
