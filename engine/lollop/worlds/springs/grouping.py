"""Choosing batch mates, so that few lanes idle. It changes speed, never results."""

from collections.abc import Sequence

from lollop.worlds.springs.rig import Rig


def group_by_topology(rigs: Sequence[Rig], width: int) -> list[list[int]]:
    """Indices into `rigs`, a list for each batch, the largest bodies first."""
    order = sorted(range(len(rigs)), key=lambda i: (len(rigs[i].points), rigs[i].topology))[::-1]
    return [order[start : start + width] for start in range(0, len(order), width)]
