"""The registry of worlds: those built in, and those that installed packages add."""

from typing import TYPE_CHECKING, cast

from lollop import plugins

if TYPE_CHECKING:
    from lollop.worlds.interface import World

_BUILT_IN = {
    "springs": "lollop.worlds.springs.world:SpringsWorld",
    "walkers": "lollop.worlds.walkers.world:WalkersWorld",
    "sticks": "lollop.worlds.sticks.world:SticksWorld",
    "cells": "lollop.worlds.cells.world:CellsWorld",
    "blocks": "lollop.worlds.blocks.world:BlocksWorld",
    "polyminis": "lollop.worlds.polyminis.world:PolyminisWorld",
    "voxels": "lollop.worlds.voxels.world:VoxelsWorld",
}
WORLDS = plugins.with_installed("worlds", _BUILT_IN)
FIRST_WORLD = next(iter(WORLDS))


def world_type(name: str) -> "type[World]":
    return cast("type[World]", plugins.load(WORLDS[name]))
