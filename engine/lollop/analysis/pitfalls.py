"""Signs that a run's fitness formula or its selection does not do what its author meant."""

from collections.abc import Mapping
from typing import Any

NARROW_RANGE = 0.01  # as a share of the best fitness
_USE_RANKS = "Set selection.scheme to tournament or rank."
_WATCHED = ("fitness", "selection.scheme", "selection.crossover")
UNUSED_MATE = (
    "Second parents pass nothing on, as springs are crossed only with mutation.crossover = true."
)


def ignores_mates(settings: Mapping[str, Any]) -> bool:
    return settings.get("world") == "springs" and not settings.get("mutation.crossover")


class Pitfalls:
    """Collects each warning once, and keeps it until the formula or selection is changed."""

    def __init__(self) -> None:
        self.warnings: dict[str, str] = {}  # by cause
        self.generations_checked, self._checked_under = 0, object()

    def check(
        self, generation: int, measures: Mapping[str, Any], settings: Mapping[str, Any]
    ) -> list[str]:
        """Returns the warnings that are new in this generation."""
        if generation < self.generations_checked:
            return []
        under = [settings.get(key) for key in _WATCHED]
        if under != self._checked_under:
            self.warnings = {}
        self.generations_checked, self._checked_under = generation + 1, under
        warnings = {}
        if settings.get("selection.crossover") and ignores_mates(settings):
            warnings["crossover"] = (
                f"{UNUSED_MATE} Start a run with that setting, or set selection.crossover to 0."
            )
        if settings.get("mutation.crossover") is True and not settings.get("selection.crossover"):
            warnings["no mates"] = (
                "mutation.crossover does nothing here, as no birth has a second parent. Set "
                "selection.crossover above 0, with a scheme that has it, such as tournament."
            )
        if count := measures.get("undefined_fitness_count"):
            warnings["undefined"] = (
                f"In generation {generation} part of the formula had no value for {count:,} "
                "creature(s), as in 1/0, and counted as 0. For 1/abs(x), try 1/(1 + abs(x))."
            )
        if settings.get("selection.scheme") == "roulette" and "median_fitness" in measures:
            kinds = "best", "median", "worst"
            best, median, worst = (measures[f"{kind}_fitness"] for kind in kinds)
            if median < 0 or (worst < 0 and best <= 0):
                warnings["roulette"] = (
                    f"In generation {generation} most fitness is negative or zero, which roulette "
                    f"selection treats as failure. {_USE_RANKS}"
                )
            elif 0 < best - worst < NARROW_RANGE * best:
                warnings["roulette"] = (
                    f"In generation {generation} all fitness lies within {NARROW_RANGE:.0%} of the "
                    f"best, so roulette selection is nearly random. {_USE_RANKS}"
                )
        new = {cause: text for cause, text in warnings.items() if cause not in self.warnings}
        self.warnings |= new
        return list(new.values())
