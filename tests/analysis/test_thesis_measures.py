import csv
import io
from pathlib import Path

import numpy as np
import pytest

import lollop
from lollop.analysis.epistasis import _search, epistatic_pairs
from lollop.analysis.knockouts import condense, lines_that_matter
from lollop.analysis.relatives import fitness_steps, kin_clusters, settled_from
from lollop.reading import SavedRun
from lollop.reading.profile import profile
from lollop.settings.resolve import load_settings
from tests.samples import example, small_run


def test_knockouts_find_what_matters_and_epistasis():
    settings = load_settings(
        "thesis", {"fitness": "points + (springs > 0)", "physics.seconds": 0.1}
    )
    world = settings.make_world()
    lines = ["split(up)", "nop", "split(right)", "push(up)"]
    # Either line gives the body its one spring back, so neither matters alone.
    redundant = [
        "split(up)",
        "split(right)",
        "remove-line(0, 0, 0)",
        "add-line(right)",
        "add-line(right)",
    ]
    genomes = [world.from_text("\n".join(own), "") for own in (lines, redundant, [])]
    plain, twice, empty = condense(genomes, settings.make_evaluator(), settings.formula, 2)
    assert (world.to_text(plain.genome).split(), plain.epistasis) == (lines[::2], False)
    assert lines_that_matter(genomes[0], plain.matters, world) == {0, 2}
    assert (twice.matters.tolist()[2:], empty.genome) == ([False] * 3, b"")
    twice = condense(
        [world.from_text("split(up)\nsplit(up)", "")],
        settings.make_evaluator(),
        lambda found: found.ok * 1.0,
        1,
    )[0]
    assert (twice.genome, twice.epistasis) == (b"", True)


def test_each_pair_of_instructions_that_stand_in_for_each_other_is_found():
    settings = load_settings("thesis", {"physics.seconds": 1})
    world, evaluator = settings.make_world(), settings.make_evaluator()
    strong, weak = "set-spring-fluctuations(1, 0, 1)", "set-spring-fluctuations(0.3, 0.5, 1)"
    lines = ["nop", "split(up)", strong, "pop", strong, "split(0.1, 1, 0)", weak, weak, "nop"]
    twice, plain = (
        world.from_text("\n".join([*own, "split-dup(1, -0.5, 0)"]), "")
        for own in (lines, lines[:3] + lines[5:7])
    )
    condensed = condense([twice, plain], evaluator, settings.formula, 1)
    by_genome = {twice: condensed[0], plain: condensed[1]}
    pairs = epistatic_pairs(by_genome, evaluator, settings.formula, 1)
    assert pairs == {twice: [(2, 4), (6, 7)], plain: []}


@pytest.mark.parametrize(("harmful", "expected"), [({0}, []), ({1, 3}, [(1, 3)]), ({0, 2, 3}, [])])
def test_only_two_tokens_that_matter_together_are_a_pair(harmful, expected):
    search = _search(list(range(5)))
    lost = next(search)
    with pytest.raises(StopIteration) as end:
        while True:
            lost = search.send(harmful <= set(lost))
    assert end.value.value == expected


def test_genes_of_parts_that_a_body_lacks_do_not_matter():
    settings = load_settings("sticks-2d", {"physics.seconds": 3})
    world, genome = settings.make_world(), example("sticks-2d")
    (found,) = condense([genome], settings.make_evaluator(), settings.formula, 2)
    lines = world.to_text(genome).splitlines()
    groups = {lines[row].split()[0] for row in lines_that_matter(genome, found.matters, world)}
    assert groups == {"body", *(f"part{n}.z" for n in range(5))}


def test_clusters_are_of_those_with_a_recent_common_ancestor(finished):
    ancestry = SavedRun(finished.path).ancestry()
    living = SavedRun(finished.path).living(59).ids
    heads = kin_clusters(ancestry, living, 75)
    recent = [
        set(line[ancestry.generation[line] >= 50]) for line in map(ancestry.line_of_descent, living)
    ]
    assert [[bool(a & b) for b in recent] for a in recent] == (heads[:, None] == heads).tolist()
    assert 1 < len(set(heads)) < len(living)


def test_ancestors_at_steps_of_fitness():
    assert fitness_steps(np.array([0, 1, 0.2, 1.1, 5, 7, 10]), last=5) == {1: 0.1, 4: 0.5, 5: 0.7}
    assert [settled_from(np.array(e, bool)) for e in ([1, 0, 1, 1], [1, 1])] == [2, 0]


def test_a_profile_agrees_with_the_census_and_bins_coarsen_it(finished):
    exact, binned = (profile(SavedRun(finished.path), 26, ["distance"], width) for width in (0, 1))
    for index in ("richness", "entropy", "simpson", "mcintosh"):
        assert exact.series[f"fitness_{index}"] == pytest.approx(exact.series[f"phenotype_{index}"])
    assert binned.series["distance_richness"].sum() < exact.series["distance_richness"].sum()
    assert exact.final["lineage_distance"] == exact.final["best_distance"]
    assert [own.sum() for own in exact.distributions.values()] == [20] * 7


def test_stagnation_is_counted_and_stops_a_run_wherever_it_was_cut(cli):
    run = small_run("whole", 500, stagnation_limit=3)
    stats = run.statistics()
    records = np.flatnonzero(np.diff(np.maximum.accumulate(stats["best_fitness"]), prepend=-1))
    expected = stats["generation"] - records[records.searchsorted(stats["generation"], "right") - 1]
    assert stats["stagnation"].tolist() == expected.tolist()
    assert np.flatnonzero(expected == 3).tolist() == [run.generations - 1]
    assert "finished" in cli("show", run.path).out
    Path("cut").write_bytes(run.path.read_bytes()[:-5])  # the record that ends it is torn
    assert lollop.resume("cut").digest == run.digest


def test_the_lineage_export_has_traits_and_gaits(finished, cli):
    rows = list(csv.DictReader(io.StringIO(cli("export", finished.path, "--format=lineage").out)))
    assert [int(row["generation"]) for row in rows] == list(range(60))
    assert float(rows[-1]["distance"]) == finished.simulate().traits["distance"]
    assert rows[-1]["gait"].replace("-", "").isalpha()
