import re

import numpy as np

import lollop
from tests.samples import ROOT


def test_the_public_names():
    assert dir(lollop) == [
        "LollopError",
        "Outcome",
        "Run",
        "evolve",
        "open_run",
        "resume",
        "simulate",
    ]
    assert all(getattr(lollop, name).__doc__ for name in dir(lollop))


def test_the_readme_s_example(capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    names = {}
    exec(example, names)
    assert names["outcome"].fitness == names["stats"]["best_fitness"][-1]
    assert names["outcome"].traits["late_distance"] > 1
    assert "split" in capsys.readouterr().out


def test_numpy_s_numbers_serve_as_settings():
    settings = {"physics": {"mass": np.float32(0.5), "gravity": np.array([0, -1, 0])}}
    run = lollop.evolve(seed=np.int64(4), generations=1, population=1, settings=settings)
    assert (run.settings["seed"], run.settings["physics.mass"]) == (4, 0.5)
    assert lollop.open_run("thesis-4").digest == run.digest


def test_a_run_serves_as_a_path():
    run = lollop.evolve("quick", generations=2, population=4)
    assert lollop.resume(run, generations=3).generations == 3
    assert lollop.evolve("quick", generations=1, population=4, start_from=run).generations == 1
