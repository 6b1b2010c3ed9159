"""The selection schemes, by name."""

import pkgutil
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from lollop.selection.interface import Scheme

SCHEMES = {
    "roulette": "lollop.selection.roulette:Roulette",
    "tournament": "lollop.selection.tournament:Tournament",
    "rank": "lollop.selection.rank:Rank",
    "steady-state": "lollop.selection.steady_state:SteadyState",
    "champion": "lollop.selection.champion:Champion",
}


def scheme_type(name: str) -> "type[Scheme]":
    return cast("type[Scheme]", pkgutil.resolve_name(SCHEMES[name]))
