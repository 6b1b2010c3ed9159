import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lollop.errors import InputError
from lollop.numerics import portable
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
        ("log(a, 2)", "one value"),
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


@pytest.mark.parametrize(
    ("text", "fitness", "undefined"),
    [
        ("a^1.5 + a^-1", [8.25, 2, 27 + 1 / 9], 0),
        ("late_b^a", [0, 2, -19683], 0),
        ("late_b^0 + late_b^0.5", [1, 1 + 2**0.5, 1], 1),
        ("exp(log(late_b))", [1, 2, 1], 2),
        ("exp(1e99 * late_b)", [1, 0, 0], 1),
    ],
)
def test_real_powers_and_logarithms_give_0_where_they_have_no_value(text, fitness, undefined):
    formula = Formula(text, TRAITS)
    assert formula(RESULTS)[:3] == pytest.approx(fitness, rel=1e-13)
    assert formula.count_undefined(RESULTS) == undefined


@given(st.floats(1e-9, 1e9), st.floats(-10, 10))
def test_powers_and_logarithms_have_the_bits_of_the_portable_series(a, b):
    results = Results(np.array([Status.OK]), np.array([[a, b]]))
    texts = "log(a)", "exp(late_b)", "a^late_b", "a^3"
    expected = [portable.log(a), portable.exp(b), portable.power(a, b), a * a * a]
    assert [Formula(text, TRAITS)(results)[0] for text in texts] == expected


@given(
    st.lists(
        st.sampled_from(
            [*"a01()+-*/^<,. ", "late_b", "sqrt(", "rank(", "min(", "exp(", "log(", "1e99"]
        )
    )
)
def test_any_formula_is_refused_or_finite(pieces):
    try:
        formula = Formula("".join(pieces), TRAITS)
    except InputError:
        return
    assert np.isfinite(formula(RESULTS)).all()
