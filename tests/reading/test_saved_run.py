import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lollop
from lollop.errors import DamagedFileError
from lollop.reading import SavedRun
from lollop.store import framing
from lollop.store.reader import RunReader
from tests.samples import ROOT, small_run

NEGATIVE_FITNESS = ROOT / "tests" / "data" / "format-1" / "zoo.msgpack"


def test_the_quick_parts_import_no_numpy():
    program = f"""
import pathlib, sys
from lollop.reading import SavedRun
run = SavedRun(pathlib.Path({str(NEGATIVE_FITNESS)!r}))
run.status(), run.summary(), run.measures_at(0), run.warnings(), run.find("best-ever")
assert "numpy" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_it_grows_with_its_file():
    run = SavedRun(small_run("run", 2).path)
    ancestry, first = run.ancestry(), run.measure("best_fitness")
    whole = lollop.resume("run", generations=4)
    assert (run.generations, run.status().state, len(first)) == (2, "finished", 2)
    run.refresh()
    run.scan()
    assert ancestry.count == run.born_by() == 80
    np.testing.assert_equal(run.measures(), whole.statistics())
    assert [generation for generation, _ in run.setting_changes] == [0, 2]
    assert (run.settings(1).generations, run.settings().generations) == (2, 4)


@pytest.mark.parametrize("negative", [False, True])
def test_the_living_and_each_individual_agree_with_the_table(finished, negative):
    path = NEGATIVE_FITNESS if negative else finished.path
    run, table = SavedRun(path), lollop.open_run(path).individuals()
    living = run.living()
    ok = table["status"][living.ids] == "ok"
    assert living.clean.ok.tolist() == ok.tolist()
    assert living.fitness[ok].tolist() == table["fitness"][living.ids[ok]].tolist()
    assert (living.fitness[~ok] <= living.fitness[ok].min()).all()
    assert living.jittered.traits["distance"].tolist() == (
        table["jittered_distance"][living.ids].tolist()
    )
    for row in living.ids.tolist():
        individual = run.individual(row)
        assert individual.parents[:1] == [table["parent"][row]][: table["parent"][row] + 1]
        assert individual.mutations == run.mutations(row)
        mutations = " ".join(f"{kind}@{place}" for kind, place in individual.mutations)
        assert mutations == table["mutations"][row]


def test_a_scan_ends_the_run_at_damage_behind_a_right_checksum():
    path = small_run("run", 2).path
    reader = RunReader(lollop.resume(path, generations=3).path)
    record = reader.record(2)
    del record.columns["parents"]
    path = small_run("altered", 2).path
    with Path(path).open("ab") as file:
        file.write(framing.encode(framing.Kind.GENERATION, 2, record))
    run = SavedRun(path)
    with pytest.raises(DamagedFileError, match="generation 2"):
        run.measures()
    run.scan()
    assert (run.generations, run.status().state, run.ancestry().count) == (2, "damaged", 40)
