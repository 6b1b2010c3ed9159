"""The one policy for compiled code: exact arithmetic, no GIL, and a cache on disk."""

import gc
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from lollop.numerics import portable
from lollop.numerics.kernel_cache import open_cache

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: it lets the compiler reorder sums differently for each processor.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

for _, _function in inspect.getmembers(portable, inspect.isfunction):
    register_jitable(error_model="numpy")(_function)


def _dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    """Left to itself, numba compiles a function anew for each constant that it is called with."""
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    if usual := getattr(dispatcher, "get_call_template", None):
        dispatcher.get_call_template = lambda kinds, named: usual(
            tuple(map(numba.types.unliteral, kinds)), named
        )
    return dispatcher


class _CollectorPause(event.Listener):  # type: ignore[misc]
    """The compiler makes millions of objects. Sifting them takes a tenth of its time."""

    depth, was_on = 0, False

    def on_start(self, _: object) -> None:
        if not self.depth:
            self.was_on = gc.isenabled()
            gc.disable()
        self.depth += 1

    def on_end(self, _: object) -> None:
        self.depth -= 1
        if not self.depth and self.was_on:
            gc.enable()


event.register("numba:compile", _CollectorPause())


def kernel(function: F, **options: Any) -> F:
    """Compile a function that Python calls, and keep the result on disk."""
    dispatcher = _dispatcher(function, **options)
    dispatcher._cache = open_cache(function)
    return cast(F, dispatcher)


def hot_loop(function: F) -> F:
    """A kernel that allocates nothing, and so needs no reference counts in its loops."""
    return kernel(function, _nrt=False)


def compiled(function: F) -> F:
    """Compile a function that only kernels call, and that allocates nothing.

    It counts no references, so it may return an array only to a caller that counts none either.
    """
    return cast(F, _dispatcher(function, no_cpython_wrapper=True, _nrt=False))


def inlined(function: F) -> F:
    """The same, and always copied into its callers."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast(F, _dispatcher(function, **options))
