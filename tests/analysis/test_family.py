import numpy as np
import pytest

from lollop.analysis.family_tree import FamilyTree
from lollop_tui.models.run import RunModel
from tests.samples import small_run


@pytest.mark.parametrize("scheme", ["roulette", "steady"])
def test_the_tree_is_the_living_s_lines_back_to_their_mrca(scheme, steady):
    run = RunModel(small_run("run", 30, **{"selection.scheme": scheme, "population": 8}).path)
    for number in range(30):
        living, mrca = run.saved.living(number).ids, run.saved.summary(number).mrca_id
        lines = [run.ancestry.line_of_descent(each) for each in living.tolist()]
        tree = FamilyTree(run.ancestry, living)
        assert set(tree.ids) == {each for line in lines for each in line if each >= (mrca or 0)}
        leaves = tree.child_count == 0
        assert sorted(tree.line[leaves]) == list(range(tree.lines))
        for node in np.flatnonzero(~leaves):
            assert (tree.line[tree.parent == node] == tree.line[node]).sum() == 1
