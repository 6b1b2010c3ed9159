import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lollop.errors import InputError
from lollop.settings.formula import Formula
from lollop.worlds.interface import Results
from lollop.worlds.status import Status

TRAITS = ["a", "late_b"]
RESULTS = Results(
    np.array([Status.OK] * 3 + [Status.DIVERGED]), np.array([[4.0, 0], [1, 2], [9, -3], [99, 99]])
)


@pytest.mark.parametrize(
    ("text", "fitness"),
    [
        ("3*a + late_b/2 - 1", [11, 3, 24.5]),
        ("-A^2 + Late-B  # a comment\n + 1", [-15, 2, -83]),
        ("min(a, 5, 3) + max(late_b, 0) + abs(late_b)", [3, 5, 6]),
        ("sqrt(a) * (a > 1) + (0 <= late_b < 2)", [3, 0, 3]),
        ("rank(a)", [0.5, 0, 1]),
        ("place(a)", [2, 3, 1]),
        ("place(a > -99)", [1, 1, 1]),
        ("1 + a/late_b", [1, 1.5, -2]),
        ("sqrt(late_b)^2 > 1", [0, 1, 0]),
        ("(1e100*a)^16", [0, 0, 0]),
        ("7", [7, 7, 7]),
    ],
)
def test_a_formula_scores_those_that_are_ok(text, fitness):
    assert Formula(text, TRAITS)(RESULTS).tolist() == [*fitness, 0]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("late_c", "Did you mean 'late_b'"),
        ("sqroot(a)", "Did you mean 'sqrt'"),
        ("min(a)", "two values or more"),
        ("abs(a, a)", "one value"),
        ("a^0.5", "use sqrt"),
        ("(a + 1", "brackets"),
        ("", "Cannot read"),
        ("0,5*a", "cannot hold"),
        ("a.real", "cannot hold 'a.real'"),
        ("open('marker', 'w')", "Unknown function 'open'"),
        ("1e999", "1e\\+100 at most"),
        ("-" * 300 + "a", "nests 200"),
        ("a+" * 1000 + "a", "2,000 characters"),
    ],
)
def test_a_wrong_formula_is_refused(text, advice):
    with pytest.raises(InputError, match=advice):
        Formula(text, TRAITS)


@given(st.lists(st.sampled_from([*"a01()+-*/^<,. ", "late_b", "sqrt(", "rank(", "min(", "1e99"])))
def test_any_formula_is_refused_or_finite(pieces):
    try:
        formula = Formula("".join(pieces), TRAITS)
    except InputError:
        return
    assert np.isfinite(formula(RESULTS)).all()
