"""Signs in a run's measures that its fitness formula does not do what its author meant."""

from collections.abc import Mapping
from typing import Any

NARROW_RANGE = 0.01  # as a share of the best fitness
_USE_RANKS = "Set selection.scheme to tournament or rank, which use only the order of fitness."


class Pitfalls:
    """Collects each warning once, from the first generation that shows its cause."""

    def __init__(self) -> None:
        self.warnings: dict[str, str] = {}  # by cause
        self.generations_checked = 0

    def check(
        self, generation: int, measures: Mapping[str, Any], settings: Mapping[str, Any]
    ) -> list[str]:
        """Returns the warnings that are new in this generation."""
        self.generations_checked = max(self.generations_checked, generation + 1)
        warnings = {}
        if count := measures.get("undefined_fitness_count"):
            warnings["undefined"] = (
                f"In generation {generation} the fitness formula had no value for {count:,} "
                "creature(s): it divided by zero, took the root of a negative number or "
                "overflowed, and that part counted as 0. In place of 1/abs(x), try 1/(1 + abs(x))."
            )
        if settings.get("selection.scheme") == "roulette" and "median_fitness" in measures:
            best, median, worst = (
                measures[f"{kind}_fitness"] for kind in ("best", "median", "worst")
            )
            if median < 0 or (worst < 0 and best <= 0):
                warnings["roulette"] = (
                    f"In generation {generation} most fitness is negative or zero, and roulette "
                    f"selection gives such creatures no more chance than failures. {_USE_RANKS}"
                )
            elif 0 < best - worst < NARROW_RANGE * best:
                warnings["roulette"] = (
                    f"In generation {generation} all fitness lies within {NARROW_RANGE:.0%} of the "
                    f"best, so roulette selection is nearly random. {_USE_RANKS}"
                )
        new = {cause: text for cause, text in warnings.items() if cause not in self.warnings}
        self.warnings |= new
        return list(new.values())
