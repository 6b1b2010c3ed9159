"""Fitness as a formula over traits. Python's parser reads it as data; nothing is executed."""

import ast
import functools
import re
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from lollop.errors import InputError
from lollop.numerics import portable_arrays
from lollop.numerics.arrays import Bools, Floats
from lollop.numerics.ranks import competition_ranks, scaled_ranks
from lollop.text import choose, plain, quoted
from lollop.worlds.interface import Results
from lollop.worlds.status import Status

MAX_LENGTH, MAX_DEPTH = 2000, 200
_SMALL_EXPONENTS = range(1, 17)  # multiplying is more accurate for these than exp and log are
MAX_FITNESS = 1e100  # so that sums over a population stay finite

# A compiled part of a formula. It takes the traits, with a row for each creature, and a mask in
# which it marks the rows for which it has no value.
_Term: TypeAlias = Callable[[Floats, Bools], Floats]

_OPERATORS: dict[type, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: portable_arrays.power,
    ast.UAdd: np.positive,
    ast.USub: np.negative,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
_UNARY_FUNCTIONS: dict[str, Any] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": portable_arrays.exp,
    "log": portable_arrays.log,
    "rank": scaled_ranks,
    "place": competition_ranks,
}
_VARIADIC_FUNCTIONS: dict[str, Any] = {"min": np.minimum, "max": np.maximum}
_GRAMMAR = (
    "Use numbers, traits, + - * / ^, comparisons, min, max, abs, sqrt, exp, log, rank and place."
)
_TOO_DEEP = f"A formula nests {MAX_DEPTH} operations or brackets at most. Simplify it."


class Formula:
    def __init__(self, text: str, traits: Sequence[str]) -> None:
        self._traits, self.traits_used = list(traits), list[str]()
        self.compares = False  # whether a creature's fitness depends on the others, as with rank
        self._code = self._tidy(text)
        self._latest: deque[tuple[bytes, tuple[Floats, Bools]]] = deque(maxlen=4)
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self._code, mode="eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            if isinstance(error, RecursionError | MemoryError) or "too many nested" in str(error):
                raise InputError(_TOO_DEEP) from None
            unbalanced = self._code.count("(") != self._code.count(")")
            advice = "Its brackets do not pair up." if unbalanced else _GRAMMAR
            raise InputError(f"Cannot read the formula {quoted(text)}. {advice}") from None
        self._term = self._compile(tree.body, 0)

    def __call__(self, results: Results) -> Floats:
        """Returns the fitness of each row: always finite, and 0 where the status is not ok."""
        return self._evaluate(results)[0]

    def of_traits(self, traits: Floats) -> Floats:
        """Returns the value of each row of traits. It is quicker, but knows no failure or limit."""
        with np.errstate(all="ignore"):
            return self._term(traits, np.zeros(len(traits), bool))

    def where_defined(self, traits: Floats) -> Floats:
        """Like `of_traits`, but NaN for the rows for which some operation has no value."""
        fitness, undefined = self._evaluate(Results(np.full(len(traits), Status.OK), traits))
        return np.where(undefined, np.nan, fitness)

    def count_undefined(self, results: Results) -> int:
        """Returns the number of creatures for which some operation had no value, and gave 0."""
        return int(self._evaluate(results)[1].sum())

    def _evaluate(self, results: Results) -> tuple[Floats, Bools]:
        """Remembers the latest few, as a generation's results are scored at several stages."""
        key = results.status.tobytes() + results.traits.tobytes()
        scored = next((scored for known, scored in tuple(self._latest) if known == key), None)
        if scored is None:
            self._latest.append((key, scored := self._compute(results)))
        return scored[0].copy(), scored[1]

    def _compute(self, results: Results) -> tuple[Floats, Bools]:
        ok = results.ok
        fitness, undefined = np.zeros(len(ok)), np.zeros(ok.sum(), bool)
        with np.errstate(all="ignore"):
            fitness[ok] = self._term(results.traits[ok], undefined)
        return np.clip(fitness, -MAX_FITNESS, MAX_FITNESS) + 0.0, undefined  # -0.0 becomes 0.0

    def _tidy(self, text: str) -> str:
        if len(text) > MAX_LENGTH:
            raise InputError(f"A formula holds {MAX_LENGTH:,} characters at most. Shorten it.")
        lines = [line.partition("#")[0] for line in plain(text).lower().split("\n")]
        code = " ".join(" ".join(lines).split()).replace("^", "**").replace("×", "*")
        for trait in self._traits:
            code = re.sub(rf"\b{trait.replace('_', '-')}\b", trait, code)
        return code

    def _compile(self, node: ast.expr, depth: int) -> _Term:
        if depth > MAX_DEPTH:
            raise InputError(_TOO_DEEP)

        def apply(function: Any, *operands: ast.expr) -> _Term:
            terms = [self._compile(operand, depth + 1) for operand in operands]
            return lambda traits, undefined: _finite(
                function(*[term(traits, undefined) for term in terms]), undefined
            )

        match node:
            case ast.Constant(int() | float() as number):
                if number > MAX_FITNESS:
                    raise InputError(f"A number in a formula is {MAX_FITNESS:g} at most.")
                return lambda traits, _: np.full(len(traits), float(number))
            case ast.Name(name):
                column = self._traits.index(choose(name, self._traits, "trait"))
                self.traits_used.append(self._traits[column])
                return lambda traits, _: traits[:, column]
            case ast.BinOp(base, ast.Pow(), ast.Constant(int() | float() as times)) if (
                times in _SMALL_EXPONENTS
            ):
                return apply(lambda x: functools.reduce(np.multiply, [x] * int(times)), base)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return apply(_OPERATORS[type(op)], left, right)
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return apply(_OPERATORS[type(op)], operand)
            case ast.Compare(left, ops, rest) if all(type(op) in _OPERATORS for op in ops):
                return apply(functools.partial(_chained_comparison, ops), left, *rest)
            case ast.Call(ast.Name(name), arguments, []):
                function = _function(name, len(arguments))
                self.compares |= function in (scaled_ranks, competition_ranks)
                return apply(function, *arguments)
        part = ast.get_source_segment(self._code, node) or ""
        raise InputError(f"A formula cannot hold {quoted(part)}. {_GRAMMAR}")


def _function(name: str, arguments: int) -> Any:
    name = choose(name, _VARIADIC_FUNCTIONS | _UNARY_FUNCTIONS, "function")
    if name in _UNARY_FUNCTIONS:
        if arguments != 1:
            raise InputError(f"{name} takes one value, as in {name}(x), not {arguments}.")
        return _UNARY_FUNCTIONS[name]
    if arguments < 2:
        raise InputError(f"{name} takes two values or more, as in {name}(x, 9).")
    return lambda *values: functools.reduce(_VARIADIC_FUNCTIONS[name], values)


def _chained_comparison(comparisons: Sequence[ast.cmpop], *values: Floats) -> Any:
    links = zip(comparisons, values, values[1:], strict=False)
    return np.all([_OPERATORS[type(op)](left, right) for op, left, right in links], axis=0)


def _finite(values: Any, undefined: Bools) -> Floats:
    """Dividing by zero, the root or logarithm of a negative number and an overflow all give 0."""
    finite = np.isfinite(values)
    if np.count_nonzero(finite) == finite.size:  # the usual case, in half the time
        return np.asarray(values, np.float64)
    undefined |= ~finite
    return np.where(finite, values, 0.0)
