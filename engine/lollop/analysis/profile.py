"""All that the thesis measures of a run, in little memory, from one pass over its file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lollop.analysis.diversity import Diversity, diversity
from lollop.analysis.relatives import scaled
from lollop.analysis.statistics import Statistics
from lollop.analysis.variation import against
from lollop.numerics.arrays import Floats, Ints
from lollop.numerics.ranks import failures_last
from lollop.store.columns import unpack
from lollop.store.history import History

FITNESS = "fitness"
MOMENTS = (0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1.0)  # of a run, at which fitness is distributed
DISTRIBUTION_BINS = 20


@dataclass(frozen=True)
class Profile:
    path: Path
    series: dict[str, Floats]  # a value a generation: the recorded measures, and more
    outcomes: dict[str, float]  # the last of each series, and more
    model: str  # what its results depend on
    distributions: dict[int, Ints]  # by generation: counts of fitness as a share of the best's


def profile(history: History, token_bytes: int, classed: list[str], bin_width: float) -> Profile:
    """Phenotypes are classed by fitness and each trait in `classed`; with width 0, exactly."""
    reader, last, statistics = history.reader, history.last_generation(), Statistics(history.reader)
    statistics.catch_up()
    ancestry = statistics.ancestry
    names, births = list(reader.header.traits), list[Floats]()
    members: list[tuple[Ints, Floats]] = []
    try:
        for number in range(last + 1):
            record = reader.record(number)
            carried, alive, fitness, traits = (
                unpack(record.columns[name])
                for name in ("members.carried", "members.alive", "members.fitness", "clean.traits")
            )
            ids = np.append(carried, record.summary.first_id + np.arange(record.summary.births))
            members.append((ids[alive], failures_last(fitness[alive], ancestry.ok[ids[alive], 0])))
            births.append(traits.astype(np.float32))
        born = dict(zip(names, np.concatenate(births, axis=1), strict=True))
        series = {name: own.astype(float) for name, own in statistics.table().items()}
        for name in (FITNESS, *(each for each in classed if each in born)):
            values = (own if name == FITNESS else born[name][ids] for ids, own in members)
            indices = np.array([diversity(_class_sizes(own, bin_width)) for own in values])
            series |= {
                f"{name}_{index}": own
                for index, own in zip(Diversity._fields, indices.T, strict=True)
            }
        line = ancestry.line_of_descent(reader.summary(last).best_id)
    except (ValueError, KeyError, IndexError) as error:
        raise reader.damage_at(min(len(members), last), error) from None

    latest = ancestry.generation[line].searchsorted(np.arange(last + 1), "right") - 1
    for name, column in (born | {FITNESS: ancestry.fitness}).items():
        series[f"lineage_{name}"] = np.where(latest >= 0, column[line][latest], np.nan)
    best = series["best_fitness"] - np.minimum(series["worst_fitness"], 0)
    series["scaled_inferiority"] = series["inferiority"] / np.where(best > 0, best, np.nan)

    outcomes = {name: float(own[-1]) for name, own in series.items()}
    outcomes |= {"mrca_dissimilarity": np.nan, "mrca_similarity": np.nan}
    if (mrca := reader.summary(last).mrca_id) is not None:
        ancestor, *living = history.genomes([mrca, *members[-1][0].tolist()])
        alike, unlike = against(ancestor, living, token_bytes)
        outcomes |= {
            "mrca_dissimilarity": float(unlike.mean()),
            "mrca_similarity": float(alike.mean()),
        }
    planned = max(reader.header.settings["generations"], last + 1)
    moments = sorted({min(round(share * planned), planned - 1) for share in MOMENTS})
    return Profile(
        reader.path,
        series,
        outcomes,
        f"model version {reader.header.model_version} {reader.header.platform}".strip(),
        {at: _scaled_counts(members[min(at, last)][1]) for at in moments},
    )


def _class_sizes(values: Floats, bin_width: float) -> Ints:
    ordered = np.sort(np.floor(values / bin_width) if bin_width else values)
    return np.diff(np.flatnonzero(ordered[1:] != ordered[:-1]), prepend=-1, append=len(ordered) - 1)


def _scaled_counts(fitness: Floats) -> Ints:
    return np.histogram(scaled(fitness), DISTRIBUTION_BINS, (0, 1))[0]
