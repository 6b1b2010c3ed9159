"""One run as reports and plots see it. The slower measures are worked out only when asked for."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lollop.analysis.body_plans import distances_to, plan_age
from lollop.analysis.diversity import Diversity
from lollop.experiments import held_out
from lollop.numerics.arrays import Floats
from lollop.reading import AnyRun, Opponent, SavedRun
from lollop.reading.body_plans import LineageShapes, has_body_plans, lineage_shapes
from lollop.reading.profile import Profile, profile
from lollop.settings.resolve import Settings

MRCA_MEASURES = ("mrca_dissimilarity", "mrca_similarity")  # of the last generation only
BODY_PLAN_AGE = "body_plan_age"  # likewise
FAILURES_LAST = ("best_fitness", "mean_fitness")  # these need a value where every creature failed


class MeasureOptions(NamedTuple):
    classed_traits: Sequence[str]  # the traits whose diversity is measured
    bin_width: float  # of the classes; 0 means by exact value
    threads: int


def profile_measures(settings: Settings, classed_traits: Sequence[str]) -> list[str]:
    """Returns the names of the measures that a run does not record, but a report works out."""
    if settings.is_ecosystem:
        return []
    lineage = [f"lineage_{name}" for name in ("fitness", *settings.trait_names)]
    classed = ("fitness", *classed_traits)
    diversity = [f"{name}_{index}" for name in classed for index in Diversity._fields]
    of_bodies = [BODY_PLAN_AGE] if has_body_plans(settings) else []
    return [*lineage, *diversity, "scaled_inferiority", *MRCA_MEASURES, *of_bodies]


class MeasuredRun:
    """A run's measures. It keeps no file open, since an experiment may have thousands."""

    def __init__(
        self, saved: AnyRun, settings: Settings, options: MeasureOptions, replicate: int = 1
    ) -> None:
        self.path, self.info, self.replicate = saved.path, saved.info, replicate
        self.last, self.digest = saved.last_generation(), saved.summary().digest
        self.recorded: dict[str, Floats] = {
            name: column.astype(float) for name, column in saved.measures().items()
        }
        # The total by the end of each generation. Every birth is one evaluation.
        self.evaluations = np.array([saved.born_by(number) for number in range(self.last + 1)])
        self.final_difficulty: float | None = saved.setting_values().get("task.difficulty")
        # A study sets these, so that all of its runs are judged alike.
        self.test_settings, self.failure_values = settings, dict[str, float]()
        self.test_opponents: list[list[Opponent]] = []  # in a contest, for each side
        self._options, self._held_out = options, dict[int, dict[str, float]]()
        self._profile_measures = profile_measures(settings, options.classed_traits)
        self._held_out_measures = held_out.held_out_measures(settings)

    @property
    def model(self) -> str:
        """The model version and platform that the results depend on."""
        return f"model version {self.info.model_version} {self.info.platform}".strip()

    def measure_names(self) -> list[str]:
        recorded = [name for name in self.recorded if name != "generation"]
        return [*self._held_out_measures, *recorded, *self._profile_measures]

    @cached_property
    def profile(self) -> Profile:
        classed, bin_width, _ = self._options
        token_bytes = self.test_settings.make_world().token_bytes
        return profile(SavedRun(self.path, check_all=False), token_bytes, list(classed), bin_width)

    @cached_property
    def lineage_shapes(self) -> LineageShapes:
        return lineage_shapes(SavedRun(self.path, check_all=False), self.last)

    def series(self, measure: str) -> Floats:
        """Returns a value for each generation, or an empty array if the run has no such series."""
        values = self.recorded.get(measure, np.zeros(0))
        if measure in self._profile_measures and measure != BODY_PLAN_AGE and not len(values):
            values = self.profile.series.get(measure, values)[: self.last + 1]
        if (of_failure := self.failure_values.get(measure)) is not None:
            return np.where(self.recorded["ok_count"] == 0, of_failure, values)
        return values

    def generation_within(self, evaluations: int | None) -> int:
        """Returns the last generation that ends within so many evaluations, or -1 if none does."""
        if evaluations is None:
            return self.last
        return int(self.evaluations.searchsorted(evaluations, "right")) - 1

    def final(self, measure: str, evaluations: int | None = None) -> float:
        """Returns a measure at the end of the run, or after so many evaluations. It may be NaN."""
        if (generation := self.generation_within(evaluations)) < 0:
            return np.nan
        if measure in self._held_out_measures:
            return self.held_out(generation)[measure]
        if measure in MRCA_MEASURES and measure in self._profile_measures:
            return self.profile.final[measure] if generation == self.last else np.nan
        if measure == BODY_PLAN_AGE and measure in self._profile_measures:
            generations, shapes, _ = self.lineage_shapes
            age = plan_age(generations, distances_to(shapes[-1], shapes))
            return age if generation == self.last else np.nan
        values = self.series(measure)
        return float(values[generation]) if len(values) else np.nan

    def held_out(self, generation: int) -> dict[str, float]:
        """Returns the held-out measures of a generation's champion."""
        if generation not in self._held_out:
            self._held_out[generation] = self._test_champion(generation)
        return self._held_out[generation]

    def _test_champion(self, generation: int) -> dict[str, float]:
        saved, settings = SavedRun(self.path, check_all=False), self.test_settings
        rest = self.failure_values["best_fitness"], self._options.threads
        if saved.species:
            return held_out.held_out_matches(
                saved, generation, settings, self.test_opponents, *rest
            )
        (genome,) = saved.genomes([saved.summary(generation).best_id])
        return held_out.held_out_results(genome, settings, *rest)
