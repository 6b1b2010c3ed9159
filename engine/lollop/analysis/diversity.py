"""The four diversity indices of the thesis's section 3.2, from the sizes of classes of equals."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from lollop.numerics.arrays import Ints


class Diversity(NamedTuple):
    """Richness counts the classes. The others run from 0 (one class) to 1 (everyone differs)."""

    richness: float
    entropy: float
    simpson: float
    mcintosh: float


def class_sizes(members: Iterable[Hashable]) -> Ints:
    return np.array(list(Counter(members).values()), np.int64)


def diversity(sizes: Ints) -> Diversity:
    sizes = sizes[sizes > 0]
    if len(sizes) < 2:
        return Diversity(len(sizes), 0.0, 0.0, 0.0)
    total, squares = int(sizes.sum()), int((sizes * sizes).sum())
    shares = sizes / total
    return Diversity(
        richness=len(sizes),
        entropy=float(-(shares * np.log(shares)).sum() / np.log(total)),
        simpson=1.0 - (squares - total) / (total * (total - 1)),
        mcintosh=(total - squares**0.5) / (total - total**0.5),
    )
