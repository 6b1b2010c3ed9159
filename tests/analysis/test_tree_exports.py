"""Exported trees in the libraries that people read them with, called as the manual shows."""

import re
from pathlib import Path

import dendropy
import pytest

from lollop.reading import SavedRun
from tests.samples import ROOT
from tests.system import need_module


def run_example(library):
    """Runs the manual's example for a library, and returns its variables."""
    manual = (ROOT / "docs" / "commands.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```$", manual, re.DOTALL | re.MULTILINE)
    (example,) = (block for block in blocks if f"from {library} import" in block)
    exec(example, variables := {})
    return variables


@pytest.fixture(params=[[], ["--pruned"]], ids=["whole", "pruned"])
def exported(request, finished, cli):
    """Writes both files. Returns the ids that they should hold, the living, and the MRCA."""
    cli("export", finished.path, "--format=newick", *request.param, "-o", "tree.nwk")
    cli("export", finished.path, "--format=alife", *request.param, "-o", "tree.csv")
    run = SavedRun(finished.path)
    ancestry = run.ancestry()
    living = run.living(59).ids.tolist()
    ancestors = {int(each) for own in living for each in ancestry.line_of_descent(own)}
    ids = ancestors if request.param else set(range(ancestry.count))
    return ids, living, run.find("mrca")[0]


def test_dendropy_agrees_on_the_mrca_and_the_size_of_the_tree(exported):
    ids, living, mrca = exported
    tree = dendropy.Tree.get(
        path="tree.nwk", schema="newick", rooting="force-rooted", suppress_internal_node_taxa=False
    )
    nodes = {int(node.taxon.label): node for node in tree if node.taxon}
    assert set(nodes) == ids
    assert tree.mrca(taxa=[nodes[each].taxon for each in living]) is nodes[mrca]
    assert {nodes[each].distance_from_root() for each in living} == {59}


def test_biopython_names_every_node_by_its_id(exported):
    ids, living, mrca = exported
    tree = run_example("Bio")["tree"]
    assert {int(clade.name) for clade in tree.find_clades() if clade.name} == ids
    assert tree.common_ancestor([str(each) for each in living]).name == str(mrca)


def test_phylotrackpy_finds_the_living_and_measures_a_pruned_tree(exported, finished):
    need_module("phylotrackpy", "phylotrackpy")
    ids, living, mrca = exported
    phylogeny = run_example("phylotrackpy")["phylogeny"]
    assert len(Path("tree.csv").read_text().splitlines()) == len(ids) + 1
    assert {taxon.get_id() for taxon in phylogeny.get_active_taxa()} == set(living)
    if len(ids) < len(finished.individuals()["id"]):
        assert (phylogeny.get_num_taxa(), phylogeny.get_mrca().get_id()) == (len(ids), mrca)
        assert 2 <= phylogeny.get_mean_pairwise_distance(False) <= 2 * 59
