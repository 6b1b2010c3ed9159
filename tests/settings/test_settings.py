from pathlib import Path

import numpy as np
import pytest

from lollop.errors import InputError
from lollop.presets import preset_names
from lollop.settings.resolve import load_settings
from lollop.worlds.interface import Results

TIDY = 'preset = "thesis-i"\npopulation = 50\n[physics]\nhalf_step = false\nseconds = 3\n'


def load(text, encoding="utf-8"):
    Path("mine.toml").write_bytes(text.encode(encoding))
    return load_settings("mine.toml")


@pytest.mark.parametrize("preset", preset_names())
def test_a_printed_preset_reads_back(preset):
    settings = load_settings(preset, seed=5)
    assert load(settings.to_toml()) == settings


@pytest.mark.parametrize(
    ("preset", "fitness"),
    [
        ("thesis", [30 + 0.254 + 9 + 6 - 2, 0.127 + 1 + 1.5]),
        ("thesis-i", [30 - 2, 12]),
        ("thesis-ii", [30 + 0.254 + 9 + 6 - 2, 12 + 0.127 + 1 + 1.5]),
        ("thesis-iii", [30 + 9 + 6 - 2, 1 + 1.5]),
        ("thesis-iv", [30 + 0.254 + 6 - 2, 0.127 + 1.5]),
        ("thesis-v", [30 + 0.254 + 9 - 2, 0.127 + 1]),
        ("thesis-vi", [30 + 0.254 + 9 + 6, 0.127 + 1 + 1.5]),
    ],
)
def test_each_set_drops_its_term(preset, fitness):
    traits = np.array([[10, 1, 12, 2, 1, 12, 56, 40], [4, 1, 1, 0.5, 0, 5, 10, 40]])
    assert load_settings(preset).formula(Results(np.zeros(2), traits)) == pytest.approx(fitness)


def test_a_file_holds_only_what_differs():
    changes = {"population": 50, "physics": {"half_step": False, "seconds": 3}}
    assert load(TIDY) == load_settings("thesis-i", changes)
    assert load("population = 50") == load_settings("thesis", {"population": "50"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_careless_file_is_read_as_meant(encoding):
    careless = '# café\r\nPreset = "Thesis_I"\r\nPOPULATION = 500e-1\r\n[Physics]\r\n'
    assert load(careless + 'half-step = false\r\nseconds = "3"', encoding) == load(TIDY)


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("population", "1_000", 1000),
        ("population", "500.0", 500),
        ("physics.seconds", ".5", 0.5),
        ("physics.half_step", "False", False),
        ("physics.gravity", "0, -1.6, 0", (0, -1.6, 0)),
        ("language.disable", '["merge", "nop"]', ("merge", "nop")),
        ("language.disable", "merge", ("merge",)),
        ("fitness", "'distance'", "distance"),
        ("selection.scheme", "Rank", "rank"),
        ("selection.scheme", "ｒａｎｋ", "rank"),
    ],
)
def test_values_from_the_command_line(key, typed, value):
    assert load_settings("thesis", {key: typed}).values[key] == value


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("populaton = 5", "Did you mean 'population'"),
        ("mass = 5", "Did you mean 'physics.mass'"),
        ("[physics]\ngenerations = 5", "Did you mean 'generations'"),
        ("[scenario]\nwidth = 9", "a setting of polyminis, not of this world"),
        ('preset = ""', "Choose from .* more"),
        ("physics = 5", "is a table"),
        ("population = 0", "a whole number from 1 to 100,000, not '0'"),
        ("population = 100001", "a whole number from 1 to 100,000"),
        ("population = 2.5", "a whole number"),
        ("population = true", "a whole number"),
        ("[physics]\nmass = nan", "a number from 0.001 to 1,000"),
        ("[physics]\nmass = 0,2", "Cannot read"),
        ("[physics]\ngravity = [0, 1]", "a list of 3"),
        ("[physics]\nseconds = 0.001", "makes 0 steps"),
        ("[mutation]\ninsertion = 0.5", "total 1.45"),
        ('[language]\ndisable = ["splt"]', "Did you mean 'split'"),
        ('[selection]\nscheme = "roulete"', "Did you mean 'roulette'"),
        ("[selection]\nsize = 2", 'selection.scheme = "tournament"'),
        ("[selection]\nelites = 501", "do not fit"),
        ('fitness = "3*distanse"', "Did you mean 'distance'"),
        ("fitness = “distance”", "straight quotes"),
        ('preset = "theses"', "Did you mean 'thesis'"),
        ('world = "sprigs"', "Did you mean 'springs'"),
        ("seed = 1\nSEED = 2", "set twice"),
        ("seed = 1\nseed = 2", "set twice"),
    ],
)
def test_an_error_names_file_line_and_remedy(lines, message):
    line = 2 + lines.count("\n")
    with pytest.raises(InputError, match=f"^mine.toml, line {line}: .*{message}"):
        load(f"# mine\n{lines}\n")


def test_another_scheme_leaves_the_old_one_s_settings_behind():
    before = load_settings(
        "thesis", {"selection": {"scheme": "tournament", "size": 5, "elites": 2}}
    )
    after = before.changed({"selection.scheme": "rank"}).values
    assert "selection.size" not in after
    assert after["selection.elites"] == 2
    counted = load_settings("thesis", {"selection.scheme": "age-fitness"})
    shared = counted.changed({"selection.scheme": "fair-competition"})
    assert (counted.values["selection.newcomers"], shared.values["selection.newcomers"]) == (
        1,
        0.04,
    )


def test_an_empty_file_and_one_past_the_size_limit():
    with pytest.raises(InputError, match="holds no settings"):
        load("# nothing")
    with pytest.raises(InputError, match="over 4 MB"):
        load("#" * (4 * 2**20 + 1))
