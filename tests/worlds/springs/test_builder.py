import numpy as np
import pytest

from lollop.numerics.streams import Stream
from lollop.worlds.springs.builder import Builder
from lollop.worlds.springs.mutation import Mutator
from lollop.worlds.springs.notation import from_text, to_text
from lollop.worlds.springs.settings import Language, SpringsLimits, SpringsSettings
from tests.reference import springs as twin

FIRST, STEP, RISE = "split(up);", "split(1,0,0);", "split(0,1,0);"
TRUE, FALSE = "(0,1,1);", "(1,0,1);"


def build(program, **settings):
    return Builder(SpringsSettings(**settings)).build(from_text(program.replace(";", "\n"), ""))


def last_point(program, **settings):
    return build(FIRST + program, **settings).points[-1].tolist()


def pairs(body):
    return [tuple(sorted(ends)) for ends in body.ends.tolist()]


def test_random_genomes_build_as_in_the_twin():
    settings, stream = SpringsSettings(), Stream(3)
    growing = SpringsSettings(language=Language(disable=("remove-point",)))
    builder, springs = Builder(settings), 0
    for mutator in [Mutator(settings), Mutator(growing)] * 150:
        genome = mutator.random_instructions(120, stream)
        body, plain = builder.build(genome), twin.Builder().run(to_text(genome))
        index = plain.points.index
        assert pairs(body) == [tuple(sorted((index(s.a), index(s.b)))) for s in plain.springs]
        for built, expected in (
            (body.points, [point.position for point in plain.points]),
            (body.stiffness, [spring.stiffness for spring in plain.springs]),
            (body.fluctuations, [spring.fluctuation for spring in plain.springs]),
        ):
            np.testing.assert_allclose(built.ravel(), np.ravel(expected), atol=1e-9)
        springs += len(body.ends)
    assert springs > 2000


def test_the_appendix_wording_can_be_chosen():
    assert last_point("split(0.3,0.4,0)", language=Language(unit_splits=True)) == [0.6, 0.8, 0]
    program = FIRST + STEP * 3 + "add-line(-1,0,0)"
    assert pairs(build(program))[-1] == (0, 3)
    assert pairs(build(program, language=Language(relative_targets=True)))[-1] == (2, 3)


def test_an_overflow_becomes_zero():
    program = "push(spring-constants);" + "mult(stack-a);" * 9 + "add(0.5,0,0);split(stack-a)"
    assert last_point(program) == [0.5, 0, 0]


@pytest.mark.parametrize(
    ("program", "end"),
    [
        (f"if{TRUE}{STEP}else;{RISE}end", [1, 0, 0]),
        (f"if{FALSE}{STEP}else;{RISE}end", [0, 1, 0]),
        (f"if(1,0,-1);{STEP}end;if(0.5,0.5,0);{STEP}end;if(0.5,1,0);{RISE}end", [2, 0, 0]),
        (f"if{FALSE}{STEP}else;{RISE}", [1, 1, 0]),  # without an end, both are ignored
        (f"else;{STEP}end;{RISE}", [1, 1, 0]),
        (f"if{FALSE}if{TRUE}{STEP}end;{STEP}end;{RISE}", [0, 1, 0]),
        (f"loop(0,1,0.5);{STEP}end", [3, 0, 0]),
        (f"loop(1,0,-1);{STEP}end", [2, 0, 0]),
        (f"loop(0,0,0);{STEP}end", [10, 0, 0]),
        (f"loop{FALSE}{STEP}end;{RISE}", [0, 1, 0]),
        (f"loop(0,0,0);{STEP}", [1, 0, 0]),
        (f"loop(0,1,1);loop(0,1,0.5);{STEP}end;{RISE}end", [6, 2, 0]),
        (f"label(0,0,0);{STEP}", [0, 0, 0]),  # never reached
        (f"jump(0.9,0,0);label(0,0,0);{STEP}label(1,0,0);{RISE}", [0, 1, 0]),
        (f"jump(0,0,0);label(0,0,0);{STEP}label(0,0,0);{RISE}", [0, 1, 0]),
        (f"jump(up);{STEP}", [1, 0, 0]),
        (f"jump(up);{STEP}label(0,0,0);set-dilation(0.5,0.5,0.5);{RISE}", [1, 0, 0]),
        (f"jump(up);{RISE}label(0,0,0);{STEP}jump(up)", [20, 0, 0]),
        ("set-dilation(0.5,0.25,1);split(1,1,1)", [0.5, 0.25, 1]),
        ("split-oriented(0.25,0,0);split-oriented(0,0.25,0)", [1, 1, 0]),
        (f"push-d;rotate(0.25,0,0);{RISE}pop-d;split(forward)", [0, 0, -1]),
        (f"push-d;{STEP}top-d;{STEP}pop-d;{RISE}pop-d;{RISE}", [0, 2, 0]),
    ],
)
def test_the_extended_set(program, end):
    assert last_point(program) == end


def test_a_first_label_runs_and_the_next_ends_it():
    assert len(build(f"label(0,0,0);{FIRST}{STEP}label(1,0,0);{STEP}").points) == 2


def test_pop_line_joins_back():
    assert pairs(build(f"{FIRST}push-d;{STEP}{RISE}pop-line-d")) == [(0, 1), (1, 2), (0, 2)]


@pytest.mark.parametrize(
    ("shares", "copied"),
    [("0,0,0", []), ("0.5,0,0", [1, 2]), ("0,0.5,0", [2, 3]), ("0.25,0,-0.25", [1, 4])],
)
def test_split_partial_copies_its_shares(shares, copied):
    star = FIRST + "".join(f"split(1,{n / 4},0);move-to(0,0,0);" for n in range(4))
    body = build(f"{star}partial({shares});split-partial(up)")
    assert pairs(body)[4:] == [(point, 5) for point in [*copied, 0]]


def test_each_limit_holds_to_the_last_one():
    program = FIRST + "split-dup(up);" * 3  # 4 steps, 4 points, 6 springs
    assert build(program, limits=SpringsLimits(points=4, springs=6, builder_steps=4))
    for limit in (
        SpringsLimits(points=3),
        SpringsLimits(springs=5),
        SpringsLimits(builder_steps=3),
    ):
        assert build(program, limits=limit) is None


@pytest.mark.parametrize("greedy", ["push(up)", "push-d", "split-dup(up)", "add-line(up)", "nop"])
def test_nested_loops_stop_at_the_largest_limits(greedy):
    limits = SpringsLimits(points=256, springs=4096, builder_steps=100_000)
    assert build(FIRST + "loop(0,0,0);" * 9 + f"{greedy};" * 50 + "end;" * 9, limits=limits) is None
