import json

import pytest

import lollop
from tests.samples import CASES, WALKER

EXPECTED = json.loads((CASES / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED["results"])
def test_genome_gives_its_expected_result(name):
    text = (CASES / f"{name}.genome").read_text()
    outcome = lollop.simulate(text, preset=EXPECTED["preset"], seconds=EXPECTED["seconds"])
    expected = EXPECTED["results"][name]
    found = {key: (outcome.traits | {"fitness": outcome.fitness})[key] for key in expected}
    assert found == pytest.approx(expected, abs=EXPECTED["absolute_tolerance"])


def test_the_example_walker_stays_up_and_keeps_going():
    traits = lollop.simulate(WALKER.read_text()).traits
    assert traits["upright"] == 1
    assert traits["late_distance"] > 3
    assert traits["late_distance"] > 0.4 * traits["distance"]


def test_the_texts_rule_for_upright_has_no_least_height_and_ignores_the_centre():
    low_triangle = "split(up)\nsplit(1, 0, 0)\nsplit-dup(-0.5, 0.02, 0)"
    for preset, upright in ("thesis", 0), ("thesis-text", 1):
        assert (
            lollop.simulate(low_triangle, preset=preset, seconds=0.02).traits["upright"] == upright
        )
