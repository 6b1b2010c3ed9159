import pytest
from hypothesis import given
from hypothesis import strategies as st

from lollop.errors import InputError
from lollop.numerics.streams import Stream
from lollop.worlds.springs.language import MAX_GENOME_LENGTH, Op
from lollop.worlds.springs.mutation import Mutator
from lollop.worlds.springs.notation import from_text, to_text
from lollop.worlds.springs.settings import Language, SpringsSettings


def test_every_instruction_reads_back_exactly():
    mutator, stream = Mutator(SpringsSettings(language=Language(extended=True))), Stream(1)
    instructions = [mutator.random_instructions(1, stream) for _ in range(3000)]
    assert {instruction[0] for instruction in instructions} == set(Op)
    genome = b"".join(instructions)
    assert from_text(to_text(genome), "") == genome


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeffsplit-dup(0.5, -1, 0)\r\npush(stack-a)\r\npop\r\n",
        "# a comment\n\n  SPLIT_DUP ( .5 , -1.0 , -0 ) ; # more\nPush(Stack_A);\npop()",
        "split-dup(5e-1,\u22121,\u00a0+0)\rpush(stack-a)\r\tpop",
    ],
)
def test_careless_text_is_read_as_meant(typed):
    assert to_text(from_text(typed, "")) == "split-dup(0.5, -1.0, 0.0)\npush(stack-a)\npop\n"


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("splitdup(up)", "Did you mean 'split-dup'"),
        ("split(forwards)", "Did you mean 'forward'"),
        ("split", "takes a vector or a name"),
        ("pop(up)", "takes no parameter"),
        ("label(up)", "takes a vector"),
        ("switch-stack(up)", "takes a stack"),
        ("shift-data-left(0, 0, 0)", "a stack or nothing"),
        ("split(0, 1)", "three numbers"),
        ("split(0,5, 0,5, 0,5)", "three numbers"),
        ("split(0, 1.5, 0)", "from -1 to 1, not '1.5'"),
        ("split(0, nan, 0)", "from -1 to 1"),
        ("split(0, 1, 0", "one instruction a line"),
        ("pop; pop", "one instruction a line"),
    ],
)
def test_a_wrong_line_is_named_with_its_remedy(line, advice):
    with pytest.raises(InputError, match=f"^mine, line 3: .*{advice}"):
        from_text(f"nop\n\n{line}\n", "mine")


def test_the_length_limit():
    assert from_text("nop\n" * MAX_GENOME_LENGTH, "")
    with pytest.raises(InputError, match="line 10001: A genome holds 10,000"):
        from_text("nop\n" * (MAX_GENOME_LENGTH + 1), "")


@given(st.lists(st.sampled_from([*"(),;#\n -.01e", "split", "pop", "up", "\x1b", "²"])))
def test_any_text_is_read_or_refused(pieces):
    try:
        genome = from_text("".join(pieces), "")
    except InputError as error:
        assert str(error).isprintable()
    else:
        assert from_text(to_text(genome), "") == genome
