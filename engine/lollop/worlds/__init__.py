"""The worlds, by name."""

import pkgutil
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from lollop.worlds.interface import World

WORLDS = {
    "springs": "lollop.worlds.springs.world:SpringsWorld",
    "walkers": "lollop.worlds.walkers.world:WalkersWorld",
    "sticks": "lollop.worlds.sticks.world:SticksWorld",
    "cells": "lollop.worlds.cells.world:CellsWorld",
    "blocks": "lollop.worlds.blocks.world:BlocksWorld",
    "polyminis": "lollop.worlds.polyminis.world:PolyminisWorld",
}
FIRST_WORLD = next(iter(WORLDS))


def world_type(name: str) -> "type[World]":
    return cast("type[World]", pkgutil.resolve_name(WORLDS[name]))
